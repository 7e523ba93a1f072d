"""The tuned constants of the default method. docs/benchmarks.md names the data that they were chosen on."""

# Noise matrix
ANCHOR_FRACTIONS = (0.1, 0.2, 0.3, 0.5, 0.7)
MIN_NOISE_SCALE = 0.35  # of the noise counted on the anchors, where overlap can explain all of it

# Calibration
PROBABILITY_FLOOR = 0.02  # divided by the number of classes
LOG_POWER_PENALTY = 1
BIAS_PENALTY = 4
MIXING_PENALTY = 30

# Separability
CONFIDENT_FRACTIONS = (0.15, 0.3, 0.45)
FLOOR_STANDARD_ERRORS = 2.0
NOISE_FRACTIONS, SEPARABILITIES = (0.05, 0.3, 0.7), (0.15, 0.45, 0.85)  # the knots of a piecewise-linear map
SHARPENING_POWER = 4
MIN_P_WRONG = 1e-4
PERCEPTUAL_CLASS_OVERLAP = 0.1  # people label images and text from the input alone
CAP_NOISE_FRACTIONS = (0.01, 0.06)  # over which a cap on the overlap takes effect
VERDICT_ERROR_RATE = 0.01
PRIOR_VERDICT_COUNT = 4  # the weight of the data's own estimate, against verified labels

# Training
MAX_SMALL_ROW_COUNT = 8_000  # up to here there are three folds, since half of the rows would train a weak estimator
KEEP_POWER = 3
MIN_RELABEL_PROBABILITY = 0.8
STAGE_WEIGHT_GROWTH = 1.5
FINAL_MODEL_WEIGHT = 0.25
