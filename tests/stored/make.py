"""Packs a synthetic project as this version stores it: `python -m tests.stored.make OUT.tar.xz`.

An archive stands for what users have on their disks, so it is never made again once its format
is released. A new format gets an archive of its own.
"""

import json
import random
import shutil
import sys
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

import shapely

from placeweave import (
    Embeddings,
    Predictor,
    Releases,
    evaluate,
    link_project,
    link_sheet,
    scenarios,
    train,
)
from placeweave.workflows.link.project import reviewing_project
from placeweave.workflows.link.sheet import reviewing_sheet
from tests.projects import at
from tests.workflows.link.names import AUTHORITY, ELDER, YOUNGER, decide

ARCHITECTS = ["Zebulon Quillfeather", "Perpetua Oakhollow", "Barnaby Thistlewick"]
TAGS = ["Trade", "Worship"]


def model_answers(folder):
    """What the two runs predict. An archive holds this as `answers.json`."""
    links = Embeddings.open(folder).predict(head="Hall 0", relation="architect")
    scheme = Predictor.open(folder).predict(
        folder / "scheme.csv", wkt="wkt", crs="EPSG:32632", floors="floors"
    )
    return {
        "embed": {link.iri: link.score for link in links},
        "morph": {row["indicator"]: row["deviation"] for row in scheme.summary},
    }


def linked_sheet(folder):
    sheet = folder / "sheet" / "names.csv"
    return link_sheet(sheet, folder / "authority.csv", sheet.with_name("linked.csv"))


def footprints(plots, seed):
    pick = random.Random(seed)
    rows = [
        f'"{shapely.box(x, y, x + pick.randint(40, 80), y + 80)}",{pick.randint(1, 9)}'
        for x in (500_010 + 100 * plot for plot in plots)
        for y in (5_500_010 + 100 * plot for plot in plots)
    ]
    return "\n".join(["wkt,floors", *rows, ""])


def write(folder):
    sites = [
        f"{n},Hall {n},{1880 + n},{ARCHITECTS[n % 3]},{TAGS[n % 2]},{at(n % 3, n // 6)}"
        for n in range(18)
    ]
    texts = {
        "placeweave.toml": Path(__file__).with_name("town.toml").read_text(),
        "authority.csv": AUTHORITY,
        "sites.csv": "\n".join(["id,name,built,architect,tag,x,y", *sites, ""]),
        "footprints.csv": footprints(range(11), seed=0),
        "scheme.csv": footprints(range(4, 6), seed=1),
        "sheet/names.csv": "name,shelf\nPerpetua Oakhollow,A1\nZebulon Quillfeather,B2\n",
    }
    (folder / "sheet").mkdir()
    for name, text in texts.items():
        (folder / name).write_text(text, "utf-8")


def run_every_stage(folder):
    link_project(folder)
    with reviewing_project(folder) as worklist:
        decide(worklist, "Perpetua Oakhollow", "accept", ELDER)
        decide(worklist, "Barnaby Thistlewick", "none")
    linked_sheet(folder)
    with reviewing_sheet(folder / "sheet" / "linked.csv") as worklist:
        decide(worklist, "Perpetua Oakhollow", "accept", YOUNGER)
        decide(worklist, "Zebulon Quillfeather", "none")
    train(folder, layer="historical")
    evaluate(folder)
    scenarios.save(folder, scenarios.similar_places(scenarios.City.open(folder), "Hall 0", top=2))
    (folder / "answers.json").write_text(json.dumps(model_answers(folder), indent=1))


def ownerless(entry):
    return entry.replace(uid=0, gid=0, uname="", gname="", deep=False)


def pack(folder, archive):
    Releases.of(folder).prune(keep=1)
    for cache in ("releases/.parts", "releases/.cache", "runs/.drafts"):
        shutil.rmtree(folder / cache, ignore_errors=True)
    # RocksDB's logs name the machine and the folder, and it never reads them.
    for log in folder.glob("releases/*/store/LOG*"):
        log.unlink()
    with tarfile.open(archive, "w:xz", format=tarfile.USTAR_FORMAT) as tar:
        tar.add(folder, ".", filter=ownerless)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        write(town := Path(scratch))
        run_every_stage(town)
        pack(town, sys.argv[1])
