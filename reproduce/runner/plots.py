"""One style for every figure."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from textwrap import fill
from typing import Any

NOTE_CHARACTERS_PER_INCH = 14


@contextmanager
def create_figure(
    path: Path, title: str, note: str, shape: tuple[int, int], size: tuple[float, float], **subplot_options: Any
) -> Iterator[list[Any]]:
    """Yield a flat list of axes, then save. The note keeps a reduced budget beside its figure."""
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    with rc_context({"axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False}):
        figure = Figure(figsize=size, layout="constrained")
        figure.suptitle(title, fontweight="bold")
        figure.supxlabel(fill(note, int(size[0] * NOTE_CHARACTERS_PER_INCH)), fontsize=8, color="dimgray")
        yield list(figure.subplots(*shape, squeeze=False, **subplot_options).flat)
        figure.savefig(path, dpi=110)
