"""DINOv2-small (Oquab et al., 2023) as a frozen Keras model from pixels to an embedding.

keras-hub has this network too, but its current release does not import with Keras 3.16.
"""

from collections.abc import Mapping
from typing import Any

import cv2
import keras
import numpy as np
from keras import ops

PATCH_SIDE, WIDTH, HEAD_COUNT, BLOCK_COUNT = 14, 384, 6, 12
PIXEL_MEAN, PIXEL_STD = 255 * np.array([0.485, 0.456, 0.406]), 255 * np.array([0.229, 0.224, 0.225])


class DinoV2(keras.Model):
    """Maps RGB pixels from 0 to 255, `size` square, to the class token. `weights` is the published checkpoint."""

    def __init__(self, weights: Mapping[str, np.ndarray], size: int) -> None:
        super().__init__()
        if size % PATCH_SIDE:
            raise ValueError(f"`size` must be a multiple of {PATCH_SIDE}. Received: {size}")
        self.grid = size // PATCH_SIDE
        positions = weights["embeddings.position_embeddings"][0]
        side = round(len(positions) ** 0.5)
        maps = positions[1:].T.reshape(WIDTH, side, side)
        resized = [cv2.resize(plane, (self.grid, self.grid), interpolation=cv2.INTER_CUBIC) for plane in maps]
        arrays = {name: array.T if array.ndim == 2 else array for name, array in weights.items()}
        arrays["patch"] = weights["embeddings.patch_embeddings.projection.weight"].transpose(2, 3, 1, 0)
        arrays["positions"] = (
            np.reshape(resized, (WIDTH, -1)).T + weights["embeddings.patch_embeddings.projection.bias"]
        )
        arrays["class"] = weights["embeddings.cls_token"] + positions[0]
        self.frozen = {name: ops.convert_to_tensor(array, "float32") for name, array in arrays.items()}
        self.built = True

    def call(self, images: Any) -> Any:
        pixels = (ops.cast(images, "float32") - PIXEL_MEAN.astype("float32")) / PIXEL_STD.astype("float32")
        patches = ops.reshape(ops.conv(pixels, self.frozen["patch"], strides=PATCH_SIDE), (-1, self.grid**2, WIDTH))
        class_tokens = ops.repeat(self.frozen["class"], ops.shape(images)[0], axis=0)
        x = ops.concatenate([ops.reshape(class_tokens, (-1, 1, WIDTH)), patches + self.frozen["positions"]], axis=1)
        for block in range(BLOCK_COUNT):
            name = f"encoder.layer.{block}"
            query_count = 1 if block == BLOCK_COUNT - 1 else x.shape[1]  # only the class token leaves the last block
            attended = self._apply_attention(
                self._apply_layer_norm(x, f"{name}.norm1"), query_count, f"{name}.attention"
            )
            x = x[:, :query_count] + attended * self.frozen[f"{name}.layer_scale1.lambda1"]
            hidden = ops.gelu(
                self._apply_dense(self._apply_layer_norm(x, f"{name}.norm2"), f"{name}.mlp.fc1"), approximate=False
            )
            x = x + self._apply_dense(hidden, f"{name}.mlp.fc2") * self.frozen[f"{name}.layer_scale2.lambda1"]
        return self._apply_layer_norm(x, "layernorm")[:, 0]

    def _apply_attention(self, x: Any, query_count: int, name: str) -> Any:
        def project_heads(x: Any, role: str) -> Any:
            projected = self._apply_dense(x, f"{name}.attention.{role}")
            return ops.transpose(
                ops.reshape(projected, (-1, x.shape[1], HEAD_COUNT, WIDTH // HEAD_COUNT)), (0, 2, 1, 3)
            )

        query, key, value = (
            project_heads(x[:, :query_count], "query"),
            project_heads(x, "key"),
            project_heads(x, "value"),
        )
        scores = ops.matmul(query * (WIDTH // HEAD_COUNT) ** -0.5, ops.transpose(key, (0, 1, 3, 2)))
        mixed = ops.transpose(ops.matmul(ops.softmax(scores), value), (0, 2, 1, 3))
        return self._apply_dense(ops.reshape(mixed, (-1, query_count, WIDTH)), f"{name}.output.dense")

    def _apply_dense(self, x: Any, name: str) -> Any:
        flat = (
            ops.matmul(ops.reshape(x, (-1, x.shape[-1])), self.frozen[f"{name}.weight"]) + self.frozen[f"{name}.bias"]
        )
        return ops.reshape(flat, (-1, x.shape[1], flat.shape[-1]))

    def _apply_layer_norm(self, x: Any, name: str) -> Any:
        centred = x - ops.mean(x, axis=-1, keepdims=True)
        scale = ops.rsqrt(ops.mean(centred * centred, axis=-1, keepdims=True) + 1e-6)
        return centred * scale * self.frozen[f"{name}.weight"] + self.frozen[f"{name}.bias"]
