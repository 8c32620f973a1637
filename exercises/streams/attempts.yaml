batch_rows:
  alternative: |
    deck, batches = [], []
    for _ in range(steps):
        while len(deck) < size:
            deck += list(np.argsort(rng.random(m)))
        batches.append(deck[:size])
        del deck[:size]
    return np.array(batches)
  slips:
    - {hint: every row once, with: "return rng.integers(m, size=(steps, size))"}
    - {hint: Shuffle again, with: "return np.resize(rng.permutation(m), (steps, size))"}
  harmless:
    - "steps * size // m + 1 => steps * size // m + 2"
    - "steps * size // m => steps * size"
windowed:
  alternative: |
    totals = np.cumsum([costs * sizes, sizes], axis=1)
    totals[:, window:] = totals[:, window:] - totals[:, :-window]
    return totals[0] / totals[1]
  slips:
    - {hint: count for more, replace: "recent(costs * sizes) / recent(sizes)", with: "recent(costs) / window"}
    - {hint: one batch too long, replace: "np.ones(window)", with: "np.ones(window + 1)"}
learn_online:
  alternative: |
    weights, queue, logits = np.array(w), [], []
    for frame, label in zip(x, y):
        logits.append(np.dot(weights, frame))
        queue.append((frame, label))
        if len(queue) > delay:
            frame, label = queue.pop(0)
            weights += rate * frame * (label - 1 / (1 + np.exp(-np.dot(weights, frame))))
    return 1 / (1 + np.exp(-np.array(logits))), weights
  slips:
    - {hint: after its label, replace: "* x[late]\n", with: "* x[late]\n    given[t] = predict(x[t])\n"}
    - {hint: present weights, replace: "predict(x[late])", with: "given[late]"}
    - {hint: frames differ, replace: "* x[late]", with: "* x[t]"}
  harmless:
    - "np.zeros(len(y)) => np.ones(len(y))"
same_as_last:
  alternative: |
    guesses = np.zeros(len(y), int)
    for t, label in enumerate(y):
        guesses[(camera == camera[t]) & (np.arange(len(y)) > t + delay)] = label
    return guesses
  slips:
    - {hint: its own last label, with: "return np.r_[np.zeros(delay + 1), y][: len(y)]"}
    - {hint: before it had arrived, replace: "latest, guesses = {}, []", with: "latest, guesses, delay = {}, [], 0"}
drift_alarms:
  alternative: |
    alarms, start = [], 0
    while True:
        walk = np.cumsum(np.r_[0, losses[start:] - allowance])
        over = np.flatnonzero(walk - np.minimum.accumulate(walk) > limit)
        if len(over) == 0:
            return np.array(alarms, int)
        start += over[0]
        alarms.append(start - 1)
  slips:
    - {hint: below zero, replace: "max(0.0, total + loss - allowance)", with: "total + loss - allowance"}
    - {hint: Reset the total, replace: "        total = 0.0\n", with: ""}
    - {hint: exactly on the limit, replace: "> limit", with: ">= limit"}
    - {hint: must lower the total, replace: "max(0.0, total + loss - allowance)", with: "total + max(0, loss - allowance)"}
decision:
  alternative: |
    said = [x @ w > 0, np.round(learn_online(x, y, w, 1, delay)[0]), same_as_last(y, camera, delay)]
    lately = [windowed(1.0 * (guess != y), np.ones(len(y)), 280)[-1] for guess in said]
    return ["frozen", "online", "same as last"][np.argmin(lately)]
  slips:
    - {hint: labels are late, most: 2, replace: ", delay)", with: ", 0)"}
    - {hint: changed back, most: 4, replace: "[len(y) // 2 :]", with: ""}
    - {hint: birds perch, most: 2, replace: '"same as last": same_as_last(y, camera, delay),', with: ""}
