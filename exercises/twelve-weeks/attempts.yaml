promise:
  alternative: |
    variance = sum(dev[0] * (1 - dev[0]) / m for m in (dev[1], test_frames))
    return np.clip(dev[0] + np.array([-z, z]) * variance**0.5, 0, 1)
  slips:
    - {hint: test set is a sample too, replace: " + 1 / test_frames", with: ""}
    - hint: Add the variances
      replace: "(1 / dev_frames + 1 / test_frames))"
      with: "(dev_frames**-0.5 + test_frames**-0.5) ** 2)"
    - {hint: the error is near 0, replace: "max(0, rate - reach)", with: "rate - reach"}
expected_gains:
  alternative: |
    mend, look = mend_days * day_cost, look_days * day_cost
    return [chance * (fall - mend) - (1 - chance) * mend, max(chance * (fall - mend), 0) - look]
  slips:
    - hint: only if the fault is there
      replace: "chance * max(0, fall - day_cost * mend_days)"
      with: "blind"
    - hint: does not oblige you
      replace: "max(0, fall - day_cost * mend_days)"
      with: "(fall - day_cost * mend_days)"
play:
  alternative: |
    from mlstrategy.game.signs import signs

    def attempt(move):
        return project.can(move) and not project.do(move)

    def act_on(*faults):
        for sign in signs(project.evidence, project.done):
            if sign.fault in faults:
                attempt(sign.remedies[0])

    start = project.evidence
    if start["train"][0] - start["dev"][0] > 0.05:
        attempt("relabel")
    elif start["dev"][0] < 0.02:
        attempt("split")
    elif start["dev"][0] > 0.16 or project.examples < 6_000:
        attempt("audit")
    if start["dev"][0] < 0.12:
        attempt("mistakes")
    act_on("leak", "wrong metric", "wrong labels")
    for _ in range(2):
        (train, _), (dev, frames) = project.evidence["train"], project.evidence["dev"]
        if dev < 0.11 or (train > 0.06 + 0.07 * ("metric" in project.done) and attempt("bigger")):
            continue
        if dev > train + 0.05 and project.examples > 6_000:
            attempt("synthesize") or attempt("frames")
        elif dev > train + 0.05:
            (project.frames_on_offer > 1_000 and attempt("frames")) or attempt("photos")
    dev, frames = project.evidence["dev"]
    reach = 2 * (dev * (1 - dev) * (1 / frames + 1 / 5_000)) ** 0.5
    return dev - reach, dev + reach
  slips:
    - hint: mean regret is above
      with: |
        project.do("frames")
        project.do("relabel")
        return promise(project.evidence["dev"], 5_000, 1.96)
    - hint: promises are too wide
      most: 9
      replace: 'promise(project.evidence["dev"], 5_000, 1.96)'
      with: "0, 1"
    - hint: Too many promises broke
      most: 9
      replace: "5_000, 1.96"
      with: "5_000, 0.5"
    - hint: replay of your worst city
      most: 10
      replace: 'and first_of("audit")'
      with: "and False"
