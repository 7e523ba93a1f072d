import os

import numpy as np
import pytest
from PIL import Image

from icl.readers.images import list_directory, read_image
from icl.utils.errors import InputError

RAMP = np.tile(np.linspace(0, 255, 32).astype("uint8"), (16, 1))


@pytest.mark.parametrize(
    ("image", "image_format"),
    [
        (Image.fromarray(RAMP), "PNG"),
        (Image.fromarray(RAMP), "WEBP"),
        (Image.fromarray(RAMP.astype("uint16") * 257), "PNG"),
        (Image.fromarray(RAMP).convert("P"), "GIF"),
        (Image.fromarray(RAMP).convert("CMYK"), "JPEG"),
        (Image.merge("LA", [Image.new("L", (32, 16)), Image.fromarray(255 - RAMP)]), "PNG"),
    ],
)
def test_images_are_read_as_displayed_whatever_their_name(tmp_path, image, image_format):
    image.save(tmp_path / "a.JPG", image_format)
    assert np.abs(np.asarray(read_image(tmp_path / "a.JPG", 32), int) - RAMP[..., None]).mean() < 3


def test_a_rotated_photo_comes_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(RAMP)).save(tmp_path / "a.jpg", exif=exif)
    assert np.abs(np.asarray(read_image(tmp_path / "a.jpg", 32), int) - RAMP[..., None]).mean() < 3


def test_a_class_directory_that_cannot_be_listed_is_named(tmp_path, monkeypatch):
    def scan_or_refuse(path):  # permissions do not stop the root user
        if str(path).endswith("dog"):
            raise PermissionError(13, "Permission denied", path)
        return scandir(path)

    for name in ("cat", "dog"):
        (tmp_path / name).mkdir()
        Image.fromarray(RAMP).save(tmp_path / name / "a.png")
    scandir = os.scandir
    with monkeypatch.context() as patch, pytest.raises(InputError, match="dog: Permission denied"):
        patch.setattr(os, "scandir", scan_or_refuse)
        list_directory(tmp_path)
