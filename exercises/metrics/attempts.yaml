f_beta:
  alternative: |
    def one(rows):
        hits = np.dot(y[rows], alarm[rows])
        if hits == 0:
            return 0 if y[rows].any() or alarm[rows].any() else 1
        p, r = hits / alarm[rows].sum(), hits / y[rows].sum()
        return (1 + beta**2) / (1 / p + beta**2 / r)

    return {name: one(district == name) for name in np.unique(district)}
  slips:
    - {hint: changed places, replace: "beta**2 * fn + fp", with: "beta**2 * fp + fn"}
    - {hint: must be squared, replace: "beta**2", with: "beta"}
    - {hint: no bird was found, replace: "else 1.0", with: "else 0.0"}
  harmless:
    - "found / (found + beta ** 2 * fn + fp) if tp + fp + fn else 1.0 => found / (found + beta ** 2 * fn + fp) if fp + fn else 1.0"
    - "set(district.tolist()) => district.tolist()"
field_precision:
  alternative: |
    weight = np.where(y == 1, prevalence / y.mean(), (1 - prevalence) / (1 - y.mean()))
    if alarm.sum() == 0:
        return 0
    return float(np.average(y, weights=weight * alarm))
  slips:
    - {hint: "recall, not precision", with: "return alarm[y == 1].mean()"}
    - {hint: precision in the trial, with: "return y[alarm == 1].mean()"}
    - {hint: "rates, not counts", replace: ".mean()", with: ".sum()"}
weighted_error:
  alternative: |
    wrong = total = 0
    for truth, said, name in zip(y, alarm, kind):
        weight = weights[name] if name in weights else 1
        total += weight
        wrong += weight * (truth != said)
    return wrong / total
  slips:
    - {hint: sum of the weights, replace: "w.sum()", with: "len(w)"}
    - {hint: "weighs 1, not 0", replace: "1.0", with: "0.0"}
    - {hint: a weight is 0, replace: "weights.get(name, 1.0)", with: "weights.get(name) or 1.0"}
cheapest_threshold:
  alternative: |
    levels = np.unique(score)
    cuts = np.r_[levels[0] - 1, (levels[1:] + levels[:-1]) / 2, levels[-1] + 1]
    below_birds = np.searchsorted(np.sort(score[y == 1]), cuts)
    below_others = np.searchsorted(np.sort(score[y == 0]), cuts)
    cost = miss_cost * below_birds + false_alarm_cost * (np.sum(y == 0) - below_others)
    too_many = len(y) - below_birds - below_others > max_alarms
    return cuts[np.argmin(np.where(too_many, np.inf, cost))]
  slips:
    - {hint: more often than max_alarms, replace: "alarm.sum() <= max_alarms and ", with: ""}
    - {hint: very close together, replace: "np.unique(score)", with: "np.linspace(0, 1, 101)"}
    - {hint: never to sound, replace: "miss_cost * y.sum()", with: "np.inf"}
  harmless:
    - "alarm.sum() <= max_alarms and cost < lowest => alarm.sum() <= max_alarms and cost <= lowest"
award:
  alternative: |
    winner = None
    for name in sorted(bids):
        bid = bids[name]
        if not {minimize, *limits} <= set(bid):
            continue
        if any(bid[m] < limits[m][0] or bid[m] > limits[m][1] for m in limits):
            continue
        if winner is None or bid[minimize] < bids[winner][minimize]:
            winner = name
    return winner
  slips:
    - {hint: breaks a limit, replace: "all(", with: "any("}
    - {hint: does not state, replace: "np.nan", with: "0"}
    - {hint: no bid is eligible, replace: "else None", with: "else min(bids)"}
decision:
  alternative: |
    kind = np.where(y == 1, "bird", "other")
    weights = {"bird": prevalence * miss_cost, "other": 1 - prevalence}
    for firm in sorted(alarms, key=lambda firm: weighted_error(y, alarms[firm], kind, weights)):
        scores = f_beta_by_district(y, alarms[firm], district, 2).values()
        if kilobytes[firm] <= 60 and all(score >= 0.75 for score in scores):
            return firm
  slips:
    - {hint: much rarer on the streets, most: 3.5, replace: "bids = {}", with: "bids, prevalence = {}, 0.5"}
    - {hint: miss is very costly, most: 3.5, replace: " * miss_cost", with: ""}
    - {hint: different stories, most: 1.5, replace: "min(", with: "max("}
    - {hint: went wrong, most: 0, with: "return min(alarms, key=lambda firm: np.mean(alarms[firm] != y))"}
