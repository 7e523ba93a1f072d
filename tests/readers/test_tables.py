import pandas as pd
import pytest

from icl.modalities.dataset import read_dataset
from icl.readers import limits
from icl.readers.columns import parse_columns
from icl.readers.options import ReadOptions
from icl.utils.errors import InputError


def read_table(path, **options):
    dataset = read_dataset(path, "species", (), ReadOptions(**options))
    parsed = parse_columns(dataset.items.content, dataset.modality.column_types, ReadOptions(**options))
    return pd.concat([dataset.items.identity, dataset.given, parsed], axis=1)


def format_csv(table, **options):
    return table.to_csv(index=False, **options)


def format_dates(table, layout):
    return table.assign(seen=pd.to_datetime(table.seen).dt.strftime(layout))


@pytest.mark.parametrize(
    "save",
    [
        lambda t: format_csv(t.assign(weight=t.weight.str.replace(".", ",")), sep=";").encode(),
        lambda t: format_csv(t, sep="\t").encode("utf-16"),
        lambda t: format_csv(t, lineterminator="\r\n").encode("utf-8-sig"),
        lambda t: format_csv(t).replace("\n", "\n\n,,,,,\n").encode(),
        lambda t: f"Animals by species,,,,,\nspecies\n\n{format_csv(t)}".encode(),
        lambda t: format_csv(t).replace("\n", ",,\n").encode(),
        lambda t: f"{format_csv(t)}Total,4500,,,,\n".encode(),
        lambda t: format_csv(t.assign(weight="$ " + t.weight)).encode(),
        lambda t: format_csv(format_dates(t, "%d/%m/%Y")).encode(),
        lambda t: format_csv(format_dates(t, "%m/%d/%y")).encode(),
        lambda t: format_csv(format_dates(t, "%d %b %Y")).encode(),
    ],
)
def test_text_files_as_people_save_them(animals, tmp_path, save):
    (tmp_path / "clean.csv").write_text(format_csv(animals))
    (tmp_path / "variant.csv").write_bytes(save(animals))
    pd.testing.assert_frame_equal(read_table(tmp_path / "variant.csv"), read_table(tmp_path / "clean.csv"))


def test_xlsx_and_parquet(animals, tmp_path):
    animals.to_csv(tmp_path / "a.csv", index=False)
    typed = animals.assign(weight=animals.weight.astype(float), seen=pd.to_datetime(animals.seen))
    typed.to_parquet(tmp_path / "a.parquet")
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"About": ["notes"], "this": ["file"]}).to_excel(book, sheet_name="cover", index=False)
        typed[:50].to_excel(book, sheet_name="old", index=False)
        book.book["old"].sheet_state = "hidden"
        typed.to_excel(book, sheet_name="data", index=False, startrow=2, startcol=1)
    for name in ("a.xlsx", "a.parquet"):
        pd.testing.assert_frame_equal(read_table(tmp_path / name), read_table(tmp_path / "a.csv"))


@pytest.mark.parametrize(
    ("save", "cause", "options"),
    [
        (
            lambda t: format_csv(t.assign(coat="é" + t.coat)).encode("cp1252"),
            "--encoding",
            {"encoding": "windows-1252"},
        ),
        (lambda t: format_csv(t.assign(weight=["1,234", "2,500"] * 150)).encode(), "--decimal", {"decimal": ","}),
        (
            lambda t: format_csv(t.assign(seen=["01/02/2024", "03/04/2024"] * 150)).encode(),
            "--dates",
            {"dates": "day-first"},
        ),
        (lambda t: format_csv(t).replace("00007,", '"00007,').encode(), "line 9", None),
        (lambda t: format_csv(t).replace("00007,", "00007,extra,").encode(), "row 9", None),
        (lambda t: format_csv(t).replace("coat", "weight").encode(), "two columns", None),
        (lambda t: format_csv(t.assign(species=t.weight)).encode(), "measurements", None),
        (lambda t: format_csv(t.assign(species="cat")).encode(), "only the class", None),
        (lambda t: b"", "empty", None),
    ],
)
def test_ambiguity_and_damage_are_named(animals, tmp_path, save, cause, options):
    (tmp_path / "a.csv").write_bytes(save(animals))
    with pytest.raises(InputError, match=cause):
        read_table(tmp_path / "a.csv")
    assert options is None or len(read_table(tmp_path / "a.csv", **options)) == 300


def test_labels_are_kept_as_typed_and_spellings_merge(animals, tmp_path):
    animals.assign(species=["NA", "None", "007", "7", "a", "A", "cat", "cat", "Cat", "cat "] * 30).to_csv(
        tmp_path / "a.csv"
    )
    data = read_dataset(tmp_path / "a.csv", "species", (), ReadOptions())
    assert set(data.given) == {"NA", "None", "007", "7", "a", "A", "cat"}
    assert "Merged the labels 'cat', 'Cat' into 'cat'." in data.notes


def test_ids_and_copies_of_the_label_are_not_features(animals, tmp_path):
    animals.assign(serial=range(5000, 8000, 10), code=animals.species.str[0]).to_csv(tmp_path / "a.csv", index=False)
    column_types = read_dataset(tmp_path / "a.csv", "species", (), ReadOptions()).modality.column_types
    assert list(column_types.values()) == ["id", "number", "category", "date", "text", "id", "copy"]


@pytest.mark.parametrize("name", ["a.parquet", "a.csv"])
def test_the_row_limit_is_inclusive(animals, tmp_path, monkeypatch, name):
    getattr(animals, f"to_{name[2:]}")(tmp_path / name, index=False)
    monkeypatch.setattr(limits, "MAX_ROWS", 300)
    assert len(read_table(tmp_path / name)) == 300
    monkeypatch.setattr(limits, "MAX_ROWS", 299)
    with pytest.raises(InputError, match="limit of 299"):
        read_table(tmp_path / name)
