"""Working out the coordinate systems of files that state none, from the files beside them."""

from collections.abc import Sequence
from itertools import permutations, product

import numpy as np
import polars as pl
import pyproj
import shapely

from placeweave import sources
from placeweave.arrays import Coordinates
from placeweave.errors import InputError
from placeweave.sources.geometry import SwappedError
from placeweave.spatial.datums import CRS84, in_degrees, to_crs84, wgs84_to_gcj02
from placeweave.workflows.init import words
from placeweave.workflows.init.positions import position_columns, raw_shapes
from placeweave.workflows.init.projections import plausible_projections
from placeweave.workflows.init.proposal import Proposal

_DATUMS = ("WGS84", "GCJ-02", "BD-09")
_FEWEST_NAMESAKES = 8
_SAME_PLACE_METRES = 100
_GEOD = pyproj.Geod(ellps="WGS84")


def settle_systems(proposals: Sequence[Proposal], given: str | None) -> None:
    """Set `crs` where it is needed, and `geometries`. `given` is the user's own answer."""
    projected = []
    for proposal in proposals:
        if proposal.dimension is None:
            continue
        centres = _centres(raw_shapes(proposal))
        is_stated = proposal.table.crs is not None and not position_columns(proposal)
        is_degrees = bool(np.median(abs(centres)) <= 180)
        if given and in_degrees(given) == is_degrees and (is_degrees or not is_stated):
            proposal.settings["crs"] = given
        elif not (is_degrees or (is_stated and not in_degrees(proposal.table.crs or ""))):
            projected.append((proposal, centres))
            continue
        _locate(proposal)

    known = [_centres(p.geometries) for p in proposals if p.geometries is not None]
    for proposal, centres in projected:
        match plausible_projections(centres, np.concatenate(known)) if known else []:
            case [(code, name)]:
                proposal.set("crs", code, name)
                proposal.doubts.append(f"{code} is a guess: it puts the rows among the others.")
                _locate(proposal)
            case choices:
                _ask_for_system(proposal, choices)
    unsaid = (p for p in proposals if "crs" not in p.settings and in_degrees(p.table.crs or CRS84))
    _settle_datums(list(filter(_is_in_china, unsaid)))


def _ask_for_system(proposal: Proposal, choices: Sequence[tuple[str, str]]) -> None:
    """Named places can be built without their positions in the meantime."""
    problem = "Its coordinates are not degrees, and it does not say what they are."
    if choices:
        problem += f" They may be {' or '.join(f'{code} ({name})' for code, name in choices)}."
    columns = position_columns(proposal)
    if columns and proposal.candidates("name") and columns.keys() <= proposal.settings.keys():
        settings = ", ".join(f'{key} = "{proposal.settings.pop(key)}"' for key in columns)
        proposal.doubts.append(
            f'{problem} The rows have no position until you add {settings} and crs = "EPSG:...".'
        )
    else:
        proposal.obstacle = f'{problem} Add their system, such as crs = "EPSG:2263".'


def _locate(proposal: Proposal) -> None:
    try:
        proposal.geometries = sources.locate(
            proposal.table,
            crs=proposal.settings.get("crs"),
            area=None,
            **position_columns(proposal),
        )
    except InputError as error:
        if isinstance(error, SwappedError) and "x" in (settings := proposal.settings):
            settings["x"], settings["y"] = settings["y"], settings["x"]
            proposal.doubts.append(f'"{settings["x"]}" is taken for the easting, to fit the crs.')
            _locate(proposal)
        else:
            proposal.obstacle = str(error)


def _centres(shapes: np.ndarray) -> Coordinates:
    centres: Coordinates = shapely.get_coordinates(shapely.centroid(shapes))
    return centres


def _is_in_china(proposal: Proposal) -> bool:
    if proposal.geometries is None or not len(centres := _centres(proposal.geometries)):
        return False
    middle = np.median(centres, axis=0, keepdims=True)
    return bool((wgs84_to_gcj02(middle) != middle).any())


def _settle_datums(proposals: Sequence[Proposal]) -> None:
    """The three datums of Chinese maps are told apart by where places of the same name lie."""
    datums: dict[Proposal, tuple[str, str]] = {}
    for proposal, datum in product(proposals, _DATUMS):
        if any(words.says(name, datum) for name in position_columns(proposal).values()):
            datums[proposal] = datum, "As the columns' names say"
    places = {proposal: _places(proposal) for proposal in proposals}
    fits = {
        (one, other): fit
        for one, other in permutations(proposals, 2)
        if (fit := _best_datums(places[one], places[other]))
    }
    # An offset gives away both files' datums. Two files that agree only share one.
    for (one, other), (own, theirs, count) in sorted(
        fits.items(), key=lambda f: len({*f[1][:2]}) == 1
    ):
        if own != theirs or other in datums:
            reason = f"{count} places then lie beside their namesakes in {other.path.name}"
            datums.setdefault(one, (own if own != theirs else datums[other][0], reason))
    for proposal in proposals:
        if hinted := next((d for d in _DATUMS if words.says(proposal.title, d)), None):
            datums.setdefault(proposal, (hinted, "As the file's name says"))
        if proposal not in datums:
            proposal.doubts.append(
                'Read as WGS 84. If it comes from a Chinese web map, set crs = "GCJ-02", or '
                '"BD-09" for Baidu: otherwise it lies hundreds of metres off.'
            )
        elif datums[proposal][0] != "WGS84":
            proposal.set("crs", *datums[proposal])
            _locate(proposal)


def _places(proposal: Proposal) -> pl.DataFrame:
    """The position of each name that the table has only once."""
    x, y = shapely.bounds(shapely.centroid(proposal.geometries)).T[:2]
    names = [proposal.table.frame[column] for column in proposal.candidates("name")]
    blank = pl.Series([None] * len(x), dtype=pl.String)
    places = pl.concat(pl.DataFrame({"name": n, "x": x, "y": y}) for n in [blank, *names])
    return places.drop_nulls().drop_nans().unique().unique("name", keep="none")


def _best_datums(one: pl.DataFrame, other: pl.DataFrame) -> tuple[str, str, int] | None:
    pairs = one.join(other, "name").drop("name").to_numpy()
    if len(pairs) < _FEWEST_NAMESAKES:
        return None

    def distance(datums: tuple[str, str]) -> float:
        here, there = to_crs84(pairs[:, :2], datums[0]), to_crs84(pairs[:, 2:], datums[1])
        return float(np.median(_GEOD.inv(*here.T, *there.T)[2]))

    best = min(product(_DATUMS, _DATUMS), key=distance)
    return (*best, len(pairs)) if distance(best) < _SAME_PLACE_METRES else None
