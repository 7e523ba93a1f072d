"""The numbers that Yuan et al. report. None of them is a measurement of ours."""

NOISE_LEVELS = (0.3, 0.5, 0.7)

# Error in %, at each noise level.
ERRORS = {
    "table1": {
        "base": (2.17, 3.2, 5.74),  # 5.74 is derived from Table 5
        "true_noise": (1.3, 2.06, 3.31),
        "dropout": (1.25, 1.8, 3.01),
        "base_icl": (1.66, 2.12, 2.54),
        "dropout_icl": (1.07, 1.32, 1.78),
    },
    "table2": {
        "base": (2.29, 3.76, 6.60),
        "true_noise": (1.3, 2.06, 3.31),
        "dropout": (1.29, 2.12, 3.96),
        "base_icl": (2.00, 2.54, 3.58),
        "dropout_icl": (1.17, 1.50, 2.34),
    },
    "table3": {
        "base": (25.1, 29.9, 37.1),
        "true_noise": (24.8, 29.6, 36.2),
        "dropout": (24.1, 27.7, 34.4),
        "base_icl": (24.9, 27.6, 32.0),
        "dropout_icl": (23.9, 26.0, 30.0),
    },
    "table4": {
        "base": (25.7, 30.6, 40.4),
        "true_noise": (24.8, 29.6, 36.2),
        "dropout": (24.6, 28.6, 35.3),
        "base_icl": (25.5, 28.1, 33.8),
        "dropout_icl": (24.5, 26.8, 30.6),
    },
}
CLEAN_LABEL_ERROR = {"table1": 0.8, "table2": 0.8, "table3": 18.5, "table4": 18.5}

# The stage with the lowest error in Figs. 3 and 6, at each noise level.
BEST_STAGES = {
    "table1": {"base": (2, 2, 6), "dropout": (2, 2, 5)},
    "table3": {"base": (1, 3, 4), "dropout": (1, 1, 2)},
}

# Table 5: relative improvement in %.
IMPROVEMENT = {
    "table1": {"base": (37.2, 45.0, 64.8), "dropout": (40.0, 48.0, 55.7)},
    "table2": {"base": (19.5, 41.2, 52.1), "dropout": (24.5, 47.0, 51.3)},
    "table3": {"base": (3.0, 20.2, 27.4), "dropout": (3.6, 18.5, 27.7)},
    "table4": {"base": (2.8, 20.1, 30.1), "dropout": (1.6, 17.8, 28.0)},
}


def get_error(table: str, method: str, noise: float) -> float:
    if (method, noise) == ("base_all", 0):
        return CLEAN_LABEL_ERROR[table]
    by_noise = dict(zip(NOISE_LEVELS, ERRORS[table].get(method, ()), strict=False))
    return by_noise.get(noise, float("nan"))
