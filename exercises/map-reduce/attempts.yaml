map_step:
  alternative: |
    loss, gradient, frames = 0.0, np.zeros_like(w), 0
    for row, label in zip(x, y):
        if label >= 0:
            sign = 1 - 2 * label
            margin = sign * (row @ w)
            own = max(margin, 0) + np.log1p(np.exp(-abs(margin)))
            loss, gradient, frames = loss + own, gradient + sign * np.exp(margin - own) * row, frames + 1
    return loss, gradient, frames
  slips:
    - {hint: "sums, not means", replace: "losses.sum()", with: "losses.mean()"}
    - {hint: without a label, replace: "y != -1", with: "np.ones(len(y), bool)"}
    - {hint: "as large as 1,000", replace: "np.logaddexp(0, z)", with: "np.log(1 + np.exp(z))"}
reduce_step:
  alternative: |
    m = sum(report[2] for report in reports if report)
    cost, gradient = lam * np.sum(w[1:] ** 2) / (2 * m), lam * w / m
    gradient[0] = 0
    for loss, slope, _ in filter(None, reports):
        cost, gradient = cost + loss / m, gradient + slope / m
    return cost, gradient
  slips:
    - hint: averages the shards' means
      replace: "[report for report in"
      with: "[(report[0] / report[2], report[1] / report[2], 1) for report in"
    - {hint: added once, replace: "lam", with: "len(arrived) * lam"}
    - {hint: has no penalty, replace: "np.r_[0, w[1:]]", with: "w"}
merge_moments:
  alternative: |
    small, large = sorted([a, b], key=lambda moments: moments[0])
    if not small[0]:
        return large
    share, step = small[0] / (a[0] + b[0]), small[1] - large[1]
    variance = share * small[2] + (1 - share) * (large[2] + share * step**2)
    return a[0] + b[0], large[1] + share * step, variance
  slips:
    - {hint: adds variance too, replace: " + (centre - mean) ** 2", with: ""}
    - {hint: near 1e9, replace: "(centre - mean) ** 2", with: "centre**2 - mean**2"}
    - {hint: NaN spreads, replace: "a[0] == 0 or b[0] == 0", with: "False"}
  harmless:
    - " for n, centre, var in (a, b) =>  for n, centre, var in (b, a)"
gather:
  alternative: |
    import contextlib

    answers = {}
    for district in districts * tries:
        if district not in answers:
            with contextlib.suppress(ConnectionError):
                answers[district] = ask(district, w)
    return list(map(answers.get, districts))
  slips:
    - {hint: first attempt too, replace: "range(tries)", with: "range(tries + 1)"}
    - {hint: other errors are bugs, replace: "ConnectionError", with: "Exception"}
    - {hint: keeps its place, replace: "[report(district) for district in districts]", with: "[r for r in map(report, districts) if r]"}
best_cluster:
  alternative: |
    # n T(n) is a parabola in n; these weights undo the multiplication.
    parabola = np.polyfit(workers, workers * seconds, 2, w=1 / workers)
    best = min(range(1, most + 1), key=lambda n: np.polyval(parabola, n) / n)
    return best, best * parabola.sum() / np.polyval(parabola, best)
  slips:
    - {hint: never timed, with: "return workers[seconds.argmin()], seconds[0] / seconds.min()"}
    - {hint: Messages take time, replace: "1 / n, n]", with: "1 / n]"}
    - {hint: none is for one worker, replace: "times[0]", with: "seconds[0]"}
  harmless:
    - "[np.ones(len(n)), 1 / n, n] => [np.ones(len(n)), 2 / n, n]"
decision:
  alternative: |
    talk, serial, parallel = np.polyfit(workers, workers * seconds, 2)

    def step(timings, most):
        return timings(1) / best_cluster(workers, timings(workers), most)[1]

    now = step(lambda n: serial + parallel / n + talk * n, owned)
    after = [
        step(lambda n: serial + parallel / n + talk * n, 4 * owned),
        step(lambda n: serial + parallel / n + talk * n / 10, owned),
        step(lambda n: serial / 2 + parallel / n + talk * n, owned),
    ]
    return ["machines", "line", "town hall"][np.argmin(after)] if min(after) < 0.75 * now else "nothing"
  slips:
    - {hint: only some of the new machines, most: 4, replace: "np.arange(1, most + 1)", with: "most"}
    - {hint: no one part, most: 4, replace: "0.75 * ", with: ""}
    - {hint: went wrong, most: 1, with: 'return "machines" if best_cluster(workers, seconds, 4 * owned)[0] > owned else "nothing"'}
