import numpy as np
import pandas as pd
import pytest

from icl.modalities.dataset import read_dataset
from icl.readers.options import ReadOptions
from icl.review.records import describe_items
from icl.review.verdicts import REMOVE, read_review
from icl.utils.errors import InputError


@pytest.fixture
def reviewer(tmp_path):
    class Reviewer:
        def load(self, table, ignored=()):
            table.to_csv(tmp_path / "data.csv", index=False)
            dataset = read_dataset(tmp_path / "data.csv", "species", ignored, ReadOptions())
            return dataset, dataset.modality.describe_content(dataset.items)

        def write(self, table, positions, name="verdicts.csv", ignored=(), **fields):
            records = describe_items(*self.load(table, ignored), pd.Index(positions) + 1)
            records.assign(**({"label": "owl"} | fields)).to_csv(tmp_path / name, index=False)

        def read(self, table, names=("verdicts.csv",)):
            return read_review([tmp_path / name for name in names], *self.load(table), "utf-8")

        def find(self, table):
            """The index, in `table`, of the rows that have a verdict."""
            return sorted(table.index[[index - 1 for index in self.read(table).verdicts]])

    return Reviewer()


def add_noise_columns(table, count, seed=0):
    noise = np.random.default_rng(seed).normal(size=(len(table), count)).round(3)
    return pd.concat([table, pd.DataFrame(noise, table.index).add_prefix(f"x{seed}_")], axis=1)


@pytest.mark.parametrize("extra_column_count", [0, 30])
@pytest.mark.parametrize("seed", range(4))
def test_verdicts_follow_their_rows_through_edits(reviewer, animals, seed, extra_column_count):
    rng, table = np.random.default_rng(seed), add_noise_columns(animals.drop(columns="tag"), extra_column_count)
    reviewed = sorted(rng.choice(200, 20, replace=False))
    reviewer.write(table, reviewed)
    edited = table.drop(rng.choice(table.index.drop(reviewed), 40, replace=False)).sample(frac=1, random_state=seed)
    edited = add_noise_columns(edited, 2, seed=1).drop(columns=["coat", "seen"][seed % 2]).iloc[:, ::-1]
    edited = pd.concat([edited, edited[:10].assign(weight="99.5").set_axis(range(1000, 1010))])
    assert reviewer.find(edited) == reviewed


def test_a_very_wide_table_detects_a_change_in_any_column_and_survives_a_deleted_one(reviewer, animals):
    table = add_noise_columns(animals, 80)
    reviewer.write(table, [3, 4])
    assert reviewer.find(table.assign(coat=table.coat.mask(table.index == 3, "curly"))[::-1]) == [4]
    assert reviewer.find(table.drop(columns=["tag", "coat"])[::-1]) == [3, 4]


def test_a_changed_or_deleted_row_is_listed_and_kept_for_the_next_download(reviewer, animals):
    reviewer.write(animals, [0, 1, 2, 3])
    edited = animals.drop(0)
    edited.loc[1, "weight"], edited.loc[2, "species"] = "1.5", "dog"
    review = reviewer.read(edited)
    assert reviewer.find(edited) == [3] and len(review.unmatched) == 3
    assert (
        "row 1 (its item is gone or has changed)" in review.notes[0]
        and "row 3 (its item has another" in review.notes[0]
    )


def test_another_export_of_the_same_values_matches(reviewer, animals, tmp_path):
    table = animals.drop(columns="tag").assign(legs="4")
    reviewer.write(table.reset_index(names="no"), [5, 6])
    exported = table.assign(weight=table.weight + "00", legs="4.0", coat=table.coat.replace("", "NA"))
    exported = exported.assign(seen=table.seen + " 00:00:00")[::-1]
    assert reviewer.find(exported.assign(no=range(300)).rename(columns={"weight": "WEIGHT"})) == [5, 6]
    exponents = table.weight.astype(float).map("{:.3E}".format)
    pd.read_csv(tmp_path / "verdicts.csv").rename(columns=str.title).to_csv(tmp_path / "verdicts.csv", index=False)
    assert reviewer.find(table.assign(weight=exponents)[::-1]) == [5, 6]


def test_fingerprints_are_those_of_earlier_releases(reviewer, animals):
    table = animals.assign(weight="1,50", coat="NA", seen="2024-01-02")[["tag", "weight", "coat", "seen", "species"]]
    records = describe_items(*reviewer.load(table.assign(legs=np.arange(300) % 4)), pd.Index([1]))
    assert records.fingerprint.item() == "f1:0gHs3dnEB2f5.dYBL-hSyfl8J.LBbeUtIl5qSY.-z6yFtb1H1we.1ukDVG-mSr6Y:1/1"


def test_without_its_distinctive_columns_no_verdict_is_guessed(reviewer, animals):
    reviewer.write(animals, [0, 1])
    with pytest.raises(InputError, match="too few of its columns"):
        reviewer.read(animals[["coat", "species"]].drop(0))


def test_identical_rows_take_one_verdict_each_also_after_it_is_applied(reviewer, animals):
    table = pd.concat([animals[:1]] * 4 + [animals[1:]], ignore_index=True)
    reviewer.write(table, [0, 2, 3], label=["owl", "cat", ""], action=["", "", REMOVE])
    review = reviewer.read(table)
    assert review.get_labels().to_dict() == {1: "owl", 3: "cat"} and list(review.list_items(REMOVE)) == [4]
    applied = table.drop(3).assign(species=table.species.mask(table.index == 0, "owl"))
    review = reviewer.read(applied)
    assert (
        review.get_labels().to_dict() == {1: "owl", 2: "cat"} and review.list_items(REMOVE).empty and not review.notes
    )


def test_rows_that_differ_only_in_an_ignored_or_added_column_are_not_confused(reviewer, animals):
    table = pd.concat([animals[:1]] * 2 + [animals[1:]], ignore_index=True)
    with_owner = table.assign(owner=["Ann", "Bob", *["Eve"] * 299])
    reviewer.write(with_owner, [0, 9], ignored=["owner"])
    assert reviewer.find(with_owner[::-1]) == [0, 9]
    reviewer.write(table, [0, 9])
    assert reviewer.find(with_owner[::-1]) == [9] and "several items" in reviewer.read(with_owner).notes[0]


def test_reviewers_merge_and_a_conflict_names_both(reviewer, animals):
    reviewer.write(animals, [0, 1, 2], "ann.csv", label=["owl", "dog", ""], action=["", "", "not sure"])
    reviewer.write(animals[::-1], [299, 297], "bob.csv", label=["owl", "dog"])
    assert reviewer.read(animals, ["ann.csv", "bob.csv"]).get_labels().to_dict() == {1: "owl", 2: "dog", 3: "dog"}
    reviewer.write(animals, [1], "eve.csv", label="", action=REMOVE)
    with pytest.raises(InputError, match=r"ann.csv, row 2 says 'dog' and .*eve.csv, row 1 says 'remove'"):
        reviewer.read(animals, ["ann.csv", "eve.csv"])


def test_a_new_class_must_be_declared(reviewer, animals):
    reviewer.write(animals, [0], label="fox")
    with pytest.raises(InputError, match="'new class'"):
        reviewer.read(animals)
    reviewer.write(animals, [0, 1], label=["fox", "Fox"], action=["new class", ""])
    assert list(reviewer.read(animals).get_labels()) == ["fox", "fox"]


@pytest.mark.parametrize(
    "content", ['\ufeff"row","tag","given","label"\r\n"2","00001","cat","owl"\r\n', "Row;Label\n2;owl\n3;\n"]
)
def test_files_without_fingerprints_open_and_are_said_to_be_unchecked(reviewer, animals, tmp_path, content):
    (tmp_path / "verdicts.csv").write_bytes(content.encode())
    review = reviewer.read(animals)
    assert review.get_labels().to_dict() == {2: "owl"} and "cannot be checked" in review.notes[0]
