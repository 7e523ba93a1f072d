"""`icl demo`: `icl clean` on a sample whose true labels are known."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from icl.commands.clean import CleanOptions, clean_dataset
from icl.data import load_mnist_sample
from icl.noise import uniform_noise
from icl.utils.errors import InputError

IMAGE_COUNT, NOISE_LEVEL = 3_000, 0.2


def run_demo(output_directory: Path) -> str:
    pixels, y_true = (array[:IMAGE_COUNT] for array in load_mnist_sample("train"))
    given, directory = uniform_noise(y_true, NOISE_LEVEL, 10, seed=0), output_directory / "digits"
    files = {
        directory / str(label) / f"{index:04}.png": _encode_png(pixels[index]) for index, label in enumerate(given)
    }
    if any(files.get(path) != path.read_bytes() for path in directory.rglob("*.png")):
        raise InputError(f"{directory} holds other images. Choose another --out.")
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    result = clean_dataset(directory, output_directory, CleanOptions())
    flagged = np.array([int(Path(path).stem) for path in result.labels.path[result.labels.flagged]], int)
    is_wrong = given != y_true
    found_count = is_wrong[flagged].sum()
    return (
        f"{result.summary}\n\nFound {found_count} of the {is_wrong.sum()} corrupted labels; "
        f"{len(flagged) - found_count} other images were flagged too. The images are in {directory}."
    )


def _encode_png(pixels: np.ndarray) -> bytes:
    content = io.BytesIO()
    Image.fromarray(pixels[..., 0]).save(content, "PNG")
    return content.getvalue()
