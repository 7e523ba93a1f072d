"""Find image files, and read each as a viewer shows it."""

import os
from pathlib import Path
from typing import NoReturn

import numpy as np
import pandas as pd
from PIL import Image, ImageOps

from icl.readers.limits import MAX_PIXELS, check_row_count
from icl.utils.errors import InputError

SUFFIXES = (
    ".png",
    ".jpg",
    ".jpeg",
    ".jfif",
    ".webp",
    ".avif",
    ".bmp",
    ".gif",
    ".tif",
    ".tiff",
    ".pgm",
    ".ppm",
    ".heic",
)
FORMATS = ("PNG", "JPEG", "WEBP", "AVIF", "BMP", "GIF", "TIFF", "PPM")
DECODE_ERRORS = (OSError, ValueError, SyntaxError, EOFError)  # what Pillow raises for a damaged file
Image.MAX_IMAGE_PIXELS = None  # `read_longest_side` applies our own limit


def list_directory(directory: Path) -> tuple[list[str], list[str]]:
    """The paths of the images under `directory`, relative and sorted, and those of the other files."""
    images: list[str] = []
    others: list[str] = []
    for parent, subdirectories, files in os.walk(directory, onerror=_raise_listing_error, followlinks=True):
        ancestors = {path.resolve() for path in (Path(parent), *Path(parent).parents)}
        subdirectories[:] = [
            name
            for name in subdirectories
            if not _is_system_file(name) and Path(parent, name).resolve() not in ancestors
        ]
        for name in (name for name in files if not _is_system_file(name)):
            is_image = name.lower().endswith(SUFFIXES) or "." not in name
            (images if is_image else others).append(Path(parent, name).relative_to(directory).as_posix())
        check_row_count(len(images), directory)
    if not images:
        raise InputError(f"{directory} holds no images.")
    return sorted(images), sorted(others)


def _raise_listing_error(error: OSError) -> NoReturn:
    """`os.walk` would skip the directory, and with it a class."""
    raise InputError(f"Cannot list the directory {error.filename}: {error.strerror}.") from error


def _is_system_file(name: str) -> bool:
    return name.startswith(".") or name.lower() in ("__macosx", "__pycache__", "@eadir", "thumbs.db", "desktop.ini")


def resolve_paths(paths: pd.Series, table: Path) -> list[Path]:
    return [table.parent / path.replace("\\", "/") for path in paths]


def find_path_column(cells: pd.DataFrame, table: Path) -> str | None:
    """The column that lists images, if the table has one. Names of files that are not there are ids."""
    for name in cells:
        paths = cells[name][cells[name] != ""]
        if len(paths) and paths.str.lower().str.endswith(SUFFIXES).mean() > 0.5:
            if any(map(os.path.isfile, resolve_paths(paths, table))):
                return name
            if len(cells.columns) == 1:
                raise InputError(
                    f"No image of {table} was found. Paths start beside that file: {resolve_paths(paths, table)[0]}"
                )
    return None


def read_longest_side(path: Path) -> int:
    """From the header alone; 0 if the file is no image."""
    try:
        with Image.open(path, formats=FORMATS) as image:
            width, height = image.size
    except DECODE_ERRORS:
        return 0
    if width * height > MAX_PIXELS:
        raise InputError(f"{path} has {width}×{height} pixels, over the limit of {MAX_PIXELS:,}. Shrink or remove it.")
    return max(width, height)


def read_image(path: Path, side: int) -> Image.Image:
    """Upright RGB. A JPEG is decoded no larger than `side` needs."""
    with Image.open(path, formats=FORMATS) as file:
        file.draft(None, (2 * side, 2 * side))
        image = ImageOps.exif_transpose(file)
    if image.mode.startswith(("I", "F")):  # Pillow would clip these to white
        pixels = np.asarray(image, "float32")
        max_value = 65535 if image.mode != "F" else 1 if pixels.max() <= 1 else 255
        image = Image.fromarray(np.clip(np.rint(pixels * (255 / max_value)), 0, 255).astype("uint8"))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
