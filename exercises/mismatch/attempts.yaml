ceilings:
  alternative: |
    causes = sorted({cause for note in notes for cause in note})
    table = np.array([[cause in note for cause in causes] for note in notes])
    alone = table & (table.sum(axis=1, keepdims=True) == 1)
    return dict(zip(causes, dev_error * np.c_[alone.mean(axis=0), table.mean(axis=0)]))
  slips:
    - {hint: Scale them, replace: "dev_error /", with: "1 /"}
    - {hint: no known cause, replace: "for note in notes]", with: "for note in notes if note]"}
    - {hint: not of causes noted, replace: "len(mistakes)", with: "sum(map(len, mistakes))"}
audited_error:
  alternative: |
    rows, truth = np.array(list(audit.items())).T
    kind = (y != predicted).astype(int)
    stands_for = np.bincount(kind)[kind[rows]] / np.bincount(kind[rows])[kind[rows]]
    return stands_for @ (predicted[rows] != truth) / len(y)
  slips:
    - {hint: both can be wrong, replace: "set(agree)", with: "[False]"}
    - {hint: different rates, with: "return np.mean([predicted[r] != t for r, t in audit.items()])"}
    - hint: rechecked rows alone
      with: "return np.mean(predicted != [audit.get(row, label) for row, label in enumerate(y)])"
  harmless:
    - "agree = predicted == y => agree = predicted != y"
carve:
  alternative: |
    role = np.zeros(len(source))
    role[rng.choice(np.where(source == target)[0], dev_size, replace=False)] = 2
    for name in sorted(set(source)):
        free = np.where((source == name) & (role == 0))[0]
        role[rng.choice(free, int(share * len(free)), replace=False)] = 1
    return tuple(np.where(role == k)[0] for k in range(3))
  slips:
    - {hint: Nobody trains, replace: "rows[cut:]", with: "rows"}
    - {hint: what dev leaves, replace: "len(rows)", with: "np.sum(source == name)"}
    - {hint: at random, replace: "rng.permutation", with: "np.array"}
source_weights:
  alternative: |
    names, which, counts = np.unique(source, return_inverse=True, return_counts=True)
    totals = np.array([influence[name] for name in names])
    return (len(source) * totals / totals.sum() / counts)[which]
  slips:
    - {hint: total weight, replace: " / np.sum(source == name)", with: ""}
    - {hint: not a sum of 1, replace: "weights.mean()", with: "weights.sum()"}
    - {hint: does not occur, replace: "/ weights.mean()", with: "* len(source) / sum(influence.values())"}
  harmless:
    - "np.sum(source == name) => np.mean(source == name)"
    - "np.zeros(len(source)) => np.ones(len(source))"
fine_tune:
  alternative: |
    f = np.c_[features, np.ones(len(y))]
    tie, start = pull * np.r_[np.ones(len(w0)), 0], np.r_[w0, b0]
    step = np.linalg.inv(f.T @ f / (4 * len(y)) + np.diag(tie))
    v = start
    for _ in range(100):
        v = v - step @ (f.T @ (1 / (1 + np.exp(-f @ v)) - y) / len(y) + tie * (v - start))
    return v[:-1], v[-1]
  slips:
    - {hint: towards w0 instead, replace: "(w - w0)", with: "w"}
    - {hint: bias should end, replace: "dz.mean()", with: "(dz.mean() + pull * (b - b0))"}
    - {hint: changed its arguments, replace: "w0.copy()", with: "w0"}
    - {hint: pull is weak, replace: "2000", with: "100"}
  harmless:
    - "0.2 * (features.T @ dz / len(y) + pull * (w - w0)) => 1.2 * (features.T @ dz / len(y) + pull * (w - w0))"
    - "0.2 * (features.T @ dz / len(y) + pull * (w - w0)) => features.T @ dz / len(y) + pull * (w - w0)"
    - "b -= 0.2 * dz.mean() => b -= 1.2 * dz.mean()"
    - "b -= 0.2 * dz.mean() => b -= dz.mean()"
    - "for _ in range(2000): => for _ in range(1999):"
    - "for _ in range(2000): => for _ in range(2001):"
    - "w, b = (w0.copy(), b0) => w, b = (w0.copy(), pull)"
decision:
  alternative: |
    ladder = [errors["human"], errors["train"], errors["training-dev"], audited_error(y, predicted, audit)]
    return ["bigger network", "regularize", "harbour frames", "relabel"][np.argmax([*np.diff(ladder), 0.05])]
  slips:
    - {hint: many labels are wrong, most: 2.5, replace: "audited_error(y, predicted, audit)", with: "np.mean(y != predicted)"}
    - {hint: people find the task hard, most: 2.5, replace: ' - errors["human"]', with: ""}
    - {hint: dev is easier, most: 4, replace: 'dev - errors["training-dev"]', with: 'abs(dev - errors["training-dev"])'}
