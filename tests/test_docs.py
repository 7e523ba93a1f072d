import doctest
import re
import runpy

from icl import classifier


def test_the_tables_in_the_docs_are_those_of_the_committed_results(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "benchmarks")
    update = runpy.run_path(root / "docs" / "update.py")
    for page in update["PAGES"]:
        assert update["render_page"](page) == page.read_text(encoding="utf-8"), "run `make docs`"


def test_the_guides_examples_run(root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (root / "docs" / "python.md").read_text(encoding="utf-8"), re.DOTALL)
    names = {}
    exec("\n".join(examples), names)
    for found in (names["clf"].labels_, names["keras_clf"].labels_, names["scored"]):
        assert (found.suggested == names["y_true"]).mean() > (found.given == names["y_true"]).mean() + 0.1


def test_the_docstring_example_runs():
    assert doctest.testmod(classifier) == (0, 6)


def test_links_lead_to_files(root):
    for page in [root / "README.md", *(root / "docs").glob("*.md")]:
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), f"{page.name}: {link}"
