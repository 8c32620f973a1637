title: "Quiz: Peacetopia"
introduction: >
  Chapter 21. Peacetopia's harbour district wants a bird detector of its own, and you are to lead
  the work. The setting is adapted from Andrew Ng's case study of bird recognition in Peacetopia.
  Each question stands alone: take its figures from that question only.

questions:
  - id: three-scores
    title: Three scores
    chapter: 3
    section: One objective, several constraints
    prompt: |
      The harbour board ranks each week's candidates on three separate lists: by accuracy, by delay
      and by memory. The lists have never agreed, and in six weeks no candidate has been adopted.
      Which change deals with the cause?
    options:
      - text: Agree on limits for two of the quantities, and rank by the third.
        correct: true
        why: Limits and one ranking put any two candidates in order at once.
      - text: Add a fourth list, such as recall, to settle the disagreements.
        why: Each added list is one more way for the rankings to disagree.
      - text: Train more candidates each week, until one of them tops all three lists.
        why: Accuracy, delay and memory pull against each other, so no candidate need ever top every list.
      - text: Enlarge the dev set until the three lists come to agree.
        why: The lists differ because they measure different things, and less noise will not change that.

  - id: choose-a-model
    title: Four candidates
    chapter: 3
    section: One objective, several constraints
    numbers:
      delay: pick(200, 250, 300, 400, 500)
      size: pick(20, 30, 40, 50)
      base: between(93, 95, 0.1)
      acc: shuffled(base + 0.9, base + 2.1, base + 3.2, base + 3.9)
      ms: "[delay + (between(10, 40, 5) if a > base + 3.5 else -between(10, 150, 5)) for a in acc]"
      mb: "[size + (between(1, 6) if base + 3 < a < base + 3.5 else -between(1, 15)) for a in acc]"
    prompt: |
      The board settles on this rule: a detector must answer within <<delay>> ms and fit in <<size>> MB,
      and beyond that only accuracy counts. What is the accuracy of the model that the rule selects?

      | Model | Dev accuracy | Delay | Memory |
      |---|---|---|---|
      | Tern | <<acc[0]:.1f>>% | <<ms[0]>> ms | <<mb[0]>> MB |
      | Gannet | <<acc[1]:.1f>>% | <<ms[1]>> ms | <<mb[1]>> MB |
      | Petrel | <<acc[2]:.1f>>% | <<ms[2]>> ms | <<mb[2]>> MB |
      | Skua | <<acc[3]:.1f>>% | <<ms[3]>> ms | <<mb[3]>> MB |
    unit: "%"
    answer: max(a for a, t, m in zip(acc, ms, mb) if t <= delay and m <= size)
    tolerance: 0.05
    why: Strike out each model that breaks a limit, then take the most accurate of the rest.
    hint: Test every model against each limit before you compare accuracies.
    slips:
      - value: max(acc)
        why: A model that breaks a limit is out, however accurate it is.
      - value: max(a for a, t in zip(acc, ms) if t <= delay)
        why: You applied one limit and overlooked the other.
      - value: min(acc)
        why: Room to spare under a limit earns nothing.

  - id: what-the-rule-prefers
    title: What the rule prefers
    chapter: 3
    section: One objective, several constraints
    kind: several
    numbers:
      limit: pick(300, 400, 500, 600)
      now: limit - between(60, 120, 10)
      p: between(20, 50, 10)
      q: limit - now + between(10, 40, 10)
      r: between(100, 160, 10)
      gain: between(0.4, 0.9, 0.1)
    prompt: |
      Accuracy is the optimizing metric, and delay is a satisficing metric with a limit of <<limit>> ms.
      Today's model takes <<now>> ms. All the differences below are well beyond noise.
      Which changes give a model that the rule prefers to today's?
    options:
      - text: Accuracy rises by 0.2 points, and delay rises by <<p>> ms.
        correct: true
        why: It stays within the limit and is more accurate.
      - text: Accuracy rises by 2.5 points, and delay rises by <<q>> ms.
        why: No gain in the optimizing metric pays for breaking a limit.
      - text: Accuracy stays as it is, and delay falls by <<r>> ms.
        why: Once a satisficing metric is met, improving it earns nothing.
      - text: Accuracy rises by <<gain>> points, and delay is doubled.
        why: Work out the new delay, and hold it against the limit before you look at accuracy.
      - text: Accuracy falls by 0.2 points, and delay falls to half.
        why: The rule does not trade the optimizing metric for room under a limit.

  - id: the-split
    title: Ten million frames
    chapter: 5
    section: "Split ratios: from 60/20/20 to 98/1/1"
    prompt: |
      The harbour's cameras have produced ten million labelled frames, about half of them with birds.
      The models that you expect to compare differ by 0.3 points of accuracy or more, and every one
      of them still improves with more training data. Which split into train, dev and test serves best?
    options:
      - text: 9,700,000 / 150,000 / 150,000
        correct: true
        why: 150,000 frames resolve 0.3 points comfortably, and the rest is worth more in train.
      - text: 6,000,000 / 2,000,000 / 2,000,000
        why: Proportions that suit a small data set hold back far more frames here than any comparison needs.
      - text: 9,998,000 / 1,000 / 1,000
        why: A held-out set must be large enough to tell the models apart; work out its standard error.
      - text: 7,000,000 / 150,000 / 2,850,000
        why: The size of a test set follows from the precision that you need, and not from a customary share.

  - id: ferry-photos
    title: Photos from the ferry
    chapter: 9
    section: Distribution shift between two sources
    kind: several
    prompt: |
      Ferry passengers donate 800,000 phone photos, labelled for birds by the same rule as yours.
      They are sharper and closer than the camera frames on which the detector will run.
      You add them to the training set alone. Which statements hold?
    options:
      - text: Dev error is still a fair guide, since dev holds only camera frames.
        correct: true
        why: Dev is untouched, so the target has not moved.
      - text: The gap from train to dev now mixes variance with data mismatch.
        correct: true
        why: Train and dev now differ both in being seen and in distribution.
      - text: Some of the photos should go into dev, to keep train and dev alike.
        why: The sets that have to match are dev and test. Train may differ from them.
      - text: Dev error cannot rise, because the training set has only grown.
        why: Foreign data can harm as well as help, which is why you measure it.

  - id: diluted-dev
    title: A diluted dev set
    chapter: 4
    section: Choosing the dev and test distribution
    numbers:
      frames: pick(20000, 25000, 40000, 50000)
      photos: frames * pick(3, 4, 7, 9)
      camera: between(6, 10, 0.5)
      phone: between(1, 2.5, 0.5)
    prompt: |
      Against your advice, the board adds <<photos:,>> phone photos to a dev set of <<frames:,>> camera frames.
      A model errs on <<camera:.1f>>% of the camera frames and <<phone:.1f>>% of the photos.
      What dev error will the board be shown?
    unit: "%"
    answer: (frames * camera + photos * phone) / (frames + photos)
    tolerance: 0.1
    why: The photos dominate the average, so the board sees a figure far below the error on the cameras.
    hint: Count the mistakes on each kind of image, and divide by the size of the whole set.
    slips:
      - value: (camera + phone) / 2
        why: You averaged two error rates as if the two sources were equally large.
      - value: camera
        why: That is the error that matters, but the mixed set no longer reports it.
      - value: (photos * camera + frames * phone) / (frames + photos)
        why: Each error rate was weighted by the size of the other source.

  - id: no-baseline
    title: The first results
    chapter: 6
    section: Avoidable bias
    numbers:
      train: between(5, 9, 0.5)
      dev: train + between(0.8, 1.4, 0.2)
    prompt: |
      The first model for the night cameras has <<train:.1f>>% training error and <<dev:.1f>>% dev error.
      Many night frames are murky, and nobody has yet tried to classify them by eye.
      What is the best use of the next day?
    options:
      - text: Measure the error of careful people on night frames, so that you have a baseline.
        correct: true
        why: Without a baseline, the training error could be nearly all avoidable or not at all.
      - text: Train a larger network, since training error is the bigger of the two gaps.
        why: That treats Bayes error as zero, which nothing here supports.
      - text: Add regularization, since dev error is higher than training error.
        why: You cannot know that this gap is the larger problem until you know the other gap.
      - text: Score the test set, to see which of the two errors it is nearer to.
        why: A test score says nothing about how low the error could go.

  - id: which-people
    title: Which people?
    chapter: 6
    section: Choosing a human baseline
    numbers:
      team: between(0.4, 0.9, 0.1)
      warden: team + between(0.3, 0.6, 0.1)
      docker: warden + between(1, 2, 0.1)
      train: docker + between(0.5, 1.5, 0.1)
      dev: train + between(0.2, 0.4, 0.1)
    prompt: |
      All these errors were measured on large samples, against what was really in the sky.

      | Who | Error |
      |---|---|
      | A dock worker | <<docker:.1f>>% |
      | A bird warden | <<warden:.1f>>% |
      | Three wardens who confer | <<team:.1f>>% |
      | Your model, on train | <<train:.1f>>% |
      | Your model, on dev | <<dev:.1f>>% |

      What is your best estimate of the avoidable bias?
    unit: "%"
    answer: train - team
    tolerance: 0.04
    why: The lowest human error is the tightest bound on Bayes error; subtract it from training error.
    hint: Avoidable bias is a gap between two rows. Decide first which row stands in for Bayes error.
    slips:
      - value: train - docker
        why: A typical person is a poor proxy for Bayes error when others are known to do better.
      - value: train - warden
        why: The proxy for Bayes error need not be a single person.
      - value: dev - team
        why: That gap holds the variance as well as the avoidable bias.
      - value: train
        why: That counts all training error as avoidable, as if Bayes error were zero.

  - id: what-can-be-promised
    title: What can be promised
    chapter: 6
    section: Bayes error
    kind: several
    numbers:
      human: between(0.8, 2.4, 0.1)
    prompt: |
      The best labellers that the harbour can find err on <<human:.1f>>% of a very large sample of frames.
      A board member asks what this means for the detectors of the future.
      Which replies are sound?
    options:
      - text: Bayes error is about <<human:.1f>>% at most, and it may be much less.
        correct: true
        why: What people achieve is achievable, so it bounds Bayes error from above.
      - text: A detector might have an expected error below <<human:.1f>>%.
        correct: true
        why: People need not be optimal.
      - text: Bayes error is about <<human:.1f>>% at least, and it may be much more.
        why: Nobody's expected error lies below Bayes error, and that includes the labellers.
      - text: Sharper cameras might lower Bayes error itself.
        correct: true
        why: Bayes error belongs to the inputs, so better inputs can lower it.
      - text: With enough data, expected error might fall below Bayes error.
        why: Bayes error comes from what the frames do not show, and more frames do not remove it.

  - id: which-plan
    title: Where to spend the month
    chapter: 7
    section: "The basic recipe: remedies for bias and variance"
    numbers:
      biased: pick(True, False)
      human: between(0.5, 3, 0.1)
      wide: between(2.2, 3.4, 0.1)
      narrow: between(0.1, 0.3, 0.1)
      train: human + (wide if biased else narrow)
      dev: human + wide + narrow
    prompt: |
      A team of wardens errs on <<human:.1f>>% of frames. Your model errs on <<train:.1f>>% of train and <<dev:.1f>>% of dev,
      both large sets from the same cameras. Which plan has the most to gain?
    options:
      - text: Widen the network, and weaken the L2 penalty.
        correct: train - human > dev - train
        why: That plan attacks avoidable bias. Compare the two gaps before choosing.
      - text: Label more training frames, and add dropout.
        correct: train - human < dev - train
        why: That plan attacks variance. Compare the two gaps before choosing.
      - text: Label more dev frames, and tune on them again.
        why: A larger dev set measures the error more exactly, and does not lower it.
      - text: Add a second team, and measure people again.
        why: The baseline is already good enough to show which gap is the wide one.

  - id: test-surprise
    title: A surprise on test
    chapter: 5
    section: Seed variance and selection bias
    numbers:
      small: pick(True, False)
      frames: pick(100, 150) if small else pick(200000, 250000, 300000)
      tried: pick(150, 200, 300, 400)
      dev: pick(2, 4) if small else between(2, 4, 0.5)
      test: dev + between(2.4, 3, 0.2)
    prompt: |
      You kept the best of <<tried>> models, judged on a dev set of <<frames:,>> independent frames.
      It errs on <<dev:.1f>>% of dev, but on <<test:.1f>>% of the 200,000 test frames.
      Which explanation should you look into first?
    options:
      - text: The winner was lucky on dev, and a larger dev set is needed.
        correct: test - dev < 3 * sqrt(test * (100 - test) / frames)
        why: Luck in selection is worth a few standard errors of the dev score. Work out how large that is here.
      - text: Dev and test were gathered or processed in different ways.
        correct: test - dev > 3 * sqrt(test * (100 - test) / frames)
        why: Before you suspect a shift, work out how much luck a dev set of this size allows among this many models.
      - text: The network is too small to fit the frames that it trained on.
        why: Underfitting raises dev and test error alike, so it opens no gap between them.
      - text: The test set may be too small for its score to be trusted.
        why: The standard error of a test set of this size is far below the gap.

  - id: past-the-wardens
    title: Past the wardens
    chapter: 6
    section: Surpassing human-level performance
    kind: several
    numbers:
      human: between(0.6, 1.2, 0.1)
      train: human - between(0.3, 0.4, 0.05)
      fresh: train + 0.05
    prompt: |
      The best team of wardens errs on <<human:.2f>>% of frames. Your model errs on <<train:.2f>>% of train, and on
      <<fresh:.2f>>% of a million fresh frames whose labels were confirmed by radar. Which conclusions follow?
    options:
      - text: Bayes error is no more than about <<fresh:.2f>>%.
        correct: true
        why: The model's error on fresh data is now the tightest bound.
      - text: Avoidable bias is now hard to judge, since the baseline is beaten.
        correct: true
        why: The wardens no longer give a useful proxy.
      - text: Avoidable bias is negative, so the network should be made smaller.
        why: A negative gap shows that the proxy is loose. It does not show that the model is too large.
      - text: The wardens' labels will now be of less help in improving the model.
        correct: true
        why: Past human level, people's labels and insight lose much of their use.
      - text: The model has reached Bayes error, so no gain remains.
        why: Passing people does not show where the floor is.
      - text: Labels have probably leaked, if a model beats the best people.
        why: People are not the limit of what can be read from a frame.

  - id: the-rival
    title: The rival
    chapter: 3
    section: "Changing the metric: weighted error"
    numbers:
      missed: between(60, 90, 5)
      alarms: between(20, 40, 5)
      rival_missed: between(10, 30, 5)
      rival_alarms: between(160, 300, 10)
    prompt: |
      On the same dev set your detector makes fewer mistakes than a rival's, yet the board prefers the rival.

      | Detector | Missed birds | False alarms |
      |---|---|---|
      | Yours | <<missed>> | <<alarms>> |
      | The rival's | <<rival_missed>> | <<rival_alarms>> |

      You propose a new metric, in which a false alarm costs 1 and a missed bird costs $w$.
      At what value of $w$ do the two detectors tie?
    answer: (rival_alarms - alarms) / (missed - rival_missed)
    tolerance: 0.1
    why: Set the two total costs equal. The board's preference shows that its weight is above this.
    hint: Write each detector's total cost in terms of the weight, and set the two equal.
    slips:
      - value: (missed - rival_missed) / (rival_alarms - alarms)
        why: You put the weight on the false alarms, where it belongs on the missed birds.
      - value: (rival_alarms + rival_missed) / (missed + alarms)
        why: A ratio of total mistakes treats both kinds alike, as the old metric did.

  - id: new-species
    title: Cormorants arrive
    chapter: 21
    section: Decision 14. A new species
    prompt: |
      Cormorants have settled in the harbour, and the wardens complain that the detector misses them.
      Your dev and test sets predate them, and still show excellent scores. You have 1,200 labelled
      cormorant frames, and several ideas for a cure. What comes first?
    options:
      - text: Build new dev and test sets with part of the frames, and a metric that counts them.
        correct: true
        why: Until the target includes cormorants, no cure can be judged.
      - text: Put the new frames into train, and check that the present dev score holds up.
        why: A dev set with no cormorants cannot show whether any cure works.
      - text: Shuffle the frames in with the millions of older ones, and split everything afresh.
        why: So few frames among so many would barely move any score.
      - text: Augment the frames to a million, then deal the copies out among train, dev and test.
        why: Copies of one frame on both sides of a split leak, and flatter the score.

  - id: slow-experiments
    title: Slow experiments
    chapter: 21
    section: Decision 15. Slow experiments
    numbers:
      days: pick(10, 12, 15)
      share: pick(5, 10, 20)
      hours: pick(12, 24)
      budget: days + between(24, 48, 6)
    require:
      - isclose((budget - days) / (days * share / 100 + hours / 24), round((budget - days) / (days * share / 100 + hours / 24)))
    prompt: |
      Training on the whole archive takes <<days>> days, and the time is proportional to the number of frames.
      You have one machine and <<budget>> days. You will try ideas one after another on <<share>>% of the archive,
      and the machine then waits <<hours>> hours while you study each result.
      The last thing that you do is one run on the whole archive. How many ideas can you try?
    answer: (budget - days) / (days * share / 100 + hours / 24)
    tolerance: 0.5
    why: Set the final run aside, and divide what is left by the time for one turn of the loop.
    hint: Work out how long one turn of the loop takes, and how many days are free for such turns.
    slips:
      - value: (budget - days) / (days * share / 100)
        why: A turn of the loop includes studying the result, which a smaller data set does not shorten.
      - value: budget / (days * share / 100 + hours / 24)
        why: You left no time for the final run on all the data.
