"""Models saved in a released format must keep giving the predictions that they gave then."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from icl.commands.model_file import load_model

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
MODELS = Path(__file__).with_name("models")


@pytest.mark.parametrize("name", ["grey", "photos"])
def test_format_1_image_models(name):
    with np.load(MODELS / f"format1-{name}.npz") as expected:
        assert load_model(MODELS / f"format1-{name}").ensemble.predict_proba(expected["X"]) == pytest.approx(
            expected["proba"], abs=1e-4
        )


def test_format_1_table_model(run_icl):
    predicted = pd.read_csv(io.StringIO(run_icl("predict", MODELS / "format1-table", MODELS / "format1-table.csv")))
    expected = pd.read_csv(MODELS / "format1-table.csv")
    assert predicted.predicted.equals(expected.predicted) and predicted.confidence.tolist() == pytest.approx(
        expected.confidence, abs=1e-3
    )
