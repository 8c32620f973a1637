# For each page, the old HTML anchor of a renamed heading or glossary term, and its current anchor.
# The site keeps both. See "Renaming a heading" in docs/authoring.md.

book/index:

book/goal/orthogonalization:
  the-loop-and-the-city: the-development-loop-and-the-simulated-city
  four-links: four-error-gaps-and-their-remedies
  two-detectors-one-symptom: telling-bias-from-variance
  the-third-link-choosing-wears-out-the-dev-set: overfitting-the-dev-set
  the-fourth-link-place-the-target-then-aim: when-the-dev-set-does-not-match-real-use

book/goal/one-number:
  one-number: single-number-evaluation-metrics
  when-accuracy-rewards-doing-nothing: accuracy-and-class-imbalance
  the-threshold-trades-one-for-the-other: the-decision-threshold-and-the-precision-recall-curve
  f1-from-two-numbers-to-one: the-f1-score
  one-number-for-many-districts: slices-micro-averages-and-macro-averages

book/goal/satisficing:
  satisficing-and-changing-the-metric: optimizing-and-satisficing-metrics
  optimize-one-satisfice-the-rest: one-objective-several-constraints
  when-the-metric-prefers-the-wrong-model: changing-the-metric-weighted-error
  from-costs-to-a-threshold: cost-sensitive-thresholds

book/goal/train-dev-test:
  train-dev-and-test: train-dev-and-test-sets
  three-sets-three-jobs: what-each-set-is-for
  one-distribution-the-one-that-matters: choosing-the-dev-and-test-distribution
  leakage-split-by-group: data-leakage-splitting-by-group
  leakage-split-by-time: temporal-leakage-splitting-by-time

book/goal/how-big:
  how-big: sizing-the-dev-and-test-sets
  a-measured-error-is-a-sample: standard-error-and-confidence-intervals
  comparing-two-models: comparing-two-models-with-a-paired-test
  the-luck-of-the-seed-and-the-best-of-many: seed-variance-and-selection-bias
  from-60-20-20-to-98-1-1: split-ratios-from-60-20-20-to-98-1-1

book/problem/human-level:
  the-error-that-nobody-can-avoid: bayes-error
  you-are-the-human: measuring-your-own-error
  which-human: choosing-a-human-baseline
  real-raters: real-raters-make-correlated-errors
  past-people: surpassing-human-level-performance

book/problem/bias-variance:
  too-stiff-too-supple: underfitting-and-overfitting
  four-detectors: diagnosing-bias-and-variance
  the-basic-recipe: the-basic-recipe-remedies-for-bias-and-variance

book/problem/error-analysis:
  build-something-first: build-a-simple-system-first
  read-a-hundred-mistakes: counting-mistakes-by-cause
  wrong-labels: label-noise
  in-the-training-set: label-noise-in-the-training-set
  in-the-dev-set: label-noise-in-the-dev-set

book/problem/data-mismatch:
  two-sources: distribution-shift-between-two-sources
  closing-the-gap: reducing-mismatch-with-real-and-synthetic-data
  should-you-add-foreign-data: adding-out-of-distribution-data

book/problem/transfer:
  what-a-network-has-to-give: pre-training-and-low-level-features
  freeze-or-fine-tune: freezing-and-fine-tuning
  several-tasks-at-once: multi-task-learning
  end-to-end-or-in-stages: end-to-end-learning-and-pipelines

book/training/l2-l1:
  l2-and-l1: l2-and-l1-regularization
  a-price-on-large-weights: l2-regularization-and-weight-decay
  from-overfitting-to-underfitting: tuning-the-regularization-strength
  l1-and-exact-zeros: l1-regularization-and-sparsity

book/training/dropout:
  dropout-augmentation-and-early-stopping: dropout-data-augmentation-and-early-stopping
  how-much-to-keep: choosing-the-dropout-rate
  at-test-time: dropout-at-test-time
  which-first: comparing-and-combining-regularizers

book/training/normalizing:
  normalizing-and-initializing: normalization-and-weight-initialization
  inputs-on-one-scale: input-normalization
  whose-mean: use-the-training-set-s-statistics
  he-and-xavier: he-and-xavier-initialization
  batch-normalization-in-brief: batch-normalization

book/training/gradient-checking:
  wrong-gradients-still-learn: backpropagation-with-bugs
  a-slope-from-two-costs: finite-difference-gradients
  how-small-a-step: step-size-and-floating-point-precision
  for-debugging-only: use-it-only-for-debugging

book/training/optimizers:
  optimizers-and-tuning: optimizers-and-hyperparameter-tuning
  three-ways-to-use-past-gradients: momentum-rmsprop-and-adam
  a-fair-comparison: comparing-optimizers-fairly
  searching-at-random: grid-search-and-random-search

book/scale/mini-batch:
  stochastic-and-mini-batch-descent: stochastic-and-mini-batch-gradient-descent
  first-try-a-sample: learning-curves-on-a-sample
  how-many-examples-to-a-step: choosing-the-batch-size
  watching-a-noisy-cost: monitoring-convergence
  the-noise-floor: the-noise-floor-and-learning-rate-decay

book/scale/online-learning:
  online-learning: online-learning-and-concept-drift
  score-first-then-learn: prequential-evaluation
  keeping-up-with-the-world: adapting-to-concept-drift
  what-it-forgets: catastrophic-forgetting
  monitoring: monitoring-and-drift-detection

book/scale/map-reduce:
  map-reduce: map-reduce-and-data-parallelism
  the-gradient-is-a-sum: the-gradient-as-a-sum-over-shards
  on-a-real-cluster: running-on-a-dask-cluster
  how-much-faster: speed-up-and-communication-overhead

book/scale/photo-ocr:
  photo-ocr: photo-ocr-pipelines-and-synthetic-data
  a-pipeline: the-ocr-pipeline
  stage-1-finding-the-text: stage-1-text-detection-with-sliding-windows
  stage-2-cutting-it-into-letters: stage-2-character-segmentation
  stage-3-reading: stage-3-character-classification
  data-from-nothing: synthetic-data

book/scale/ceiling-analysis:
  pretend-that-a-stage-is-perfect: replacing-each-stage-with-ground-truth
  how-sure-is-the-table: bootstrap-confidence-intervals

book/case/peacetopia:
  peacetopia: peacetopia-a-case-study-in-fifteen-decisions
  the-city-in-miniature: the-simulated-city
  part-one-the-target: part-one-metrics-and-data-splits
  decision-1-the-first-meeting: decision-1-three-metrics-at-once
  decision-2-the-council-names-its-limits: decision-2-limits-on-latency-and-memory
  decision-3-four-candidates: decision-3-choosing-among-four-models
  decision-4-dividing-ten-million-frames: decision-4-splitting-ten-million-frames
  part-two-a-gift-of-data: part-two-data-from-another-distribution
  decision-5-the-citizens-help: decision-5-photographs-in-the-training-set
  decision-6-a-councillor-s-suggestion: decision-6-photographs-in-the-test-set
  part-three-what-to-fix: part-three-diagnosing-the-errors
  decision-7-the-first-result: decision-7-reading-train-and-dev-error
  decision-8-four-people: decision-8-human-level-error
  decision-9-how-good-can-it-get: decision-9-the-limit-on-performance
  decision-10-a-month-to-spend: decision-10-choosing-a-remedy
  decision-11-a-bad-surprise: decision-11-a-gap-between-dev-and-test
  part-four-success-and-what-follows: part-four-after-the-launch
  decision-12-better-than-the-experts: decision-12-surpassing-human-level-performance
  decision-13-a-rival: decision-13-a-less-accurate-rival
  decision-15-cats: decision-15-slow-experiments

book/case/twelve-weeks:
  twelve-weeks-in-peacetopia: twelve-weeks-in-peacetopia-a-diagnosis-game
  what-stands-behind-it: faults-score-and-regret
  does-strategy-win: diagnosis-against-fixed-plans
  what-a-measurement-is-worth: the-value-of-each-measurement
  the-promise: predicting-the-test-error

book/real/late-flights:
  late-flights: predicting-late-flights-a-complete-project
  the-question-and-a-baseline: a-baseline-and-target-leakage
  three-splits-three-answers: random-grouped-and-time-based-splits
  will-more-data-help: extrapolating-a-learning-curve
  two-curves-and-some-slices: roc-and-precision-recall-curves

book/real/prompt-or-train:
  ten-people-to-a-word: human-level-error-from-real-raters
  as-good-as-a-person: character-n-grams-and-group-leakage
  three-ways-to-borrow: linear-probe-fine-tuning-and-zero-shot-prompting
  which-layers-transfer: probing-each-layer
  read-the-mistakes: error-analysis-on-real-mistakes

book/real/evaluating:
  evaluating-a-language-model-system: evaluating-an-llm-system
  small-benchmarks: paired-tests-on-small-benchmarks
  contamination: benchmark-contamination
  which-stage-to-fix: ceiling-analysis-of-a-rag-system
  a-model-as-judge: llm-as-a-judge
  which-came-first: position-bias
  correcting-the-judge: correcting-the-judge-s-bias

book/real/own-project:
  your-own-project: auditing-your-own-project
  check-the-split-first: checking-the-split-for-leakage
  intervals-that-count-groups: effective-sample-size
  the-worst-slice-among-many: slices-and-multiple-comparisons
  two-models-and-a-threshold: models-thresholds-and-baselines

book/reference/what-next:
  the-ladder: the-ladder-of-errors

book/reference/glossary:

book/reference/references:
