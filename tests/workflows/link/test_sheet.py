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
