panel_vote:
  alternative: |
    verdicts = []
    for row in votes:
        yes, no = trust[row == 1].sum(), trust[row == 0].sum()
        verdicts.append(1 if yes > no else 0 if no > yes else -1)
    return verdicts
  slips:
    - {hint: A skip is not a vote, replace: "votes == 0", with: "votes != 1"}
    - {hint: sides are level, replace: "np.where(lead == 0, -1, lead > 0)", with: "lead > 0"}
    - {hint: no effect, replace: "@ trust", with: "@ np.ones(len(trust))"}
  harmless:
    - "np.where(lead == 0, -1, lead > 0) => np.where(lead == 0, -1, lead > -1)"
    - "np.where(lead == 0, -1, lead > 0) => np.where(lead == 0, -1, lead >= 0)"
bayes_proxy:
  alternative: |
    ranking = []
    for name, said in answers.items():
        given, wrong = said >= 0, said == 1 - y
        if given[choosing].sum() >= min_answers:
            first = wrong[choosing].sum() / given[choosing].sum()
            ranking.append((first, name, wrong[~choosing].sum(), given[~choosing].sum()))
    _, name, wrong, given = sorted(ranking)[0]
    return name, wrong / given
  slips:
    - {hint: frames that chose, replace: "~choosing", with: "choosing"}
    - {hint: too few, replace: ">= min_answers", with: "> 0"}
    - {hint: skip different numbers, replace: "choosing).mean())", with: "choosing).sum())"}
errors_from_disagreement:
  alternative: |
    sign = np.select([votes == 1, votes == 0], [1, -1], 0)
    agree = np.log((sign.T @ sign) / (abs(sign).T @ abs(sign)))
    logs = np.linalg.solve([[1, 1, 0], [1, 0, 1], [0, 1, 1]], agree[[0, 0, 1], [1, 2, 2]])
    return np.clip(0.5 - np.exp(logs) / 2, 0, 1)
  slips:
    - {hint: with the majority, with: "return np.mean(votes.T != np.median(votes, axis=1), axis=1)"}
    - hint: skip different frames
      replace: "(votes[:, i] != -1) & (votes[:, j] != -1)"
      with: "(votes != -1).all(axis=1)"
    - {hint: comes out negative, replace: "np.maximum((1 - skill) / 2, 0)", with: "(1 - skill) / 2"}
gap_interval:
  alternative: |
    def redraw(values):
        kinds, counts = np.unique(values, return_counts=True)
        return rng.multinomial(len(values), counts / len(values), 2000) @ kinds / len(values)

    a, b = before.astype(int), after.astype(int)
    gaps = np.sort(redraw(b - a) if paired else redraw(b) - redraw(a))
    tail = int(1000 * (1 - level))
    return gaps[tail], gaps[-1 - tail]
  slips:
    - {hint: errors are paired, replace: "rows_before if paired else ", with: ""}
    - {hint: level is far, replace: "(1 - level) / 2, (1 + level) / 2", with: "0.025, 0.975"}
    - {hint: not the reverse, replace: "np.quantile(gaps", with: "np.quantile(-gaps"}
examples_needed:
  alternative: |
    points = np.log10([(m, e - floor) for m, e in zip(sizes, errors) if e > floor])
    design = np.c_[np.ones(len(points)), -points[:, 0]]
    log_a, b = np.linalg.lstsq(design, points[:, 1])[0]
    return (10**log_a / (target - floor)) ** (1 / b) if b > 0 and target > floor else float("inf")
  slips:
    - {hint: from the target too, replace: "np.log(target - floor)", with: "np.log(target)"}
    - {hint: curve rises, replace: " or slope >= 0", with: ""}
    - {hint: not on one line, replace: "errors > floor", with: "np.flatnonzero(errors > floor)[-2:]"}
  harmless:
    - "target <= floor or slope >= 0 => target < floor or slope >= 0"
    - "target <= floor or slope >= 0 => target <= floor or slope > 0"
decision:
  alternative: |
    team = np.array(panel_vote(votes, np.ones(5, int)))
    floor = np.mean((team != y)[team >= 0])
    gains = {"bigger network": train_error - floor, "more frames": dev_error - train_error, "stop": 0.03}
    return max(gains, key=gains.get)
  slips:
    - {hint: hard for people too, most: 0.5, replace: " - human", with: ""}
    - {hint: warden answered, most: 2, replace: "min_answers=200", with: "min_answers=1"}
    - {hint: every warden is hasty, most: 3.5, replace: 'answers["panel"]', with: "_"}
