standardize:
  alternative: |
    results = np.zeros(train.shape), np.zeros(other.shape)
    for j, column in enumerate(train.T):
        seen = column[~np.isnan(column)]
        if len(seen) and seen.std() >= 1e-9:
            for result, x in zip(results, (train, other)):
                result[:, j] = np.where(np.isnan(x[:, j]), 0, (x[:, j] - seen.mean()) / seen.std())
    return results
  slips:
    - {hint: its own statistics, replace: "(other - mean) / std", with: "(other - other.mean(0)) / other.std(0)"}
    - {hint: readings are NaN, replace: "masked_invalid(train)", with: "array(np.nan_to_num(train))"}
    - {hint: stuck or silent, replace: "np.inf", with: "1"}
  harmless:
    - "known.mean(axis=0).filled(0) => known.mean(axis=0).filled(-1)"
    - "known.mean(axis=0).filled(0) => known.mean(axis=0).filled(1)"
    - "known.std(axis=0).filled(0) => known.std(axis=0).filled(-1)"
    - "np.where(std < 1e-09, np.inf, std) => np.where(std <= 1e-09, np.inf, std)"
calibrate:
  alternative: |
    if not weights:
        return []
    z = x @ weights[0]
    factor = (z.size / np.sum(z * z)) ** 0.5
    return [factor * weights[0], *calibrate(weights[1:], activations[1:], activations[0](factor * z))]
  slips:
    - {hint: not its standard deviation, replace: "np.sqrt(np.mean((a @ W) ** 2))", with: "np.std(a @ W)"}
    - {hint: rescaled layer, replace: "a @ scaled[-1]", with: "a @ W"}
    - {hint: not applied, replace: "activation(a @ scaled[-1])", with: "a @ scaled[-1]"}
numerical_gradients:
  alternative: |
    exact = {name: np.float64(1) * value for name, value in parameters.items()}

    def slope(name, unit):
        nudge = epsilon * unit.reshape(exact[name].shape) * abs(exact[name]).clip(1)
        up, down = ({**exact, name: exact[name] + sign * nudge} for sign in (1, -1))
        return (cost(up) - cost(down)) / nudge.sum() / 2

    return {
        name: np.reshape([slope(name, unit) for unit in np.eye(value.size)], value.shape)
        for name, value in exact.items()
    }
  slips:
    - {hint: 2h apart, replace: "(2 * nudge)", with: "nudge"}
    - {hint: large and negative, replace: "abs(centre)", with: "centre"}
    - {hint: Put each entry back, replace: "value[at] = centre\n", with: "\n"}
    - {hint: arrays are float32, replace: "astype(float)", with: "copy()"}
  harmless:
    - "np.zeros(value.shape) => np.ones(value.shape)"
distances:
  alternative: |
    def one(a, b):
        if np.shape(a) != b.shape or not np.isfinite(np.sum(a)):
            return 1
        if np.array_equal(a, b):
            return 0
        return np.sum((a - b) ** 2) ** 0.5 / (np.sum(a**2) ** 0.5 + np.sum(b**2) ** 0.5)

    return {name: one(claimed.get(name, np.nan), numerical[name]) for name in numerical}
  slips:
    - {hint: absolute distance, replace: " / size if", with: " if"}
    - {hint: would broadcast, replace: " or got.shape != want.shape", with: ""}
    - {hint: gradients are tiny, replace: "size if size else 0.0", with: "(size + 1e-8)"}
backward:
  alternative: |
    a1, a2, z3 = forward(p, x)
    slopes = {3: np.where(a2 < 0, 0.2, 1), 2: (1 - a1) * (1 + a1), 1: 0}
    delta, g = 1 / (1 + np.exp(-z3)) - y.reshape(-1, 1), {}
    for k, a in zip((3, 2, 1), (a2, a1, x)):
        g[f"W{k}"] = (a.T @ delta + lam * p[f"W{k}"]) / len(x)
        g[f"b{k}"] = delta.mean(axis=0)
        delta = np.inner(delta, p[f"W{k}"]) * slopes[k]
    return g
  slips:
    - {hint: "first wrong gradient is b2's", with: "return inherited_backward(p, x, y, lam)"}
    - {hint: "first wrong gradient is W1's", replace: "a1**2", with: "np.tanh(a1) ** 2"}
    - {hint: "first wrong gradient is W1's", replace: 'p["W2"].T', with: 'p["W2"]'}
    - hint: lam is huge
      with: |
        g = {name: np.zeros(value.shape) for name, value in p.items()}
        for name in p:
            for at in np.ndindex(p[name].shape):
                nudge = np.zeros(p[name].shape)
                nudge[at] = 1e-6
                up, down = (network_cost(p | {name: p[name] + s}, x, y, lam) for s in (nudge, -nudge))
                g[name][at] = (up - down) / 2e-6
        return g
  harmless:
    - "np.where(a2 > 0, 1, 0.2) => np.where(a2 >= 0, 1, 0.2)"
decision:
  alternative: |
    if abs(x - standardize(x, x)[0]).mean(axis=0).max() > 0.6:
        return "inputs"
    a = x
    for k in "123":
        z = a @ p["W" + k] + p["b" + k]
        if not 0.25 < z.std() < 4:
            return "weights"
        a = np.tanh(z)
    slopes = numerical_gradients(lambda q: drawer_cost(q, x, y), p)
    return "nothing" if all(d < 1e-4 for d in distances(claimed, slopes).values()) else "backward"
  slips:
    - {hint: raw readings, most: 4.5, replace: " or np.any(abs(x.mean(axis=0)) > 3)", with: ""}
    - {hint: slightly off, most: 4, replace: "1e-3", with: "0.05"}
    - {hint: went wrong, most: 2, replace: "np.any((ratio < 1 / 3) | (ratio > 3))", with: "False"}
