# Chapters that were at book/NAME.html before each part had a folder.
pages:
  - bert
  - bias
  - cbd
  - contextual-models
  - controls
  - exact-test
  - fractions
  - game
  - gluing
  - hexagon
  - inequality
  - instances
  - laws
  - nouns
  - predictors
  - quantum-classical
  - qubits
  - rematch
  - reproduction
  - three-notions

# For each page, the anchors that it has lost, and the sections that now hold their matter.
sections:
  bert:
    bert-in-ten-minutes: primer-b-bert
    predict: fill-in-the-blank
    pieces-needs-python: exercises
    your-own-sentence: your-own-sentence-needs-python
  bias:
    predict: which-gates-keep-the-law
    break-the-bias: exercises
    count-the-generators: exercises
  cbd:
    predict: two-tests-for-one-table
    by-hand: exercises
  contextual-models:
    what-makes-a-model-contextual: what-makes-a-predictor-contextual
    predict: design-the-memory
    build-the-memory: exercises
  controls:
    predict: a-model-with-no-words
    rotations: exercises
    a-model-that-ignores-the-adjectives: exercises
    control-3-change-the-model: control-4-change-the-model
  exact-test:
    predict: where-the-theorem-is-silent
    robustness-by-hand: exercises
    the-qubit-s-disc: exercises
    the-trace-argument-in-general: exercises
  fractions:
    two-fractions: the-contextual-fraction
    predict: noise-and-announcing
    compute-them: the-contextual-fraction
    by-inspection: exercises
    the-survey-needs-python: bring-your-own
  game:
    predict: the-game
    is-the-joint-model-off-the-hook-needs-python: is-the-joint-predictor-off-the-hook
  gluing:
    predict: three-strengths
  hexagon:
    predict: a-predictor-is-a-shape
    complete-the-behaviour: exercises
  inequality:
    predict: play
    from-the-hexagon-to-the-score: exercises
    drop-a-rule: exercises
  instances:
    the-similar-sample: the-two-measures-for-similar-nouns
    predict: the-rates
    forty-sentences: exercises
    the-commonest-adjective-needs-python: exercises
    an-honest-error-bar-needs-python: an-honest-error-bar
  laws:
    predict: a-network-of-larger-cells
    when-does-the-network-turn-noncontextual-needs-python: exercises
    the-octahedron-by-hand: exercises
  nouns:
    predict: hunt-for-your-own
    the-paper-s-examples: what-a-find-means
    the-best-order: the-best-order-needs-python
    wire-up-controls: controls-of-your-own
  predictors:
    predict: a-logit-gap-is-a-distance
    four-candidates: how-much-does-distance-explain
    half-the-distance: exercises
    the-best-that-any-feature-of-the-nouns-could-do-needs-python: the-best-that-any-feature-of-the-nouns-could-do
  quantum-classical:
    predict: train-it
    count-the-weights: exercises
    does-the-generic-circuit-learn-the-law-needs-python: does-the-generic-circuit-learn-the-law
    a-model-of-your-own: exercises
  qubits:
    qubits-in-ten-minutes: primer-a-qubits
    predict: an-arrow-and-a-question
    circuits: gates
    a-shadow: exercises
    any-axis: exercises
    a-third-recipe: exercises
  rematch:
    predict: the-rules
    count-the-frequencies: a-second-inductive-bias
    two-strategies-that-look-alike: exercises
  reproduction:
    corrections: errata-and-remarks
  three-notions:
    predict: one-triangle
    the-slab-s-volume: exercises
    all-three-at-once: exercises
