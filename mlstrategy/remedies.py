"""The words of a diagnosis: what each gap means, and what to try.

`mlstrategy.diagnosis` and the form on the page "What should I try next?" both read them here.
"""

RUNGS = {
    "human": "Human level",
    "train": "Train",
    "train_dev": "Training-dev",
    "dev": "Dev",
    "test": "Test",
    "live": "Real use",
}

HEADLINES = {
    "avoidable bias": "Reduce avoidable bias: the model does not fit even its training set.",
    "variance": "Reduce variance: what the model learned does not carry over to new examples.",
    "data mismatch": "Reduce data mismatch: the dev set is unlike the training data.",
    "variance or mismatch": "Make a training-dev set: this gap mixes variance with data mismatch.",
    "dev overfitting": "Get a bigger dev set: your choices may have been fitted to this one.",
    "shift or bug": "Compare the dev and test sets: they differ by more than tuning can explain.",
    "wrong target": "Move the target: the test set or the metric does not reflect real use.",
    "no baseline": "Find a baseline first: the training error could hide the largest gap.",
    "bias or variance": "Close the gap to people: it mixes avoidable bias with variance.",
    "no ladder": "Read the mistakes: these errors alone cannot say where the problem lies.",
    "too noisy": "Measure on more examples: no gap stands clear of its noise.",
    "no gap": "These numbers show no gap to close.",
}

REMEDIES = {
    "avoidable bias": (
        "Train a bigger model.",
        "Train for longer, or with a better optimizer or learning rate.",
        "Regularize less.",
        "Try an architecture or features that suit the data better.",
        "Do not collect more training data yet: it will not lower the training error.",
    ),
    "variance": (
        "Get more training data, or augment what you have.",
        "Regularize: L2, dropout or early stopping.",
        "Start from a model that was pre-trained on a related task.",
        "Try an architecture that suits the data better.",
    ),
    "data mismatch": (
        "Read dev mistakes beside training examples, and write down how they differ.",
        "Add training data from the dev set's source. Even a little helps.",
        "Synthesize or transform training data to look like the dev set.",
        "Check that both sources mean the same thing by each label.",
    ),
    "variance or mismatch": (
        "Hold out a random part of the training data, and retrain without it.",
        "Score that training-dev set, and diagnose again with its error.",
    ),
    "dev overfitting": (
        "Draw a larger, fresh dev set from the same source as the test set.",
        "Compare fewer models on any one dev set.",
        "Check that dev and test really come from one distribution.",
    ),
    "shift or bug": (
        "Check that dev and test share a source, a period and a labelling rule.",
        "Check that both pass through the same preprocessing and the same metric code.",
        "Look for dev examples, or near copies of them, in the training set.",
    ),
    "wrong target": (
        "Rebuild the dev and test sets from recent examples of real use.",
        "Check that the metric counts the mistakes that users mind.",
        "Check that the deployed system prepares its inputs as the training code does.",
    ),
    "no baseline": (
        "Have careful people label a few hundred examples, and score them against the truth.",
        "Failing that, use the best error that any system has reached on this task.",
    ),
    "bias or variance": (
        "If you trained the model, score its training set too. That splits this gap in two.",
        "Read a hundred mistakes that people did not make, and tally their causes.",
    ),
    "no ladder": (
        "Read a hundred mistakes, and tally their causes.",
        "Have careful people try a few hundred of the same examples, for a baseline.",
        "If you trained the model, score its training set too.",
    ),
    "too noisy": (
        "Enlarge the sets with the widest intervals. Four times the examples halve the noise.",
        "Meanwhile, read the dev mistakes and tally their causes.",
    ),
    "no gap": (
        "If the error is still too high, find a stronger baseline, such as a team of experts.",
        "Look for slices of the data on which people still beat the model.",
        "Give the model more informative inputs: that lowers Bayes error itself.",
    ),
}

CAUTIONS = {
    "close call": (
        "The intervals of the two largest gaps overlap, so their order is uncertain. "
        "Start with the one that is cheaper to work on."
    ),
    "larger but noisy": "A larger gap is within its noise. Measure it on more examples.",
    "unknown noise": (
        "An error without a set size is treated as exact, so the noise is understated."
    ),
    "unknown bias": "Without a human level or other baseline, avoidable bias is unknown.",
    "memorized": (
        "Training error is below the human level. That is no evidence of beating people, since a "
        "model can memorize its training set. Part of the gap above it may be unavoidable."
    ),
    "past human": (
        "The model beats the human level on examples that it was not trained on. If nothing has "
        "leaked, that level is a loose bound on Bayes error, and avoidable bias is unknown."
    ),
    "negative gap": (
        "A later set scores clearly better than an earlier one. It may be easier, have cleaner "
        "labels or have leaked into training. Measure the human level on both."
    ),
}
