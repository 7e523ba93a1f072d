import numpy as np
import pytest

from icl.reproduce.experiments.datasets import Splits, load_splits, sort_rows
from icl.utils.errors import InputError


@pytest.mark.parametrize("has_ids", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_the_order_does_not_depend_on_the_stored_order(seed, has_ids):
    rng = np.random.default_rng(seed)
    split = {"image": rng.integers(2, size=(60, 2, 2, 1), dtype="uint8"), "label": rng.integers(3, size=60)}
    split |= {"id": np.array([b"train_%05d" % index for index in range(60)], object)} if has_ids else {}
    order = rng.permutation(60)
    first, second = sort_rows(split), sort_rows({name: column[order] for name, column in split.items()})
    np.testing.assert_equal(first, second)
    pairs = [sorted(zip(map(bytes, rows["image"]), rows["label"], strict=True)) for rows in (split, first)]
    assert pairs[0] == pairs[1]


def test_a_checksum_covers_the_images_the_labels_and_their_order():
    X, y = load_splits("mnist_sample").test
    checksums = Splits((X, y), (X, y[::-1]), (X[::-1], y)).compute_checksums()
    assert list(checksums) == ["train", "monitor", "test"] and len(set(checksums.values())) == 3


def test_an_unknown_data_set_is_refused():
    with pytest.raises(InputError, match="fashion_mnist"):
        load_splits("fashion_mnist")
