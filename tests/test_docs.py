import re
import tomllib

import pytest

from docs.generate import pages
from tests.conftest import ROOT

MANUAL = [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]


def test_the_reference_pages_are_up_to_date():
    stale = [path.name for path, text in pages().items() if path.read_text("utf-8") != text]
    assert stale == [], "run: make docs"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", MANUAL, ids=lambda page: page.name)
def test_links_lead_somewhere_and_examples_import_only_public_names(page):
    text = page.read_text("utf-8")
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)
    for line in re.findall(r"^from placeweave\b.*", text, re.MULTILINE):
        assert line.startswith("from placeweave import ")
        exec(line)


def architecture_table(heading):
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    section = page.split(f"## {heading}\n")[1].split("\n## ")[0]
    return [row.split("|") for row in re.findall(r"^\|(.*)\|$", section, re.MULTILINE)[2:]]


def test_the_table_of_packages_is_the_contract_of_layers():
    tools = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["tool"]
    layers = reversed(tools["importlinter"]["contracts"][0]["layers"])
    assert [set(re.findall(r"\w+", names)) for names, _ in architecture_table("Packages")] == [
        set(re.findall(r"\w+", layer)) for layer in layers
    ]


def test_the_table_of_stored_formats_has_every_reader_that_checks_a_version():
    package = ROOT / "src" / "placeweave"
    readers = {
        ".".join(path.relative_to(package).with_suffix("").parts)
        for path in package.rglob("*.py")
        if re.search(r"^ +check_format\(", path.read_text("utf-8"), re.MULTILINE)
    }
    assert {row[-1].strip(" `") for row in architecture_table("Stored formats")} == readers
