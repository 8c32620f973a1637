assign_sets:
  alternative: |
    names = []
    for unit, moment in zip(group, time):
        start = time[group == unit].min()
        if start < dev_from:
            names.append("train" if moment < dev_from else "drop")
        elif start < test_from:
            names.append("dev" if moment < test_from else "drop")
        else:
            names.append("test")
    return np.array(names)
  slips:
    - {hint: two sets, replace: "period == first", with: "period >= first"}
    - {hint: not in order, replace: '"min"', with: '"first"'}
    - {hint: exactly, replace: '"right"', with: '"left"'}
where_to_work:
  alternative: |
    users = dev.groupby(["site", "user"])["passed"].mean().reset_index()
    best, most = "none", 0
    for site, own in users.groupby("site")["passed"]:
        rest = users["passed"][users["site"] != site]
        gap = rest.mean() - own.mean()
        noise = users["passed"].std() * np.sqrt(1 / len(own) + 1 / len(rest))
        if gap > 3.2 * noise and gap * len(own) > most:
            best, most = site, gap * len(own)
    return best
  slips:
    - {hint: no site was worse, with: 'return dev.groupby("site").passed.mean().idxmin()'}
    - {hint: examples were alike, replace: 'group="user"', with: 'ignore="user"', most: 2}
    - {hint: a small site was much worse, replace: each.excess, with: each.error.value, most: 2}
