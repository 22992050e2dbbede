import re

import pytest

from docs.generate import pages
from tests.conftest import ROOT

MANUAL = [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]


def test_the_reference_pages_are_up_to_date():
    stale = [path.name for path, text in pages().items() if path.read_text("utf-8") != text]
    assert stale == [], "run: make docs"


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_links_lead_somewhere_and_examples_import_only_public_names(page):
    text = page.read_text("utf-8")
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [target for target in targets if not (page.parent / target).exists()] == []
    for line in re.findall(r"^from placeweave\b.*", text, re.MULTILINE):
        assert line.startswith("from placeweave import ")
        exec(line)
