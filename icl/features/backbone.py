"""The pretrained network that maps photos to embeddings."""

from functools import cache
from typing import Any

from icl.keras_utils.backend import load_keras
from icl.utils.errors import InputError

REPOSITORY = "facebook/dinov2-small"
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"  # saved models depend on exactly these weights
DEFAULT_SIDE = 154


@cache
def load_backbone(side: int) -> Any:
    from huggingface_hub import hf_hub_download
    from safetensors.numpy import load_file

    try:
        weights_path = hf_hub_download(REPOSITORY, "model.safetensors", revision=REVISION)
    except Exception as error:  # the hub's client raises types from several libraries
        raise InputError(
            f"Cannot download the pretrained weights of {REPOSITORY} ({type(error).__name__}). "
            "Connect to the network, or pass --from-scratch to `icl clean` to train a small CNN instead."
        ) from error
    load_keras()
    from icl.models.dinov2 import DinoV2

    model = DinoV2(load_file(weights_path), side)
    model.make_predict_function()  # before several threads race to create it
    return model
