"""A synthetic town with patterns that the models should find.

It is a strip of twelve zones, each two cells wide and four high. Old Port and New Port, at its two
ends, have the same themes and architects; Temple Hill, in the middle, has others. Restaurants fill
the two southern rows, where Golden Goose has its shops, and workshops the northern ones. People
work within two zones of home, and grow older from west to east.
"""

import csv
import random
from pathlib import Path

BASE = "https://example.org/port/"
EAST, NORTH = 500_000, 5_000_000
ZONES, ROWS = 12, 4
DISTRICTS = {"Old Port": range(4), "Temple Hill": range(10, 14), "New Port": range(20, 24)}
THEMES = {
    "Port": (["Shipping", "Fishing"], ["Ada Quay", "Ben Dock"], "Steam age"),
    "Hill": (["Temples", "Shrines"], ["Cy Bell", "Di Gong"], "Antiquity"),
}


def write(folder):
    pick = random.Random(0)
    cells = [(x, y) for x in range(2 * ZONES) for y in range(ROWS)]
    buildings = [
        (f"{name} {x}-{y}-{n}", *point(x, y), pick.choice(tags), pick.choice(architects), period)
        for name, columns in DISTRICTS.items()
        for tags, architects, period in [THEMES[name.split()[1]]]
        for x, y in cells
        for n in range(2)
        if x in columns
    ]
    shops = [
        (
            f"Shop {x}-{y}-{n}",
            *point(x, y),
            "Restaurant" if y < 2 else "Workshop",
            "Golden Goose" if (n, y, x % 4) == (0, 0, 0) else "",
        )
        for x, y in cells
        for n in range(8 if y < 2 else 2)
    ]
    pairs = [(a, b) for a in range(ZONES) for b in range(ZONES) if 0 < abs(a - b) <= 2]
    tables = {
        "zones": ("name,wkt", [(f"Zone {z}", box(2 * z, 2 * z + 2)) for z in range(ZONES)]),
        "districts": ("name,wkt", [(n, box(c.start, c.stop, 5)) for n, c in DISTRICTS.items()]),
        "markets": ("name,wkt", [("West Market", box(0, 2, 5)), ("East Market", box(22, 24, 5))]),
        "tags": (
            "name,broader",
            [("Maritime", ""), ("Shipping", "Maritime"), ("Fishing", "Maritime")],
        ),
        "brands": ("name", [("Golden Goose",)]),
        "buildings": ("name,x,y,tag,architect,period", buildings),
        "shops": ("name,x,y,category,brand", shops),
        "commutes": (
            "home,work,people",
            [(f"Zone {a}", f"Zone {b}", 60 // abs(a - b)) for a, b in pairs],
        ),
        "people": ("zone,young,old", [(f"Zone {z}", 90 - 7 * z, 10 + 7 * z) for z in range(ZONES)]),
    }
    for name, (header, rows) in tables.items():
        with (folder / f"{name}.csv").open("w", newline="") as file:
            csv.writer(file).writerows([header.split(","), *rows])
    (folder / "placeweave.toml").write_text(Path(__file__).with_suffix(".toml").read_text())
    return folder


def point(x, y):
    return EAST + 100 * x + 50, NORTH + 100 * y + 50


def box(first, last, inset=0):
    west, east = EAST + 100 * first + inset, EAST + 100 * last - inset
    south, north = NORTH + inset, NORTH + 100 * ROWS - inset
    return (
        f"POLYGON(({west} {south}, {east} {south}, {east} {north}, {west} {north}, {west} {south}))"
    )
