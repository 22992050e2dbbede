"""The `[embed]` table of the project file."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from placeweave.project.settings import NotNegative, Positive, Seed, Settings

Layer = Literal["contemporary", "historical", "combined"]


class EmbedSettings(Settings):
    model: str | None = None
    """ComplEx, ConvE or the name of any other PyKEEN model. By default, the preset's."""
    preset: str = "default"
    """`default` or `paper`. It gives the settings that are left out below."""
    dimensions: Annotated[int, Field(gt=0, le=4096)] | None = None
    """The length of a vector."""
    rate: Positive | None = None
    """The learning rate."""
    regularisation: NotNegative | None = None
    """The weight of ComplEx's N3 penalty, before it is divided by the triples per entity."""
    epochs: PositiveInt | None = None
    """The most passes over the training triples."""
    patience: NonNegativeInt | None = None
    """Stop after this many epochs without a better validation MRR; 0 for never."""
    max_seconds: Positive | None = None
    """A budget for training and scoring, shared among the models that one command trains."""
    seed: Seed = 0
    """For the split and for training."""
    split: tuple[Positive, Positive, Positive] = (8, 1, 1)
    """The shares of training, validation and test triples."""
    device: str = "auto"
    """A PyTorch device, such as `cpu` or `cuda:1`. `auto` takes a GPU if there is one."""
    history_weight: Annotated[float, Field(gt=0, le=100)] | None = None
    """How often the combined model sees each historical triple in an epoch. By default, worked
    out from the sizes of the layers."""
    control: bool = True
    """When all three models are trained, also score an unweighted combined model."""
    form_types: bool = False
    """Add the cells' form types from the newest morphology run to the contemporary layer."""
    written_entities: NonNegativeInt = 2000
    """For how many entities each run writes predictions and neighbours into its graph."""
    written_answers: Annotated[int, Field(gt=0, le=100)] = 3
    """How many neighbours, and how many predictions of each property, each of those gets."""
