title: "Quiz: On real projects"
introduction: >
  Chapters 23 to 26: leaks, drift and cost, pretrained models, evaluating a language model, and auditing your own work.
  Each question stands alone. Unless it says otherwise, its sets are large enough for noise not to matter.

questions:
  - id: known-at-admission
    title: What is known in time?
    chapter: 23
    section: A baseline, and target leakage
    kind: several
    prompt: |
      On the evening that a patient is admitted, a model is to predict whether they will stay over a week. It is trained on
      last year's closed files, and tested on later months. Which of these columns would make the test score flatter it?
    options:
      - text: The number of blood tests billed to the stay.
        correct: true
        why: The count keeps growing after the prediction is due.
      - text: The diagnosis recorded at discharge.
        correct: true
        why: The file holds a later value than the model will be given.
      - text: The ward in which the patient slept on their last night.
        correct: true
        why: It is written down after the outcome.
      - text: The length of the patient's previous stay, a year before.
        why: It resembles the label, but ask when it was written down.
      - text: The pulse taken on arrival.
        why: A strong predictor is no leak if it is there when the prediction is made.

  - id: score-for-next-year
    title: Which score to promise
    chapter: 23
    section: Random, grouped and time-based splits
    numbers:
      later: between(66, 74)
      shops: later + between(4, 7)
      rows: shops + between(4, 8)
    prompt: |
      A chain predicts each day whether an item will sell out, and has tested one recipe in three ways.

      | Held out | AUC |
      |---|---|
      | Random rows | 0.<<rows>> |
      | Whole shops, over the same dates | 0.<<shops>> |
      | The last three months, in the same shops | 0.<<later>> |

      The model will run next quarter in the existing shops. Which AUC is the best forecast?
    options:
      - text: 0.<<later>>, because that split copies how the model will be used.
        correct: true
        why: The model will meet known shops on unknown dates.
      - text: 0.<<shops>>, because a split by group leaves nothing to leak.
        why: Shops held out over the same dates share each day's weather, holidays and shortages with train.
      - text: 0.<<rows>>, because random rows are the most representative sample.
        why: They represent the period that was trained on, and their neighbours are in train.
      - text: The mean of the three, because their errors will tend to cancel.
        why: The three measure different things. They are not noisy readings of one.

  - id: power-law-forecast
    title: Forecast the large run
    chapter: 23
    section: Extrapolating a learning curve
    numbers:
      floor_error: between(6, 15)
      excess: pick(12, 16, 20, 24)
      kept: pick(0.5, 0.75)
      first: floor_error + excess
      second: floor_error + excess * kept
    prompt: |
      A model errs <<first:g>>% of the time with 5,000 examples, and <<second:g>>% with 20,000. Suppose that its error follows
      $c + a\,m^{-b}$ for $m$ examples, with a floor of $c$ = <<floor_error>>%. What error do you forecast for 320,000 examples?
    unit: "%"
    answer: floor_error + (second - floor_error) ** 3 / (first - floor_error) ** 2
    tolerance: 0.15
    why: Each fourfold step multiplies the error above the floor by the same factor, and there are two more steps.
    hint: Work with the error above the floor. What does four times the data do to it?
    slips:
      - value: second ** 3 / first ** 2
        why: That is a power law with no floor.
      - value: floor_error + (second - floor_error) ** 2 / (first - floor_error)
        why: That is the forecast for 80,000 examples.
      - value: (second - floor_error) ** 3 / (first - floor_error) ** 2
        why: That is only the part above the floor.

  - id: level-auc-rising-rate
    title: The ranking holds
    chapter: 23
    section: Calibration and drift
    numbers:
      before: between(4, 8)
      after: before + between(7, 11)
    prompt: |
      A lender acts when a loan's predicted risk passes a threshold set by its costs. Since a recession began, the share of loans
      that default has gone from <<before>>% to <<after>>%. The mean predicted risk is still <<before>>%, and AUC has not moved.
      What is the most direct repair?
    options:
      - text: Shift all the log-odds to match recent outcomes.
        correct: true
        why: The order of the loans is still good. The level of the risks is not.
      - text: None is needed while AUC stays level.
        why: AUC sees only the order of the scores, and a threshold acts on their values.
      - text: Refit the calibration on all the years before the recession.
        why: The model already matches those years.
      - text: Raise the threshold until as few loans pass it as default.
        why: The costs have not changed, and the risks are understated.

  - id: team-stops-improving
    title: A team that stops improving
    chapter: 24
    section: Human-level error from real raters
    prompt: |
      Moderators decide whether a post is rude. Against a separate panel's label, one errs 14% of the time. If their mistakes were
      independent, a vote of nine would err under 1%. It errs 8%. What best explains that?
    options:
      - text: Borderline posts divide all who read them, so mistakes gather on the same ones.
        correct: true
        why: On the doubtful examples a vote is little better than a coin.
      - text: Each moderator sometimes clicks the wrong button, on posts of any kind.
        why: Such slips are independent, and a vote removes them.
      - text: The moderators have been scored against labels that they helped to make.
        why: That would flatter them, and here the panel is separate.
      - text: Bayes error is 14%, and no team can expect to do much better than that.
        why: One person's error is an upper bound on Bayes error, and the team is already under it.

  - id: break-even-volume
    title: When do labels pay?
    chapter: 24
    section: The decision
    numbers:
      labels: pick(2000, 3000, 4000, 5000, 6000)
      price: pick(0.2, 0.3, 0.4, 0.5)
      prompted: between(12, 16)
      tuned: prompted - pick(2, 3, 4)
      fee: pick(2, 3, 4, 5, 6)
    prompt: |
      A prompted model sorts support tickets with <<prompted>>% error, for a fee of <<fee>> dollars for each 1,000 tickets. A fine-tuned
      model would err <<tuned>>% of the time and cost nothing to run, but needs <<labels>> labels at <<price:.2f>> dollars each. A wrongly
      sorted ticket costs 0.25 dollars. After how many **thousand** tickets have the labels paid for themselves?
    answer: labels * price / (fee + 2.5 * (prompted - tuned))
    tolerance: 1
    why: Each 1,000 tickets save the fee and the cost of the mistakes avoided.
    hint: Find what the fine-tuned model saves on 1,000 tickets, from both causes.
    slips:
      - value: labels * price / fee
        why: That counts the fee, and leaves out the mistakes avoided.
      - value: labels * price / (2.5 * (prompted - tuned))
        why: That counts the mistakes avoided, and leaves out the fee.
      - value: labels * price / (fee + 2.5 * prompted)
        why: The fine-tuned model makes mistakes too.

  - id: is-it-the-pretraining
    title: Is it the pretraining?
    chapter: 24
    section: Probing each layer
    kind: several
    prompt: |
      A linear model on a frozen pretrained encoder does well on your task. A colleague says that any large set of features would
      do as well, and that pretraining has nothing to do with it. Which of these would test that claim?
    options:
      - text: Fit the same linear model on that network with random weights.
        correct: true
        why: It removes the pretraining, and keeps the number and kind of features.
      - text: Fit the same linear model with ten times as many labels.
        why: Both explanations expect more labels to help.
      - text: Fine-tune the pretrained encoder, and see whether it improves on the frozen one.
        why: Both sides of that comparison are pretrained.
      - text: Score it again on a larger test set.
        why: That sharpens the score, and says nothing of its cause.

  - id: best-of-forty-prompts
    title: The best of forty prompts
    chapter: 25
    section: Choosing a prompt
    numbers:
      top: between(84, 96, 2)
      typical: top - between(8, 12, 2)
    prompt: |
      You try 40 rewordings of a prompt on the same 50 examples. They average <<typical>>% right, and the best gets <<top>>%.
      No weights were trained. What should you expect of the best one on new examples?
    options:
      - text: Probably between <<typical>>% and <<top>>%, since its lead is partly luck.
        correct: true
        why: It won partly by merit, which it keeps, and partly by luck, which it does not.
      - text: Probably about <<top>>%, since nothing was fitted to the examples.
        why: Choosing among forty is a way of fitting.
      - text: Probably under <<typical>>%, since it has overfitted the examples.
        why: Luck does not reverse. It only fails to repeat.
      - text: As likely above <<top>>% as below, since the examples are a fair sample.
        why: That holds for a prompt that was named before it was scored.

  - id: paired-benchmark
    title: Two systems, one benchmark
    chapter: 25
    section: Paired tests on small benchmarks
    numbers:
      both: between(120, 170, 5)
      only_old: between(4, 14)
      only_new: only_old + between(5, 20)
      neither: between(25, 50, 5)
      total: both + only_old + only_new + neither
    prompt: |
      Two systems answer the same <<total>> independent questions.

      | | New is right | New is wrong |
      |---|---|---|
      | Old is right | <<both>> | <<only_old>> |
      | Old is wrong | <<only_new>> | <<neither>> |

      If the two were equally good, each question on which they differ would fall to either like a fair coin. By how many standard
      deviations does the new system's count of such wins exceed what that predicts?
    answer: (only_new - only_old) / sqrt(only_new + only_old)
    tolerance: 0.06
    why: In n tosses the wins have mean n / 2 and standard deviation sqrt(n) / 2.
    hint: Only two of the four cells matter. The number of heads in n tosses has variance n / 4.
    slips:
      - value: (only_new - only_old) / sqrt(total)
        why: The questions on which the systems agree are not tosses.
      - value: (only_new - only_old) / sqrt(only_new + only_old) * 2
        why: Measure the wins from half of the disagreements, not from the other system's wins.

  - id: behind-the-judge
    title: Behind the judge's score
    chapter: 25
    section: Correcting the judge's bias
    numbers:
      kind: between(90, 98, 2)
      lenient: between(25, 45, 5)
      passed: between(60, 80)
    prompt: |
      On this system's answers, a model judge passes <<kind>>% of those that are right, and <<lenient>>% of those that are wrong.
      In all, it passes <<passed>>% of them. What share of the answers are right?
    unit: "%"
    answer: 100 * (passed - lenient) / (kind - lenient)
    tolerance: 0.6
    why: The pass rate is a mixture of the two rates, weighted by the unknown accuracy.
    hint: Call the accuracy a, and write the pass rate in terms of it.
    slips:
      - value: passed * (1 - lenient / 100)
        why: The judge's second rate is a share of the wrong answers, not of the passes.
      - value: passed - lenient
        why: The judge's second rate is a share of the wrong answers, not of all of them.
      - value: passed
        why: That is the judge's score, with its mistakes left in.

  - id: trusting-a-judge
    title: Before trusting a judge
    chapter: 25
    section: LLM-as-a-judge
    kind: several
    prompt: |
      A model judge prefers system B's answer to system A's on 64% of 20,000 questions. B's answer was shown second each time.
      Which steps could reveal that B is no better?
    options:
      - text: Judge the pairs again with B's answer shown first.
        correct: true
        why: A lean towards one position would then favour A.
      - text: Have people mark a random sample of both systems' answers.
        correct: true
        why: True labels show any bias of the judge, whatever its cause.
      - text: Judge 200,000 more questions in the same way.
        why: More verdicts shrink the noise, which is already small, and leave the bias.
      - text: Bootstrap the verdicts to put an interval around the 64%.
        why: The interval is for the judge's opinion, right or wrong.

  - id: leaked-share
    title: A benchmark that leaked
    chapter: 25
    section: Benchmark contamination
    numbers:
      leaked: between(20, 45, 5)
      recalled: between(94, 100, 2)
      score: between(70, 84)
    prompt: |
      A model scores <<score>>% on a benchmark. You find that a random <<leaked>>% of the questions were in its training text, with their
      answers, and that it gets <<recalled>>% of those right. The rest are unrelated to them. What should it score on new questions of the same kind?
    unit: "%"
    answer: (100 * score - leaked * recalled) / (100 - leaked)
    tolerance: 0.6
    why: Only the clean questions estimate that, and the score is a weighted mean of the two parts.
    hint: Take 100 questions. How many are clean, and how many of those were answered correctly?
    slips:
      - value: score - leaked * recalled / 100
        why: That is a share of all the questions. The leaked ones must leave the denominator too.
      - value: score * (1 - leaked / 100)
        why: That takes the model to be no better on leaked questions, and then counts them as wrong.

  - id: rows-that-count
    title: How wide is the interval?
    chapter: 26
    section: Effective sample size
    numbers:
      speakers: pick(25, 36, 64, 100, 144)
      clips: pick(20, 40, 50)
      rate: pick(10, 20, 30, 40)
    prompt: |
      A test set has <<clips>> clips from each of <<speakers>> speakers, and the model errs on <<rate>>% of the clips. Suppose that it gets
      each speaker's clips either all right or all wrong. What is the standard error of that rate, in percentage points?
    answer: sqrt(rate * (100 - rate) / speakers)
    tolerance: 0.12
    why: A speaker's further clips add nothing, so the sample is the speakers.
    hint: How many independent observations does the set hold?
    slips:
      - value: sqrt(rate * (100 - rate) / (speakers * clips))
        why: That treats every clip as independent.
      - value: 1.96 * sqrt(rate * (100 - rate) / speakers)
        why: That is half the width of a 95% interval.

  - id: one-slice-of-many
    title: One bad slice
    chapter: 26
    section: Slices and multiple comparisons
    numbers:
      slices: between(60, 180, 5)
    prompt: |
      You compare the error in each of <<slices>> towns with the error in the rest. The worst town gives p = 0.02. Nobody had
      suspected it. What is the soundest reading?
    options:
      - text: Among so many comparisons, luck alone would usually give such a town.
        correct: true
        why: One comparison in fifty does so when nothing is wrong.
      - text: The model is worse there, with only a 2% chance of a false alarm.
        why: That figure is for one comparison, named in advance.
      - text: The model is shown to be equally good in all of the towns.
        why: A search that proves no fault does not prove that there is none.
      - text: That town probably has the most to gain from a fix.
        why: What a fix can gain depends on the town's share of all the mistakes.

  - id: clean-audit
    title: What a clean audit leaves open
    chapter: 26
    section: Where the rule breaks
    kind: several
    prompt: |
      A file has a label, a score, a split and a customer id for each row. Its audit raises no alarm. Which of these faults could
      the project still have, without the file showing it?
    options:
      - text: An input was recorded after the outcome.
        correct: true
        why: The file holds no inputs, nor when they were known.
      - text: Members of one household, under different ids, are in both train and test.
        correct: true
        why: A group that was not recorded cannot be checked.
      - text: The test set was used to choose among fifty models.
        correct: true
        why: The file holds the winner, and no trace of the search.
      - text: Many customer ids are in both train and test.
        why: The split and id columns are enough to show that.
      - text: The scores on test run far above the share of positive labels.
        why: The label and score columns are enough to show that.
