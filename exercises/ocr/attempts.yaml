windows:
  alternative: |
    found = set()
    for h, w in shapes:
        if h <= height and w <= width:
            for r in np.minimum(np.arange(0, height + stride, stride), height - h):
                for c in np.minimum(np.arange(0, width + stride, stride), width - w):
                    found.add((r, c, r + h, c + w))
    return list(found)
  slips:
    - {hint: flush with the edge, replace: "[*range(0, room, stride), room]", with: "range(0, room + 1, stride)"}
    - {hint: not its size, replace: "top + rows, left + columns", with: "rows, columns"}
    - {hint: too large, replace: " if room >= 0 else []", with: ""}
suppress:
  alternative: |
    pixels = [{(r, c) for r in range(t, b) for c in range(le, ri)} for t, le, b, ri in boxes]
    waiting, kept = sorted(range(len(boxes)), key=lambda i: scores[i]), []
    while waiting:
        kept.append(waiting.pop())
        best = pixels[kept[-1]]
        waiting = [i for i in waiting if len(best & pixels[i]) <= limit * min(len(best), len(pixels[i]))]
    return kept
  slips:
    - {hint: wholly inside, replace: "min(area(*a), area(*b))", with: "(area(*a) + area(*b) - shared)"}
    - {hint: lowest score, replace: "-scores", with: "scores"}
    - {hint: on a diagonal, replace: "max(0, bottom - top) * max(0, right - left)", with: "max(0, (bottom - top) * (right - left))"}
    - {hint: was dropped, replace: "for j in kept", with: "for j in np.flatnonzero(scores > scores[i])"}
    - {hint: result is wrong when, replace: "max(0, bottom - top) * max(0, right - left)", with: "max(0, bottom - top + 1) * max(0, right - left + 1)"}
  harmless:
    - "max(0, bottom - top) => bottom - top"
    - "max(0, bottom - top) => max(-1, bottom - top)"
    - "max(0, right - left) => max(-1, right - left)"
    - "max(0, right - left) => right - left"
synthesize:
  alternative: |
    h, w = stencils[0].shape
    patches, labels = [], []
    for _ in range(count):
        r, c = divmod(rng.choice((len(hull) - h + 1) * (hull.shape[1] - w + 1)), hull.shape[1] - w + 1)
        labels.append(rng.choice(len(stencils)))
        crop = hull[r : r + h, c : c + w]
        patches.append(crop + rng.uniform(*opacity) * stencils[labels[-1]] * (1 - crop))
    return np.array(patches), np.array(labels)
  slips:
    - {hint: not added to it, replace: "(1 - cover) * crops", with: "crops"}
    - {hint: the last ones too, replace: " + 1, size", with: ", size"}
    - {hint: its own opacity, replace: ", size=(count, 1, 1)", with: ""}
    - {hint: one opacity throughout, replace: "(count, 1, 1)", with: "crops.shape"}
ceiling_gains:
  alternative: |
    order = list(stages)
    right = np.zeros(len(order) + 1)
    for i, start in enumerate(inputs):
        for perfect in range(len(order) + 1):
            value = start
            for k, name in enumerate(order):
                value = truth[name][i] if k < perfect else stages[name](value)
            right[perfect] += value == truth[order[-1]][i]
    share = right / len(inputs)
    return share[0], {name: share[k + 1] - share[k] for k, name in enumerate(order)}
  slips:
    - {hint: These are accuracies, replace: "np.diff(levels)", with: "levels[1:]"}
    - {hint: from the step before, replace: "np.diff(levels)", with: "np.array(levels[1:]) - levels[0]"}
    - {hint: mistakes cancel, replace: "np.diff(levels)", with: "np.diff(levels).clip(0)"}
decision:
  alternative: |
    find, group, read = tables.values()
    only = dict.fromkeys(tables, 0)
    for picture, boxes, numbers, text in zip(inputs, *truth.values()):
        faults = [find[picture] == "nonsense", group[boxes] != numbers, read[numbers] != text]
        if sum(faults) == 1:
            only[list(tables)[faults.index(True)]] += 100 / len(inputs)
    best = max(only, key=lambda stage: only[stage] * curable[stage])
    return best if only[best] * curable[best] >= 3 else "none"
  slips:
    - {hint: to improve, most: 0.5, replace: "curable[name] * ", with: ""}
    - {hint: two stages, most: 2, replace: "(alone - as_is)", with: "ceiling_gains(stages, inputs, truth)[1][name]"}
    - hint: a little off
      most: 0.5
      replace: "(alone - as_is)"
      with: "np.mean([tables[name][a] != b for a, b in zip(given, truth[name])])"
