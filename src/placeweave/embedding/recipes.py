"""How a model is trained. The presets are data, in `presets.toml`."""

import tomllib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from placeweave.embedding.models import FAST_MODELS, KERNEL, image_shape
from placeweave.errors import InputError, suggestion

_LARGE = 25_000
# The settings that only some models read.
_READ_BY = {
    "group": FAST_MODELS,
    "regularisation": ("ComplEx",),
    "image_dropout": ("ConvE",),
    "map_dropout": ("ConvE",),
    "hidden_dropout": ("ConvE",),
}


@dataclass(frozen=True, kw_only=True)
class Recipe:
    model: str
    dimensions: int
    """The length of a vector: complex numbers for ComplEx, real ones for ConvE."""
    rate: float
    optimiser: Literal["adagrad", "adam"] = "adagrad"
    epochs: int
    patience: int
    """Stop after this many epochs without a better validation MRR; 0 for never."""
    batch: int
    """Cases in a step."""
    group: int = 8
    """The most cases of one query that share a step."""
    negatives: int = 512
    """The fast trainer samples a pool of more than twice this many candidates. PyKEEN's loop
    draws this many for each triple."""
    regularisation: float = 0.0
    """The weight of ComplEx's N3 penalty, before it is divided by the triples per entity."""
    image_dropout: float = 0.2
    map_dropout: float = 0.2
    hidden_dropout: float = 0.3
    """ConvE's three dropouts, by default as in Dettmers et al. 2018."""
    seed: int = 0

    def __post_init__(self) -> None:
        if self.model == "ConvE" and image_shape(self.dimensions)[0] < KERNEL:
            raise InputError(
                f"ConvE folds a vector into an image, and {self.dimensions} dimensions give none "
                f"with both sides of {KERNEL} or more. Try 64, 100 or 200."
            )

    def in_effect(self) -> dict[str, Any]:
        """The settings that this model reads, for a run's record."""
        unread = {name for name, models in _READ_BY.items() if self.model not in models}
        return {name: value for name, value in asdict(self).items() if name not in unread}


def recipe_for(
    model: str | None = None, preset: str = "default", *, entities: int = 0, **changes: Any
) -> Recipe:
    """A preset's recipe for a model, or for its own default model. A change of None is none."""
    presets = tomllib.loads(Path(__file__).with_name("presets.toml").read_text("utf-8"))
    if preset not in presets:
        raise InputError(f'There is no preset "{preset}". {suggestion(preset, presets)}')
    models = presets[preset]
    model = model or next(iter(models))
    model = next((name for name in FAST_MODELS if name.lower() == model.lower()), model)
    if (values := models.get(model if model in FAST_MODELS else "other")) is None:
        raise InputError(f'The preset "{preset}" is for {" and ".join(models)}, not for {model}.')
    given = {name: value for name, value in changes.items() if value is not None}
    large = values.pop("large", {})
    return Recipe(model=model, **values | (large if entities > _LARGE else {}) | given)
