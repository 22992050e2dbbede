"""ComplEx and ConvE in PyTorch. Both turn a query into a vector, whose product with an entity's
row is the score. The entity table is no parameter: the trainer updates the rows that it touches.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from placeweave.devices import has_bfloat16
from placeweave.embedding.models import KERNEL, NORM_EPSILON, image_shape
from placeweave.embedding.recipes import Recipe

_CHANNELS = 32


class Network(nn.Module):
    table: Tensor
    relations: nn.Parameter

    def penalise(self, rows: Tensor, uses: Tensor, asked: Tensor, gradient: Tensor) -> None:
        """Add the regulariser's gradients, given how many cases use each row and each question."""

    def weights(self, state: dict[str, Tensor]) -> dict[str, Tensor]:
        """A state of this network, under the names that the NumPy model reads."""
        return {"entities" if name == "table" else name: value for name, value in state.items()}


class ComplExNetwork(Network):
    def __init__(self, entities: int, questions: int, recipe: Recipe) -> None:
        super().__init__()
        self.recipe = recipe
        self.register_buffer("table", 1e-3 * torch.randn(entities, 2 * recipe.dimensions))
        # Relations start near the identity, so that linked entities of any kind grow alike and
        # their cosine similarity has a meaning.
        relations = 0.1 * torch.randn(questions, 2 * recipe.dimensions)
        relations[:, : recipe.dimensions] += 0.5
        self.relations = nn.Parameter(relations)

    def forward(self, anchors: Tensor, questions: Tensor) -> Tensor:
        a, b = anchors.chunk(2, dim=1)
        c, d = self.relations.index_select(0, questions).chunk(2, dim=1)
        return torch.cat([a * c - b * d, a * d + b * c], dim=1)

    def penalise(self, rows: Tensor, uses: Tensor, asked: Tensor, gradient: Tensor) -> None:
        """N3 (Lacroix et al. 2018): the cubed modulus of each number in each case."""
        assert self.relations.grad is not None
        for values, counts, total in (
            (rows, uses, gradient),
            (self.relations, asked, self.relations.grad),
        ):
            real, imaginary = values.chunk(2, dim=1)
            slope = (real * real).addcmul_(imaginary, imaginary).sqrt_()
            slope *= 3 * self.recipe.regularisation * counts[:, None]
            total.unflatten(1, (2, -1)).addcmul_(values.unflatten(1, (2, -1)), slope[:, None])


class ConvENetwork(Network):
    """The last column of the table is each entity's bias."""

    def __init__(self, entities: int, questions: int, recipe: Recipe) -> None:
        super().__init__()
        self.recipe = recipe
        size = recipe.dimensions
        height, width = self.shape = image_shape(size)
        self.register_buffer("table", functional.pad(0.03 * torch.randn(entities, size), (0, 1)))
        self.relations = nn.Parameter(0.03 * torch.randn(questions, size))
        self.image_norm = nn.BatchNorm2d(1, NORM_EPSILON)
        self.convolution = nn.Conv2d(1, _CHANNELS, KERNEL)
        self.map_norm = nn.BatchNorm2d(_CHANNELS, NORM_EPSILON)
        features = _CHANNELS * (2 * height - KERNEL + 1) * (width - KERNEL + 1)
        self.projection = nn.Linear(features, size)
        self.query_norm = nn.BatchNorm1d(size, NORM_EPSILON)

    def forward(self, anchors: Tensor, questions: Tensor) -> Tensor:
        count, (height, width) = len(anchors), self.shape
        image = torch.cat([anchors[:, :-1], self.relations.index_select(0, questions)], dim=1)
        image = self.image_norm(image.view(count, 1, 2 * height, width))
        image = functional.dropout(image, self.recipe.image_dropout)
        with torch.autocast(anchors.device.type, torch.bfloat16, has_bfloat16(anchors.device)):
            maps = self._feature_maps(image)
            hidden = self.projection(maps.flatten(1))
        hidden = functional.dropout(hidden.float(), self.recipe.hidden_dropout)
        return functional.pad(self.query_norm(hidden).relu(), (0, 1), value=1.0)

    def _feature_maps(self, image: Tensor) -> Tensor:
        """Convolution, batch normalisation, channel dropout and ReLU, with channels last.

        The maps are 32 times the size of the image, so passes over them set the speed. The first
        three steps are linear in the image's patches: their statistics follow from the patches'
        covariance, and all three fold into one small kernel for each query.
        """
        norm, count = self.map_norm, len(image)
        height, width = (side - KERNEL + 1 for side in image.shape[2:])
        shifts = [(down, right) for down in range(KERNEL) for right in range(KERNEL)]
        planes = [image[:, 0, y : y + height, x : x + width] for y, x in shifts]
        patches = torch.stack([*planes, torch.ones_like(planes[0])], dim=1).flatten(2)
        with torch.autocast(image.device.type, enabled=False):
            moments = (patches @ patches.mT).mean(0) / patches.shape[2]
            centre = moments[-1, :-1]
            covariance = moments[:-1, :-1] - torch.outer(centre, centre)
            kernels = self.convolution.weight.flatten(1)
            mean, variance = kernels @ centre, (kernels @ covariance * kernels).sum(1)
            norm.get_buffer("running_mean").lerp_(
                (mean + self.convolution.get_parameter("bias")).detach(), 0.1
            )
            norm.get_buffer("running_var").lerp_(variance.detach(), 0.1)
            scale = norm.weight * (variance + norm.eps).rsqrt()
            folded = torch.cat([kernels.T * scale, (norm.bias - mean * scale)[None]])
        kept = functional.dropout(image.new_ones(count, 1, _CHANNELS), self.recipe.map_dropout)
        return (patches.mT @ (folded * kept)).relu_()

    def weights(self, state: dict[str, Tensor]) -> dict[str, Tensor]:
        table = state["table"]
        return super().weights(state) | {"entities": table[:, :-1], "biases": table[:, -1]}


NETWORKS = {"ComplEx": ComplExNetwork, "ConvE": ConvENetwork}
