import bz2
import gzip
import lzma
import zipfile

import pyarrow
import pytest

from placeweave import unpacking
from placeweave.errors import InputError
from placeweave.sources import read_table
from placeweave.unpacking import read_text

CHINESE = "名称,地址\n陈家祠,中山七路\n镇海楼,越秀山\n"
WESTERN = "name,note\nCafé Müller,O’Brien’s\n"


@pytest.fixture
def write(tmp_path):
    def save(content, name="sites.csv"):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((CHINESE, e) for e in ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "gb18030"]),
        ("名稱,地址\n臺北孔廟,大同區大龍街\n龍山寺,萬華區廣州街\n", "big5"),
        ("명칭,주소\n숭례문,서울특별시 중구\n경복궁,서울특별시 종로구\n", "cp949"),
        ("名称,所在地\n浅草寺の五重塔,東京都台東区\nニコライ堂,東京都千代田区\n", "cp932"),
        (WESTERN, "cp1252"),
        pytest.param("a,b\n" * 100_000 + WESTERN, "cp1252", id="late accent"),
        ("a\n\x01\n", "utf-8"),
    ],
)
def test_text_is_read_in_any_common_encoding(write, text, encoding):
    assert read_text(write(text.encode(encoding))) == text


def test_a_guessed_encoding_is_shown_with_what_it_gives(write, caplog):
    read_text(write(WESTERN.encode("cp1252")))
    assert 'is read as cp1252, which gives "é Müller"' in caplog.text


def test_another_encoding_can_be_named(write):
    path = write("имя\nтеатр\n".encode("cp1251"))
    assert read_table(path, encoding="cp1251").frame["имя"][0] == "театр"
    with pytest.raises(InputError, match="not utf-8 text"):
        read_text(path, encoding="utf-8")
    with pytest.raises(InputError, match="not a known encoding"):
        read_text(path, encoding="klingon")


@pytest.mark.parametrize(
    ("suffix", "compress"),
    [
        ("gz", gzip.compress),
        ("bz2", bz2.compress),
        ("xz", lzma.compress),
        ("zst", lambda data: pyarrow.compress(data, "zstd", asbytes=True)),
    ],
)
def test_compressed_files_are_read_whole_or_not_at_all(write, suffix, compress):
    packed = compress(CHINESE.encode())
    assert read_table(write(packed, f"a.csv.{suffix}")).frame["名称"][1] == "镇海楼"
    with pytest.raises(InputError, match="cannot be unpacked"):
        read_table(write(packed[:-12], f"b.csv.{suffix}"))


def test_a_file_that_unpacks_past_the_limit_is_refused(write):
    block = gzip.compress(b"0" * (8 << 20))
    with pytest.raises(InputError, match="over 500 times its size"):
        read_table(write(block * 2000, "bomb.csv.gz"))


@pytest.mark.parametrize("name", ["bomb.zip", "bomb.xlsx"])
def test_an_archive_that_unpacks_past_the_limit_is_refused(tmp_path, monkeypatch, name):
    monkeypatch.setattr(unpacking, "FREE_BYTES", 1 << 20)
    with zipfile.ZipFile(tmp_path / name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", "0" * (4 << 20))
    with pytest.raises(InputError, match="over 500 times its size"):
        read_table(tmp_path / name)


def test_a_file_past_the_size_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(unpacking.MAX_BYTES + 1)
    with pytest.raises(InputError, match="over 4 GB"):
        read_table(tmp_path / "huge.csv")
