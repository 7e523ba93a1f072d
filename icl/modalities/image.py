"""Images: small grey ones as pixels for a CNN, and photos as pretrained embeddings for a linear model."""

import base64
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from PIL import Image
from rich.console import Console
from rich.progress import track
from sklearn.linear_model import LogisticRegression

from icl.estimation.constants import PERCEPTUAL_CLASS_OVERLAP
from icl.features.backbone import DEFAULT_SIDE
from icl.features.embeddings import embed_images
from icl.features.pixels import resize_to_square
from icl.keras_learner import KerasLearner
from icl.keras_utils.backend import load_keras
from icl.modalities.base import ContentDescription, Features, FitOptions, Items, ItemSpace, Modality
from icl.readers import images
from icl.readers.cells import read_cells
from icl.readers.options import ReadOptions
from icl.utils.errors import InputError
from icl.utils.files import compute_checksum
from icl.utils.text import escape_surrogates

MAX_SMALL_SIDE = 64
MIN_CNN_SIDE, MAX_CNN_SIDE = 16, 48
GREY_SAMPLE_SIZE, MAX_GREY_CHANNEL_RANGE = 200, 2
REPORT_PIXELS, THUMBNAIL_SIDE_RANGE = 150_000_000, (128, 640)  # few images can be enlarged further
PILLOW_MODES = {"grey": "L", "colour": "RGB"}


@dataclass
class ImageModality(Modality):
    item_noun = "images"
    state_key = "images"
    max_report_items = 5_000
    class_overlap = PERCEPTUAL_CLASS_OVERLAP

    feature_type: str = "embedding"  # or "grey" or "colour" pixels
    side: int = DEFAULT_SIDE

    def fit_features(self, items: Items, read_options: ReadOptions, fit_options: FitOptions) -> Features:
        files = items.content.file
        sides = files.map(images.read_longest_side)
        median_side = sides[sides > 0].median() if sides.any() else MAX_SMALL_SIDE
        is_grey = (median_side <= MAX_SMALL_SIDE or fit_options.from_scratch) and _are_grey(files)
        if is_grey or fit_options.from_scratch:
            self.feature_type = "grey" if is_grey else "colour"
            self.side = int(np.clip(median_side, MIN_CNN_SIDE, MAX_CNN_SIDE))
        return self.compute_features(items, read_options)

    def compute_features(self, items: Items, read_options: ReadOptions) -> Features:
        skipped: dict[int, str] = {}
        decoded = _iterate_readable(items.content.file, self.side, skipped)
        if self.feature_type == "embedding":
            X = embed_images(decoded, self.side)
        else:
            X = np.array([resize_to_square(image, self.side, PILLOW_MODES[self.feature_type]) for image in decoded])
        return Features(X, pd.Series(skipped, dtype=str))

    def build_estimator(self, item_count: int, class_count: int) -> tuple[Any, str]:
        if self.feature_type == "embedding":
            description = f"logistic regression on pretrained DINOv2-small embeddings at {self.side} pixels"
            return build_embedding_estimator(), description
        load_keras()
        from icl.models import compact_cnn

        epochs, batch_size = int(np.clip(36_000 // item_count, 8, 60)), 32 if item_count < 10_000 else 64
        description = f"a compact CNN trained from scratch on {self.feature_type} images of {self.side} pixels"
        return KerasLearner(compact_cnn, epochs=epochs, batch_size=batch_size, anneal=True), description

    def read_new_items(self, source: Path, read_options: ReadOptions) -> Items:
        if source.is_dir():
            paths, _ = images.list_directory(source)
            items = build_image_items(paths, [source / path for path in paths])
        elif source.name.lower().endswith(images.SUFFIXES):
            items = build_image_items([source.name], [source])
        else:
            cells = read_cells(source, [], read_options.encoding)
            if not (column := images.find_path_column(cells, source)):
                raise InputError(f"This model takes images, and no column of {source} holds the paths of images.")
            items = build_image_items(list(cells[column]), images.resolve_paths(cells[column], source))
        items.content.file.map(images.read_longest_side)  # refuses an oversized image before any is decoded
        return items

    def describe_content(self, items: Items) -> ContentDescription:
        return ContentDescription(pd.DataFrame({"image": items.content.file.map(_hash_file)}, dtype=str))

    def build_item_space(self, X: np.ndarray, labels: pd.Series) -> ItemSpace:
        return ItemSpace(X.reshape(len(X), -1), [])

    def render_items(self, content: pd.DataFrame, columns: list[str]) -> list[Any]:
        side = int(np.clip((REPORT_PIXELS / max(len(content), 1)) ** 0.5, *THUMBNAIL_SIDE_RANGE))
        return [_encode_thumbnail(path, side) for path in content.file]

    def get_state(self) -> dict[str, Any]:
        return {"kind": self.feature_type, "side": self.side}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        if state["kind"] in PILLOW_MODES:
            load_keras()  # before loading the CNN's factory imports it with its log lines
        return cls(state["kind"], state["side"])


def build_image_items(paths: Sequence[str], files: Sequence[Path]) -> Items:
    """`paths` are as the user wrote them, and `files` are where the images are."""
    index = pd.RangeIndex(1, len(paths) + 1)
    identity = pd.DataFrame({"path": [escape_surrogates(path) for path in paths]}, index)
    return Items(identity, pd.DataFrame({"file": pd.Series(files, index, object)}))


def build_embedding_estimator() -> LogisticRegression:
    return LogisticRegression(alpha=2000, max_iter=100, tol=1e-3)  # a weak penalty would let it memorise wrong labels


def _are_grey(files: pd.Series) -> bool:
    sample = _iterate_readable(files.iloc[:: len(files) // GREY_SAMPLE_SIZE + 1], MAX_SMALL_SIDE, {}, quiet=True)
    return all(np.ptp(np.asarray(image), axis=2).mean() < MAX_GREY_CHANNEL_RANGE for image in sample)


def _iterate_readable(
    files: pd.Series, side: int, skipped: dict[int, str], quiet: bool = False
) -> Iterator[Image.Image]:
    """Yield each image that can be decoded, and add the reason for each other one to `skipped`."""
    console = Console(stderr=True)
    disable = quiet or not console.is_terminal
    for index, path in track(
        files.items(), "Reading images", len(files), console=console, transient=True, disable=disable
    ):
        try:
            image = images.read_image(path, side)
        except images.DECODE_ERRORS as error:
            skipped[index] = "file not found" if isinstance(error, FileNotFoundError) else "not a readable image"
        else:
            yield image


def _hash_file(path: Path) -> str:
    try:
        return compute_checksum(path)
    except OSError:
        return escape_surrogates(path.name)


def _encode_thumbnail(path: Path, side: int) -> str:
    try:
        image = images.read_image(path, side)
    except images.DECODE_ERRORS:  # moved during the run
        return ""
    image.thumbnail((side, side))
    content = io.BytesIO()
    image.save(content, "WEBP", quality=80, lossless=max(image.size) <= MAX_SMALL_SIDE, method=0)
    return f"data:image/webp;base64,{base64.b64encode(content.getvalue()).decode()}"
