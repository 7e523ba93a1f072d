import hashlib
import io
import tarfile
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pytest
from PIL import Image

from icl.reproduce.experiments import chars74k
from icl.reproduce.experiments.scatter import LEVELS, Scatter, get_bayes_accuracy
from icl.reproduce.fig1_bias_variance import decompose_error
from icl.utils.errors import InputError


@pytest.mark.parametrize("dims", [3, 50, 100])
@pytest.mark.parametrize(("level", "overlap"), list(zip(LEVELS[:6], [0, 0, 0.25, 0.5, 0.75, 1], strict=True)))
def test_the_stated_fraction_of_points_lies_in_both_ellipsoids(dims, level, overlap):
    scatter = Scatter(dims, level, seed=dims)
    X, y = scatter.draw_sample(5000)
    radii = scatter.compute_radii(X)
    assert (radii[np.arange(len(y)), y] <= 1 + 1e-5).all()
    assert (radii <= 1 + 1e-6).all(axis=1).mean() == pytest.approx(overlap, abs=0.02)
    assert (radii.argmin(axis=1) == y).mean() == pytest.approx(get_bayes_accuracy(level), abs=0.02)


def test_random_labels_ignore_the_two_clusters():
    scatter = Scatter(3, "random", seed=0)
    X, y = scatter.draw_sample(5000)
    assert (scatter.compute_radii(X).argmin(axis=1) == y).mean() == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize("seed", range(5))
def test_bias_variance_and_noise_add_up_to_the_error(seed):
    rng = np.random.default_rng(seed)
    terms = decompose_error(
        (rng.random((11, 50)) < rng.random(50)).astype(int), rng.integers(2, size=50), rng.random(50) / 2
    )
    assert terms["bias"] + terms["net_variance"] + terms["noise_term"] == pytest.approx(terms["error"])


@pytest.fixture
def archive(tmp_path):
    with tarfile.open(tmp_path / "EnglishFnt.tgz", "w:gz") as tar:
        for character in range(1, 63):
            content = io.BytesIO()
            Image.new("L", (128, 128), character).save(content, "PNG")
            member = tarfile.TarInfo(f"../English/Fnt/Sample{character:03}/img{character:03}-00009.png")
            member.size = content.tell()
            tar.addfile(member, io.BytesIO(content.getvalue()))
    return tmp_path / "EnglishFnt.tgz"


def test_an_archive_is_read_without_being_unpacked(archive):
    data = chars74k.load_characters(archive, subset=False)
    assert (data.images[:, 0, 0, 0] == data.labels + 1).all() and set(data.families) == {2}
    assert not (archive.parents[1] / "English").exists()
    archive.write_bytes(archive.read_bytes()[:300])
    with pytest.raises(InputError, match="Cannot read"):
        chars74k.load_characters(archive, subset=False)


def test_a_download_must_match_its_checksum(archive):
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=archive.parent)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/{archive.name}"
        with pytest.raises(InputError, match="MD5"):
            chars74k.download_archive(url)
        with pytest.raises(InputError, match=r"(?s)404.*teodecampos.*--data"):
            chars74k.download_archive(f"{url}.missing")
        assert (
            chars74k.download_archive(url, hashlib.md5(archive.read_bytes()).hexdigest()).read_bytes()
            == archive.read_bytes()
        )
        server.shutdown()


def test_held_out_fonts_share_no_image_with_the_training_side():
    images = np.arange(100, dtype="uint8").reshape(-1, 1, 1, 1)
    images[::10] = 255
    held = chars74k.Characters(images, np.zeros(100), np.arange(100) // 10).select_held_out(seed=0)
    assert held.sum() == 18 and not set(images[held].ravel()) & set(images[~held].ravel())


def test_image_noise_has_the_stated_variance():
    assert (chars74k.add_noise(np.full((50, 32, 32, 1), 128), 0.01, 0) / 255).var() == pytest.approx(0.01, rel=0.03)
