"""The font images of Chars74K (de Campos, Babu and Varma, 2009), and an offline substitute."""

import io
import re
import string
import tarfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import matplotlib
import numpy as np
import pooch
from PIL import Image, ImageDraw, ImageFont

from icl.utils.errors import InputError
from icl.utils.files import get_cache_directory

URL = "http://www.ee.surrey.ac.uk/CVSSP/demos/chars74k/EnglishFnt.tgz"
AUTHOR_PAGE = "https://teodecampos.github.io/chars74k"
MD5 = "f6710b1302a7e9693d904b16389d9d8a"
CHARACTERS = string.digits + string.ascii_uppercase + string.ascii_lowercase
SIDE = 32
IMAGE_COUNT = 62_992
_FILE_NAME = re.compile(r"(?:^|/)img(\d{3})-(\d{5})\.png$")


@dataclass(frozen=True)
class Characters:
    images: np.ndarray
    labels: np.ndarray
    families: np.ndarray  # the styles of one typeface share a number

    def select_held_out(self, seed: int) -> np.ndarray:
        """A fifth of the typefaces. An image that also occurs outside them stays on the training side."""
        families = np.unique(self.families)
        is_held_out = np.isin(
            self.families, np.random.default_rng(seed).permutation(families)[: max(len(families) // 5, 1)]
        )
        training_images = {image.tobytes() for image in self.images[~is_held_out]}
        return is_held_out & np.array([image.tobytes() not in training_images for image in self.images])


def load_characters(source: Path | None, subset: bool) -> Characters:
    """From the archive or its directory. `subset` keeps the images that chars74k_subset.txt lists."""
    source = source or download_archive()
    lines = Path(__file__).with_name("chars74k_subset.txt").read_text().splitlines()
    masks = [int(line, 16) for line in lines if not line.startswith("#")]
    images = {}
    try:
        for name, content in _iterate_files(source):
            character, font = (int(number) - 1 for number in _FILE_NAME.findall(name)[0])
            if character in range(len(CHARACTERS)) and (not subset or masks[character] >> font & 1):
                images[character, font] = _downscale(Image.open(io.BytesIO(content)))
    except (OSError, EOFError, tarfile.TarError, zlib.error) as error:
        raise InputError(f"Cannot read {source} as EnglishFnt.tgz or its directory: {error}") from error
    if len({character for character, _ in images}) < len(CHARACTERS):
        raise InputError(f"{source} lacks some of the 62 classes. Expected files such as Sample001/img001-00005.png.")
    labels, fonts = np.array(sorted(images)).T
    return Characters(np.array([images[key] for key in sorted(images)]), labels, fonts // 4)


def _iterate_files(source: Path) -> Iterator[tuple[str, bytes]]:
    """The archive is read in memory and never unpacked, so its paths cannot touch the disk."""
    if source.is_dir():
        yield from ((path.name, path.read_bytes()) for path in source.rglob("*.png") if _FILE_NAME.search(path.name))
        return
    with tarfile.open(source) as archive:
        for member in archive:
            if member.isfile() and _FILE_NAME.search(member.name) and (file := archive.extractfile(member)):
                yield member.name, file.read()


def download_archive(url: str = URL, md5: str = MD5) -> Path:
    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(url, f"md5:{md5}", "EnglishFnt.tgz", get_cache_directory()))
    except (OSError, ValueError) as error:  # a failed request, or a wrong checksum
        raise InputError(
            f"Cannot download {url}: {error}\nGet EnglishFnt.tgz from {AUTHOR_PAGE} and pass the archive or its "
            "directory with --data, or use --quick."
        ) from error


def render_characters() -> Characters:
    """The 62 characters in the text fonts that matplotlib ships."""
    directory = Path(matplotlib.get_data_path(), "fonts", "ttf")
    patterns = ("DejaVu*.ttf", "STIXGeneral*.ttf", "cmr10.ttf", "cmb10.ttf", "cmss10.ttf", "cmtt10.ttf")
    paths = [path for pattern in patterns for path in sorted(directory.glob(pattern)) if "Display" not in path.name]
    images = []
    for font in (ImageFont.truetype(path, 100) for path in paths):
        for character in CHARACTERS:
            image = Image.new("L", (128, 128), 255)
            ImageDraw.Draw(image).text((64, 64), character, 0, font, anchor="mm")
            images.append(_downscale(image))
    families = np.unique([re.split("-|Bol|Ita", path.stem)[0] for path in paths], return_inverse=True)[1]
    return Characters(
        np.array(images), np.tile(np.arange(len(CHARACTERS)), len(paths)), families.repeat(len(CHARACTERS))
    )


def _downscale(image: Image.Image) -> np.ndarray:
    return np.asarray(image.convert("L").resize((SIDE, SIDE), Image.Resampling.BOX))[..., None]


def add_noise(images: np.ndarray, variance: float | np.ndarray, seed: int) -> np.ndarray:
    """White Gaussian noise on a pixel scale of 0 to 1, clipped. `variance` is one value, or one for each image."""
    noise = np.random.default_rng(seed).standard_normal(images.shape, "float32")
    noise *= 255 * np.sqrt(variance).reshape(-1, 1, 1, 1)
    return np.clip(np.rint(images + noise), 0, 255).astype("uint8")
