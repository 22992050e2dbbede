"""The manual states each limit once, with the value that the code has."""

import re
from importlib import import_module

import pytest

from tests.conftest import ROOT

SOURCE = ROOT / "src" / "placeweave"
# For each page: a constant, its words with {} for the number, and the unit if that is not one.
STATED = {
    "files": [
        ("unpacking.MAX_BYTES", "unpacked | {} GB", 1 << 30),
        ("unpacking.FREE_BYTES", "once over {} MB", 1 << 20),
        ("unpacking.MAX_EXPANSION", "| {} times the packed size"),
        (
            "sources.extents.MAX_COLUMNS",
            "Columns of a text, JSON or Parquet file, or of a view | {} |",
        ),
        ("sources.extents.FREE_CELLS", "lists, once over {} |"),
        ("sources.extents.MAX_CELLS_PER_BYTE", "| {} cells for each byte"),
        ("sources.extents.FREE_STEPS", "view, once over {} |"),
        ("sources.extents.MAX_VIEW_STEPS", "| {} for each byte of the file"),
        ("sources.workbook_extents.MAX_SHEET_CELLS", "sheet | {} cells"),
        ("sources.records.MAX_DEPTH", "JSON nesting | {} levels"),
        ("sources.joins.MAX_ADDED_ROWS", "two tables | {} |"),
        ("sources.headers.SEARCHED_ROWS", "for the header | {} |"),
        ("sources.writing.MAX_ROWS", "written | {} rows"),
        ("sources.writing.MAX_CELL_CHARACTERS", "and {} characters in a cell"),
        ("spatial.nesting.MAX_COLLECTIONS", "in a query | {} |"),
        ("triples.MAX_DEPTH", "is read | {} levels"),
        ("triples.MAX_ENTITY", "expanded | {} bytes"),
    ],
    "dates": [
        ("dates.date.LAST_YEAR", "a year after {},"),
        ("dates.phrases.LONGEST_WORDING", "over {} characters"),
    ],
    "building": [
        ("project.reading.MAX_BYTES", "project file | {} MB", 10**6),
        ("project.reading.MAX_KEY_PARTS", "and {} parts in a dotted key"),
        ("spatial.grid.MAX_CELLS", "span | {} |"),
        ("spatial.joins.MAX_PAIRS", "beforehand | {} |"),
        ("workflows.build.regions._REACH", "| {} degrees"),
    ],
    "mappings": [
        ("mapping.documents.MAX_BYTES", "may have {} MB", 10**6),
        ("mapping.documents.MAX_RULES", "expand to {} rules"),
    ],
    "validation": [
        ("validation.paths.DEEPEST_PATH", "may nest {} deep"),
        ("validation.evaluation.DEEPEST_SHAPE", "shapes {} deep"),
    ],
    "linking": [
        ("authority.names.headings.MAX_CHARACTERS", "first {} characters of a name"),
        ("authority.profiles.MAX_CONTEXT", "and {} of free text"),
        ("authority.matching.KEPT_CANDIDATES", "best {} are kept"),
        ("authority.spreading.MOST_PROCESSES", "up to {} cores"),
    ],
    "queries": [("store.spellings.MAX_CHARACTERS", "A name, of up to {} characters")],
    "services": [
        ("authority.services.service.MAX_SPELLINGS", "up to {} searches"),
        ("authority.services.service.MAX_CHARACTERS", "cut to {} characters"),
        ("authority.services.reconciliation.MAX_PROPERTIES", "Up to {} proposed"),
        ("authority.services.transport.TIMEOUT", "| {} s of silence"),
        ("authority.services.transport.MAX_BYTES", "answer over {} MB", 10**6),
        ("authority.services.transport.LONGEST_WAIT", "is over {} minutes", 60),
        ("authority.services.transport.REST", "nothing more for {} minutes", 60),
        ("web.reconciliation.messages.MAX_QUERIES", "in a batch | {} |"),
        ("web.reconciliation.messages.MAX_NAME", "in a name | {} |"),
        ("web.reconciliation.messages.MAX_VALUES", "in a query | {} |"),
        ("web.reconciliation.messages.MAX_VALUES", "Properties in `extend` | {} |"),
        ("web.reconciliation.messages.MAX_IDS", "Ids in `extend` | {} |"),
        ("web.reconciliation.desk.MAX_WAITING", "waiting | {};"),
    ],
    "querying": [
        ("store.tokens.MAX_DEPTH", "Brackets over {} deep"),
        ("store.syntax.MAX_SHORT_CALLS", "over {} levels are refused"),
    ],
    "serving": [
        ("web.server.MAX_URL_BYTES", "a URL over {} KB", 1 << 10),
        ("web.server.MAX_HEAD_BYTES", "headers over {} KB", 1 << 10),
        ("web.server.HEAD_SECONDS", "arrive within {} seconds"),
    ],
    "site": [
        ("store.search.LONGEST_TEXT", "at most {} characters"),
        ("web.protocol._MAX_FIELDS", "`/sparql` | {};"),
        ("web.harvest._LONGEST_URL", "sitemap | {} characters"),
        ("web.pages.atlas.MOST_FEATURES", "| {} features"),
        ("web.pages.atlas.MOST_FLOWS", "The {} largest that start"),
        ("web.pages.atlas._MOST_CHOICES", "The {} most linked"),
        ("web.pages.classes._MOST_CLASSES", "listed | The {} largest"),
        ("web.pages.description._MOST_LINKS_FETCHED", "up to {} of those links"),
        ("web.pages.editor._MOST_TERMS", "completes | {} |"),
        ("web.pages.entity._MOST_ON_MAP", "up to {} places"),
        ("web.pages.explore._MOST_VALUES", "`/explore` | {};"),
        ("web.pages.resolve._MOST_FRAGMENTS", "up to {} IRIs"),
        ("web.pages.results._MOST_RECORDS", "| {} records"),
        ("web.pages.results._MOST_ON_MAP", "and {} places on the map"),
        ("web.pages.values._DEEPEST", "| {} levels"),
        ("web.pages.values._MOST_VALUES", "with {} values"),
    ],
    "embedding": [("workflows.embed.embeddings.MOST_ANSWERS", "at most {} answers")],
    "morphology": [
        ("workflows.morph.city.FARTHEST_METRES", "its file | {} km", 1000),
        ("morphology.lattice.MAX_WINDOWS", "the filters | {} |"),
        ("workflows.morph.indicators.MAX_CATEGORIES", "diversity | {} |"),
        ("morphology.design.LEAST_TRAINING", "At least {} training windows"),
    ],
}
# Named like limits, but they neither refuse nor cut what a user gives.
OTHERS = {
    "authority.postings.MOST_POSTINGS",
    "authority.profiles.LONGEST_LIFE",
    "cli.validate.LONGEST_VALUE",
    "validation.evaluation.MOST_THREADS",
}


def stated(text, words):
    pattern = re.escape(words).replace(r"\{\}", r"(\d+(?:,\d{3})*)")
    return [int(number.replace(",", "")) for number in re.findall(pattern, text)]


def value(constant, unit=1):
    module, _, name = constant.rpartition(".")
    return round(getattr(import_module(f"placeweave.{module}"), name) / unit)


@pytest.mark.parametrize("page", STATED)
def test_a_page_states_its_limits_once_and_rightly(page):
    text = " ".join((ROOT / "docs" / f"{page}.md").read_text("utf-8").split())
    in_manual = {words: stated(text, words) for _, words, *_ in STATED[page]}
    assert in_manual == {words: [value(name, *unit)] for name, words, *unit in STATED[page]}
    assert f"({page}.md" in (ROOT / "docs" / "limits.md").read_text("utf-8")


def test_every_public_limit_is_stated():
    limit = re.compile(r"^((?:MAX|MOST|LONGEST|DEEPEST|FARTHEST)_\w+) = ", re.MULTILINE)
    in_code = {
        ".".join([*path.relative_to(SOURCE).with_suffix("").parts, name])
        for path in SOURCE.rglob("*.py")
        for name in limit.findall(path.read_text("utf-8"))
    }
    assert in_code - {name for page in STATED.values() for name, *_ in page} == OTHERS
