title: "Quiz: Setting the goal"
introduction: >
  Chapters 1 to 5: knobs, metrics, and the sets on which you measure them.
  Each question stands alone, and some need a calculator.

questions:
  - id: which-link
    title: Which link is broken?
    chapter: 1
    section: Four error gaps and their remedies
    numbers:
      gap: pick(0, 1, 2)
      steps: "[between(4, 6, 0.1) if link == gap else between(0.1, 0.4, 0.1) for link in range(3)]"
      goal: between(2, 4, 0.5)
      train: goal + steps[0]
      dev: train + steps[1]
      test: dev + between(0.1, 0.3, 0.1)
      live: test + steps[2]
    prompt: |
      A system reads house numbers from street photos. Careful people err on <<goal:.1f>>% of them, wherever
      they were taken. Each figure below rests on tens of thousands of photos.

      | Train | Dev | Test | In use |
      |---|---|---|---|
      | <<train:.1f>>% | <<dev:.1f>>% | <<test:.1f>>% | <<live:.1f>>% |

      Which knob acts most directly on the largest gap?
    options:
      - text: Use a larger network, or a better optimizer.
        correct: train - goal > 2
        why: That knob improves the fit to the training set. Find the largest gap before you pick a knob.
      - text: Regularize more, or gather more training photos.
        correct: dev - train > 2
        why: That knob narrows the gap from train to dev. Find the largest gap before you pick a knob.
      - text: Gather more dev photos from the same source.
        why: That knob narrows the gap from dev to test. Find the largest gap before you pick a knob.
      - text: Rebuild dev and test from photos met in use.
        correct: live - test > 2
        why: That knob is for a good test score that fails in use. Find the largest gap before you pick a knob.

  - id: one-knob-two-gaps
    title: One knob, two gaps
    chapter: 1
    section: Where the rule breaks
    kind: several
    numbers:
      train: between(1, 2, 0.1)
      dev: train + between(7, 9, 0.1)
      early_train: train + between(3, 4, 0.1)
      early_dev: dev - between(1.5, 2.5, 0.1)
    prompt: |
      Two runs of one network differ only in when they stopped. The dev set is large.

      | Run | Train error | Dev error |
      |---|---|---|
      | Trained to the end | <<train:.1f>>% | <<dev:.1f>>% |
      | Stopped early | <<early_train:.1f>>% | <<early_dev:.1f>>% |

      Which statements does the table support?
    options:
      - text: Stopping early moved two of the gaps at once.
        correct: true
        why: It worsened the fit to train, and narrowed the gap to dev.
      - text: The run stopped early is the one to deploy, because it errs less on dev.
        correct: true
        why: A model is chosen by its error on unseen data, however well it fits train.
      - text: Stopping early failed, because training error rose.
        why: A model is judged by its error on unseen data, and a regularizer usually raises training error.
      - text: Dev error fell by as much as the gap from train to dev did.
        why: A gap can also narrow because training error rises, which gains nothing on dev.

  - id: counts-to-f1
    title: From a report to F1
    chapter: 2
    section: The F1 score
    numbers:
      total: pick(5000, 8000, 10000)
      cracked: between(80, 140, 10)
      caught: between(50, 75, 5)
      flagged: between(200, 320, 20)
    prompt: |
      Of <<total:,>> welds, <<cracked>> are cracked. An inspection model flags <<flagged>> welds, and <<caught>> of those
      turn out to be cracked. What is its F1 score, on a scale from 0 to 1?
    answer: 2 * caught / (cracked + flagged)
    tolerance: 0.01
    why: F1 is the harmonic mean of precision (caught / flagged) and recall (caught / cracked).
    hint: Find precision and recall from the counts first, then combine them.
    slips:
      - value: (caught / cracked + caught / flagged) / 2
        why: That is the plain average of precision and recall, which forgives a weak one too easily.
      - value: caught / flagged
        why: That is precision alone.
      - value: caught / cracked
        why: That is recall alone.
      - value: 1 - (cracked + flagged - 2 * caught) / total
        why: That is accuracy, which the many sound welds dominate.

  - id: rarer-positives
    title: The same model, rarer positives
    chapter: 2
    section: Where the rule breaks
    numbers:
      recall: between(80, 95, 5)
      alarms: between(2, 6)
      rate: pick(0.5, 1, 1.5, 2)
    prompt: |
      On a dev set in which half the payments are fraudulent, a model catches <<recall>>% of the frauds and wrongly
      flags <<alarms>>% of the honest payments. It keeps both rates at a bank where <<rate:g>>% of payments are
      fraudulent. What is its precision there?
    unit: "%"
    answer: 100 * recall * rate / (recall * rate + alarms * (100 - rate))
    tolerance: 1
    why: Out of 10,000 payments, count the true and the false alarms; the honest majority supplies most flags.
    hint: Imagine 10,000 of the bank's payments, and count the flags that each kind produces.
    slips:
      - value: 100 * recall / (recall + alarms)
        why: That is the precision on the balanced set. Precision moves with the share of positives.
      - value: recall
        why: That is recall, which is a share of the frauds and not of the flags.

  - id: read-the-threshold
    title: Reading a threshold
    chapter: 2
    section: The decision threshold and the precision-recall curve
    numbers:
      floor: pick(70, 80, 90)
      middle: between(0.55, 0.85, 0.05)
      start: between(25, 45, 5)
      recall: "[round(100 / (1 + exp((t / 10 - middle) * 7))) for t in range(1, 10)]"
      precision: "[round(start + (99 - start) * (t / 9) ** 0.9) for t in range(1, 10)]"
    require:
      - all(abs(r - floor) >= 3 for r in recall)
    prompt: |
      A clinic wants the highest precision that it can get while recall stays at <<floor>>% or more.
      Which of the nine marked thresholds should it use?
    plot:
      x: [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]
      lines: {Precision: precision, Recall: recall}
      axes: {xlabel: Threshold, ylabel: On the dev set (%), ylim: [0, 102], yticks: [0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 100]}
      alt: Precision rises and recall falls as the threshold goes from 0.1 to 0.9.
    answer: sum(r >= floor for r in recall) / 10
    tolerance: 0.02
    why: Precision rises with the threshold, so take the last one at which recall meets the floor.
    hint: First find every threshold that meets the clinic's condition, then choose among those alone.
    slips:
      - value: sum(r >= floor for r in recall) / 10 + 0.1
        why: At that threshold the condition on recall is already broken.
      - value: sum(r >= floor for r in recall) / 10 - 0.1
        why: That threshold meets the condition, but leaves precision unclaimed.

  - id: worst-accent
    title: An average that hides something
    chapter: 2
    section: Slices, micro averages and macro averages
    numbers:
      main: between(3, 4, 0.1)
      small: between(17, 24)
      rival_main: main + between(1.2, 1.8, 0.1)
      rival_small: between(6, 8)
    prompt: |
      A speech recognizer for emergency calls has to be dependable for callers from every region.

      | Region | Share of calls | Error of X | Error of Y |
      |---|---|---|---|
      | Lowlands | 96% | <<main:.1f>>% | <<rival_main:.1f>>% |
      | Islands | 4% | <<small:.1f>>% | <<rival_small:.1f>>% |

      Which single number ranks the two models in keeping with that aim?
    options:
      - text: The error in each model's worst region, which puts Y first.
        correct: true
        why: The aim is about every region, and the maximum measures just that.
      - text: The error over all calls pooled, which puts X first.
        why: Pooling lets a large group hide a failure on a small one.
      - text: The error over all calls pooled, which puts Y first.
        why: A pooled error weights each region by its share of calls. Work it out, and ask what it hides.
      - text: The error in each model's best region, which puts X first.
        why: The best case says nothing about whether every region is served.

  - id: under-the-limits
    title: Under the limits
    chapter: 3
    section: One objective, several constraints
    numbers:
      allowed: pick(1, 1.5, 2)
      power: pick(30, 40, 50)
      hits: "[between(96, 97.5, 0.1), between(93, 95, 0.1), between(90, 92, 0.1)]"
      alarms: "[allowed + pick(-0.6, -0.4, -0.2, 0.2, 0.5) for _ in range(3)]"
      draw: "[power + pick(-12, -7, -3, 2, 6) for _ in range(3)]"
    prompt: |
      A wristband should detect as many of its wearer's falls as it can. It may raise at most <<allowed:g>> false alarms
      a week, and draw at most <<power>> mW.

      | Model | Falls detected | False alarms a week | Power |
      |---|---|---|---|
      | Ash | <<hits[1]:.1f>>% | <<alarms[1]:.1f>> | <<draw[1]>> mW |
      | Elm | <<hits[0]:.1f>>% | <<alarms[0]:.1f>> | <<draw[0]>> mW |
      | Oak | <<hits[2]:.1f>>% | <<alarms[2]:.1f>> | <<draw[2]>> mW |

      Which model, if any, should be shipped?
    options:
      - text: Ship Ash.
        correct: "[w <= allowed and d <= power for w, d in zip(alarms, draw)][:2] == [False, True]"
        why: Strike out every model that breaks either limit, then rank what is left by the optimizing metric alone.
      - text: Ship Elm.
        correct: alarms[0] <= allowed and draw[0] <= power
        why: The best score on the optimizing metric counts only if both limits are met.
      - text: Ship Oak.
        correct: "[w <= allowed and d <= power for w, d in zip(alarms, draw)] == [False, False, True]"
        why: Meeting the limits is needed, but room to spare under them earns nothing.
      - text: Ship none.
        correct: not any(w <= allowed and d <= power for w, d in zip(alarms, draw))
        why: That is right only if every model breaks a limit.

  - id: weighted-error
    title: Weighted error
    chapter: 3
    section: "Changing the metric: weighted error"
    numbers:
      ordinary: pick(900, 1400, 1900)
      vital: pick(100, 150, 200)
      weight: pick(5, 10, 20)
      ordinary_lost: between(20, 50, 5)
      vital_lost: between(12, 30, 2)
    prompt: |
      A mail filter's dev set has <<ordinary:,>> ordinary messages, each of weight 1, and <<vital>> messages from hospitals,
      each of weight <<weight>>. The filter misfiles <<ordinary_lost>> ordinary messages and <<vital_lost>> from hospitals.
      What is its weighted error?
    unit: "%"
    answer: 100 * (ordinary_lost + weight * vital_lost) / (ordinary + weight * vital)
    tolerance: 0.1
    why: Divide the weight of the mistakes by the weight of all the examples.
    hint: A filter that got every message wrong should score exactly 100%. Check your formula on that case.
    slips:
      - value: 100 * (ordinary_lost + weight * vital_lost) / (ordinary + vital)
        why: You divided by the number of examples, so your error could exceed 100%.
      - value: 100 * (ordinary_lost + vital_lost) / (ordinary + vital)
        why: That is the plain error, with the weights left out.

  - id: cheapest-threshold
    title: When to send the engineer
    chapter: 3
    section: Cost-sensitive thresholds
    numbers:
      visit: pick(100, 150, 200, 300)
      failure: pick(400, 500, 600, 900, 1200)
    prompt: |
      A well-calibrated model gives the probability that a pump is faulty. Sending an engineer to a sound pump
      wastes <<visit>> crowns, and leaving a faulty pump alone loses <<failure:,>> crowns. The two right decisions cost
      nothing. Above what probability should an engineer be sent?
    answer: visit / (visit + failure)
    tolerance: 0.005
    why: At the threshold p, the expected costs (1 - p) * visit and p * failure are equal.
    hint: Write the expected cost of each action at probability p, and find where they cross.
    slips:
      - value: failure / (visit + failure)
        why: You swapped the two costs. The dearer a miss, the sooner you should act.
      - value: visit / failure
        why: That is the odds at the threshold, and not the probability.
      - value: 0.5
        why: One half is the best threshold only when both mistakes cost the same.

  - id: wrong-ranking
    title: The metric and the users disagree
    chapter: 3
    section: "Changing the metric: weighted error"
    prompt: |
      A plant-naming app's dev set is a fair sample of its users' photos. Model X has the lower dev error,
      but testers firmly prefer model Y, because X now and then calls a poisonous plant edible.
      The team agrees with the testers. What should it do next?
    options:
      - text: Weight those mistakes heavily in the metric, and rank again.
        correct: true
        why: The metric no longer expresses the team's preference, so it is the thing to fix.
      - text: Ship Y this time, and go on choosing later models by the present metric.
        why: A metric that ranks wrongly today will go on steering the work the wrong way.
      - text: Collect a new dev set from the same users, and rank the models again.
        why: The sample is fair already. The fault lies in how mistakes are counted.
      - text: Ship X, and hold to the agreed metric for the life of the project.
        why: A metric stands in for what you want, and should change when it stops doing so.

  - id: find-the-leaks
    title: Find the leaks
    chapter: 4
    section: "Data leakage: splitting by group"
    kind: several
    prompt: |
      A factory has 40,000 sound clips from 600 motors, and wants to know how well a model will hear faults in motors
      built next month. Which of these steps would tend to make the reported test score too good?
    options:
      - text: Dealing the clips into the three sets at random, one clip at a time.
        correct: true
        why: One motor's clips then fall on both sides of the split.
      - text: Choosing the decision threshold that scores best on the test set.
        correct: true
        why: A score used for choosing is optimistic.
      - text: Giving the model each clip's file name, which records any later repair.
        correct: true
        why: The name was given after the fault was known, and will not exist in use.
      - text: Comparing forty designs on the dev set, and testing the winner once.
        why: Choosing on dev flatters the dev score. The test set took no part in the choice.
      - text: Scaling the test clips with a mean computed from the training set.
        why: Nothing flows from test to the model when statistics come from train.
      - text: Adding another factory's clips, of other motors, to the training set.
        why: Foreign training data may help or harm, but it tells the model nothing about the test cases.

  - id: split-for-the-future
    title: A split that matches the job
    chapter: 4
    section: "Temporal leakage: splitting by time"
    prompt: |
      You have three years of daily sales from 200 shops. The model will forecast next quarter's sales for those
      same shops, and buying habits drift. Which dev set gives the most faithful rehearsal?
    options:
      - text: The latest quarter from every shop, with training on what came before.
        correct: true
        why: Like the job itself, it asks for a later period in known shops.
      - text: A random tenth of all the shop-days, with training on the other days.
        why: The model would train on the days before and after each dev day, which it never can in use.
      - text: All three years of twenty shops, with training on the remaining shops.
        why: That rehearses new shops in a period already seen, which is a different job.
      - text: The earliest quarter from every shop, with training on what came after.
        why: That predicts the past from its future, and measures on the habits least like next quarter's.

  - id: enough-examples
    title: How many examples?
    chapter: 5
    section: Standard error and confidence intervals
    numbers:
      rate: pick(1, 2, 4, 5)
      recall: pick(70, 75, 80, 90)
      error: pick(1.5, 2, 2.5)
    prompt: |
      About <<rate>>% of turbine blades have a flaw, and your model's recall is near <<recall>>%. You want to measure that
      recall with a standard error of <<error:g>> percentage points. How many blades, sampled at random,
      does the dev set need?
    unit: blades
    answer: recall * (100 - recall) / error ** 2 / (rate / 100)
    tolerance: 500
    why: Recall is measured on flawed blades only. Find how many of those are needed, and divide by their share.
    hint: Start from the standard error of a proportion, and ask which blades recall is a proportion of.
    slips:
      - value: recall * (100 - recall) / error ** 2
        why: Recall is measured on the positives alone, so most of those blades would tell you nothing about it.
      - value: 1.96 ** 2 * recall * (100 - recall) / error ** 2 / (rate / 100)
        why: You sized the half-width of a 95% interval, where one standard error was asked for.

  - id: paired-models
    title: Two models, one dev set
    chapter: 5
    section: Comparing two models with a paired test
    numbers:
      size: pick(4000, 5000, 8000)
      lead: between(20, 30, 2)
      only_new: pick(between(2, 6), between(200, 260, 10))
      only_old: only_new + lead
      both: between(400, 500, 10)
    prompt: |
      Two models were fixed in advance, and then scored on the same <<size:,>> independent examples.

      | Wrong | Examples |
      |---|---|
      | Both models | <<both>> |
      | The old model only | <<only_old>> |
      | The new model only | <<only_new>> |

      What does this show?
    options:
      - text: The new model is better, since the disagreements lean its way far beyond chance.
        correct: (only_old - only_new) / sqrt(only_old + only_new) > 3
        why: Compare the lead with twice the square root of the number of disagreements before you trust it.
      - text: Little as yet, since a fair coin would readily split the disagreements like this.
        correct: (only_old - only_new) / sqrt(only_old + only_new) < 1.6
        why: Compare the lead with twice the square root of the number of disagreements before you dismiss it.
      - text: The new model is better, since on a shared dev set any lead is free of noise.
        why: Sharing the examples removes some of the noise. Another sample would still give another lead.
      - text: Little as yet, since no lead can count while the two 95% intervals overlap.
        why: Separate intervals ignore the mistakes that the models share, and can overlap when the difference is real.

  - id: best-of-many
    title: The best of many
    chapter: 5
    section: Seed variance and selection bias
    kind: several
    numbers:
      runs: pick(100, 200, 300)
      size: pick(500, 600, 800)
      typical: between(10, 14, 0.5)
      best: round(typical - 1.8 * sqrt(typical * (100 - typical) / size), 1)
    prompt: |
      A team trains one design <<runs>> times, changing only the random seed. On a dev set of <<size>> examples the
      runs average <<typical:.1f>>% error, and the best has <<best:.1f>>%. The team keeps that run. Which statements hold?
    options:
      - text: Its error on fresh data is likely to be above <<best:.1f>>%.
        correct: true
        why: Part of its lead is luck on these particular examples.
      - text: A fresh test set would score it fairly, since it had no part in the choice.
        correct: true
        why: Its luck on dev does not carry over, so the estimate is unbiased.
      - text: With a larger dev set, the winner's lead would hold less luck.
        correct: true
        why: Luck in selection shrinks with the standard error.
      - text: The dev score is unbiased, since no gradient came from dev.
        why: Choosing among models fits the dev set too, without any gradient.
      - text: Trying more seeds would tend to make the winner's dev score more honest.
        why: The more candidates there are, the more luck the winner's score holds.
      - text: Scoring the winner on that dev set again would probably expose its luck.
        why: The same model on the same examples gives the same score, luck included.
