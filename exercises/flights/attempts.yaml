leaking_columns:
  alternative: |
    blind = flights.astype(dict.fromkeys(OUTCOMES, float))
    blind.loc[blind["date"] >= day, OUTCOMES] = np.nan
    rows = flights.index[flights["date"] == day]
    a, b = make_features(flights).loc[rows], make_features(blind).loc[rows]
    return set(a.compare(b).columns.get_level_values(0))
  slips:
    - {hint: missing values of its own, replace: " | (before.isna() & after.isna())", with: ""}
    - {hint: same day's outcomes, replace: "flights.date < day", with: "flights.date <= day"}
    - {hint: only the day before, replace: "flights.date == day", with: "flights.date >= day"}
  harmless:
    - "(make_features(flights)[today], make_features(hidden)[today]) => (make_features(hidden)[today], make_features(flights)[today])"
past_rate:
  alternative: |
    rates = np.empty(len(flights))
    for date in flights["date"].unique():
        today = (flights["date"] == date).to_numpy()
        past = flights[flights["date"] < date].dropna(subset="late")
        for i in np.flatnonzero(today):
            same = past["late"][past[key] == flights[key].iloc[i]]
            rates[i] = (same.sum() + strength * prior) / (len(same) + strength)
    return pd.Series(rates, flights.index)
  slips:
    - {hint: own label, replace: ".cumsum() - daily", with: ".cumsum()"}
    - hint: had not landed
      with: |
        by_key = flights.groupby(key, observed=True).late
        return (by_key.cumsum() - flights.late + strength * prior) / (by_key.cumcount() + strength)
    - {hint: not known, replace: '["sum", "count"])', with: 'sum="sum", count="size")'}
  harmless:
    - "daily.groupby(key, observed=True) => daily.groupby(key, observed=False)"
    - "flights.groupby([key, 'date'], observed=True) => flights.groupby([key, 'date'], observed=False)"
backtests:
  alternative: |
    one, pairs = pd.Timedelta(days=1), []
    start = dates.max() + one - folds * days * one
    for _ in range(folds):
        pairs.append([dates < start - gap * one, dates.between(start, start + (days - 1) * one)])
        start += days * one
    return pairs
  slips:
    - {hint: wrong order, replace: "reversed(range(folds))", with: "range(folds)"}
    - {hint: not left out, replace: " + gap", with: ""}
    - hint: skip days
      replace: "(dates.max() - dates).dt.days"
      with: "(dates.rank(method='dense', ascending=False) - 1)"
true_risk:
  alternative: |
    with np.errstate(divide="ignore"):
        return 1 / (1 + np.exp(np.log(copies) + np.log(1 - risk) - np.log(risk)))
  slips:
    - {hint: not the probability, with: "return risk / copies"}
    - {hint: wrong way, replace: "copies * (1 - risk)", with: "(1 - risk) / copies"}
switch_or_stay:
  alternative: |
    daily = trial.groupby("date")["saving"].mean().to_numpy()
    redrawn = np.random.default_rng(0).choice(daily, (1000, len(daily))).mean(axis=1)
    return "switch" if np.quantile(redrawn, 0.025) > 0 else "stay"
  slips:
    - {hint: "no better, and days differed widely", replace: "daily.sem()", with: "trial.saving.sem()", most: 1}
    - {hint: no better, replace: "2.5 * daily.sem()", with: "0"}
deliver:
  alternative: |
    columns = ["weekday", "hour", "carrier", "origin", "distance", *WEATHER]

    def fit(rows):
        trees = HistGradientBoostingClassifier(max_depth=2, max_iter=80, random_state=0)
        trees.fit(rows[columns], rows["late"])
        return lambda flights: trees.predict_proba(flights[columns])[:, 1]

    past, recent = history.iloc[:6000], history.iloc[6000:]
    return [fit(history), roc_auc_score(recent["late"], fit(past)(recent))]
  slips:
    # The inherited faults but for the leaking columns, in a smaller model that trains quickly.
    - hint: too hopeful
      with: |
        rows = history.dropna(subset=["arr_delay"])
        train, test = train_test_split(rows.loc[rows.index.repeat(1 + 2 * rows.late)], random_state=0)
        columns = TIMETABLE + WEATHER
        model = HistGradientBoostingClassifier(
            learning_rate=0.8, max_iter=15, max_leaf_nodes=63, min_samples_leaf=3, random_state=0
        ).fit(train[columns], train.late)

        def predict(flights):
            return model.predict_proba(flights[columns])[:, 1]

        return predict, roc_auc_score(test.late, predict(test))
    - hint: far from the results
      with: "return lambda flights: flights.hour, 0.62"
    - hint: changes with the other rows
      with: |
        return lambda flights: flights.groupby("date").humid.transform("mean").fillna(50), 0.6
