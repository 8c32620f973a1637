"""Where feedback sends a student to reread."""

CHAPTERS = (
    ("goal/orthogonalization", "Orthogonalization"),
    ("goal/one-number", "Single-number evaluation metrics"),
    ("goal/satisficing", "Optimizing and satisficing metrics"),
    ("goal/train-dev-test", "Train, dev and test sets"),
    ("goal/how-big", "Sizing the dev and test sets"),
    ("problem/human-level", "Human-level performance"),
    ("problem/bias-variance", "Bias and variance"),
    ("problem/error-analysis", "Error analysis"),
    ("problem/data-mismatch", "Data mismatch"),
    ("problem/transfer", "Transfer learning"),
    ("training/l2-l1", "L2 and L1 regularization"),
    ("training/dropout", "Dropout, data augmentation and early stopping"),
    ("training/normalizing", "Normalization and weight initialization"),
    ("training/gradient-checking", "Gradient checking"),
    ("training/optimizers", "Optimizers and hyperparameter tuning"),
    ("scale/mini-batch", "Stochastic and mini-batch gradient descent"),
    ("scale/online-learning", "Online learning and concept drift"),
    ("scale/map-reduce", "Map-reduce and data parallelism"),
    ("scale/photo-ocr", "Photo OCR: pipelines and synthetic data"),
    ("scale/ceiling-analysis", "Ceiling analysis"),
    ("case/peacetopia", "Peacetopia: a case study in fifteen decisions"),
    ("case/twelve-weeks", "Twelve weeks in Peacetopia: a diagnosis game"),
    ("real/late-flights", "Predicting late flights: a complete project"),
    ("real/prompt-or-train", "Prompt, fine-tune or train?"),
    ("real/evaluating", "Evaluating an LLM system"),
    ("real/own-project", "Auditing your own project"),
)


def reread(chapter: int) -> dict[str, str]:
    """The part of a graded cell's metadata that names a chapter, counted from 1."""
    page, title = CHAPTERS[chapter - 1]
    return {"reread": f"book/{page}", "reread_title": f"Chapter {chapter}, {title}"}
