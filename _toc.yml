format: jb-book
root: book/index
parts:
  - caption: Setting the goal
    numbered: 1
    chapters:
      - file: book/goal/orthogonalization
      - file: book/goal/one-number
      - file: book/goal/satisficing
      - file: book/goal/train-dev-test
      - file: book/goal/how-big
  - caption: Finding the problem
    numbered: 1
    chapters:
      - file: book/problem/human-level
      - file: book/problem/bias-variance
      - file: book/problem/error-analysis
      - file: book/problem/data-mismatch
      - file: book/problem/transfer
  - caption: Regularizing and training
    numbered: 1
    chapters:
      - file: book/training/l2-l1
      - file: book/training/dropout
      - file: book/training/normalizing
      - file: book/training/gradient-checking
      - file: book/training/optimizers
  - caption: Learning at scale
    numbered: 1
    chapters:
      - file: book/scale/mini-batch
      - file: book/scale/online-learning
      - file: book/scale/map-reduce
      - file: book/scale/photo-ocr
      - file: book/scale/ceiling-analysis
  - caption: Case study
    numbered: 1
    chapters:
      - file: book/case/peacetopia
      - file: book/case/twelve-weeks
  - caption: On real projects
    numbered: 1
    chapters:
      - file: book/real/late-flights
      - file: book/real/prompt-or-train
      - file: book/real/evaluating
      - file: book/real/own-project
  - caption: Reference
    chapters:
      - file: book/reference/what-next
      - file: book/reference/glossary
      - file: book/reference/references
