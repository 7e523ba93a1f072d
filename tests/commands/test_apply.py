from pathlib import Path

import openpyxl
import pandas as pd
import pyarrow.parquet
import pytest
from PIL import Image

from icl.commands import apply

VERDICTS = "row,label,action\n1,dog,\n2,,remove\n3,big fox,new class\n4,cat,\n5,,not sure\n"


def correct(table):
    corrected = table.copy()
    corrected.loc[[0, 2], "species"] = ["dog", "big fox"]
    return corrected.drop(1)


@pytest.fixture
def run_apply(run_icl):
    def run(name, verdicts=VERDICTS, *options, fails=False):
        Path("verdicts.csv").write_text(verdicts)
        source, target = Path(name), Path("new" + Path(name).suffix)
        before = source.is_file() and source.read_bytes()
        arguments = ["--verified", "verdicts.csv", "--label", "species", "--out", target, *options]
        output = run_icl("apply", source, *arguments, fails=fails)
        assert before == (source.is_file() and source.read_bytes()) and not list(Path().glob(".icl-*"))
        return output if fails else target

    return run


@pytest.mark.parametrize(
    ("encoding", "options"),
    [
        ("utf-8", {}),
        ("utf-8-sig", {"sep": ";", "lineterminator": "\r\n"}),
        ("utf-16", {"sep": "\t"}),
        ("cp1252", {"quoting": 1}),
    ],
)
def test_a_text_file_keeps_every_other_byte(run_apply, animals, encoding, options):
    table = animals.assign(remark=animals.remark + ' é, "so";\nnext line', after=" 1.50 ")

    def serialise(table):
        return f"Title\n\n{table.to_csv(index=False, **options)}\n".encode(encoding)

    Path("data.csv").write_bytes(serialise(table))
    target = run_apply("data.csv", VERDICTS, *(["--encoding", encoding] if encoding == "cp1252" else []))
    assert target.read_bytes() == serialise(correct(table))


@pytest.mark.parametrize("dtype", ["str", "category"])
def test_parquet_keeps_its_types(run_apply, animals, dtype):
    table = animals.astype({"weight": "float32", "species": dtype, "seen": "datetime64[ms]"})
    table.to_parquet("data.parquet", compression="zstd")
    target = run_apply("data.parquet")
    assert pyarrow.parquet.read_schema(target) == pyarrow.parquet.read_schema("data.parquet")
    expected = correct(table.astype({"species": str})).reset_index(drop=True)
    pd.testing.assert_frame_equal(pd.read_parquet(target).astype({"species": str}), expected)


def test_a_workbook_keeps_its_other_sheets_styles_and_cell_types(run_apply, animals):
    table = animals.assign(species=animals.species.map({"cat": 1, "dog": 2, "owl": 3}).mask(animals.index == 3))
    with pd.ExcelWriter("data.xlsx") as writer:
        pd.DataFrame({"total": ["=1+1"]}).to_excel(writer, sheet_name="cover", index=False)
        table[["tag", "species", "weight"]].to_excel(writer, sheet_name="data", index=False, startrow=2, startcol=1)
        writer.book["data"]["C4"].font = openpyxl.styles.Font(bold=True)
    book = openpyxl.load_workbook(run_apply("data.xlsx", "row,label,action\n1,2,\n2,,remove\n3,=fox,new class\n4,3,\n"))
    cells = [row[0] for row in book["data"]["C4:C8"]]
    assert [cell.value for cell in cells] == [2, None, "=fox", 3, 1] and cells[2].data_type == "s"
    assert cells[0].font.bold and book["cover"]["A2"].value == "=1+1" and book["data"]["B4"].value == "00000"


def test_a_moved_image_overwrites_none_and_other_files_are_copied(run_apply):
    for shade in range(12):
        path = Path("photos", "ab"[shade % 2], "set", f"{shade // 2}.png")
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("L", (4, 4), shade).save(path)
    Path("photos/README.txt").write_text("notes")
    assert "cannot be the name" in run_apply("photos", "path,label,action\na/set/0.png,../c,new class\n", fails=True)
    target = run_apply("photos", "path,label\na/set/0.png,b\n")
    assert (target / "b/set/0-2.png").read_bytes() == Path("photos/a/set/0.png").read_bytes()
    assert len(list(target.rglob("*.png"))) == 12 and (target / "README.txt").exists()


def test_unreviewed_flags_change_only_with_a_threshold_and_a_verdict_overrides_it(run_icl, animals, read_labels):
    animals.to_csv("data.csv", index=False)
    run_icl("clean", "data.csv", "--label", "species", "--out", "run")
    flagged = read_labels("flagged.csv")
    flagged[:2].assign(label=[flagged.given[0], ""], action=["", "not sure"]).to_csv("verdicts.csv", index=False)
    animals[::-1].to_csv("data.csv", index=False)
    arguments = ("apply", "data.csv", "--verified", "verdicts.csv", "--out")
    assert "changed 0 labels" in run_icl(*arguments, "a.csv")
    output = run_icl(*arguments, "b.csv", "--accept-threshold", "0.5", "--run", "run")
    labels = pd.read_csv("b.csv", dtype=str).set_index("tag").species[flagged.tag]
    assert labels.tolist() == [*flagged.given[:2], *flagged.suggested[2:]] and output.count("(not reviewed)") == 18
    assert "changed 0 labels" in run_icl(*arguments, "c.csv", "--accept-threshold", "1", "--run", "run")


def test_nothing_is_written_on_failure_and_nothing_is_overwritten(run_icl, run_apply, animals, monkeypatch):
    def write_half(source, target, *arguments):
        target.write_text("half")
        raise OSError(28, "No space left on device")

    animals.to_csv("data.csv", index=False)
    assert "as a formula" in run_apply("data.csv", "row,label,action\n1,=1+1,new class\n", fails=True)
    for target, cause in (
        ("data.csv", "is the input"),
        ("verdicts.csv", "already exists"),
        ("new.xlsx", "must end in"),
    ):
        assert cause in run_icl("apply", "data.csv", "--verified", "verdicts.csv", "--out", target, fails=True)
    monkeypatch.setattr(apply, "write_table", write_half)
    assert "No space left" in run_apply("data.csv", fails=True) and not Path("new.csv").exists()


def test_a_column_that_restates_the_label_is_named(run_icl, animals):
    animals.assign(code=animals.species.str[0]).to_csv("data.csv", index=False)
    Path("verdicts.csv").write_text(VERDICTS)
    output = run_icl("apply", "data.csv", "--verified", "verdicts.csv", "--label", "species", "--out", "new.csv")
    assert "still hold the old labels: code" in output
