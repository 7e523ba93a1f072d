import numpy as np
import pandas as pd
import pytest

from icl.review.confusions import summarize_confusions


@pytest.mark.parametrize("seed", range(5))
def test_only_a_pair_beyond_uniform_noise_stands_out(seed):
    rng, sizes = np.random.default_rng(seed), pd.Series([5_000] + [500] * 39).rename(lambda code: f"class {code}")
    y_true = rng.choice(40, 600, p=sizes / sizes.sum())
    given = (y_true + rng.integers(1, 40, size=600)) % 40
    flagged = pd.DataFrame({"given": sizes.index[given], "suggested": sizes.index[y_true]})
    assert summarize_confusions(flagged, sizes).sentence.startswith("No pair")
    flagged[:20] = ["class 39", "class 38"]
    confusions = summarize_confusions(flagged, sizes)
    assert (
        confusions.sentence
        == f"Most confused: {confusions.pairs['count'][0]} labelled 'class 39' look like 'class 38'."
    )
