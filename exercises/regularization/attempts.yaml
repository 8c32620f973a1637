add_l2:
  alternative: |
    pulls = {name: lambdas.get(name, 0) * value / m for name, value in parameters.items()}
    penalty = sum(np.vdot(pulls[name], parameters[name]) for name in pulls) / 2
    return cost + penalty, {name: gradients[name] + pulls[name] for name in gradients}
  slips:
    - {hint: the 2 is missing, replace: "(2 * m)", with: "m"}
    - {hint: the gradient does not, replace: " + strength / m * parameters[name]", with: ""}
    - {hint: changed its arguments, replace: "= gradients[name] +", with: "+="}
dropout:
  alternative: |
    scale = np.ones(a.shape, np.float32)
    for k, chance in enumerate(keep_prob if training else []):
        scale[:, team == k] = rng.binomial(1, chance, size=(len(a), 1)) / chance
    return (a * scale).astype(np.float32), scale > 0
  slips:
    - {hint: not rescaled, replace: " / keep_prob[team]", with: ""}
    - {hint: chance of keeping, replace: "< keep_prob", with: "> keep_prob"}
    - {hint: At test time, replace: "return a, ", with: "return a * keep_prob[team], "}
    - {hint: independently, replace: "(len(a), len(keep_prob))", with: "(len(a), 1)"}
  harmless:
    - "rng.random((len(a), len(keep_prob))) < keep_prob => rng.random((len(a), len(keep_prob))) <= keep_prob"
proximal_step:
  alternative: |
    new, pull = W - rate * dW, rate * strength.reshape(-1, 1)
    new = np.select([new > pull, new < -pull], [new - pull, new + pull], 0.0).astype(np.float32)
    for row, cut in zip(new, rate * row_strength):
        length = sum(row * row) ** 0.5
        row *= 1 - cut / length if length > cut else 0
    return new.tolist()
  slips:
    - {hint: crossed zero, with: "return W - rate * (dW + strength[:, None] * np.sign(W))"}
    - {hint: not strength, replace: "rate * strength", with: "strength"}
    - {hint: does not turn round, replace: "shrunk * shorter", with: "shrunk * (length - rate * row_strength[:, None])"}
    - {hint: not a column, replace: "strength[:, None]", with: "strength"}
  harmless:
    - "np.where(length > 0, length, 1) => np.where(length > 0, length, 2)"
early_stop:
  alternative: |
    kept, lowest, waited, epoch = 0, dev_costs[0], 0, 0
    while waited < patience and epoch + 1 < len(dev_costs):
        epoch, waited = epoch + 1, waited + 1
        if lowest - dev_costs[epoch] > min_gain:
            kept, lowest, waited = epoch, dev_costs[epoch], 0
    return kept, epoch
  slips:
    - {hint: should have ended, with: "return np.argmin(dev_costs), len(dev_costs) - 1"}
    - {hint: one epoch too long, replace: ">= patience", with: "> patience"}
    - {hint: smaller than min_gain, replace: " - min_gain", with: ""}
    - {hint: should have ended, replace: "dev_costs[record]", with: "dev_costs[max(0, epoch - 1)]"}
augment:
  alternative: |
    result = []
    for frame, flip, move in zip(frames, mirror, right):
        columns = list(frame.T[::-1] if flip else frame.T)
        for _ in range(abs(move)):
            columns = columns[:1] + columns[:-1] if move > 0 else columns[1:] + columns[-1:]
        result.append(np.transpose(columns))
    return np.stack(result)
  slips:
    - hint: wrap round
      replace: "np.clip(np.arange(width) - right[:, None], 0, width - 1)"
      with: "(np.arange(width) - right[:, None]) % width"
    - {hint: wrong way, replace: "- right", with: "+ right"}
    - {hint: not flipped, replace: "frames[:, :, ::-1]", with: "frames[:, ::-1]"}
decision:
  alternative: |
    x, y = train
    moved = [x] + [np.array(augment(x, np.zeros(len(x), bool), np.full(len(x), k))) for k in (-1, 1)]
    flipped = [frames[:, :, ::-1] for frames in moved]
    sets = {"neither": [x], "mirror": [x, flipped[0]], "shift": moved, "both": moved + flipped}
    right = {k: np.sum(fit(np.vstack(v), list(y) * len(v))(dev[0]) == dev[1]) for k, v in sets.items()}
    return max(right, key=right.get)
  slips:
    - {hint: went wrong, most: 0, replace: "train, dev", with: "train, train"}
    - {hint: species alone, most: 3.5, replace: '"both": error([False, True], [0, -1, 1]),', with: ""}
