import pytest

from placeweave.errors import InputError
from tests.projects import built, source

DATED = 'id = "id", date = "built"'


def test_dates_keep_their_wording_and_fall_into_periods(tmp_path):
    settings = source("periods", "period", 'name = "name", date = "from", end = "to"')
    files = {
        "periods.csv": "name,from,to\nBoom,1880,1930\n",
        "sites.csv": "id,built\n1,c. 1890\n2,214 BC\n3,民国十二年\n4,Boom\n5,1925/1935\n",
    }
    town = built(tmp_path, settings + source("sites", "historic-site", DATED), files)
    pattern = (
        "?s dcterms:identifier ?a ; pw:dateAsWritten ?b ; pw:earliestYear ?c ; pw:latestYear ?d"
    )
    assert town(f"SELECT ?a ?b ?c ?d {{ {pattern} }}") == [
        ("1", "c. 1890", 1890, 1890),
        ("2", "214 BC", -213, -213),
        ("3", "民国十二年", 1923, 1923),
        ("4", "Boom", 1880, 1930),
        ("5", "1925/1935", 1925, 1935),
    ]
    assert town("<period/boom> pw:date ?a ; pw:dateAsWritten ?b") == [("1880/1930", "1880–1930")]
    assert town("?a pw:period <period/boom>") == [f"site/sites/{n}" for n in (1, 3, 4)]


def test_a_life_gives_year_bounds(tmp_path):
    settings = source("people", "person", 'name = "name", born = "b", died = "d"')
    town = built(tmp_path, settings, {"people.csv": "name,b,d\nJo Roe,1850s,1910.4.26\n"})
    pattern = "<person/jo-roe> pw:born ?a ; pw:died ?b ; pw:earliestYear ?c ; pw:latestYear ?d"
    assert town(pattern) == [("185X", "1910-04-26", 1850, 1910)]


def test_an_unreadable_date_is_refused_or_kept_as_wording(tmp_path):
    files = {"sites.csv": "id,built\n1,1890\n2,18?5 or so they say\n"}
    with pytest.raises(InputError, match=r'sites.csv, row 3, column "built": "18\?5 or so'):
        built(tmp_path, source("sites", "historic-site", DATED), files)
    lenient = source("sites", "historic-site", DATED, 'unreadable-dates = "keep-wording"')
    town = built(tmp_path, lenient, files)
    assert town("<site/sites/2> pw:dateAsWritten ?a OPTIONAL { <site/sites/2> pw:date ?b }") == [
        ("18?5 or so they say", None)
    ]


def test_an_end_before_its_start_is_refused(tmp_path):
    settings = source("events", "event", 'name = "name", date = "from", end = "to"')
    with pytest.raises(InputError, match='row 2, column "to": "1930–1880" ends before it starts'):
        built(tmp_path, settings, {"events.csv": "name,from,to\nWar,1930,1880\n"})
