from dataclasses import replace

import pandas as pd
import pytest

from icl.reproduce import readings
from icl.reproduce.experiments.protocols import QUICK_MNIST


def test_variants_can_be_measured_one_at_a_time(run_script, monkeypatch):
    sizes = {"batch 200": 200, "batch 500": 500}
    variants = {name: replace(QUICK_MNIST, data="mnist", batch_size=size) for name, size in sizes.items()}
    monkeypatch.setattr(readings, "VARIANTS", variants)
    for text in ("200", "500", "200"):
        monkeypatch.setattr("sys.argv", ["readings", "--quick", "--jobs", "1", "--out", ".", "--only", text])
        readings.main()
    networks = pd.read_csv("readings.csv")
    assert networks.reading.value_counts().to_dict() == {"batch 200": 4, "batch 500": 4}
    assert (
        set(networks.reported_best) == {3.2, 1.8}
        and "A reduced run" in run_script("readings", "--show", "--out", ".").out
    )


def test_a_variant_that_does_not_exist_is_named(run_script):
    with pytest.raises(SystemExit, match="'batch 7'"):
        run_script("readings", "--quick", "--only", "batch 7")
