"""The `[morph]` table of the project file. Lengths are in metres."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from placeweave.project.settings import NotNegative, Positive, Seed, Settings
from placeweave.project.tables import OneOrMore, TableSettings, Text

EncoderName = Literal["distilled", "sd-vae"]
ModelName = Literal["ridge", "xgboost", "mlp", "latent-cnn"]
SplitName = Literal["blocks", "groups", "random"]
Measure = Literal["count", "density", "sum", "mean", "shannon", "share"]


Count = Annotated[int, Field(ge=1)]
Share = Annotated[float, Field(ge=0, le=1)]

NOISE = "noise"
METRES_PER_FLOOR = 3
RASTER_SUFFIXES = (".tif", ".tiff")


class FootprintSettings(TableSettings):
    """Building polygons. With neither column named, one with a usual name is looked for."""

    floors: str | None = None
    """The column of floor counts."""
    height: str | None = None
    """The column of heights, used where there is no floor count."""
    floor_height: Positive = METRES_PER_FLOOR
    """The height of a floor in the unit of that column: 3 for metres, 10 for feet."""


class GapSettings(TableSettings):
    """Places where the footprints are missing. No window that overlaps one is used."""

    margin: NotNegative = 0
    """Widens each place on every side, which makes a square of a point."""


class WindowSettings(Settings):
    """How the city is cut into windows, filtered and drawn."""

    size: Annotated[float, Field(ge=10, le=10_000)] = 300
    """The side of a window."""
    stride: Annotated[float, Field(ge=1, le=100_000)] = 50
    """The step from one window to the next."""
    pixels: Annotated[int, Field(ge=32, le=2048, multiple_of=8)] = 512
    """The side of a window's picture. That of its latent is an eighth of this."""
    min_coverage: Share = 0.1
    """A window is removed if buildings cover less of it than this."""
    max_floors: Annotated[int, Field(ge=1, le=255)] = 40
    """A window is removed if it has a taller building. This many floors are drawn white."""


class EncoderSettings(Settings):
    """What turns the pictures of windows into latents."""

    name: EncoderName = "distilled"
    """The small network that ships with Placeweave, or the VAE that it imitates."""
    vae: str = "stabilityai/sd-vae-ft-mse"
    """For sd-vae: an AutoencoderKL, by its name on the Hugging Face Hub or as a folder."""
    weights: Path | None = None
    """For distilled: a file made by `morph distil`, in place of the built-in weights."""

    @property
    def label(self) -> str:
        """How results name the encoder."""
        if self.name == "sd-vae":
            return f"the sd-vae encoder ({Path(self.vae).name})"
        return "the distilled encoder" + (f" ({self.weights.name})" if self.weights else "")


class TrainingSettings(Settings):
    """How the models are fitted."""

    epochs: Count = 150
    """The most passes that a network makes over its training windows."""
    patience: Count = 10
    """Training stops after this many epochs without a better validation error."""
    batch: Annotated[int, Field(ge=4)] = 128
    """Windows in each step."""
    learning_rate: Positive = 1e-3
    """AdamW's rate after the warm-up."""
    weight_decay: NotNegative = 1e-4
    """AdamW's weight decay."""
    convolutions: Count = 1
    """Convolutions in each of the Latent-CNN's four stages."""
    turns: bool | None = None
    """Whether the Latent-CNN trains on latents turned and mirrored at random, which helps on
    unseen ground. By default it does under the blocks split, and not under the paper's."""
    searches: Count = 8
    """How many random choices of its parameters XGBoost tries for each indicator."""


class QuantitySettings(TableSettings):
    """A GeoTIFF, points or polygons, and how to make one number of them for each window."""

    measure: Measure = "mean"
    """count; density, per km², of features or of `value`; sum; mean; shannon; or share."""
    value: str | None = None
    """The column of numbers or, for shannon and share, of categories."""
    among: OneOrMore[Text] = ()
    """For share: the categories whose share is wanted."""
    band: Count = 1
    """The band of a raster."""
    factor: Annotated[float, Field(allow_inf_nan=False)] = 1
    """Multiplies the result, for a change of unit."""
    offset: Annotated[float, Field(allow_inf_nan=False)] = 0
    """Is added after that."""
    extent: TableSettings | None = None
    """Polygons outside which the data says nothing. By default, the features' convex hull."""

    @property
    def is_raster(self) -> bool:
        return self.file.lower().endswith(RASTER_SUFFIXES)

    @model_validator(mode="after")
    def _suits_its_measure(self) -> Self:
        if self.is_raster:
            if self.measure != "mean" or self.value:
                raise ValueError("a raster is measured by its mean: leave out measure and value")
            try:
                list(map(float, self.nulls))
            except ValueError:
                raise ValueError('a raster\'s nulls are numbers, such as "-9999"') from None
        elif self.measure == "count" and self.value:
            raise ValueError('a count takes no value: to add up a column, set measure = "sum"')
        elif self.measure not in ("count", "density") and not self.value:
            raise ValueError(f'the measure "{self.measure}" needs a column: give value')
        if (self.measure == "share") != bool(self.among):
            raise ValueError('measure = "share" and among go together')
        return self


class IndicatorSettings(QuantitySettings):
    """Something for the models to predict, in one year."""

    name: Annotated[str, Field(pattern=r"^\w[\w-]*$")]
    """A short name. It may stand more than once, with different years."""
    label: str | None = None
    """What reports and pages call it, best with its unit."""
    dimension: str = "other"
    """The group in which it is reported, such as environmental, social or economic."""
    year: int | None = None
    """Models learn from an indicator's first year, and are also scored against its later ones."""
    per: QuantitySettings | str | None = None
    """Divides it: by a second quantity, or by the same measure of another column."""
    log: bool = False
    """Whether to model ln(1 + value), which suits prices and counts with long tails."""


class MorphSettings(Settings):
    """The study of urban form. Lengths are in metres."""

    footprints: FootprintSettings | None = None
    """The buildings."""
    gaps: GapSettings | None = None
    """Where the buildings are missing from that file."""
    indicators: tuple[IndicatorSettings, ...] = ()
    """What the models predict."""
    windows: WindowSettings = Field(default_factory=WindowSettings)
    """How the city is cut up and drawn."""
    encoder: EncoderSettings = Field(default_factory=EncoderSettings)
    """What makes the latents."""
    training: TrainingSettings = Field(default_factory=TrainingSettings)
    """How the models are fitted."""
    models: Annotated[OneOrMore[ModelName], Field(min_length=1)] = (
        "ridge",
        "xgboost",
        "mlp",
        "latent-cnn",
    )
    """The models to compare."""
    scale: Positive = 2000
    """The side of the neighbourhood whose mean is taken away, in the main results."""
    scales: OneOrMore[Positive] = (1000, 1500, 2000, 2500, 3000)
    """The scales that are compared with it, on the first fold."""
    share: Share = 0.9
    """A window is used if its neighbourhood has this share of the windows that it could have."""
    split: SplitName = "blocks"
    """blocks, with a buffer; or the paper's groups and random, which reward memory."""
    contrast: OneOrMore[SplitName] = ()
    """Further splits whose scores are shown beside the main ones, on one fold each."""
    block: Positive = 1200
    """The side of a block."""
    folds: Annotated[int, Field(ge=2, le=50)] = 5
    """The number of parts into which the windows are split."""
    holdout: bool = False
    """Whether to test on the first fold alone."""
    form_types: Annotated[int, Field(ge=1, le=50)] = 8
    """The number of clusters of form."""
    seed: Seed = 0
    """Fixes the folds, the noise target and the models' starting weights."""

    def training_under(self, split: SplitName) -> TrainingSettings:
        turns = split == "blocks" if self.training.turns is None else self.training.turns
        return self.training.model_copy(update={"turns": turns})

    def files(self, resolve: Callable[[str], Path]) -> list[Path]:
        """Every file that the study reads."""
        shares = [one.per for one in self.indicators if isinstance(one.per, QuantitySettings)]
        quantities = [*self.indicators, *shares]
        tables = [self.footprints, self.gaps, *quantities, *(one.extent for one in quantities)]
        return [file for table in tables if table for file in table.files(resolve)]

    @property
    def tested_folds(self) -> int:
        return 1 if self.holdout else self.folds

    @model_validator(mode="after")
    def _names_each_indicator_once(self) -> Self:
        for name in {indicator.name for indicator in self.indicators}:
            years = [indicator.year for indicator in self.indicators if indicator.name == name]
            if name == NOISE:
                raise ValueError(
                    f'"{NOISE}" is the control target: give the indicator another name'
                )
            if len(years) > 1 and len(set(years) - {None}) < len(years):
                raise ValueError(f'"{name}" is the name of several indicators: give each its year')
        return self
