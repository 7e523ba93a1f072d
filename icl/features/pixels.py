"""Images as arrays of one shape."""

import numpy as np
from PIL import Image


def resize_to_square(image: Image.Image, side: int, mode: str) -> np.ndarray:
    """A uint8 array of shape (side, side, channels), in the Pillow `mode`."""
    return np.atleast_3d(np.asarray(image.convert(mode).resize((side, side), Image.Resampling.BICUBIC)))
