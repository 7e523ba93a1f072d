import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from icl.data import load_mnist_sample
from icl.modalities.image import ImageModality

OPTIONS = ("--label", "species", "--out", "run")
REPORT = Path("run/report.html")
MARKUP = '=</script><img src=x onerror="document.title=1">'
NAMES = "article .name span:first-child"


@pytest.fixture
def wide_report(run_icl, animals):
    """With a title above the header, 34 columns, long text and a column that is ignored."""
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 30)).round(2)).add_prefix("x")
    table = pd.concat([noise, animals], axis=1).assign(remark=animals.remark + " and so on" * 40 + " THE END")
    Path("animals.csv").write_text("Animals\n\n" + table.assign(owner="Secret Name").to_csv(index=False))
    run_icl("clean", "animals.csv", *OPTIONS, "--ignore", "owner")
    return table


def test_the_review_loop_on_a_table_that_is_reordered(run_icl, animals, page, read_labels):
    animals = animals.assign(species=animals.species.replace("cat", MARKUP)).set_index("tag")
    animals.to_csv("animals.csv")
    run_icl("clean", "animals.csv", *OPTIONS)
    page.open(REPORT)
    assert len(page.find_all("article")) == 20 and not page.find_all("img")
    Select(page.find_all("#given")[0]).select_by_visible_text(f"{MARKUP} (7)")
    tags = [text.split()[-1] for text in page.read_texts(NAMES)]
    assert len(tags) == 7 and page.read_texts(".labels dd")[0] == MARKUP
    page.press("arcow" + Keys.ENTER + "nxcfox")
    page.click("#choices button", -1)
    page.press("au")
    page.driver.refresh()
    assert page.read_texts("#progress") == ["6 of 7 reviewed in this filter"]
    stored = page.run_script("return JSON.stringify(localStorage)")
    assert not re.search(r"\b(dog|owl|script|purrs|barks)\b", stored) and f'"{tags[0]}"' not in stored
    page.download_verdicts("first.csv")

    shuffled = animals.sample(frac=1, random_state=0).drop(columns="coat").assign(batch=np.arange(300) % 7)
    shuffled.to_csv("shuffled.csv")
    output = run_icl("apply", "shuffled.csv", "--verified", "first.csv", "--out", "corrected.csv")
    expected = shuffled.drop(tags[4])
    expected.loc[[tags[0], tags[2], tags[5]], "species"] = ["dog", "owl", "fox"]
    assert Path("corrected.csv").read_text() == expected.to_csv() and "changed 3 labels and removed 1 rows" in output

    summary = run_icl("clean", "corrected.csv", *OPTIONS, "--verified", "first.csv")
    assert "Of the 4 reviewed labels, 3 were wrong (75%)" in summary and "Not used" not in summary
    labels = read_labels().set_index("tag").loc[[*tags[:4], tags[5]]]
    assert labels.note.tolist() == ["verified"] * 3 + ["not sure", "verified"]
    assert labels.flagged.tolist() == ["False"] * 3 + ["True", "False"]

    page.run_script("localStorage.clear()")  # as on another computer
    page.open(REPORT)
    page.press("a")
    page.download_verdicts("second.csv")
    assert len(pd.read_csv("second.csv")) == 7
    assert "Of the 5 reviewed labels, 4 were wrong" in run_icl(
        "clean", "corrected.csv", *OPTIONS, "--verified", "second.csv"
    )


def test_the_review_loop_on_a_directory_whose_files_move(run_icl, page, read_labels, monkeypatch):
    flatten = FunctionTransformer(lambda X: X.reshape(len(X), -1) / 255)
    estimator = make_pipeline(flatten, LogisticRegression())  # a CNN would take a minute for each browser
    monkeypatch.setattr(ImageModality, "build_estimator", lambda *arguments: (estimator, "a linear model"))
    images, digits = load_mnist_sample("train")
    for count, index in enumerate(np.flatnonzero(digits < 2)[:120]):
        path = Path("digits", str(digits[index] ^ (count % 20 == 0)), f"{count:03}.png")
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(images[index, ..., 0]).save(path)
    run_icl("clean", "digits", "--out", "run")
    page.open(REPORT, width=380)
    reviewed = [Path("digits", name).read_bytes() for name in page.read_texts(NAMES)[:3]]
    page.click("article img")
    assert page.find_all("#details img")[0].size["height"] > 300 and len(page.find_all("#details img")) == 5
    page.click("#details .close")
    page.press("aax")
    page.download_verdicts("verdicts.csv")

    for path in list(Path("digits").rglob("*.png")):
        path.rename(path.with_stem(f"renamed {999 - int(path.stem)}"))
    run_icl("apply", "digits", "--verified", "verdicts.csv", "--out", "corrected")
    before, after = (
        {path.read_bytes(): path.parent.name for path in Path(name).rglob("*.png")} for name in ("digits", "corrected")
    )
    assert {content for content in before if before[content] != after.get(content)} == set(reviewed) and len(
        after
    ) == 119
    assert "2 were wrong (100%)" in run_icl("clean", "corrected", "--out", "run", "--verified", "verdicts.csv")
    assert read_labels().query("note == 'verified'").flagged.tolist() == ["False"] * 2


@pytest.mark.parametrize("width", [380, 1280])
def test_a_row_can_be_found_read_and_reviewed_at_each_width(wide_report, page, width):
    page.open(REPORT, width)
    assert (
        page.run_script("return document.documentElement.scrollWidth") <= width and "Secret" not in REPORT.read_text()
    )
    line, tag = re.fullmatch(r"line (\d+), tag (\d+)", page.read_texts(NAMES)[0]).groups()
    assert f",{tag}," in Path("animals.csv").read_text().splitlines()[int(line) - 1]
    assert page.read_texts("article .cells dt")[:2] == ["remark", "weight"]
    assert (
        page.read_texts("article .cells dd")[0].endswith("(cut)") and "28 more columns" in page.read_texts(".link")[0]
    )

    page.click(".link")
    rows = page.run_script(
        "return [...document.querySelectorAll('#details tr')].map((tr) => [...tr.cells].map((td) => td.textContent))"
    )
    cells = {row[0]: row[1:] for row in rows}
    assert cells["remark"][0].endswith("THE END") and {f"x{index}" for index in range(30)} <= set(cells)
    own, *given, first_suggested, second_suggested = map(float, cells["weight"])
    assert max(abs(own - first_suggested), abs(own - second_suggested)) < min(abs(own - weight) for weight in given)
    page.click("#details .close")

    for _ in range(4):
        page.press("a")
        card, toolbar = page.run_script(
            "return ['.current', 'nav'].map((name) => document.querySelector(name).getBoundingClientRect())"
        )
        assert card["top"] >= 0 and card["bottom"] <= toolbar["top"] and card["height"] < 400


@pytest.mark.parametrize("hide_reviewed", [False, True])
def test_a_double_click_gives_one_verdict_and_undo_takes_it_back(run_icl, animals, page, hide_reviewed):
    animals.to_csv("animals.csv", index=False)
    run_icl("clean", "animals.csv", *OPTIONS)
    page.open(REPORT, 380)
    if hide_reviewed:
        page.click("#hide")
    ActionChains(page.driver).double_click(page.scroll_to("[data-action=accept]")).perform()
    assert page.read_texts("#progress") == ["1 of 20 reviewed"]
    page.click("#undo")
    assert page.read_texts("#progress") == ["0 of 20 reviewed"]


def test_links_filters_and_back_agree_and_verdicts_belong_to_their_data(run_icl, animals, page):
    animals.to_csv("animals.csv", index=False)
    run_icl("clean", "animals.csv", *OPTIONS)
    page.open(REPORT)
    count, given, suggested = re.fullmatch(
        r"(\d+)\s+labelled (\w+) look like (\w+)", page.read_texts(".pairs a")[0]
    ).groups()
    page.click(".pairs a")
    page.wait_until(lambda: page.read_texts(".labels dd") == [given, suggested] * int(count))
    assert page.read_texts("#suggested :checked")[0].startswith(suggested)
    page.driver.back()
    page.wait_until(lambda: len(page.find_all("article")) == 20)
    assert page.read_texts("select :checked") == ["any class"] * 2

    page.find_all("#search")[0].send_keys("00015" + Keys.ENTER)
    page.press("c")
    assert (
        page.read_texts("#choices button") == ["cat", "dog", "owl"] and "00015" in page.read_texts("#correct-title")[0]
    )
    page.click("#choices button", 2)
    assert page.read_texts("#progress") == ["1 of 1 reviewed in this filter"]

    for table, expected in ((animals[::-1], "1 of"), (animals.assign(weight=animals.weight + "1"), "0 of")):
        table.to_csv("animals.csv", index=False)
        run_icl("clean", "animals.csv", *OPTIONS, "--seed", "1")
        page.open(REPORT)
        assert page.read_texts("#progress")[0].startswith(expected)
