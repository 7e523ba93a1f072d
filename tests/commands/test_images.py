import io
import struct
import zlib

import numpy as np
import pandas as pd
from PIL import Image

from icl.data import load_mnist_sample
from icl.modalities.dataset import read_dataset
from icl.readers.options import ReadOptions

NAMES = ["zéro <b>&", "One", "two 2"]


def save_classes(directory, count, size=28, colour=False):
    images, digits = load_mnist_sample("train")
    for number in np.flatnonzero(digits < 3)[:count]:
        (directory / NAMES[digits[number]]).mkdir(parents=True, exist_ok=True)
        pixels = images[number] * np.array([1, not colour, 1], "uint8")
        Image.fromarray(pixels).resize((size, size)).save(directory / NAMES[digits[number]] / f"{number:05}.png")


def test_a_messy_directory_from_clean_to_predict(run_icl, tmp_path, read_labels):
    photos = tmp_path / "photos"
    save_classes(photos, 150)
    wrong = sorted((photos / NAMES[0]).iterdir())[0]
    wrong = wrong.rename(photos / NAMES[1] / wrong.name)
    for system_file in (
        ".ipynb_checkpoints/a.png",
        "__MACOSX/b.png",
        "One/.DS_Store",
        "One/Thumbs.db",
        "One/empty.png",
    ):
        (photos / system_file).parent.mkdir(exist_ok=True)
        (photos / system_file).touch()
    (photos / "One/cut.png").write_bytes(wrong.read_bytes()[:200])

    summary = run_icl("clean", photos, "--out", "run")
    labels = read_labels().set_index("path")
    assert "compact CNN" in summary and "One/cut.png, One/empty.png" in summary and (photos / "One/cut.png").exists()
    assert len(labels) == 152 and set(labels.given) == set(NAMES)
    assert labels.loc[f"One/{wrong.name}", ["suggested", "flagged"]].tolist() == [NAMES[0], "True"]
    assert pd.read_csv(io.StringIO(run_icl("predict", "run", wrong))).predicted.tolist() == [NAMES[0]]


def test_paths_in_a_csv_resolve_beside_it(tmp_path):
    save_classes(tmp_path / "data", 12)
    files = sorted((tmp_path / "data").rglob("*.png"), key=lambda path: path.name)
    listed = {"file": [path.relative_to(tmp_path) for path in files], "digit": [path.parent.name for path in files]}
    pd.DataFrame(listed).to_csv(tmp_path / "list.csv", index=False)
    data = read_dataset(tmp_path / "list.csv", None, (), ReadOptions())
    assert list(data.items.content.file) == files and list(data.given) == listed["digit"]


def test_an_oversized_image_is_refused_from_its_header(run_icl, tmp_path):
    save_classes(tmp_path / "photos", 12)
    content = next(tmp_path.rglob("*.png")).read_bytes()
    header = b"IHDR" + struct.pack(">II", 20_000, 20_000) + content[24:29]
    (tmp_path / "photos/One/huge.png").write_bytes(
        content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]
    )
    assert "huge.png has 20000×20000 pixels" in run_icl("clean", "photos", "--out", "run", fails=True)


def test_a_directory_of_splits_is_not_taken_for_classes(run_icl, tmp_path):
    for split in ("train", "test"):
        save_classes(tmp_path / "photos" / split, 12)
    assert "splits, not classes" in run_icl("clean", "photos", "--out", "run", fails=True)


def test_weights_that_cannot_be_downloaded_name_the_alternative(run_python, tmp_path):
    save_classes(tmp_path / "photos", 12, size=100, colour=True)
    result = run_python("-m", "icl", "clean", "photos", "--out", "run")
    assert result.returncode == 1 and "--from-scratch" in result.stderr and "Traceback" not in result.stderr
