import polars as pl
import pytest

from placeweave.errors import InputError
from placeweave.workflows.link.sheet import link_sheet, reviewing_sheet
from tests.workflows.link.names import AUTHORITY, ELDER, YOUNGER, ZEBULON, decide

ROWS = [
    "Zebulon Quillfeather,=1+1",
    "Perpetua Oakhollow,painter",
    "Perpetua Oakhollow,poet",
    "Z. Q. Nobody,",
]


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "authority.csv").write_text(AUTHORITY)
    return tmp_path


def link(folder, rows=ROWS, header="name,remark", sheet="names.csv", authority="authority.csv"):
    (folder / sheet).write_text("\n".join([header, *rows]))
    link_sheet(folder / sheet, folder / authority, folder / "out.csv")
    return results(folder)


def results(folder):
    return pl.read_csv(folder / "out.csv").select("status", "match_id").rows()


def test_decisions_reach_the_sheet_and_outlive_reruns_sorting_and_new_columns(folder):
    assert [status for status, _ in link(folder)] == ["accepted", "review", "review", "absent"]
    with reviewing_sheet(folder / "names.csv") as worklist:
        decide(worklist, "Zebulon Quillfeather", "none")
        decide(worklist, "Perpetua Oakhollow", "accept", YOUNGER)
        decide(worklist, "Z. Q. Nobody", "accept", "x:4")
    decided = [("absent", None), ("accepted", YOUNGER), ("review", ELDER), ("accepted", "x:4")]
    assert results(folder) == decided
    assert link(folder) == decided
    assert link(folder, ROWS[::-1], sheet="sorted.csv") == decided[::-1]
    assert link(folder, [f"{row},A{len(row)}" for row in ROWS], "Name,remark,shelf") == decided


def test_a_link_to_a_record_outlives_a_new_edition_of_the_authority(folder):
    link(folder)
    with reviewing_sheet(folder / "out.csv") as worklist:
        decide(worklist, "Perpetua Oakhollow", "accept", YOUNGER)
    (folder / "later.csv").write_text(AUTHORITY)
    assert link(folder, authority="later.csv")[1] == ("accepted", YOUNGER)


def test_a_rejection_stands_and_promotes_no_one(folder):
    link(folder)
    with reviewing_sheet(folder / "out.csv") as worklist:
        decide(worklist, "Zebulon Quillfeather", "reject", ZEBULON)
        decide(worklist, "Perpetua Oakhollow", "reject", ELDER)
    assert link(folder)[:2] == [("absent", None), ("review", YOUNGER)]


def test_an_edit_made_during_the_review_is_kept(folder):
    link(folder)
    with reviewing_sheet(folder / "out.csv") as worklist:
        decide(worklist, "Zebulon Quillfeather", "none")
        (out := folder / "out.csv").write_text(out.read_text().replace("poet", "novelist"))
    assert "novelist" in out.read_text()
    assert results(folder)[0] == ("absent", None)


def test_a_sheet_that_was_never_linked_needs_an_authority(folder):
    (folder / "new.csv").write_text("name\nAny One")
    with pytest.raises(InputError, match="give --authority"), reviewing_sheet(folder / "new.csv"):
        pass


def test_a_moved_sheet_is_reviewed_only_if_its_guessed_columns_give_its_results(folder):
    (folder / "works.csv").write_text("name,by\nThe Old Mill,Zebulon Quillfeather")
    link_sheet(folder / "works.csv", folder / "authority.csv", folder / "out.csv", name="by")
    moved, authority = (
        (folder / "out.csv").rename(folder / "moved.csv"),
        str(folder / "authority.csv"),
    )
    with pytest.raises(InputError, match="Run link on it first"), reviewing_sheet(moved, authority):
        pass
    link(folder)
    with reviewing_sheet((folder / "out.csv").rename(moved), authority) as worklist:
        assert len(worklist.subjects) == len(ROWS)


WIDE = "name,born,shelf,note"
NONE = ("absent", None)


def decided_none(folder, rows, header=WIDE):
    link(folder, rows, header)
    with reviewing_sheet(folder / "out.csv") as worklist:
        decide(worklist, rows[0].partition(",")[0], "none")


@pytest.mark.parametrize(
    ("header", "before", "after", "sheet"),
    [
        (WIDE, "1850,A1,a typpo", "1850,A1,a typo", "names.csv"),
        (WIDE, "1850,A1,a typpo", "1850,A1,a typo", "copy.csv"),
        (WIDE, "1805,A1,x", "1850,A1,x", "names.csv"),
        (WIDE, ",,", "1850,,", "names.csv"),
        ("name,note", "a typpo", "a typo", "names.csv"),
    ],
)
def test_a_decision_outlives_a_corrected_cell(folder, caplog, header, before, after, sheet):
    decided_none(folder, [f"Zebulon  Quillfeather,{before}"], header)
    assert link(folder, [f"Zebulon  Quillfeather,{after}"], header, sheet) == [NONE]
    assert "cannot be placed" not in caplog.text


def test_a_decision_outlives_a_correction_in_the_linked_sheet(folder):
    decided_none(folder, ["Zebulon Quillfeather,a typpo"], "name,note")
    (out := folder / "out.csv").write_text(out.read_text().replace("typpo", "typo"))
    link_sheet(out, folder / "authority.csv", out)
    assert results(folder) == [NONE]


@pytest.mark.parametrize(
    ("before", "after", "sheet"),
    [
        (["1850,A1,poet", "1850,A1,"], ["1850,A1,novelist", "1850,A1,"], "names.csv"),
        (["1850,A1,poet", "1850,A1,painter"], ["1850,A1,painter"], "names.csv"),
        (["1850,A1,poet"], ["1850,A1,novelist", "1850,A1,painter"], "names.csv"),
        (["1700,A1,poet"], ["1850,A1,poet"], "other.csv"),
        (["1700,A1,poet"], ["1850,B2,painter"], "names.csv"),
    ],
)
def test_a_decision_never_passes_to_a_possible_namesake(folder, caplog, before, after, sheet):
    decided_none(folder, [f"Zebulon Quillfeather,{row}" for row in before])
    found = link(folder, [f"Zebulon Quillfeather,{row}" for row in after], WIDE, sheet)
    assert set(found) == {("accepted", ZEBULON)}
    assert '"Zebulon Quillfeather": its row has changed or gone' in caplog.text


def test_a_decision_on_a_corrected_name_is_reported_but_not_on_other_sheets(folder, caplog):
    decided_none(folder, ["Zebulon Quilfeather,1850,A1,"])
    link(folder, ["Perpetua Oakhollow,,,"], WIDE, "other.csv")
    assert "cannot be placed" not in caplog.text
    link(folder, ["Zebulon Quillfeather,1850,A1,"], WIDE)
    assert "1 decision cannot be placed in names.csv" in caplog.text


def test_a_record_that_has_gone_is_reported_until_the_row_is_decided_again(folder, caplog):
    link(folder)
    with reviewing_sheet(folder / "out.csv") as worklist:
        decide(worklist, "Z. Q. Nobody", "accept", "x:4")
    (folder / "authority.csv").write_text(AUTHORITY.replace("x:4", "x:5"))
    with reviewing_sheet(folder / "out.csv") as worklist:
        assert "authority.csv no longer has x:4" in caplog.text
        decide(worklist, "Z. Q. Nobody", "accept", "x:5")
    caplog.clear()
    assert link(folder)[3] == ("accepted", "x:5")
    assert "cannot be placed" not in caplog.text


def test_a_decision_on_one_column_of_names_does_not_apply_to_another(folder, caplog):
    decided_none(folder, ["Perpetua Oakhollow,Zebulon Quillfeather"], "architect,sculptor")
    link_sheet(folder / "names.csv", folder / "authority.csv", folder / "out.csv", name="sculptor")
    assert results(folder) == [("accepted", ZEBULON)]
    assert "cannot be placed" not in caplog.text
