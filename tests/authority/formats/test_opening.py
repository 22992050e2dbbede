import gzip
import json
import sqlite3
from contextlib import closing

import pyarrow
import pymarc
import pytest

from placeweave.authority.formats import marc, open_file, read_file, wikidata
from placeweave.authority.matching import match
from placeweave.authority.records import Query
from placeweave.errors import InputError


@pytest.fixture
def samples(shared):
    return shared / "data" / "authority-formats"


@pytest.mark.parametrize(
    ("file", "count", "name", "birth", "id"),
    [
        ("marc/lc-names-concerto.mrc", 6, "Dmitri Kabalevsky", "1904", "1116068"),
        ("marc/lc-person-n2015013824.marcxml.xml", 1, "ياسين، قيس", "", "n2015013824"),
        ("marc/lc-place-no2021084916.marcxml.xml", 1, "Oneota Mining District", "", "no2021084916"),
        ("marc/gnd-oai-139205527.marcxml.xml", 1, "Chiara Parisi", "", "139205527"),
        ("loc/n79043402.mads-skos.rdf", 1, "Benjamin Franklin", "1706", "names/n79043402"),
        ("skos/yso.ttl", 270, "mykensk kultur", "", "yso/p10073"),
        ("gnd/118540238-goethe.ttl", 1, "歌德", "1749", "gnd/118540238"),
        ("gnd/100019552.rdf", 1, "Johann Andreas Frommann", "1626", "gnd/100019552"),
        ("gnd/38325-9-organisation.ttl", 1, "Hochschule für Bauwesen", "1954", "gnd/38325-9"),
        ("gnd/118624822-entityfacts.json", 1, "Twain, Mark", "1835", "gnd/118624822"),
        ("gnd/lobid-es-bulk.jsonl", 4, "Liangshu Zhao", "", "gnd/1072719991"),
        ("getty/ulan-500026846.sparql.json", 1, "J.M.W. Turner", "1775", "ulan/500026846"),
        ("viaf/102333412-austen.rdf", 1, "Suetonius", "69", "viaf/89599270"),
        ("wikidata/Q130531.json", 1, "Jheronimus Bosch", "1450", "Q130531"),
        ("shanghai/person-ruan-lingyu.jsonld", 1, "Ruan Lingyu", "1910", "izik600kzhyxxt1l"),
    ],
)
def test_each_format_links(samples, file, count, name, birth, id):
    index = open_file(samples / file)
    (found,) = match([Query(name=name, birth=birth)], index)
    assert (index.size, found.status) == (count, "accepted")
    assert found.best.record.id.endswith(id)


def test_both_forms_of_marc_agree(samples):
    binary, xml = (samples / f"marc/lc-names-concerto.{end}" for end in ("mrc", "marcxml.xml"))
    assert list(read_file(binary)) == list(read_file(xml))


@pytest.mark.parametrize(
    ("file", "point"),
    [
        ("gnd/4074335-4-place.ttl", (-0.126, 51.509)),
        ("getty/tgn-place.sparql.json", (-1.117, 53.833)),
        ("marc/lc-place-no2021084916.marcxml.xml", (-118.313, 37.880)),
    ],
)
def test_places_have_their_points(samples, file, point):
    (record,) = read_file(samples / file)
    assert (record.kind, record.point) == ("place", pytest.approx(point, abs=1e-3))


def marc_record(status="n", uniqueness="a"):
    record = pymarc.Record(leader=f"00000{status}z  a2200000n  4500")
    record.add_field(
        pymarc.Field("001", data="x1"), pymarc.Field("008", data=" " * 32 + uniqueness)
    )
    for tag, name in (("100", "Twain, Mark"), ("400", "Tven, Mark"), ("500", "Clemens, Samuel")):
        record.add_field(pymarc.Field(tag, subfields=[pymarc.Subfield("a", name)]))
    return marc.record(record)


def test_marc_codes():
    assert marc_record().variants == ("Tven, Mark",)
    assert marc_record(uniqueness="b").undifferentiated
    assert marc_record(status="d") is None


def item(id, *births):
    statements = [
        {"rank": rank, "mainsnak": {"datavalue": {"value": {"time": time, "precision": precision}}}}
        for rank, time, precision in births
    ]
    labels = {"mul": {"value": f"Name {id}"}}
    return {"id": id, "labels": labels, "aliases": [], "claims": {"P569": statements}}


@pytest.mark.parametrize(
    ("births", "expected"),
    [
        ([("deprecated", "+1400-00-00T", 9), ("normal", "+1450-00-00T", 9)], "1450"),
        ([("normal", "+1400-00-00T", 9), ("preferred", "+1450-02-03T", 11)], "1450"),
        ([("normal", "+1500-00-00T", 7)], "1401/1500"),
        ([("normal", "-0551-00-00T", 9)], "-0550"),
    ],
)
def test_wikidata_ranks_and_precision(births, expected):
    assert wikidata.record(item("Q1", *births)).birth == expected


@pytest.mark.parametrize(
    "layout",
    [
        lambda items: "[\n" + ",\n".join(map(json.dumps, items)) + "\n]\n",
        lambda items: "\n".join(map(json.dumps, items)),
        lambda items: json.dumps(items),
        lambda items: json.dumps(items, indent=1),
        lambda items: "\ufeff" + json.dumps({"entities": {i["id"]: i for i in items}}, indent=1),
    ],
)
def test_layouts_of_json(tmp_path, layout):
    path = tmp_path / "dump.json.gz"
    path.write_bytes(gzip.compress(layout([item("Q1"), item("Q2")]).encode()))
    assert [record.name for record in read_file(path)] == ["Name Q1", "Name Q2"]


@pytest.mark.parametrize("codec", ["gz", "bz2", "zst"])
def test_compressed_rdf_with_a_byte_order_mark(tmp_path, codec):
    skos = "<http://www.w3.org/2004/02/skos/core#"
    text = f'\ufeff<http://example.org/1> a {skos}Concept>; {skos}prefLabel> "Ames" .'
    with pyarrow.output_stream(str(path := tmp_path / f"a.ttl.{codec}")) as file:
        file.write(text.encode())
    assert [record.name for record in read_file(path)] == ["Ames"]


def test_cbdb(tmp_path):
    with closing(sqlite3.connect(tmp_path / "cbdb.db")) as database:
        database.executescript("""
            CREATE TABLE BIOG_MAIN (c_personid, c_name_chn, c_name, c_birthyear, c_deathyear, c_dy);
            CREATE TABLE ALTNAME_DATA (c_personid, c_alt_name_chn);
            CREATE TABLE DYNASTIES (c_dy, c_dynasty_chn);
            INSERT INTO BIOG_MAIN VALUES (1, '蘇軾', 'Su Shi', 1037, 0, 15);
            INSERT INTO BIOG_MAIN VALUES (0, '未詳', NULL, 0, 0, 0);
            INSERT INTO ALTNAME_DATA VALUES (1, '子瞻');
            INSERT INTO DYNASTIES VALUES (15, '宋');
        """)
    (record,) = read_file(tmp_path / "cbdb.db")
    assert (record.variants, record.birth, record.death, record.periods) == (
        ("子瞻", "Su Shi"),
        "1037",
        "",
        ("宋",),
    )


def test_a_table_with_a_row_for_each_name(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(
        "ID;Name;Born;Job\n1;Twain, Mark;;pilot\n1;Clemens, Sam;1835;\n2;Ames, Ezra;;\n"
    )
    record = open_file(path).get("1")
    assert (record.name, record.variants, record.birth, record.context) == (
        "Twain, Mark",
        ("Clemens, Sam",),
        "1835",
        "pilot",
    )


def test_an_index_is_kept_until_its_file_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("PLACEWEAVE_CACHE", str(tmp_path / "cache"))
    path = tmp_path / "a.csv"
    path.write_text("id,name\n1,Ames\n")
    first = open_file(path)
    (made,) = tmp_path.glob("cache/*/*/*/postings.npy")
    written = made.stat().st_mtime_ns
    assert (open_file(path).version, made.stat().st_mtime_ns) == (first.version, written)

    path.write_text("id,name\n1,Bell Jr\n")
    assert open_file(path).get("1").name == "Bell Jr"
    assert not made.exists()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "name\nAmes\n", 'no column "id"'),
        ("a.csv", "id,name\n,Ames\n", "row 2"),
        ("a.csv", "id,name\n", "no records"),
        ("a.mrc", "00099nonsense", "record 1 is not MARC"),
        ("a.xml", "<collection><record>", "cannot be read"),
        ("a.xml", "<html/>", "no records"),
        ("a.ttl", "<a> <b>", "cannot be read"),
        ("a.json", '{"id": "Q1", "labels": 7}', "entry 1"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.jsonl", "{}\n{}\n{", "line 3"),
        ("a.json.gz", "{}", "cannot be read"),
        ("a.db", "no database at all", "not a copy of CBDB"),
        ("a.pdf", "", "ends in one of"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=message) as refusal:
        open_file(tmp_path / name)
    assert name in str(refusal.value)


def test_a_column_that_repeats_is_not_taken_for_an_authoritys_names(tmp_path):
    (path := tmp_path / "people.csv").write_text("id,Fach\n1,Malerei\n2,Malerei\n3,Malerei\n")
    with pytest.raises(InputError, match="not clear which column holds the names"):
        open_file(path)
    path.write_text("id,Fach,Wer\n1,Malerei,Ada Quay\n2,Malerei,Bo Birch\n3,Malerei,Cy Alder\n")
    assert open_file(path).get("2").name == "Bo Birch"
