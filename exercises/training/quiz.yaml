title: "Quiz: Regularizing and training"
introduction: >
  Chapters 11 to 15: penalties, dropout, scaling, gradient checks and optimizers.
  Each question stands alone, and some need a calculator.

questions:
  - id: weight-decay
    title: Weight decay
    chapter: 11
    section: L2 regularization and weight decay
    numbers:
      m: pick(200, 400, 500)
      strength: pick(10, 20, 25, 40)
      rate: pick(0.1, 0.2, 0.25)
      start: pick(2, 3, 4)
      steps: pick(50, 80, 100)
    require:
      - 0.4 < steps * rate * strength / m < 1.3
    prompt: |
      A cost has the penalty $\frac{\lambda}{2m}\sum w^2$, with $\lambda$ = <<strength>> and $m$ = <<m>>. One input is zero in every
      example, so its weight gets no gradient from the data, and only weight decay acts on it. That weight starts at <<start>>.
      What is it after <<steps>> steps of plain gradient descent with learning rate <<rate>>?
    answer: start * (1 - rate * strength / m) ** steps
    tolerance: 0.03
    why: The penalty's gradient is (lambda / m) w, so each step multiplies w by 1 - rate * lambda / m. This is weight decay.
    hint: Differentiate the penalty, and write one step as the old weight times a factor.
    slips:
      - value: start * (1 - rate * strength / (2 * m)) ** steps
        why: Differentiating the square cancels the 2 in the penalty.
      - value: start * (1 - steps * rate * strength / m)
        why: Each step takes a share of the present weight, and not of the starting weight.
      - value: start
        why: The penalty has a gradient of its own, even where the data gives none.

  - id: lambda-sweep
    title: Raising lambda
    chapter: 11
    section: Tuning the regularization strength
    numbers:
      best: between(2, 4)
      now: best + pick(-2, 2)
      low: between(7, 11)
      train: "[round(0.5 + 24 / (1 + exp(-1.3 * (k - best - 1.6))), 1) for k in range(7)]"
      dev: "[round(max(low + 11 * (1 - exp(-((k - best) / 1.8) ** 2)), train[k] + 2), 1) for k in range(7)]"
      setting: "['0.001', '0.01', '0.1', '1', '10', '100', '1000'][now]"
    prompt: |
      A team trains with $\lambda$ = <<setting>>. Going by this sweep, what happens if it multiplies $\lambda$ by ten?
    plot:
      x: [0.001, 0.01, 0.1, 1, 10, 100, 1000]
      lines: {Train: train, Dev: dev}
      axes: {xlabel: L2 strength λ, ylabel: Error (%), xscale: log, ylim: [0, 30]}
      alt: Training and dev error against the strength of the penalty.
    require:
      - now < 6
    options:
      - text: The weights shrink, and the model gains, since it was overfitting.
        correct: log10(float(setting)) + 3 < dev.index(min(dev))
        why: Find the team's setting on the plot, and see on which side of the lowest dev error it lies.
      - text: The weights shrink, and the model loses, since it was underfitting.
        correct: log10(float(setting)) + 3 > dev.index(min(dev))
        why: A rise in training error does not by itself make a model worse. Follow the dev curve.
      - text: The weights grow, and the model gains, since it was underfitting.
        why: Lambda is the price of large weights, and not a scale for them.
      - text: The weights grow, and the model loses, since it was overfitting.
        why: Raising lambda makes large weights dearer.

  - id: proximal-step
    title: A proximal step
    chapter: 11
    section: L1 regularization and sparsity
    numbers:
      rate: pick(0.2, 0.5)
      strength: pick(0.4, 0.6, 0.8)
      w: "[between(0.6, 1.2, 0.1), between(0.2, 0.4, 0.1), -between(0.5, 0.9, 0.1)]"
      g: "[between(0.2, 0.8, 0.2), between(0.4, 1.2, 0.2), between(0.2, 0.6, 0.2)]"
    require:
      - 0 < abs(w[1] - rate * g[1]) < rate * strength - 0.05
    prompt: |
      A model with an L1 penalty takes a gradient step on the data's cost alone, and then a proximal step for the penalty.
      The learning rate is <<rate>>, and $\lambda/m$ is <<strength>>.

      | Weight before | <<w[0]:.1f>> | <<w[1]:.1f>> | <<w[2]:.1f>> |
      |---|---|---|---|
      | Gradient from the data | <<g[0]:.1f>> | <<g[1]:.1f>> | <<g[2]:.1f>> |

      What is the sum of the three weights' absolute values afterwards?
    answer: sum(max(abs(a - rate * b) - rate * strength, 0) for a, b in zip(w, g))
    tolerance: 0.01
    why: After the data's step, each weight moves towards zero by rate * lambda / m, and stops there.
    hint: Take the data's step first. Then ask how far the penalty moves each weight, and in which direction.
    slips:
      - value: sum(abs(a - rate * b - copysign(rate * strength, a)) for a, b in zip(w, g))
        why: You let the penalty carry a weight past zero, as a plain gradient step does.
      - value: sum(abs(a - rate * b) * (1 - rate * strength) for a, b in zip(w, g))
        why: Shrinking by a factor is what L2 does.
      - value: sum(max(abs(a - rate * b) - strength, 0) for a, b in zip(w, g))
        why: The penalty's step is scaled by the learning rate too.

  - id: inverted-dropout
    title: Through a dropout layer
    chapter: 12
    section: Dropout
    numbers:
      keep: pick(0.4, 0.6, 0.7, 0.8)
      a: "[between(0.6, 3, 0.3) for _ in range(4)]"
    prompt: |
      Four units have activations <<a[0]>>, <<a[1]>>, <<a[2]>> and <<a[3]>>, and the next unit adds them up. Training uses
      inverted dropout with `keep_prob = <<keep>>`. On this step the mask happens to drop the second unit and
      keep the other three. What sum does the next unit receive?
    answer: (a[0] + a[2] + a[3]) / keep
    tolerance: 0.02
    why: Kept units are divided by keep_prob, whatever number happened to be kept.
    hint: Inverted dropout keeps each activation's expected value unchanged. Ask what that needs of a kept unit.
    slips:
      - value: a[0] + a[2] + a[3]
        why: The kept units were not rescaled.
      - value: (a[0] + a[2] + a[3]) * keep
        why: You scaled the kept units in the wrong direction.
      - value: (a[0] + a[2] + a[3]) / (1 - keep)
        why: You used the chance of being dropped, where the chance of being kept belongs.
      - value: (a[0] + a[2] + a[3]) * 4 / 3
        why: The scale is the same on every step, however many units the mask happens to keep.

  - id: dropout-in-use
    title: Dropout at test time
    chapter: 12
    section: Dropout at test time
    numbers:
      keep: between(0.5, 0.85, 0.05)
      first: between(0.62, 0.78, 0.01)
      second: first - between(0.15, 0.3, 0.01)
    prompt: |
      A network was trained with inverted dropout and `keep_prob = <<keep>>`. In service, the same photo scores <<first>>
      on one call and <<second>> on the next. What should the service do in its hidden layers?
    options:
      - text: Use every unit, and leave the activations as they are.
        correct: true
        why: The scaling was done in training, so that test time needs none.
      - text: Use every unit, and multiply the activations by <<keep>>.
        why: That belongs to the older form of dropout, which does no scaling during training.
      - text: Use every unit, and divide the activations by <<keep>>.
        why: The division makes up for dropped units. With none dropped, it inflates every activation.
      - text: Drop units as in training, but with one fixed seed.
        why: That makes the score repeatable, but serves one arbitrary thinned network.

  - id: raising-keep-prob
    title: Raising keep_prob
    chapter: 12
    section: Choosing the dropout rate
    kind: several
    numbers:
      before: between(0.3, 0.5, 0.05)
      after: between(0.8, 0.95, 0.05)
      units: pick(200, 400)
      kept: round(units * after)
    prompt: |
      You retrain a network with `keep_prob` changed from <<before>> to <<after>> in its layer of <<units>> units.
      What should you expect?
    options:
      - text: The error on the training set tends to fall.
        correct: true
        why: Less noise makes the training set easier to fit.
      - text: The gap from train to dev tends to widen.
        correct: true
        why: The regularization is weaker.
      - text: The network tends to be regularized more strongly.
        why: The setting is the chance that a unit stays, and not the chance that it is dropped.
      - text: Exactly <<kept>> units are active on each pass.
        why: Each unit is kept independently, so the count varies from pass to pass.
      - text: Dev error falls whenever training error does.
        why: Dev error can go either way. It depends on whether the network was underfitting.

  - id: what-cuts-variance
    title: What cuts variance
    chapter: 12
    section: Data augmentation
    kind: several
    prompt: |
      A network reads handwritten digits, with 0.2% error on its 3,000 training images and 9% on dev.
      Dev error was lowest a third of the way through training, and has crept up since.
      Which changes can be expected to improve its error on new handwriting?
    options:
      - text: Add copies of every training image, shifted by a pixel.
        correct: true
        why: A small shift keeps the label, and occurs in real handwriting.
      - text: Keep the weights from the point where dev error was lowest.
        correct: true
        why: That is early stopping.
      - text: Add copies of some training images, turned upside down.
        why: An augmentation has to keep the label true, and resemble what the model will meet.
      - text: Make distorted copies first, and then split into train and dev.
        why: That improves the dev score by a leak, and hides the error on new handwriting.
      - text: Run a gradient check after each epoch of training.
        why: A gradient check finds bugs. It does not regularize.

  - id: why-normalize
    title: A long, narrow valley
    chapter: 13
    section: Input normalization
    numbers:
      area: pick(2000, 5000, 9000)
      share: pick(0.1, 0.2, 0.5, 0.8)
      steps: pick(20000, 50000, 80000)
    prompt: |
      A linear model, with no penalty, predicts a field's yield from its area (up to <<area:,>> square metres) and its share of
      clay (up to <<share>>). Gradient descent needs <<steps:,>> steps, and any larger learning rate diverges.
      After you standardize both inputs it needs a few dozen. Why?
    options:
      - text: The cost now curves about equally in each direction, so one rate suits both weights.
        correct: true
        why: The steep direction set the rate, and the flat one set the number of steps.
      - text: The model can now express fits that were out of its reach with the inputs in raw units.
        why: A linear model can undo any rescaling through its weights, so the same fits were always available.
      - text: The cost has lost the local minima in which gradient descent was being held up.
        why: A linear model's cost is one bowl, before scaling and after it.
      - text: The inputs now carry less noise, so that each step's gradient is more exact.
        why: Rescaling an input changes its signal and its noise by the same factor.

  - id: whose-statistics
    title: Whose statistics?
    chapter: 13
    section: Use the training set's statistics
    numbers:
      mean: between(10, 16)
      spread: pick(4, 5, 8)
      batch_mean: mean + between(6, 10)
      batch_spread: pick(2, 2.5, 3)
      reading: batch_mean + between(2, 6)
    prompt: |
      A model was trained on standardized temperatures. By mistake, the service standardizes each batch with that batch's own
      statistics. Today's batch comes from a heat wave.

      | Temperatures | Mean | Standard deviation |
      |---|---|---|
      | Training set | <<mean>> | <<spread>> |
      | Today's batch | <<batch_mean>> | <<batch_spread>> |

      One of today's readings is <<reading>>. What temperature does the model in effect take it for?
    answer: mean + spread * (reading - batch_mean) / batch_spread
    tolerance: 0.1
    why: The model reads every input on the training set's scale, so the batch's own statistics erase the heat wave.
    hint: Find the value that the model is given, and then the temperature that gave this value in training.
    slips:
      - value: reading
        why: The model would see the true temperature only if the training set's statistics were used.
      - value: (reading - batch_mean) / batch_spread
        why: That is the value that the model is given, and not yet a temperature.
      - value: mean + reading - batch_mean
        why: You allowed for the two means, but not for the two standard deviations.

  - id: gain-per-layer
    title: Twenty layers on
    chapter: 13
    section: Vanishing and exploding gradients
    numbers:
      width: pick(50, 200, 800, 1250)
      gain: pick(0.5, 0.6, 1, 1.5, 2)
      spread: gain * sqrt(2 / width)
    prompt: |
      A network has 20 ReLU layers of <<width:,>> units each, with no normalization. Its weights are drawn with mean 0
      and standard deviation <<spread>>, and its biases are 0. Before any training, how does the typical size of the
      last layer's activations compare with that of the first?
    options:
      - text: It is over a thousand times smaller.
        correct: (spread * sqrt(width / 2)) ** 19 < 0.001
        why: Weights below 1 need not shrink a signal. The gain of a layer depends on its number of inputs too.
      - text: It is over a thousand times larger.
        correct: (spread * sqrt(width / 2)) ** 19 > 1000
        why: Work out one layer's gain from its width and the weights' variance, and allow for what ReLU removes.
      - text: It is of about the same order.
        correct: isclose(spread * sqrt(width / 2), 1)
        why: That needs a gain of 1 in each layer. Compare these weights with He initialization.

  - id: two-sided-difference
    title: A check by hand
    chapter: 14
    section: Finite-difference gradients
    numbers:
      step: pick(0.01, 0.02, 0.05)
      middle: between(0.6, 0.9, 0.01)
      slope: between(0.4, 1.6, 0.1) * pick(-1, 1)
      bend: between(3, 5) / 100 / step
      above: round(middle + slope * step + bend * step ** 2, 5)
      below: round(middle - slope * step + bend * step ** 2, 5)
    prompt: |
      To check one entry of a gradient, you move that weight and hold the others still.

      | Weight | $w$ − <<step>> | $w$ | $w$ + <<step>> |
      |---|---|---|---|
      | Cost | <<below:.5f>> | <<middle:.5f>> | <<above:.5f>> |

      What is the most accurate estimate of the derivative at $w$ that these values give?
    answer: (above - below) / (2 * step)
    tolerance: 0.01
    why: In the two-sided difference the curvature's contribution cancels.
    hint: Divide a change in cost by the change in weight that produced it, and mind the sign.
    slips:
      - value: (above - middle) / step
        why: A forward difference is thrown off by the curvature of the cost.
      - value: (middle - below) / step
        why: A backward difference is thrown off by the curvature of the cost.
      - value: (above - below) / step
        why: The two outer points are two steps apart.

  - id: find-the-layer
    title: Reading a gradient check
    chapter: 14
    section: Finding the faulty layer
    numbers:
      fault: pick(0, 1, 2)
      wrong: "[[1, 0, 1, 0, 1, 0], [1, 1, 1, 1, 0, 0], [1, 1, 1, 1, 1, 1]][fault]"
      d: "[f'{between(2, 9)}e-{2 if bad else between(9, 10)}' for bad in wrong]"
    prompt: |
      A three-layer network has dropout, and an L2 penalty on its weights but not its biases. Layer 3 is the output. A check in float64
      gives these relative distances between backpropagation and two-sided differences.

      | | Layer 1 | Layer 2 | Layer 3 |
      |---|---|---|---|
      | Weights | <<d[0]>> | <<d[2]>> | <<d[4]>> |
      | Biases | <<d[1]>> | <<d[3]>> | <<d[5]>> |

      Which single fault would give this pattern?
    options:
      - text: The penalty is in the cost, but missing from the gradient.
        correct: "[float(x) > 1e-3 for x in d] == [True, False] * 3"
        why: Ask which of the six entries the penalty touches, and which it leaves alone.
      - text: The derivative of layer 2's activation function is wrong.
        correct: "[float(x) > 1e-3 for x in d] == [True] * 4 + [False] * 2"
        why: A fault in the backward pass spoils the layer where it occurs and all that are computed after it, and no other.
      - text: Dropout draws a new mask each time the cost is computed.
        correct: all(float(x) > 1e-3 for x in d)
        why: A cost that changes from call to call would spoil every numerical derivative.
      - text: The derivative of layer 1's activation function is wrong.
        why: Backpropagation reaches layer 1 last, so a fault there cannot spread to the others.

  - id: momentum-speed
    title: Momentum gathers speed
    chapter: 15
    section: Momentum, RMSprop and Adam
    numbers:
      beta: pick(0.8, 0.9, 0.95)
      gradient: pick(2, 4, 5)
      steps: between(4, 9)
    prompt: |
      Momentum keeps an average, $v \leftarrow \beta v + (1 - \beta) g$, starting from $v = 0$ and with no bias correction.
      Here $\beta$ = <<beta>>. One weight's gradient $g$ is <<gradient>> on every step. What is $v$ after <<steps>> steps?
    answer: gradient * (1 - beta ** steps)
    tolerance: 0.02
    why: The zero start keeps the share beta ** steps, which is what Adam's bias correction divides away.
    hint: Work through two steps by hand, and watch how much of the distance to the gradient is left each time.
    slips:
      - value: gradient
        why: The average gets there only in the end, or with bias correction. It started from zero.
      - value: gradient * (1 - beta) * steps
        why: Earlier contributions fade at each step, so they do not simply add up.
      - value: gradient * (1 - beta ** steps) / (1 - beta)
        why: That is a running sum of gradients, without the factor that makes it an average.

  - id: search-scale
    title: Where the trials land
    chapter: 15
    section: Grid search and random search
    numbers:
      decades: pick(4, 5, 6)
      low: "['0.0001', '0.00001', '0.000001'][decades - 4]"
      good: pick(0.001, 0.01)
      trials: between(3, 9)
    prompt: |
      Unknown to you, the learning rates that work are those from a tenth of <<good>> up to <<good>>. You draw <<trials>> rates
      at random between <<low>> and 1, uniformly on a log scale. What is the chance that at least one works?
    unit: "%"
    answer: 100 * (1 - (1 + 1 / log10(float(low))) ** trials)
    tolerance: 1
    why: On a log scale each factor of ten is equally likely; the search fails only if every trial misses.
    hint: Count the factors of ten that the whole range spans, then find the chance that every trial misses.
    slips:
      - value: 100 * (1 - (1 - 0.9 * good) ** trials)
        why: That is the chance for a uniform draw on the ordinary scale.
      - value: 100 * trials / -log10(float(low))
        why: Chances do not add up across trials, as more than one may work.
      - value: 100 * (1 - (1 - 1 / (1 - log10(float(low)))) ** trials)
        why: You counted the powers of ten, and not the intervals between them.

  - id: fair-comparison
    title: Adam against plain descent
    chapter: 15
    section: Comparing optimizers fairly
    kind: several
    prompt: |
      A report says that Adam beats plain descent on your task by 0.4 points of dev error. Adam's learning rate was the
      best of 40 trials, and descent then reused it. Each ran once, with the same L2 penalty added to the cost.
      Which objections are sound?
    options:
      - text: Descent should get 40 trials too, since it needs a rate of its own.
        correct: true
        why: The two optimizers' best rates are usually far apart.
      - text: Another seed might move either result by as much as the lead.
        correct: true
        why: One run each gives no measure of that noise.
      - text: The same penalty need not regularize the two runs alike.
        correct: true
        why: Adam rescales the penalty's gradient, so L2 is not weight decay there.
      - text: Adam adapts its steps, so tuning its rate was probably needless.
        why: Adam sets the relative sizes of the steps. The learning rate still sets their scale.
      - text: The runs should have been ranked by training cost alone.
        why: The claim is about error on unseen data, which a lower training cost does not guarantee.
