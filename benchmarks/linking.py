"""Linking: accuracy on the labelled sets, speed beside Splink, and a large synthetic authority."""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import numpy as np
import polars as pl

from benchmarks import fit_linking
from benchmarks.harness import PLACEWEAVE, Figure, Size, command, peer_python, seconds, work_folder
from benchmarks.name_sets import SETS
from placeweave.authority.formats import open_file
from placeweave.authority.matching import match
from placeweave.workflows.link.names import read_sheet

PEER = "Splink 5"
ASKED = 500
TIMED_CALL = """
import sys, time
from pathlib import Path
from placeweave.workflows.link.sheet import link_sheet
sheet, authority, output, *context = sys.argv[1:]
start = time.perf_counter()
link_sheet(Path(sheet), authority, Path(output), context=context)
print(time.perf_counter() - start)
"""


def run(size: Size) -> Iterator[Figure]:
    folder = work_folder("linking")
    with _empty_cache(folder):
        for title, how, shares in fit_linking.held_out(fit_linking.examples()):
            for measure, share in shares.items():
                yield Figure(f"{title}: {measure}, {how}", "Python", share, "%")
    for source in SETS:
        if source.title in ("Museums", "Chinese"):
            yield from _beside_splink(source.title, source.sheet, source.authority, source.context)
    for scripts in ("one script", "two scripts"):
        yield from _long_sheet(20_000 if size == "large" else 10_000, scripts, folder)
    yield from _large_authority(1_000_000 if size == "large" else 50_000, folder)


@contextmanager
def _empty_cache(folder: Path) -> Iterator[None]:
    shutil.rmtree(folder / "cache", ignore_errors=True)
    with mock.patch.dict(os.environ, PLACEWEAVE_CACHE=str(folder / "cache")):
        yield


def _beside_splink(
    title: str, sheet: Path, authority: Path, context: Sequence[str] = ()
) -> Iterator[Figure]:
    """Each in a new process, from the two files to the output. Python leaves out only imports."""
    folder, names = work_folder("linking"), len(read_sheet(sheet).queries)
    files = (sheet, authority, folder / "out.csv")
    script = Path(__file__).with_name("splink_peer.py")
    peer = command([peer_python("splink==5.*", "pandas"), "-I", script, *files])
    options = [f"--context={column}" for column in context]
    with _empty_cache(folder):
        whole = command([*_link(*files), *options])
    with _empty_cache(folder):
        call = command([sys.executable, "-c", TIMED_CALL, *files, *context])
    work, unit = f"{title}: link, indexing included", "names/s"
    yield Figure(
        work,
        "command line",
        names / whole.seconds,
        unit,
        whole.megabytes,
        PEER,
        names / peer.seconds,
    )
    yield Figure(
        work, "Python", names / float(call.output), unit, None, PEER, names / float(peer.output)
    )


def _long_sheet(asked: int, scripts: str, folder: Path) -> Iterator[Figure]:
    """A quarter of the names are not in the authority, and half have no years."""
    authority, sheet = folder / "long-authority.csv", folder / "long-sheet.csv"
    count = 5 * asked
    people = _synthetic(count + asked // 4, chinese=scripts == "two scripts")
    people.head(count).write_csv(authority)
    people.tail(asked).select(
        pl.col("name").str.replace(r"(.*), (.*)", "$2 $1"),
        pl.when(pl.int_range(asked) % 2 == 0).then(pl.col("birth", "death")),
        query_id=pl.int_range(asked),
    ).write_csv(sheet)
    title = f"{asked:,} names, {count:,} synthetic records in {scripts}"
    yield from _beside_splink(title, sheet, authority)


def _link(sheet: Path, authority: Path, output: Path) -> list[object]:
    return [*PLACEWEAVE, "link", sheet, "--authority", authority, "-o", output]


def _large_authority(count: int, folder: Path) -> Iterator[Figure]:
    authority, sheet, one = (
        folder / f"{name}-{count}.csv" for name in ("authority", "sheet", "one")
    )
    records = _synthetic(count)
    records.write_csv(authority)
    asked = records.sample(ASKED, seed=0)
    rows = asked.select(pl.col("name").str.replace(r"(.*), (.*)", "$2 $1"), "birth")
    rows.write_csv(sheet)
    rows.head(1).write_csv(one)

    work = f"{count:,} synthetic records"
    with _empty_cache(folder):
        for step in ("index and link one name", "reopen and link one name"):
            timing = command(_link(one, authority, folder / "out.csv"))
            yield Figure(f"{work}: {step}", "command line", timing.seconds, "s", timing.megabytes)
        index, queries = open_file(authority), read_sheet(sheet).queries
        singly = [seconds(lambda query=query: match([query], index)) for query in queries]
        matches = match(queries, index)
    for title, share in (("median", 50), ("99th percentile", 99)):
        yield Figure(
            f"{work}: one name, {title}", "Python", 1e3 * float(np.percentile(singly, share)), "ms"
        )
    right = [m.best and m.best.record.id == id for m, id in zip(matches, asked["id"], strict=True)]
    yield Figure(f"{work}: top-1", "Python", 100 * sum(map(bool, right)) / ASKED, "%")


def _synthetic(count: int, *, chinese: bool = True) -> pl.DataFrame:
    """Made-up people, a fifth with Chinese names. A few names are very common, as in life."""
    random = np.random.default_rng(0)
    syllables = [
        c + v + e for c in "bcdfghjklmnprstvwz" for v in "aeiou" for e in ("", "n", "r", "l")
    ]

    def drawn(words: list[str]) -> pl.Series:
        weights = 1 / (np.arange(len(words)) + 8)
        return pl.Series(words)[random.choice(len(words), count, p=weights / weights.sum())]

    def words(number: int) -> list[str]:
        picks = random.choice(syllables, (number, 3))
        return ["".join(pick[: 2 + at % 2]).title() for at, pick in enumerate(picks)]

    characters = [chr(code) for code in random.permutation(np.arange(0x4E00, 0x6200))]
    given = words(5000)
    family, first, middle = drawn(words(count // 4)), drawn(given), drawn(given)
    in_characters = drawn(characters[:400]) + drawn(characters) + drawn(characters)
    number = pl.int_range(count)
    birth = pl.Series(random.integers(1500, 1990, count))
    return pl.select(
        id=pl.format("https://example.org/person/{}", number),
        name=pl.when(number % 5 == 0, chinese).then(in_characters).otherwise(family + ", " + first),
        variants=pl.when(number % 5 > 2).then(family + ", " + first + " " + middle),
        birth=birth,
        death=birth + pl.Series(random.integers(25, 95, count)),
    )
