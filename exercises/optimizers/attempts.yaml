momentum_step:
  alternative: |
    new_v = g + beta * (v - g)
    corrected_rate = rate / (1 - pow(beta, t))
    return [w - corrected_rate * new_v, new_v]
  slips:
    - {hint: not corrected, replace: " / (1 - beta**t)", with: ""}
    - {hint: without the correction, replace: "), average", with: "), average / (1 - beta**t)"}
    - {hint: weight 1 - beta, replace: "(1 - beta) * g", with: "g"}
rmsprop_step:
  alternative: |
    if s is None:
        s = g * g
    s = np.average([s, g * g], axis=0, weights=[beta, 1 - beta])
    return w - g * (rate / (epsilon + s**0.5)), s
  slips:
    - {hint: does not start from zero, replace: "g**2 if", with: "(1 - beta) * g**2 if"}
    - {hint: after the square root, replace: "(np.sqrt(square) + epsilon)", with: "np.sqrt(square + epsilon)"}
adamw_step:
  alternative: |
    if state is None:
        state = 0, *({k: np.zeros_like(w) for k, w in parameters.items()} for _ in "vs")
    t = state[0] + 1
    v = {k: g + beta1 * (state[1][k] - g) for k, g in gradients.items()}
    s = {k: g * g + beta2 * (state[2][k] - g * g) for k, g in gradients.items()}
    new = {k: w * (1 - rate * decay) if w.ndim > 1 else w.copy() for k, w in parameters.items()}
    for k in new:
        new[k] -= rate / (1 - beta1**t) * v[k] / (1e-8 + (s[k] / (1 - beta2**t)) ** 0.5)
    return new, (t, v, s)
  slips:
    - hint: stay out of the averages
      replace: "gradients[name], decay * w * (w.ndim == 2)"
      with: "gradients[name] + decay * w * (w.ndim == 2), 0"
    - {hint: Biases do not decay, replace: " * (w.ndim == 2)", with: ""}
    - {hint: not the first step, replace: "**t", with: ""}
  harmless:
    - "dict.fromkeys(parameters, 0.0) => dict.fromkeys(gradients, 0.0)"
draw_settings:
  alternative: |
    table = {}
    for name, (scale, low, high) in space.items():
        u = rng.random(count)
        if scale == "log":
            table[name] = low * (high / low) ** u
        elif scale == "memory":
            table[name] = 1 - (1 - low) * ((1 - high) / (1 - low)) ** u
        else:
            table[name] = rng.choice(np.arange(low, high + 1), count)
    return [dict(zip(table, row)) for row in zip(*table.values())]
  slips:
    - {hint: factor of ten, replace: "np.exp(rng.uniform(np.log(low), np.log(high)))", with: "rng.uniform(low, high)"}
    - {hint: 1 - beta that belongs, replace: '1 - draw("log", 1 - high, 1 - low)', with: 'draw("log", low, high)'}
    - {hint: both included, replace: "high + 1", with: "high"}
    - {hint: not equally likely, replace: "int(rng.integers(low, high + 1))", with: "round(rng.uniform(low, high))"}
tournament:
  alternative: |
    if len(entrants) == 1:
        return entrants[0]
    ranked = sorted(entrants, key=lambda entrant: np.nan_to_num(run(entrant, steps), nan=np.inf))
    return tournament(run, ranked[: len(ranked) - len(ranked) // 2], 2 * steps)
  slips:
    - {hint: must double, replace: "steps *= 2", with: ""}
    - {hint: entrants is odd, replace: "(len(left) + 1)", with: "len(left)"}
    - {hint: report NaN, replace: "np.argsort(costs)", with: "sorted(range(len(left)), key=costs.__getitem__)"}
  harmless:
    - "return left[0] => return left[-1]"
decision:
  alternative: |
    def level(method):
        entrants = [{"rate": 10 ** (-k / 2 - 0.25)} for k in range(8)]
        champion = tournament(lambda entrant, _: run(method, entrant["rate"], 1), entrants, 1)
        return np.median([run(method, champion["rate"], seed) for seed in range(50, 66)])

    lead = level("momentum") - level("AdamW")
    return "AdamW" if lead > 0.05 else "momentum" if lead < -0.05 else "tie"
  slips:
    - {hint: very different rates, most: 0.5, replace: "run(method, best, seed)", with: "run(method, 0.01, seed)"}
    - {hint: from seed to seed, most: 4.5, replace: "range(1, 13)", with: "[0]"}
    - {hint: only 60 runs, replace: "range(1, 13)", with: "range(1, 30)"}
