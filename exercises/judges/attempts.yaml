judge_report:
  alternative: |
    tp, fn = np.sum(truth & verdict), np.sum(truth & ~verdict)
    fp, tn = np.sum(~truth & verdict), np.sum(~truth & ~verdict)
    kappa = 2 * (tp * tn - fn * fp) / ((tp + fp) * (fp + tn) + (tp + fn) * (fn + tn))
    return [tp / (tp + fn), fp / (fp + tn), kappa]
  slips:
    - {hint: not caught, replace: "verdict[~truth].mean()", with: "1 - verdict[~truth].mean()"}
    - {hint: not one half, replace: "right * passed + (1 - right) * (1 - passed)", with: "0.5"}
    - {hint: worse than chance, replace: ".mean(), kappa", with: ".mean(), max(kappa, 0)"}
  harmless:
    - "(truth.mean(), verdict.mean()) => (verdict.mean(), truth.mean())"
both_orders:
  alternative: |
    pairs = list(zip(old_first.tolist(), new_first.tolist()))
    new, second, first = (pairs.count(pair) / len(pairs) for pair in [(2, 1), (2, 2), (1, 1)])
    return new + (first + second) / 2, first + second, second - first
  slips:
    - {hint: different position, replace: "old_first == new_first", with: "old_first != new_first"}
    - {hint: old in the other, replace: "+ np.mean(new_first == 1)", with: "+ np.mean(new_first == 2)"}
    - {hint: towards first place, replace: "new_first), lean", with: "new_first), abs(lean)"}
corrected_accuracy:
  alternative: |
    shares = np.bincount(verdict, minlength=2) / len(verdict)
    counts = np.bincount(verdict[rows], minlength=2)
    right = np.bincount(verdict[rows], truth, minlength=2)
    q, n = (right + 1) / (counts + 2), np.maximum(counts, 1)
    return shares @ (right / n), (shares**2 @ (q * (1 - q) / n)) ** 0.5
  slips:
    - {hint: not of the labels, replace: "np.mean(verdict == pile)", with: "np.mean(verdict[rows] == pile)"}
    - {hint: and not p, replace: "(labels.sum() + 1) / (len(labels) + 2)", with: "labels.mean()"}
    - {hint: holds NaN, replace: "np.unique(verdict)", with: "(True, False)"}
    - {hint: unsorted, replace: "verdict[rows]", with: "verdict[np.sort(rows)]"}
estimate_gain:
  alternative: |
    rows = rng.choice(len(verdicts["old"]), 50, replace=False)
    old, new = (
        verdicts[prompt].mean() + label(prompt, rows).mean() - verdicts[prompt][rows].mean()
        for prompt in ("old", "new")
    )
    return new - old
  slips:
    - {hint: Use both, with: 'return verdicts["new"].mean() - verdicts["old"].mean()'}
    - hint: Use both
      with: |
        rows = rng.choice(1000, 50, replace=False)
        return label("new", rows).mean() - label("old", rows).mean()
    - {hint: more than 100 labels, replace: "passes[:40]", with: "passes[:90]"}
ship:
  alternative: |
    rows = rng.choice(np.flatnonzero(~tuned_on), 50, replace=False)
    cost = {"old": 0, "new": extra}
    for prompt, verdict in verdicts.items():
        flattery = verdict[rows].mean() - label(prompt, rows).mean()
        cost[prompt] += mistake * (1 - verdict[~tuned_on].mean() + flattery)
    return "ship" if cost["new"] < cost["old"] else "keep"
  slips:
    - hint: the judge favoured one prompt
      with: |
        gain = verdicts["new"][~tuned_on].mean() - verdicts["old"][~tuned_on].mean()
        return "ship" if gain * mistake > extra else "keep"
    - {hint: tuned on, most: 3.5, replace: "np.flatnonzero(~tuned_on)", with: "np.arange(1000)"}
    - {hint: dear to run, most: 3.5, replace: "mistake > extra", with: "mistake > 0"}
