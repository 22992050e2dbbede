"""One look for every plot."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from matplotlib import rc_context
from matplotlib.rcsetup import cycler

# Okabe and Ito's palette, which readers with any kind of colour blindness can tell apart.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#56b4e9", "#cc79a7", "#f0e442", "#000000")
MUTED = "#8a8f98"
SEQUENTIAL = "viridis"
DIVERGING = "RdBu_r"

_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": MUTED,
    "axes.grid": True,
    "axes.prop_cycle": cycler(color=COLOURS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "figure.constrained_layout.use": True,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "font.size": 9,
    "grid.color": "#e8eaed",
    "image.cmap": SEQUENTIAL,
    "legend.frameon": False,
    "savefig.dpi": 130,
    # The browser sets the text, since it has fonts for scripts that Matplotlib lacks.
    "svg.fonttype": "none",
    "svg.hashsalt": "placeweave",
    # A label such as "$ per m², $2019" is not a formula.
    "text.parse_math": False,
}


@contextmanager
def plot_style() -> Iterator[None]:
    """Draw and save figures inside this block."""
    with rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield
