import pytest

from placeweave.embedding.folders import read_folder
from placeweave.errors import InputError

FILES = {
    "train.txt": "ann\tlives in\tRome\nbob\tlives in\tOslo\nann\tknows\tcy\nann\tknows\tcy\n",
    "valid.txt": "cy\tlives in\tRome\n",
    "test.txt": "bob\tknows\tann\nbob\tlives in\t北京\n",
}


def read(folder, **changes):
    for name, text in (FILES | {f"{k}.txt": v for k, v in changes.items()}).items():
        if text is not None:
            (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_folder(folder)


def named(graph, part):
    return [
        (graph.entities[h], graph.relations[r].name, graph.entities[t])
        for h, r, t in graph.part(part)
    ]


def test_types_come_from_the_training_triples_alone(tmp_path):
    graph = read(tmp_path)
    pools = [{graph.entities[entity] for entity in graph.candidates(q)} for q in range(4)]
    assert pools == [{"Rome", "Oslo"}, {"ann", "bob"}, {"cy"}, {"ann", "bob"}]
    assert len(named(graph, 0)) == 3
    assert sorted(named(graph, 2)) == [("bob", "knows", "ann"), ("bob", "lives in", "北京")]


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    saved = "\ufeff" + FILES["train.txt"].replace("\n", " \r\n\r\n")
    assert named(read(tmp_path, train=saved), 0) == named(read(tmp_path), 0)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"valid": None}, "valid.txt is missing"),
        ({"test": "\n"}, "test.txt has no triples"),
        ({"train": "a\tb\tc\na b c\n"}, "train.txt, line 2"),
        ({"train": "a\tb\tc\n".encode("utf-16")}, "not UTF-8"),
    ],
)
def test_bad_files_are_named(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, **changes)
