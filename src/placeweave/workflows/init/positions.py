"""Finding the columns that hold a table's positions."""

import numpy as np
import shapely

from placeweave.arrays import Coordinates
from placeweave.errors import InputError
from placeweave.sources.geometry import check_nesting, read_ordinates
from placeweave.workflows.init import words
from placeweave.workflows.init.proposal import MOSTLY, Proposal

_WKT = r"(?i)^(multi)?(point|linestring|polygon|geometrycollection)\s*(z|m|zm)?\s*(\(|empty)"
_DEGREES = r"-?\d{1,3}\.\d+"
_PAIR = rf"^\(?{_DEGREES}\s*[,，;]\s*{_DEGREES}\)?$"
_WORDS = r"(?s)^(\D+|.*\pL\pL.*)$"
_ORDINATE = r"^[-+−NSEW]?\s*[\d.,]"


def find_position(proposal: Proposal) -> None:
    """Set `wkt`, or `x` and `y`, or the two ends of a flow, unless the file has geometries."""
    pairs = _pairs(proposal)
    origin = next((pair for rest, pair in pairs.items() if words.says(rest, "origin")), None)
    end = next((pair for rest, pair in pairs.items() if words.says(rest, "destination")), None)
    origin = origin or pairs.get("")
    wkt = next((c for c in proposal.unused if proposal.share(c, _WKT) > MOSTLY), None)
    proposal.used.update(*pairs.values(), [wkt] if wkt else [])
    if origin and end and origin != end:
        for field, pair in (("origin", origin), ("destination", end)):
            x, y = _checked(proposal, *pair)
            proposal.columns |= {f"{field}-x": x, f"{field}-y": y}
    elif proposal.table.shapes is None:
        if wkt:
            proposal.settings["wkt"] = wkt
        elif columns := next(iter(pairs.values()), None) or _split_pair(proposal):
            proposal.settings["x"], proposal.settings["y"] = _checked(proposal, *columns)
    shapes = raw_shapes(proposal)
    if len(shapes):
        proposal.dimension = int(np.median(shapely.get_dimensions(shapes)))


def position_columns(proposal: Proposal) -> dict[str, str]:
    """The arguments of `sources.locate` for the rows, or for the origins of a flow."""
    if "origin-x" in proposal.columns:
        return {"x": proposal.columns["origin-x"], "y": proposal.columns["origin-y"]}
    return {key: proposal.settings[key] for key in ("x", "y", "wkt") if key in proposal.settings}


def raw_shapes(proposal: Proposal) -> np.ndarray:
    """Up to a thousand geometries from all over the table, in its own coordinates."""
    step = len(proposal.table) // 1000 + 1
    columns = position_columns(proposal)
    if "x" in columns:
        coordinates = _coordinates(proposal, columns["x"], columns["y"])[::step]
        return np.asarray(shapely.points(coordinates[np.nan_to_num(coordinates).all(axis=1)]))
    shapes = proposal.table.geometries[::step]
    if "wkt" in columns:
        check_nesting(proposal.table, columns["wkt"])
        cells = proposal.values(columns["wkt"]).gather_every(step).to_numpy()
        shapes = shapely.from_wkt(cells, on_invalid="ignore")
    return shapes.compress(shapely.get_num_coordinates(shapes) > 0)


def _pairs(proposal: Proposal) -> dict[str, tuple[str, str]]:
    """Pairs of columns that differ only in the word for the axis, under the rest of their name."""

    def axis(role: str) -> dict[tuple[str, bool], str]:
        columns = (c for c in proposal.candidates(role) if proposal.share(c, _ORDINATE) > 1 / 2)
        return {(words.without(c, role), bool({"x", "y"} & {*words.words(c)})): c for c in columns}

    xs, ys = axis("longitude"), axis("latitude")
    pairs: dict[str, tuple[str, str]] = {}
    # Degrees come before a bare x and y, and WGS 84 before any other datum.
    for key in sorted(
        xs.keys() & ys.keys(), key=lambda k: (not words.says(k[0], "WGS84"), k[1], k)
    ):
        pairs.setdefault(key[0], (xs[key], ys[key]))
    return pairs


def _split_pair(proposal: Proposal) -> tuple[str, str] | None:
    """Two columns from cells such as "40.75, -73.98"."""
    for column in proposal.candidates("coordinates"):
        if proposal.share(column, _PAIR) > MOSTLY:
            proposal.used.add(column)
            first = proposal.derive("first number", f"{{{column}}}", without=r"^\(|[,，;].*")
            second = proposal.derive("second number", f"{{{column}}}", without=r".*[,，;]|\)$")
            proposal.doubts.append(f'Check which number in "{column}" is x, the longitude.')
            return second, first
    return None


def _checked(proposal: Proposal, x: str, y: str) -> tuple[str, str]:
    """The columns in the order that their values show, with stray values filtered out."""
    for column in (x, y):
        _blank_words(proposal, column)
    sizes = abs(_coordinates(proposal, x, y))
    if np.isnan(sizes).all(axis=0).any():
        return x, y
    usual_x, usual_y = np.nanmedian(sizes, axis=0)
    if max(usual_x, usual_y) > 180:
        return x, y
    if usual_x <= 90 < usual_y:
        x, y, sizes = y, x, sizes[:, ::-1]
    for column, limit, largest in zip((x, y), (180, 90), np.nanmax(sizes, axis=0), strict=True):
        if largest > limit:
            proposal.add("drop", {"column": column, "min": limit})
            proposal.add("drop", {"column": column, "max": -limit})
            proposal.comments["drop"] = "Coordinates that are not on the globe"
            proposal.reload()
    return x, y


def _blank_words(proposal: Proposal, column: str) -> None:
    if proposal.share(column, _WORDS):
        proposal.add("replace", {"column": column, "pattern": _WORDS, "by": ""})
        proposal.doubts.append(f'Rows that have words in "{column}" get no position.')
        proposal.reload()


def _coordinates(proposal: Proposal, x: str, y: str) -> Coordinates:
    try:
        return np.column_stack([read_ordinates(proposal.table, column) for column in (x, y)])
    except InputError as error:
        proposal.obstacle = str(error)
        return np.empty((0, 2))
