council_cost:
  alternative: |
    bird, said = y.astype(bool), alarm.astype(bool)
    price = np.where(bird, 4 * prevalence / bird.sum(), (1 - prevalence) / (~bird).sum())
    return float(1000 * price[bird != said].sum())
  slips:
    - {hint: own share of birds, with: "return 1000 * np.mean(4 * (y > alarm) + (y < alarm))"}
    - {hint: per frame, replace: "1000 * ", with: ""}
split:
  alternative: |
    ids = sorted({b for b, s in zip(burst, source) if s == "cameras"})
    drawn = rng.choice(ids, dev_bursts + test_bursts, replace=False)
    place = {b: 1 if i < dev_bursts else 2 for i, b in enumerate(drawn)}
    sets = [], [], []
    for row, b in enumerate(burst):
        sets[place.get(b, 0)].append(row)
    return sets
  slips:
    - {hint: cameras alone, replace: 'burst[source == "cameras"]', with: "burst"}
    - {hint: at random, replace: "rng.permutation", with: "np.sort"}
    - hint: burst is shared
      with: |
        rows = rng.permutation(np.flatnonzero(source == "cameras"))
        dev, test = np.split(rows[: 3 * (dev_bursts + test_bursts)], [3 * dev_bursts])
        return np.setdiff1d(np.arange(len(burst)), np.r_[dev, test]), dev, test
diagnose:
  alternative: |
    ladder = [costs[k] for k in ("best", "train", "training-dev", "dev") if k in costs]
    gaps = np.diff(ladder, axis=0)
    for i, gap in enumerate(gaps):
        d = gap - np.delete(gaps, i, axis=0)
        if np.all(d.mean(axis=1) > 2 * np.sqrt(d.var(axis=1) / (len(gap) - 1))):
            return ("bias", "variance", "mismatch")[i]
    return "unclear"
  slips:
    - {hint: not the training cost, replace: ' - costs["best"]', with: ""}
    - {hint: large and negative, replace: "gaps[name].mean()", with: "abs(gaps[name].mean())"}
    - {hint: two standard errors or less, replace: 'largest if clear else "unclear"', with: "largest"}
  harmless:
    - "gaps[name].mean() => gaps[name].sum()"
for_chip:
  alternative: |
    new = [[W.copy(), b.copy()] for W, b in layers]
    new[0][0] = (np.eye(256)[:, pixels] / std) @ layers[0][0]
    new[0][1] -= mean @ new[0][0][pixels]
    new[-1][1] += np.log(1 / threshold - 1)
    return new
  slips:
    - {hint: become a logit, replace: "np.log(threshold / (1 - threshold))", with: "threshold"}
    - {hint: divided by std, replace: "(mean / std)", with: "mean"}
    - {hint: out of order, replace: "wide[pixels]", with: "wide[np.sort(pixels)]"}
detector:
  alternative: |
    crop = np.zeros((16, 16), bool)
    crop[4:11, 3:12] = True
    local, photo = source == "cameras", source == "citizens"
    # Subtracting each crop's own mean removes the brightness, and most of the clouds.
    centre = (np.eye(63) - 1 / 63) / 40
    z = (x[:, crop.ravel()] @ centre).astype(np.float32)
    net = Network([63, 74, 44, 1], seed=3)
    for steps in [1000] * 4 + [3000]:
        rows = rng.choice(np.flatnonzero(photo), 24_000)
        fade = rng.uniform(0.2, 0.9, (len(rows), 1))
        grain = np.sqrt(15**2 - (12 * fade) ** 2) * rng.normal(size=(len(rows), 63))
        batch, labels = np.r_[z[local], fade * z[rows] + grain @ centre], np.r_[y[local], y[rows]]
        mirror = batch.reshape(-1, 7, 9)[:, :, ::-1].reshape(-1, 63)
        net.fit(np.r_[batch, mirror], np.r_[labels, labels], steps, l2=1e-3)
    first = np.zeros((256, 74))
    first[crop.ravel()] = centre @ net.weights[0]
    return list(zip([first, *net.weights[1:]], net.biases))
  slips:
    - hint: planes and kites
      most: 8
      with: |
        net = Network([256, 24, 1]).fit((x - 150) / 100, y)
        W = net.weights[0] / 100
        return [(W, net.biases[0] - 150 * W.sum(axis=0)), (net.weights[1], net.biases[1])]
    - hint: look for bias
      with: |
        net = Network([256, 24, 1]).fit(x, y)
        return list(zip(net.weights, net.biases))
    - hint: variance
      with: |
        local = source == "cameras"
        net = Network([256, 24, 1]).fit((x[local] - 150) / 100, y[local])
        W = net.weights[0] / 100
        return [(W, net.biases[0] - 150 * W.sum(axis=0)), (net.weights[1], net.biases[1])]
    - hint: more than 8,000 multiplications
      with: |
        net = Network([256, 64, 1]).fit(x, y, 300)
        return list(zip(net.weights, net.biases))
    - hint: more than 25,000 numbers
      with: |
        net = Network([256, 128, 32, 1]).fit(x, y, 300)
        return list(zip(net.weights, net.biases))
promise:
  alternative: |
    rows, held, _ = split(source, burst, 300, 0, rng)
    alarm, bird = run(train(rows), x[held]) > 0, y[held] == 1
    price = 800 * (alarm != bird) / np.where(bird, bird.mean(), 1 - bird.mean())
    by_burst = np.array([price[burst[held] == b].mean() for b in set(burst[held])])
    margin = 10 + 2.5 * by_burst.std() / np.sqrt(len(by_burst))
    return price.mean() - margin, price.mean() + margin
  slips:
    - {hint: too hopeful, replace: "train(rows)", with: "train(np.arange(len(y)))"}
    - {hint: too wide, replace: "3 * noise", with: "12 * noise"}
    - {hint: promises that you broke, with: "train(np.arange(len(y)))\nreturn 150, 380"}
    - {hint: burst is divided, replace: "train(rows)", with: "train(np.arange(0, len(y), 2))"}
