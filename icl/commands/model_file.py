"""The saved model: a zip of `header.json` and `estimators.skops`. Loading it runs no code from the file."""

import json
import warnings
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import skops.io
from sklearn.exceptions import InconsistentVersionWarning
from skops.io.exceptions import UntrustedTypesFoundException

from icl.ensemble import Ensemble
from icl.estimation.calibration import Calibration
from icl.modalities.base import Modality
from icl.modalities.dataset import MODALITIES
from icl.utils.errors import InputError

FORMAT = 1
TRUSTED_TYPES = [  # fixed here, and never taken from the file
    "icl.keras_learner.KerasLearner",
    "icl.models.compact.compact_cnn",
    "functools.partial",
    "numpy.dtype",
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.utils.validation.check_array",
]


@dataclass(frozen=True)
class SavedModel:
    modality: Modality
    classes: list[str]
    ensemble: Ensemble  # it predicts indices into `classes`

    def save(self, path: Path) -> None:
        inputs = {self.modality.state_key: self.modality.get_state()}
        header = {"format": FORMAT, "inputs": inputs, "classes": self.classes, "weights": self.ensemble.weights}
        calibration = self.ensemble.calibration and vars(self.ensemble.calibration)
        objects = [self.modality.encoder, self.ensemble.estimators, calibration]
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("header.json", json.dumps(header))
            archive.writestr("estimators.skops", skops.io.dumps(objects))


def load_model(path: Path) -> SavedModel:
    try:
        with zipfile.ZipFile(path) as archive:
            header = json.loads(archive.read("header.json"))
            if header["format"] != FORMAT:
                raise InputError(
                    f"{path} has model format {header['format']}; this icl reads format {FORMAT}. Upgrade icl."
                )
            modality = _restore_modality(header["inputs"])
            # The tests load files from each release under every scikit-learn version that pyproject.toml allows.
            with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):
                objects = skops.io.loads(archive.read("estimators.skops"), trusted=TRUSTED_TYPES)
        modality.encoder, estimators, calibration = objects
        codes = np.arange(len(header["classes"]))
        ensemble = Ensemble(estimators, header["weights"], codes, calibration and Calibration(**calibration))
        return SavedModel(modality, header["classes"], ensemble)
    except FileNotFoundError as error:
        raise InputError(f"There is no model at {path}. Name the --out directory of `icl clean`.") from error
    except UntrustedTypesFoundException as error:
        raise InputError(
            f"{path} holds objects that `icl clean` never writes, so it was not loaded. {error}"
        ) from error
    except (zipfile.BadZipFile, zlib.error, KeyError, json.JSONDecodeError) as error:
        raise InputError(f"{path} is damaged, or is not a model from `icl clean`: {error}") from error


def _restore_modality(inputs: dict[str, Any]) -> Modality:
    for modality_type in MODALITIES:
        if modality_type.state_key in inputs:
            return modality_type.from_state(inputs[modality_type.state_key])
    raise KeyError("inputs")
