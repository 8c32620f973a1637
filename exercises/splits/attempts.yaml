find_leaks:
  alternative: |
    leaks = {}
    for row, frame in enumerate(dev_x):
        distances = np.std(train_x - frame, axis=1)
        if distances.min() <= radius:
            leaks[row] = np.argmin(distances)
    return leaks
  slips:
    - {hint: brighter copy, replace: ".mean(axis=1, keepdims=True)", with: " * 0"}
    - {hint: "close, but not the same", replace: " / dev.shape[1]", with: ""}
    - {hint: result is wrong when, replace: "dev.shape[1]", with: "dev.shape[1] ** 2"}
    - {hint: left squared, replace: "radius**2", with: "radius"}
    - {hint: keys are dev rows, replace: "int(row): int(nearest[row])", with: "int(nearest[row]): int(row)"}
group_folds:
  alternative: |
    _, which, counts = np.unique(group, return_inverse=True, return_counts=True)
    rank = np.argsort(np.argsort(-counts))
    return (rank % k)[which]
  slips:
    - {hint: too unequal, replace: "+= np.sum(group == name)", with: "+= 1"}
    - {hint: shared between two folds, with: "return np.arange(len(group)) % k"}
  harmless:
    - "np.zeros(k, int) => np.ones(k, int)"
time_split:
  alternative: |
    first_dev = max(day) - dev_days + 1
    train = [row for row, d in enumerate(day) if d < first_dev - gap_days]
    return train[::-1], np.where(day >= first_dev)[0]
  slips:
    - {hint: neither set, replace: " + gap_days", with: ""}
    - {hint: one day too long, replace: "age < dev_days", with: "age <= dev_days"}
    - {hint: some days have no frames, replace: "day.max() - day", with: "np.unique(-day, return_inverse=True)[1]"}
burst_error:
  alternative: |
    rate = sum(wrong) / len(wrong)
    excess = {}
    for mistake, g in zip(wrong, burst):
        excess[g] = excess.get(g, 0) + mistake - rate
    return [rate, (len(excess) * np.var(list(excess.values()), ddof=1)) ** 0.5 / len(wrong)]
  slips:
    - {hint: independent frames, with: "return wrong.mean(), wrong.std() / np.sqrt(len(wrong))"}
    - {hint: is missing, replace: "count / (count - 1) * ", with: ""}
    - {hint: differ in length, replace: "wrong.mean()", with: "np.mean(mistakes / sizes)"}
    - {hint: ids have gaps, replace: "len(ids)", with: "burst.max() + 1"}
frames_needed:
  alternative: |
    lead = wrong_a.mean() - wrong_b.mean()
    if wrong_a.sum() == wrong_b.sum():
        return float("inf")
    m = 1
    while m * lead**2 < z**2 * (np.mean(wrong_a ^ wrong_b) - lead**2):
        m += 1
    return m
  slips:
    - {hint: as independent, replace: "d.var()", with: "(wrong_a.var() + wrong_b.var())"}
    - {hint: Round up, replace: "np.ceil", with: "int"}
    - {hint: exactly z standard errors, replace: "np.ceil(", with: "1 + int("}
  harmless:
    - "if d.sum() == 0: => if d.mean() == 0:"
decision:
  alternative: |
    leaked = find_leaks(train_x, dev_x, 0.2)
    rows = list({b: row for row, b in enumerate(burst) if row not in leaked}.values())
    a, b = old_wrong[rows], new_wrong[rows]
    if frames_needed(a, b, 2) > len(rows):
        return "unproven"
    return "keep" if b.sum() > a.sum() else "buy"
  slips:
    - {hint: twins, most: 2.5, replace: "0.2", with: "0"}
    - {hint: bursts are long, most: 3.5, replace: "burst[fresh]", with: "np.flatnonzero(fresh)"}
    - hint: share most of their mistakes
      most: 3.5
      replace: "if abs(lead) < 2 * noise"
      with: "if abs(lead) < 2 * np.hypot(*(burst_error(w[fresh], burst[fresh])[1] for w in (old_wrong, new_wrong)))"
    - {hint: went wrong, most: 2, with: 'return "buy" if new_wrong.sum() < old_wrong.sum() else "keep"'}
