"""Between class codes and a model's output layer: targets for its loss, and probabilities from its output."""

from typing import Any

import numpy as np
from scipy.special import expit, softmax

_MAX_PROBABILITY = 1.01  # allows for rounding in half precision
_MIN_PROBABILITY = 1e-30


def encode_targets(model: Any, codes: np.ndarray, input_shape: tuple[int, ...], class_count: int) -> np.ndarray:
    """`codes`, or their one-hot encoding if the model's loss needs it."""
    output_count = model(np.zeros((1, *input_shape), "float32")).shape[-1]
    if output_count < class_count and (output_count, class_count) != (1, 2):
        raise ValueError(
            f"The model has {output_count} outputs for {class_count} classes. "
            "Size its last layer by the factory's `n_classes`."
        )
    loss = model.loss
    name = (loss if isinstance(loss, str) else getattr(loss, "__name__", type(loss).__name__)).lower()
    if output_count == 1 or "sparse" in name or not ("categorical" in name or "binary" in name):
        return codes
    return (codes[:, None] == np.arange(output_count)).astype("float32")


def decode_outputs(model: Any, outputs: np.ndarray, class_count: int) -> np.ndarray:
    """A column of probabilities for each class, from probabilities or logits."""
    from_logits = hasattr(model.loss, "get_config") and model.loss.get_config().get("from_logits")
    is_logits = from_logits or outputs.min() < 0 or outputs.max() > _MAX_PROBABILITY  # a custom loss has no flag
    if outputs.shape[1] == 1:
        positive = expit(outputs) if is_logits else outputs
        return np.hstack([1 - positive, positive])
    outputs = outputs[:, :class_count]  # a fixed last layer is too wide where a fold lacks a rare class
    if is_logits:
        return softmax(outputs, axis=1)
    outputs = outputs + _MIN_PROBABILITY
    return outputs / outputs.sum(axis=1, keepdims=True)
