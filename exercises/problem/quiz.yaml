title: "Quiz: Finding the problem"
introduction: >
  Chapters 6 to 10: baselines, bias and variance, error analysis, mismatch and transfer.
  Each question stands alone. Unless it says otherwise, its sets are large enough for noise not to matter.

questions:
  - id: same-model-two-tasks
    title: The same scores on two tasks
    chapter: 6
    section: Avoidable bias
    numbers:
      train: between(9, 13, 0.5)
      dev: train + between(2.5, 3.5, 0.5)
      people: shuffled(between(0.5, 2, 0.5), train - between(0.3, 0.7, 0.1))
    prompt: |
      Two transcription models happen to have the same errors.

      | Recordings | Best human error | Train | Dev |
      |---|---|---|---|
      | Lectures | <<people[0]:.1f>>% | <<train:.1f>>% | <<dev:.1f>>% |
      | Interviews | <<people[1]:.1f>>% | <<train:.1f>>% | <<dev:.1f>>% |

      Where should each team put its effort first?
    options:
      - text: Lectures into bias, and interviews into variance.
        correct: people[0] < people[1]
        why: Measure each training error from that task's own baseline, and compare that gap with the gap to dev.
      - text: Lectures into variance, and interviews into bias.
        correct: people[0] > people[1]
        why: Measure each training error from that task's own baseline, and compare that gap with the gap to dev.
      - text: Both into bias, as training error exceeds the gap to dev.
        why: Training error is avoidable only as far as it exceeds Bayes error.
      - text: Both into variance, as dev error exceeds training error.
        why: Dev error nearly always exceeds training error. What matters is which gap is the larger.

  - id: below-bayes
    title: Below Bayes error?
    chapter: 6
    section: Bayes error
    kind: several
    numbers:
      bayes: between(6, 14)
      lower: bayes - between(2, 3)
    prompt: |
      In a simulated task, Bayes error is known to be exactly <<bayes>>%. Which of these reports could well be true
      with no bug and no leak?
    options:
      - text: A large network errs on <<lower>>% of its 5,000 training examples.
        correct: true
        why: A network can memorize the noise in its own training set.
      - text: A good model errs on <<lower>>% of a fresh sample of 100 examples.
        correct: true
        why: A small sample can be lucky by this much.
      - text: An ensemble errs on <<lower>>% of a million fresh examples.
        why: Combining models cannot take expected error below Bayes error, and so large a sample leaves no room for luck.
      - text: A panel of experts, given the same inputs, errs on <<lower>>% in the long run.
        why: Bayes error bounds everyone who sees the same inputs, people included.

  - id: three-vote
    title: Three who vote
    chapter: 6
    section: Choosing a human baseline
    numbers:
      alone: between(8, 24)
      shared: between(1, 4, 0.5)
    prompt: |
      Three pathologists answer yes or no for each slide. <<shared:g>>% of slides are so misleading that all three get them wrong.
      On each of the others, each pathologist errs with probability <<alone>>%, independently of the other two.
      You take their majority vote as your proxy for Bayes error. What is its error?
    unit: "%"
    answer: shared + (100 - shared) * (3 * (alone / 100) ** 2 - 2 * (alone / 100) ** 3)
    tolerance: 0.2
    why: The vote fails on every misleading slide, and on the others when two or three people err.
    hint: Treat the two kinds of slide apart, and list the ways in which a vote of three can go wrong.
    slips:
      - value: 100 * (3 * (alone / 100) ** 2 - 2 * (alone / 100) ** 3)
        why: Voting does nothing for the mistakes that everyone shares.
      - value: shared + (100 - shared) * (alone / 100) ** 3
        why: A majority can be wrong without being unanimous.
      - value: shared + (100 - shared) * alone / 100
        why: That is one person's error. A vote removes many of the independent mistakes.

  - id: remedies-for-bias
    title: Far from the baseline
    chapter: 7
    section: "The basic recipe: remedies for bias and variance"
    kind: several
    numbers:
      human: between(1, 2, 0.5)
      train: between(11, 16, 0.5)
      dev: train + between(0.3, 0.7, 0.1)
    prompt: |
      People sort parcels from photos with <<human:.1f>>% error. Your network has <<train:.1f>>% error on train and <<dev:.1f>>% on dev,
      and its training cost was still falling when the run ended. Which steps are promising?
    options:
      - text: Train for longer, or with a better optimizer.
        correct: true
        why: The fit to train is poor and still improving.
      - text: Give the network more layers or more units.
        correct: true
        why: More capacity attacks avoidable bias.
      - text: Weaken the L2 penalty, if it has one.
        correct: true
        why: Less regularization lets it fit train better.
      - text: Double the number of training photos.
        why: More data narrows the gap from train to dev. It does not help a model to fit data that it already fails on.
      - text: Regularize it by adding dropout.
        why: Regularization makes the training set harder to fit.
      - text: Move photos from train into the test set.
        why: A larger test set sharpens a measurement, and cures nothing.

  - id: remedies-for-variance
    title: A wide gap to dev
    chapter: 7
    section: "The basic recipe: remedies for bias and variance"
    kind: several
    prompt: |
      A model that grades fruit has 0.5% error on train and 7% on dev. Both sets come from one packing line,
      and people err on about 0.4%. Which steps are aimed at the problem that it has?
    options:
      - text: Label more fruit from that line for training.
        correct: true
        why: More data is the surest cure for variance.
      - text: Strengthen the L2 penalty, tuning it on dev.
        correct: true
        why: Regularization trades some fit for a narrower gap.
      - text: Add mirrored copies of every training image.
        correct: true
        why: Augmentation acts like more data.
      - text: Train on until training error reaches zero.
        why: Hardly any avoidable bias is left to remove.
      - text: Label more fruit from that line for testing.
        why: More test data measures the error more exactly, and leaves the model as it was.

  - id: learning-curve
    title: A learning curve
    chapter: 7
    section: Learning curves
    numbers:
      starved: pick(True, False)
      floor: between(2, 4)
      level: floor + (0.5 if starved else between(8, 12))
      reach: between(20, 26) if starved else between(10, 14)
      train: "[round(level * (1 - 0.7 * 0.6 ** k), 1) for k in range(7)]"
      dev: "[round(level + reach * (0.84 if starved else 0.5) ** k, 1) for k in range(7)]"
      human: "[floor] * 7"
    prompt: |
      One design was trained to convergence on ever larger parts of your 64,000 examples.
      You can afford one of the steps below. Which does the plot favour?
    plot:
      x: [1000, 2000, 4000, 8000, 16000, 32000, 64000]
      lines: {Train: train, Dev: dev, People: human}
      axes: {xlabel: Training examples, ylabel: Error (%), xscale: log, ylim: [0, 32]}
      alt: Training, dev and human error against the number of training examples.
    options:
      - text: Collect four times as many examples.
        correct: dev[-1] - train[-1] > train[-1] - human[-1]
        why: For a fully trained model, more examples can win back only the gap between the two curves at the right-hand edge.
      - text: Move to a more powerful design.
        correct: dev[-1] - train[-1] < train[-1] - human[-1]
        why: More capacity is aimed at the gap from people to train. See how wide that is at the right-hand edge.
      - text: Go back to fewer examples, where train did best.
        why: A small set is easy to fit, so its low training error is no sign of a good model.
      - text: Have the people's error measured more exactly.
        why: The baseline is already clear enough to show which gap is the wide one.

  - id: past-the-peak
    title: A peak in the middle
    chapter: 7
    section: Double descent
    prompt: |
      You fit least squares, with no penalty, to 500 examples, using more and more random features.

      | Features | 50 | 200 | 500 | 2,000 | 10,000 |
      |---|---|---|---|---|---|
      | Train error | 14% | 4% | 0% | 0% | 0% |
      | Dev error | 18% | 13% | 46% | 11% | 8% |

      Which reading is right?
    options:
      - text: Variance peaks at 500 features, as the model can only just fit the training set.
        correct: true
        why: With as many features as examples there is one exact fit, and it is wild. Wider models have tamer ones.
      - text: The wide models have probably seen dev, as more features mean more overfitting.
        why: Dev error need not keep rising with size once a model fits its training set exactly.
      - text: Bias peaks at 500 features, and the wider models bring it down again.
        why: Look at the training error in that column before you blame bias.
      - text: The last three models are equally good, as each fits train perfectly.
        why: Models with the same training error can generalize very differently.

  - id: ceiling-of-a-cause
    title: The most that a fix can give
    chapter: 8
    section: Counting mistakes by cause
    numbers:
      error: between(8, 16)
      read: pick(120, 150, 200)
      glare: between(36, 60, 3)
      folds: between(24, 45, 3)
      both: between(12, 21, 3)
    prompt: |
      A receipt reader has <<error>>% dev error. You read <<read>> of its mistakes, chosen at random. Of these, <<glare>> have glare
      and <<folds>> have folds; each count includes <<both>> receipts that have both. If a new scanner cured every mistake
      with glare or a fold, and changed nothing else, what would dev error be?
    unit: "%"
    answer: error * (1 - (glare + folds - both) / read)
    tolerance: 0.1
    why: Count each receipt once, and remove that share of the error.
    hint: Find the share of the mistakes that would remain, and apply it to the dev error.
    slips:
      - value: error * (1 - (glare + folds) / read)
        why: Mistakes with two causes were counted twice.
      - value: error * (glare + folds - both) / read
        why: That is the gain, and not the error that remains.

  - id: wrong-labels
    title: Correcting labels
    chapter: 8
    section: Label noise
    kind: several
    prompt: |
      Two models score 2.6% and 2.9% on a large dev set. Reading their mistakes, you find that about half are examples
      whose label is wrong, and you cannot tell whether those labels favour either model. Which steps are sound?
    options:
      - text: Clean the dev labels before choosing between the two models.
        correct: true
        why: Wrong labels account for several times the difference between the models.
      - text: Put all the test labels through the same cleaning as the dev labels.
        correct: true
        why: Dev and test have to stay one distribution.
      - text: Check a sample of the examples that both models were marked right on.
        correct: true
        why: A model can agree with a wrong label.
      - text: Re-examine only the examples on which the leading model was marked wrong.
        why: That can only raise one model's score, and misses wrong labels with which it agrees.
      - text: Clean all the training labels first, or a cleaned dev set is of no use.
        why: A clean dev set ranks models truly, whatever labels they were trained on.

  - id: first-week
    title: The first week
    chapter: 8
    section: Build a simple system first
    prompt: |
      Your team is new to reading water meters from photos. It has 20,000 labelled photos, and a list of nine things
      that might cause trouble, from condensation to tilted dials. How should it decide which to work on?
    options:
      - text: Set a dev set and metric, train a simple model, and tally its mistakes.
        correct: true
        why: A quick first system shows which difficulties really cost accuracy.
      - text: Count how often each of the nine occurs in the photos, and take the commonest.
        why: A common condition may cause few mistakes. What counts is its share of the errors.
      - text: Design for all nine from the start, so that nothing has to be rebuilt later.
        why: Most of that work would go to difficulties whose ceiling turns out to be low.
      - text: Train a simple model, and work on whatever caused its most glaring mistake.
        why: One memorable mistake says nothing about how much error its cause accounts for.

  - id: four-gaps
    title: Four gaps
    chapter: 9
    section: The training-dev set
    numbers:
      gaps: shuffled(between(5, 7, 0.1), between(1, 1.8, 0.1), between(0.4, 0.9, 0.1), between(0.1, 0.3, 0.1))
      human: between(1, 4, 0.5)
      errors: "[human + sum(gaps[:k]) for k in range(1, 5)]"
    prompt: |
      A voice control for tractors is trained on studio recordings. Dev and test were recorded in cabs, and the dev set is
      small and much used. People err on <<human:.1f>>% of either kind.

      | Train | Training-dev | Dev | Test |
      |---|---|---|---|
      | <<errors[0]:.1f>>% | <<errors[1]:.1f>>% | <<errors[2]:.1f>>% | <<errors[3]:.1f>>% |

      What is the largest problem?
    options:
      - text: Avoidable bias
        correct: errors[0] - human > 4
        why: Avoidable bias is the gap from people to train. Work out all four gaps.
      - text: Variance
        correct: errors[1] - errors[0] > 4
        why: Variance is the gap from train to training-dev, where only the novelty of the examples changes.
      - text: Data mismatch
        correct: errors[2] - errors[1] > 4
        why: Mismatch is the gap from training-dev to dev, where only the distribution changes.
      - text: Dev overfitting
        correct: errors[3] - errors[2] > 4
        why: Dev overfitting is the gap from dev to test. Work out all four gaps.

  - id: make-training-dev
    title: Telling two causes apart
    chapter: 9
    section: The training-dev set
    numbers:
      web: between(200, 600, 100) * 1000
      app: pick(8000, 10000, 12000)
      train: between(1, 3, 0.5)
      dev: train + between(7, 10, 0.5)
    prompt: |
      A model trained on <<web:,>> photos from the web has <<train:.1f>>% training error. On a dev set of <<app:,>> photos from your app
      it has <<dev:.1f>>%. Which measurement would show how much of that gap is variance?
    options:
      - text: Set a few thousand web photos aside, retrain without them, and score those.
        correct: true
        why: They are unseen, but from the training distribution, so only one thing changes.
      - text: Score this model on a random sample of the web photos that you have.
        why: The model has trained on those, so they would only repeat the training error.
      - text: Collect a second set of app photos, and score this model on it.
        why: That differs from train in the same two ways as dev does, so it cannot separate them.
      - text: Move some of the app photos into train, retrain, and score the rest.
        why: That changes the amount of data and its source together. It may help, but it isolates neither cause.

  - id: foreign-data
    title: Whose data to add
    chapter: 9
    section: Adding out-of-distribution data
    prompt: |
      You have 3,000 of your shop's product reviews, each labelled for whether the buyer was satisfied with the product.
      You can add one of these sets to train, with nothing to mark where a review came from.
      Which is the most likely to make your dev error worse?
    options:
      - text: 60,000 similar reviews, labelled for whether the delivery was prompt.
        correct: true
        why: The same kind of input gets a label that means something else, and outvotes yours.
      - text: 60,000 reviews from another shop, labelled by the same rule as yours.
        why: Data from elsewhere tends to help when one rule gives the right label in both places.
      - text: 60,000 of your own older reviews, with 3% of labels flipped at random.
        why: Random flips cost a little, but they teach no wrong rule, and twenty times the data should outweigh them.
      - text: 60,000 much longer reviews, labelled for satisfaction with the product.
        why: Inputs that look different do less harm than you expect, while the label keeps its meaning.

  - id: freeze-or-tune
    title: Freeze, tune or start afresh
    chapter: 10
    section: Freezing and fine-tuning
    kind: several
    numbers:
      frozen: "[between(17, 19), between(13, 14), 12, 12]"
      tuned: "[between(22, 25), between(10, 11), between(5, 6), 4]"
      scratch: "[between(36, 42), between(22, 26), between(8, 9), 4]"
    prompt: |
      A network pre-trained on everyday photos is adapted to images of rock samples. The plot compares training only
      its last layer, fine-tuning all its layers, and training the same design from scratch. Which readings are sound?
    plot:
      x: [100, 1000, 10000, 100000]
      lines: {Last layer only: frozen, All layers fine-tuned: tuned, From scratch: scratch}
      axes: {xlabel: Labelled rock images, ylabel: Dev error (%), xscale: log, ylim: [0, 45]}
      alt: Dev error of three methods against the number of labelled images.
    options:
      - text: With the fewest images, freezing wins, as it leaves less to overfit.
        correct: true
        why: Few free parameters suit few examples.
      - text: With the most images, the frozen features are what holds error up.
        correct: true
        why: That curve has flattened well above the others, which is bias.
      - text: The gain from pre-training grows with the number of rock images.
        why: Compare the distance between the curves at the two ends of the plot.
      - text: Reusing pre-trained layers is never worse than starting afresh.
        why: Transfer can hurt. Compare all three methods at each size.

  - id: end-to-end
    title: One step or two?
    chapter: 10
    section: End-to-end learning and pipelines
    prompt: |
      A help line routes calls in two stages: one writes down the caller's words, and one picks a department from the text.
      With perfect transcripts it does hardly better, since urgency shows in the voice. You hold five million calls, each
      with its right department. Which plan has the best prospects?
    options:
      - text: Learn the department from the sound alone, in one network.
        correct: true
        why: There is ample data for the whole mapping, and the text between the stages drops what matters.
      - text: Keep the stages, and train the first on more transcribed calls.
        why: A stage cannot be made better than perfect, and perfect has been tried.
      - text: Keep the stages, and give the second a much larger network.
        why: No network can recover what its input has left out.
      - text: Add a third stage between them, to correct the text's grammar.
        why: Hand-designed stages can make up for scarce data. Data is not scarce here, and no later stage can restore what was dropped.
