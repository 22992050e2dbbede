import random

import pytest

from benchmarks.name_sets import SETS, scores
from placeweave.authority.clues import CLUES
from placeweave.authority.formats import open_file
from placeweave.authority.index import Index
from placeweave.authority.matching import match, weigh
from placeweave.authority.records import AuthorityError, Query, Record


def result(query, *records):
    """A query's match, where a text stands for a name and a dict for a name with more."""

    def fields(value):
        return {"name": value} if isinstance(value, str) else value

    index = Index.of(Record(id=f"r{at}", **fields(record)) for at, record in enumerate(records))
    return match([Query(**fields(query))], index)[0]


def accepted(query, *records):
    found = result(query, *records)
    return found.best.record.id if found.status == "accepted" else None


def lived(name, birth="1850", death="1920", **more):
    return {"name": name, "birth": birth, "death": death, **more}


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("Gertrud Mu\u0308ller", "Müller, Gertrud"),
        ("Sato, Taro", "Satō, Tarō"),
        ("苏轼", "蘇軾"),
        ("Vincent van Gogh", "Gogh, Vincent van, 1853-1890"),
        ("Willem DeKooning", "De Kooning, Willem"),
        ("Dr. Hugh Diamond", "Diamond, Hugh"),
        ("Sir Edwin Lutyens", "Lutyens, Edwin, Sir"),
        ("GEORGIA O’KEEFFE", "O'Keeffe, Georgia"),
        ("Natalia Sergeevna Goncharova", "Гончарова, Наталиа Сергеевна"),
        ("Qian, Zhongshu", "錢鍾書"),
        ("Mao Tse-tung", "毛泽东"),
        ("毛澤東", "Mao, Tse-tung"),
        ("Mao Tse-tung", "Mao, Zedong"),
        ("Guofan Zeng", "曾國藩"),
        ("鲁迅 Lu Xun", "魯迅"),
        ("玄奘法師", "玄奘"),
        ("Augustus St. Gaudens", "Saint-Gaudens, Augustus"),
        ("维克多·雨果", "雨果, 维克多"),
        ("Ernest Hemingway", "海明威, 欧内斯特"),
        ("Bank of Communications Ltd.", "The Bank of Communications"),
    ],
)
def test_one_name_written_two_ways_is_accepted(ours, theirs):
    assert accepted(ours, theirs, "Rossetti, Christina") == "r0"


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("J. M. W. Turner", "Turner, Joseph Mallord William"),
        ("Bill Copley", "Copley, William"),
        ("Gustav Mueller", "Müller, Gustave"),
        ("Pyotr Tschaikowsky", "Tchaikovsky, Pyotr"),
        ("César Domela-Nieuwenhuis", "Domela, César"),
        ("Thomas Stearns Eliot", "Eliot, T. S. (Thomas Stearns)"),
        ("Weegee (Arthur Fellig)", "Fellig, Arthur"),
        ("Perret A.", "Perret, Auguste"),
        ("Шехтель Ф. О.", "Шехтель, Фёдор Осипович"),
        ("Malcolm X.", "X, Malcolm"),
        ("Lutyens Edwin", "Lutyens, Edwin"),
        ("德始", "無初德始"),
        ("Alfred Tennyson", "Tennyson, Alfred Tennyson, Baron"),
        ("Louis XIV", "Louis XIV, King of France"),
        ("（清）曹雪芹 著", "曹雪芹"),
        ("Li Bo", "李白"),
        ("Lv Bu", "呂布"),
    ],
)
def test_a_looser_form_is_accepted_with_its_years(ours, theirs):
    assert accepted(lived(ours), lived(theirs)) == "r0"


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("王維", "王縉"),
        ("王安", "王安石"),
        ("Anna Miller", "Hans Miller"),
        ("Moses Soyer", "Soyer, Raphael"),
        ("Maria Bellini", "Bellini, Mario"),
        ("Johann Sebastian Bach", "Bach, Johann Christian"),
        ("Li Bo", "Du Fu"),
        ("Li Bo", "王維"),
        ("Zhang Xiaoming", "Zhang, Xiaoping"),
        ("Chang Ch'ien", "张謇"),
        ("Hans Holbein the Younger", "Holbein, Hans, the Elder"),
        ("Mrs. Humphry Ward", "Ward, Humphry"),
        ("Lechner Ödönné", "Lechner, Ödön"),
        ("Cornelia Outshoorn", "Outshoorn, Cornelis"),
        ("Auguste Perret (workshop of)", "Perret, Auguste"),
        ("Auguste et Gustave Perret", "Perret, Auguste"),
        ("Ahmad ibn Yusuf", "Yusuf ibn Ahmad"),
        ("Lee Hee-tae", "Lee, Tae-hee"),
        ("Ngô Viết Thụ", "Ngô Viết Thư"),
        ("Whistler", "Whistler, James"),
        ("Tom Jones (Royal Navy)", "Smith, Ian (Royal Navy)"),
        ("Unknown", "Unknown"),
        ("Anonymous artist", "Anonymous Artist"),
        ("佚名", "佚名"),
        ("Maruyama, Seiji", "丸山誠治"),
    ],
)
def test_the_same_years_do_not_make_different_names_a_link(ours, theirs):
    assert accepted(lived(ours), lived(theirs)) is None


@pytest.mark.parametrize(
    "ours", ["蘇東坡", "苏子瞻", "東坡居士", "Su Shi", "Su Dongpo", "苏轼 字子瞻"]
)
def test_courtesy_and_art_names(ours):
    poet = lived("蘇軾", "1037", "1101", variants=("子瞻", "東坡居士"))
    assert accepted(lived(ours, "1037", ""), lived("蘇轍", "1039", "1112"), poet) == "r1"


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"name": "Ernesto Korrodi Júnior"}, "Korrodi, Ernesto"),
        ({"name": "Alejandro Christophersen (hijo)"}, "Christophersen, Alejandro"),
        ({"name": "Einar Sveinsson", "active": "1890"}, "Einar Steinsson"),
        ({"name": "Willem Kromhout", "death": "1840"}, "Kromhout, Willem"),
    ],
)
def test_some_doubts_last_until_a_year_agrees(ours, theirs):
    assert result(ours, lived(theirs)).status == "review"
    assert accepted(ours | {"birth": "1850"}, lived(theirs)) == "r0"


def test_namesakes_share_the_probability():
    found = result("Hans Hofmann", "Hofmann, Hans", "Hofmann, Hans")
    assert found.status == "review"
    first, second = (candidate.probability for candidate in found.candidates)
    assert first == second < 0.5


@pytest.mark.parametrize(
    "ours",
    [
        {"name": "Hans Hofmann", "birth": "1880"},
        {"name": "Hans Hofmann", "birth": "21/3/1880"},
        {"name": "Hans Hofmann (1880–1966)"},
        {"name": "Hofmann, Hans, d. 1966"},
        {"name": "Hans Hofmann", "context": "painter, 1880-1966"},
        {"name": "Hans Hofmann", "identifiers": ("viaf:2",)},
    ],
)
def test_a_fact_tells_namesakes_apart(ours):
    painter = lived("Hofmann, Hans", "1880-03-21", "1966", identifiers=("viaf:2",))
    assert accepted(ours, "Hofmann, Hans, 1530-1591", painter) == "r1"


@pytest.mark.parametrize(
    "ours",
    [
        {"name": "法護", "periods": ("宋",)},
        {"name": "法護", "context": "宋 法護譯"},
        {"name": "(宋)法護"},
        {"name": "法護", "periods": ("Song dynasty",)},
    ],
)
def test_a_dynasty_tells_namesakes_apart(ours):
    found = result(
        ours, {"name": "法護", "periods": ("唐",)}, {"name": "法護", "periods": ("北宋",)}
    )
    assert found.best.record.id == "r1"
    assert found.best.probability > 0.85


def test_free_text_tells_namesakes_apart():
    painter, chemist = ({"name": "Ames, Ezra", "context": c} for c in ("painter", "chemist"))
    assert (
        result({"name": "Ezra Ames", "context": "a chemist"}, painter, chemist).best.record.id
        == "r1"
    )


def test_a_placeholder_death_does_not_count_against_a_link():
    found = result(
        lived("Arthur Meltzer", "1893", "1960"), lived("Meltzer, Arthur", "1893", "1993")
    )
    assert [item.field for item in found.best.evidence] == ["name", "birth"]


def test_a_son_is_not_taken_for_his_father():
    son, father = lived("Edwin Landseer Lutyens", "1901", ""), lived("Lutyens, Edwin Landseer")
    assert (
        result(son | {"places": ("London",)}, father | {"places": ("London",)}).status == "review"
    )


@pytest.mark.parametrize("fact", [{"identifiers": ("geonames:2",)}, {"point": (8.14, 49.35)}])
def test_places_of_one_name(fact):
    north = {"name": "Neustadt", "identifiers": ("geonames:1",), "point": (10.81, 54.1)}
    south = {"name": "Neustadt", "identifiers": ("geonames:2",), "point": (8.15, 49.35)}
    assert accepted({"name": "Neustadt", "kind": "place", **fact}, north, south) == "r1"


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("New York", "York"),
        ("Bank of China", "Bank of China Tower"),
        ("Engine Company 31", "Engine Company 33"),
        ("Paris, Texas", "Paris (France)"),
        ("Washington University", "University of Washington"),
        ("南京市", "南京县"),
        ("上海银行", "上海商业银行"),
        ("Paris (Lamar County, Tex.)", "Paris (Bourbon County, Ky.)"),
        ("Map Congress (3rd : 1931 : Paris)", "Map Congress (4th : 1934 : Paris)"),
        ("Broadway", "Broadway, Building at 361"),
        ("Hamburg", "Homburg"),
        ("Austria", "Australia"),
    ],
)
def test_every_word_counts_for_bodies_and_places(ours, theirs):
    assert accepted({"name": ours, "kind": "place"}, theirs) is None


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("St. Walburga's Academy", "Saint Walburgas Academy"),
        ("Cawood, Yorkshire", "Cawood (Yorkshire)"),
        ("McKim, Mead and White", "McKim, Mead & White"),
        ("Map Congress (3rd : 1931 : Paris)", "Map Congress (3rd : 1931 : Paris, France)"),
        ("上海", "上海市"),
        ("商务印书馆有限公司", "商務印書館"),
    ],
)
def test_forms_of_bodies_and_places(ours, theirs):
    assert accepted({"name": ours, "kind": "place"}, theirs) == "r0"


@pytest.mark.parametrize(
    "fact",
    [{"kind": "organisation"}, {"identifiers": ("viaf:2",)}, {"undifferentiated": True}],
)
def test_some_facts_always_call_for_review(fact):
    ours = lived("Edwin Lutyens", kind="person", identifiers=("viaf:1",))
    assert result(ours, lived("Edwin Lutyens", **fact)).status == "review"


def test_an_identifier_on_an_unrelated_name_goes_to_review():
    shared = {"identifiers": ("viaf:1",)}
    assert (
        result({"name": "Li Bo", **shared}, {"name": "Miller, Hans", **shared}).status == "review"
    )


def test_an_alias_in_another_script_changes_nothing():
    plain = result("Qays Yasin", "Yāsīn, Qays")
    aliased = result("Qays Yasin", {"name": "Yāsīn, Qays", "variants": ("ياسين، قيس", "盖斯")})
    assert aliased.best.probability == plain.best.probability


def test_a_code_on_many_records_carries_no_weight():
    records = [{"name": f"Name{n}, Other{n}", "variants": ("DLCX",)} for n in range(200)]
    assert result("DLCX", *records).candidates[0].probability < 0.02


def test_a_row_does_not_depend_on_the_others():
    index = Index.of(Record(id=str(n), name=n) for n in ("Hay, Alex", "Hay, Alan", "蘇軾"))
    queries = [Query(name=name) for name in ("Alex Hay", "A. Hay", "", "苏轼", "???", "Alex Hay")]
    assert match(queries, index) == [match([query], index)[0] for query in queries]


def test_only_the_start_of_an_endless_name_is_read():
    ending = " Ames" * 200_000
    found = result("Ezra" + ending, "Ezra" + ending[:400] + " Other")
    assert found.best.evidence[0].words.endswith("(the same, a rare name)")


def test_a_failure_is_an_error_and_not_an_absence():
    class Failing(Index):
        def candidates(self, queries):
            return iter([AuthorityError("The service is down."), []])

    failed, absent = match([Query(name="Ann Lee"), Query(name="Bo Ek")], Failing.of([]))
    assert (failed.status, failed.note, absent.status) == (
        "error",
        "The service is down.",
        "absent",
    )


def test_weighing_keeps_a_record_that_is_unlike():
    record = Record(id="1", name="Miller, Hans")
    found = weigh(Query(name="Li Bo"), [record], Index.of([record]))
    assert found.candidates[0].explanation == "name: Li Bo and Miller, Hans (not alike)"


def test_the_evidence_is_in_words():
    found = result(lived("Lewis W. Hine", "1874", ""), lived("Hine, Lewis Wickes", "1874-09-26"))
    assert found.best.explanation == (
        "name: Lewis W. Hine and Hine, Lewis Wickes (an initial for a name, a rare name); "
        "birth: 1874 (the same year)"
    )


def test_every_weight_has_the_sign_of_its_prior():
    assert all(clue.weight * clue.prior >= 0 for clue in CLUES.values())


@pytest.mark.parametrize("source", [s for s in SETS if s.fitted], ids=lambda source: source.title)
def test_a_sample_of_real_names(shared, source):
    rows = random.Random(0).sample(list(zip(*source.labelled(), strict=True)), 98)
    queries, gold = zip(*rows, strict=True)
    measured = scores(match(queries, open_file(source.authority)), gold)
    assert measured["precision"] >= 96
    assert measured["top-1"] >= 85
    assert measured["recall"] >= 50


@pytest.mark.parametrize(
    ("life", "words"),
    [
        ({"birth": "1956"}, "from 1956"),
        ({"death": "2001"}, "until 2001"),
        ({"birth": "1956", "death": "2001"}, "1956 to 2001"),
    ],
)
def test_the_evidence_shows_no_year_that_is_only_assumed(life, words):
    found = result({"name": "Ada Quill", "active": "1990"}, {"name": "Quill, Ada", **life})
    assert f"period: 1990 and {words} (they overlap)" in found.best.explanation


def test_a_middle_initial_and_a_surname_are_not_worth_a_review():
    assert result("John A. Washington", "Washington, Augustus").status == "absent"
    assert result("J. Augustus Washington", "Washington, Augustus").status != "absent"


def test_the_years_tell_which_dynasty_of_a_name_is_meant():
    row = {"name": "道原", "periods": ("宋",), "active": "1004"}
    namesakes = [{"name": "道原", "periods": (period,)} for period in ("北魏", "北宋")]
    assert accepted(row, *namesakes) == "r1"


def test_the_heading_for_a_spirit_is_no_rival_to_the_person():
    records = "Twain, Mark, 1835-1910 (Spirit)", "Twain, Mark, 1835-1910"
    assert accepted(lived("Mark Twain", "1835", "1910"), *records) == "r1"
    assert result("Twain, Mark (Spirit)", records[0]).candidates


@pytest.mark.parametrize(
    ("year", "status"),
    [("1849", "review"), ("1900", "accepted"), ("1930", "accepted"), ("1982", "review")],
)
def test_a_work_from_outside_a_life_needs_a_look_however_rare_the_name(year, status):
    name = "Zebulon Quarrington Thwaite"
    assert result({"name": name, "active": year}, lived(name)).status == status


@pytest.mark.parametrize("between", ["; ", " / ", " and ", " & "])
def test_a_cell_of_several_names_is_up_for_review_with_each(between):
    records = "Saarinen, Eliel", "Lindgren, Armas", "Gesellius, Herman"
    found = result(f"Eliel Saarinen{between}Armas Lindgren", *records)
    assert (found.status, found.note[:20]) == ("review", "the cell has 2 names")
    assert {candidate.record.id for candidate in found.candidates} == {"r0", "r1"}


def test_a_firm_is_not_taken_for_its_partners():
    assert not result("Currier and Ives", "Currier, Nathaniel", "Ives, James").note
    assert accepted("Carrère & Hastings", "Carrère & Hastings", "Hastings, Thomas") == "r0"


def test_an_edition_may_follow_a_death_but_not_precede_a_birth():
    name = "Zebulon Quarrington Thwaite"
    assert accepted({"name": name, "published": "1982"}, lived(name))
    assert not accepted({"name": name, "published": "1849"}, lived(name))
