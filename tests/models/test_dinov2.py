from pathlib import Path

import numpy as np

from icl.models.dinov2 import DinoV2

# The class tokens that `transformers.Dinov2Model` gives for the weights and images below.
REFERENCE = Path(__file__).with_name("dinov2_reference.npy")
HIDDEN_WIDTH = 384


def generate_weights():
    """Random weights in the layout of the published checkpoint, with a 4×4 grid of positions."""
    shapes = {"embeddings.cls_token": (1, 1, 384), "embeddings.position_embeddings": (1, 17, 384)}
    layers = {"embeddings.patch_embeddings.projection": (384, 3, 14, 14), "layernorm": (384,)}
    for block in (f"encoder.layer.{index}" for index in range(12)):
        roles = ("attention.query", "attention.key", "attention.value", "output.dense")
        layers |= {f"{block}.attention.{role}": (384, 384) for role in roles}
        layers |= {f"{block}.norm{index}": (384,) for index in (1, 2)}
        layers |= {f"{block}.mlp.fc1": (HIDDEN_WIDTH, 384), f"{block}.mlp.fc2": (384, HIDDEN_WIDTH)}
        shapes |= {f"{block}.layer_scale{index}.lambda1": (384,) for index in (1, 2)}
    for name, shape in layers.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[:1]}
    rng = np.random.RandomState(0)  # its stream is the same in every NumPy version
    return {
        name: ((0.06 if len(shape) in (2, 4) else 0.7) * rng.standard_normal(shape)).astype("float32")
        for name, shape in shapes.items()
    }


def generate_images():
    return np.random.RandomState(1).randint(256, size=(2, 42, 42, 3))


def test_embeddings_equal_those_of_the_reference_implementation():
    np.testing.assert_allclose(DinoV2(generate_weights(), size=42)(generate_images()), np.load(REFERENCE), atol=1e-3)
