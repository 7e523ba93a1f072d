"""Independent seeds from one."""

import numpy as np


def derive_seed(*path: int) -> int:
    # The length distinguishes (seed,) from (seed, 0), which SeedSequence treats as equal.
    return int(np.random.SeedSequence([len(path), *path]).generate_state(1)[0] >> 1)
