title: "Quiz: Learning at scale"
introduction: >
  Chapters 16 to 20: mini-batches, streams, many machines, and pipelines.
  Each question stands alone, and some need a calculator.

questions:
  - id: worth-the-cluster
    title: Before renting a cluster
    chapter: 16
    section: Learning curves on a sample
    numbers:
      hungry: pick(True, False)
      goal: between(3, 5, 0.5)
      train: goal - between(1, 2, 0.5) if hungry else goal + between(6, 9, 0.5)
      dev: goal + between(7, 9, 0.5) if hungry else train + 0.2
      first: train - (0.5 if hungry else 0.2)
      half: dev + (between(2, 3, 0.5) if hungry else 0.1)
    prompt: |
      You hold 300 million examples, and need <<goal:.1f>>% dev error, which people achieve. You first train your model to convergence
      on two small samples.

      | Examples | Train error | Dev error |
      |---|---|---|
      | 10,000 | <<first:.1f>>% | <<half:.1f>>% |
      | 20,000 | <<train:.1f>>% | <<dev:.1f>>% |

      What should you do next?
    options:
      - text: Train this model on far more of the data, as it overfits.
        correct: dev - train > 3
        why: More data can close the gap between train and dev, and little else. See how much that would give.
      - text: Try a richer model on a small sample, as this one underfits.
        correct: dev - train < 1
        why: A richer model helps when the present one cannot fit its training set. See whether that is so.
      - text: Lower the goal, as the model is near Bayes error.
        why: What people achieve shows that Bayes error is no higher than the goal.
      - text: Ignore the samples, as so few examples are likely to mislead.
        why: A learning curve on a small sample is a cheap and useful guide to whether more data will help.

  - id: examples-in-a-minute
    title: Examples in a minute
    chapter: 16
    section: Choosing the batch size
    numbers:
      overhead: pick(200, 300, 400, 500)
      each: pick(2, 4, 5)
      size: pick(64, 128, 256)
    prompt: |
      On your machine one step of descent costs <<overhead>> microseconds, plus <<each>> microseconds for each example in the batch.
      How many times as many examples does a batch size of <<size>> get through in a minute as a batch size of 1?
    answer: size * (overhead + each) / (overhead + each * size)
    tolerance: 0.5
    why: The fixed cost of a step is shared among the batch, which is what vectorization buys.
    hint: Work out the time per example at each batch size, and compare the two.
    slips:
      - value: size
        why: A step on a larger batch takes longer, so there are fewer steps in the minute.
      - value: (overhead + each * size) / (overhead + each)
        why: That compares the time of one step, and not the number of examples seen.

  - id: windowed-cost
    title: A cost that stops falling
    chapter: 16
    section: The noise floor and learning-rate decay
    numbers:
      floor: between(0.2, 0.3, 0.02)
      extra: between(0.14, 0.2, 0.02)
      fast: "[round(floor + extra + (0.7 - floor - extra) * 0.25 ** k + between(-0.02, 0.02, 0.005), 3) for k in range(12)]"
      slow: "[round(floor + (0.7 - floor) * 0.72 ** k + between(-0.005, 0.005, 0.005), 3) for k in range(12)]"
    prompt: |
      Two runs of stochastic descent train the same logistic regression on the same data. Each point is the cost averaged over the
      last 1,000 examples, taken before each update. Why does the run with the larger rate stop improving?
    plot:
      x: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]
      lines: {Rate 0.1: fast, Rate 0.01: slow}
      axes: {xlabel: Examples seen (thousands), ylabel: Windowed cost, ylim: [0, 0.8]}
      alt: The cost falls fast and levels off at the larger rate, and falls slowly to a lower level at the smaller rate.
    options:
      - text: Its steps keep throwing it about the minimum; decay its rate.
        correct: true
        why: The plateau is a noise floor, whose height grows with the rate.
      - text: It has fallen into a local minimum; restart it from new weights.
        why: The cost of logistic regression is convex, so there is no other minimum to fall into.
      - text: It has reached the best that this model can do; add features.
        why: Both runs train the same model, so compare where they end.
      - text: Its window is too short to show progress; average over more.
        why: A longer window smooths a curve, and does not move the level about which it wanders.

  - id: sorted-file
    title: A sorted file
    chapter: 16
    section: Where the rule breaks
    prompt: |
      A training file lists 500,000 honest payments and then 500,000 frauds. Mini-batch descent reads it in that order,
      at a fixed rate. The windowed cost is nearly zero for most of each epoch, with two sharp spikes,
      yet dev error is about 50%. What will cure this?
    options:
      - text: Shuffle all the examples before each epoch.
        correct: true
        why: Each batch holds one class, so the model learns to repeat the latest label.
      - text: Shuffle the examples within each batch.
        why: A batch's gradient is a sum, so the order inside it changes nothing.
      - text: Add an L2 penalty, to curb the overfitting.
        why: The low cost comes from the order of the examples, and not from memorizing them.
      - text: Run more epochs, until the spikes die away.
        why: Every epoch in this order ends by unlearning the first half of the file.

  - id: score-then-learn
    title: Scoring a stream
    chapter: 17
    section: Prequential evaluation
    numbers:
      rate: pick(0.25, 0.5, 0.75)
      start: between(40, 60, 4)
      days: "[start + between(16, 32, 8), start - between(8, 24, 8), start + between(8, 40, 8)]"
    prompt: |
      A bakery's online learner holds one number, its forecast of the day's orders, which starts at <<start>>. When it learns from a day,
      it moves the forecast <<rate>> of the way towards that day's orders. The next three days bring <<days[0]>>, <<days[1]>> and <<days[2]>> orders.
      What mean absolute error over those days gives an honest picture of its forecasts?
    answer: (abs(days[0] - start) + abs(days[1] - (second := start + rate * (days[0] - start))) + abs(days[2] - second - rate * (days[1] - second))) / 3
    tolerance: 0.2
    why: Score each day with the forecast held before learning from it.
    hint: For each day in turn, write down the forecast that the bakery had in hand that morning.
    slips:
      - value: (1 - rate) * (abs(days[0] - start) + abs(days[1] - (second := start + rate * (days[0] - start))) + abs(days[2] - second - rate * (days[1] - second))) / 3
        why: You scored each day after learning from it, which is a training error.
      - value: sum(abs(day - start) for day in days) / 3
        why: That scores a frozen model, which never learns.

  - id: after-the-change
    title: After the change
    chapter: 17
    section: Adapting to concept drift
    kind: several
    numbers:
      change: between(4, 7)
      base: between(7, 10)
      frozen: "[base + (0 if k < change else 25) + between(-0.5, 0.5, 0.5) for k in range(1, 15)]"
      slow: "[round(base + (0 if k < change else 23 * 0.8 ** (k - change)), 1) for k in range(1, 15)]"
      fast: "[round(base + 5 + (0 if k < change else 11 * 0.2 ** (k - change)) + between(-1, 1, 0.5), 1) for k in range(1, 15)]"
    prompt: |
      Three copies of a model predict which offers customers will accept. One is frozen, and two go on learning at fixed rates.
      Each is scored on an example before it learns from it. Which readings are sound?
    plot:
      x: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14]
      lines: {Frozen: frozen, Small rate: slow, Large rate: fast}
      axes: {xlabel: Week, ylabel: Error (%), ylim: [0, 45]}
      alt: All errors jump in one week. The frozen model stays high, the large rate recovers fast to a middling level, and the small rate recovers slowly.
    options:
      - text: The large rate pays for its quick recovery with more error in calm weeks.
        correct: true
        why: It forgets quickly, so it rests on fewer examples.
      - text: If such changes came every two weeks, the large rate would be the better one.
        correct: true
        why: The small rate would never have time to recover.
      - text: The frozen model's jump shows that it had overfitted its training set.
        why: An overfitted model does badly on new examples from the start, and not from one week on.
      - text: A rate that decays towards zero would cope best with changes in later years.
        why: A learner whose rate has decayed away is a frozen model.

  - id: same-as-last-time
    title: The baseline for a stream
    chapter: 17
    section: Where the rule breaks
    numbers:
      hours: pick(2000, 4000, 5000)
      spells: between(40, 90, 5)
      length: between(8, 14)
      model: between(7, 9, 0.5)
    require:
      - spells * length < 0.4 * hours and 200 * spells / hours < model - 1 and model < 100 * spells * length / hours - 1
    prompt: |
      Each hour, an online learner predicts whether a road will be icy, and it errs <<model:.1f>>% of the time. Over these <<hours:,>> hours
      there were <<spells>> separate icy spells, lasting <<length>> hours on average; the record begins and ends with a clear road.
      What error would the rule "the same as last hour" have had?
    unit: "%"
    answer: 100 * 2 * spells / hours
    tolerance: 0.1
    why: The rule errs once when a spell starts and once when it ends, which beats the learner.
    hint: Write out a short run of hours with one icy spell in it, and mark where the rule is wrong.
    slips:
      - value: 100 * spells / hours
        why: The rule is caught out by every change of state, in either direction.
      - value: 100 * spells * length / hours
        why: That is the error of always predicting a clear road.

  - id: unequal-shards
    title: Unequal shards
    chapter: 18
    section: The gradient as a sum over shards
    numbers:
      n: shuffled(pick(1000, 2000), pick(3000, 4000), pick(10000, 14000))
      g: "[between(-0.9, 0.9, 0.1) for _ in range(3)]"
    prompt: |
      Three workers hold the same parameters. Each reports the **mean** gradient of one weight over its own shard.

      | Worker | Examples | Mean gradient |
      |---|---|---|
      | 1 | <<n[0]:,>> | <<g[0]:.1f>> |
      | 2 | <<n[1]:,>> | <<g[1]:.1f>> |
      | 3 | <<n[2]:,>> | <<g[2]:.1f>> |

      What mean gradient would one machine have computed over all the examples?
    answer: sum(a * b for a, b in zip(n, g)) / sum(n)
    tolerance: 0.01
    why: Turn each mean back into a sum, add the sums, and divide by the total count.
    hint: Every example should count once, whichever worker holds it.
    slips:
      - value: sum(g) / 3
        why: A mean of means gives too much say to the examples in small shards.
      - value: sum(g)
        why: It is sums that add across shards, and these reports are means.

  - id: same-as-serial
    title: The same step as one machine
    chapter: 18
    section: The gradient as a sum over shards
    kind: several
    prompt: |
      You want several workers to reproduce, up to rounding, what full-batch descent does to a neural network on one machine.
      The network has an L2 penalty, and neither dropout nor batch normalization. Which schemes do so?
    options:
      - text: Workers return sums of gradients; the centre divides their total by the count, adds the penalty's gradient, and steps.
        correct: true
        why: The data's gradient is a sum over examples, and the penalty enters once.
      - text: Workers return mean gradients; the centre weights them by shard size, adds the penalty's gradient, and steps.
        correct: true
        why: A mean weighted by the counts is the mean over all the examples.
      - text: Each worker takes a hundred steps on its own shard, with the penalty; the centre averages their final weights.
        why: After their first step the workers compute gradients at different parameters.
      - text: The centre adds the penalty's gradient and steps as each worker's sum arrives, without waiting for the rest.
        why: The later sums were computed at parameters that have since moved.

  - id: amdahl
    title: More workers
    chapter: 18
    section: Amdahl's law
    numbers:
      serial: between(2, 8)
      parallel: between(36, 72, 6)
      few: pick(2, 3)
      many: pick(12, 18, 24)
      alone: serial + parallel
      together: serial + parallel / few
    prompt: |
      An epoch takes <<alone>> s on one worker, and <<together>> s on <<few>> workers. Suppose that part of the work divides perfectly
      among workers, and the rest takes a fixed time. How long will an epoch take on <<many>> workers?
    unit: s
    answer: alone - (alone - together) / (1 - 1 / few) * (1 - 1 / many)
    tolerance: 0.2
    why: The two timings give the fixed and the divisible part; only the second shrinks.
    hint: Write the time as a fixed part plus a part divided by the workers, and solve for both from the two timings.
    slips:
      - value: alone / many
        why: That divides all the work among the workers, the fixed part included.
      - value: together * few / many
        why: The second timing holds the fixed part too, which more workers do not shrink.

  - id: count-the-windows
    title: Counting windows
    chapter: 19
    section: "Stage 1: text detection with sliding windows"
    numbers:
      side: pick(16, 24, 32)
      stride: pick(4, 8)
      width: pick(320, 400, 480)
      height: pick(160, 240)
    prompt: |
      A text detector looks at square windows of <<side>> pixels, which step by <<stride>> pixels and must lie wholly inside the image.
      It scans a photo of <<width>> by <<height>> pixels, and then, to find larger text, a copy at half the width and half the height.
      How many windows does it classify in all?
    answer: sum(((width // s - side) // stride + 1) * ((height // s - side) // stride + 1) for s in (1, 2))
    tolerance: 2
    why: Along each side there are (length - window) / stride + 1 positions, rounded down.
    hint: Count the positions along each side, including the one at the very start, for each of the two images.
    slips:
      - value: ((width - side) // stride + 1) * ((height - side) // stride + 1)
        why: That counts one scale only.
      - value: sum(((width // s - side) // stride) * ((height // s - side) // stride) for s in (1, 2))
        why: You counted the steps along each side, which is one fewer than the positions.
      - value: sum((width // s // stride) * (height // s // stride) for s in (1, 2))
        why: Windows that start near the far edges would hang outside the image.

  - id: useful-synthesis
    title: Data worth making
    chapter: 19
    section: Synthetic data
    kind: several
    prompt: |
      A character classifier is trained on clean, upright letters in five fonts, and has almost no error on held-out letters of that kind.
      On shop signs it fails mostly on slanted letters, unfamiliar lettering and brick backgrounds.
      Which synthetic data is likely to help on the signs?
    options:
      - text: Letters in two hundred more fonts, sheared by varying amounts.
        correct: true
        why: It varies what the real mistakes vary.
      - text: Letters pasted on to crops from many different photos of walls.
        correct: true
        why: It supplies realistic backgrounds, with enough variety.
      - text: Letters traced from signwriters' alphabets, in varied colours.
        correct: true
        why: It brings in the unfamiliar lettering.
      - text: Ten times as many clean, upright letters in the same five fonts.
        why: The model has already mastered that distribution. Its trouble is mismatch.
      - text: The present letters, with faint independent noise on each pixel.
        why: A distortion helps when it resembles what goes wrong in real images.
      - text: The present letters, each also mirrored from left to right.
        why: Signs do not hold mirrored letters, and mirroring turns some letters into others.

  - id: which-stage
    title: Which stage?
    chapter: 20
    section: Replacing each stage with ground truth
    numbers:
      gains: shuffled(between(11, 15), between(4, 7), between(1, 3))
      start: 100 - sum(gains)
      after: "[start + sum(gains[:k]) for k in (1, 2, 3)]"
    prompt: |
      A pipeline finds a parcel's label, splits the postcode into characters, and reads them. You replace the stages' outputs with
      the truth, one more stage in each row.

      | Made perfect so far | Postcodes right |
      |---|---|
      | Nothing | <<start>>% |
      | Finding | <<after[0]>>% |
      | Finding and splitting | <<after[1]>>% |
      | All three stages | <<after[2]>>% |

      Which stage does this analysis mark as having the most room to improve?
    options:
      - text: Finding the label
        correct: after[0] - start > 10
        why: Coming first gives a stage no special claim. Compare what each row adds to the one above.
      - text: Splitting the postcode
        correct: after[1] - after[0] > 10
        why: A row's figure includes the stages above it. Compare what each row adds to the one above.
      - text: Reading the characters
        correct: after[2] - after[1] > 10
        why: The last row always reaches 100%. Compare what each row adds to the one above.

  - id: order-matters
    title: The order matters
    chapter: 20
    section: The gains depend on the order
    numbers:
      detect: between(60, 85, 5)
      read: between(55, 80, 5)
    prompt: |
      A pipeline is right only when both its stages are. The detector is right on <<detect>>% of images, and the reader, independently,
      on <<read>>%. A ceiling analysis perfects the detector and then the reader. A colleague plans to improve the reader and leave the
      detector as it is. What is the most that this can add to the pipeline's accuracy?
    unit: "%"
    answer: detect * (100 - read) / 100
    tolerance: 0.3
    why: With a perfect reader the pipeline is as good as its detector; subtract today's accuracy.
    hint: Work out the pipeline's accuracy today, and again with only the reader made perfect.
    slips:
      - value: 100 - read
        why: That is the reader's increment once the detector is perfect. Increments depend on the order.
      - value: read * (100 - detect) / 100
        why: That is the ceiling for the other stage.
      - value: detect
        why: That is the accuracy which would be reached, and not the gain.

  - id: ceiling-and-cost
    title: A ceiling is not a forecast
    chapter: 20
    section: A ceiling is not a forecast
    kind: several
    numbers:
      shadow: between(0.2, 0.6, 0.1)
      face: between(7, 11)
      need: between(2, 4)
    prompt: |
      A gate's face recognizer has to gain <<need>> points of accuracy. On a large dev set, perfect shadow removal alone adds <<shadow>> points,
      and perfect face alignment alone adds <<face>>. Which conclusions are sound?
    options:
      - text: Better shadow removal cannot meet the need by itself.
        correct: true
        why: Its ceiling is below what is needed.
      - text: Better alignment might meet the need by itself.
        correct: true
        why: Its ceiling leaves room, though it promises nothing.
      - text: A month spent on alignment is likely to add about <<face>> points.
        why: The figure comes from giving a stage the truth, which no real stage will match.
      - text: The shadow stage can be deleted, at a cost of <<shadow>> points at most.
        why: The analysis compares a stage with a perfect one. It says nothing about having none.
