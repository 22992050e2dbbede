"""One step of training: cross-entropy over each query's candidates, on the rows that it touches."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from placeweave.arrays import Floats
from placeweave.devices import has_bfloat16
from placeweave.embedding.batches import Batch, Tile, padding
from placeweave.embedding.graph import Ids
from placeweave.embedding.networks import Network
from placeweave.embedding.recipes import Recipe

_EPSILON = 1e-10
_ADAM_BETAS = (0.9, 0.999)


class Stepper:
    def __init__(self, network: Network, recipe: Recipe) -> None:
        self.network, self._recipe = network, recipe
        self._device = network.table.device
        self._precision = torch.bfloat16 if has_bfloat16(self._device) else torch.float32
        self.moments = {"steps": torch.zeros((), dtype=torch.int64)}
        """The optimiser's state."""
        for name, values in [("table", network.table), *network.named_parameters()]:
            if recipe.optimiser == "adam":
                self.moments[f"{name}.first"] = torch.zeros_like(values)
                self.moments[f"{name}.second"] = torch.zeros_like(values)
            else:
                # One sum for a whole row of the table learns as well, for half the memory.
                shape = (len(values), 1) if name == "table" else values.shape
                self.moments[f"{name}.second"] = values.new_zeros(shape)

    def step(self, batch: Batch) -> Tensor:
        """Learn from a batch, and return its summed loss."""
        loss, touched, rows, gradient = self.gradients(batch)
        self.moments["steps"] += 1
        with torch.no_grad():
            self._update("table", rows, gradient, touched)
            self.network.table.index_copy_(0, touched, rows)
            for name, parameter in self.network.named_parameters():
                if parameter.grad is not None:
                    self._update(name, parameter, parameter.grad)
        return loss

    def gradients(self, batch: Batch) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The loss, the entities touched, their rows and those rows' gradient.

        The gradients of the network's parameters are left on them.
        """
        network = self.network
        used = np.zeros(len(network.table), bool)
        for entities in (batch.anchors, *(tile.columns for tile in batch.tiles)):
            used[entities] = True
        ids = np.flatnonzero(used)
        place = np.empty(len(used), np.int64)
        place[ids] = np.arange(len(ids))
        touched = self._tensor(ids)
        rows = network.table.index_select(0, touched)
        gradient = torch.zeros_like(rows)

        anchor_places = self._tensor(place[batch.anchors])
        anchors = rows.index_select(0, anchor_places).requires_grad_()
        network.zero_grad()
        queries = network(anchors, self._tensor(batch.questions.astype(np.int64)))
        with torch.no_grad():
            sizes = self._tensor(batch.sizes.astype(np.float32))[:, None]
            pull, loss = torch.empty_like(queries), queries.new_zeros(())
            for tile in batch.tiles:
                columns = self._tensor(place[tile.columns])
                tile_loss, pull[tile.queries], push = self._cross_entropy(
                    tile, queries[tile.queries], sizes[tile.queries], rows.index_select(0, columns)
                )
                gradient.index_add_(0, columns, push.float())
                loss += tile_loss
        queries.backward(pull.mul_(sizes))
        assert anchors.grad is not None
        with torch.no_grad():
            gradient.index_add_(0, anchor_places, anchors.grad)
            uses = np.bincount(place[batch.anchors], batch.sizes, len(ids))
            uses += np.bincount(place[batch.answers], minlength=len(ids))
            asked = np.bincount(batch.questions, batch.sizes, len(network.relations))
            network.penalise(
                rows, self._tensor(uses).float(), self._tensor(asked).float(), gradient
            )
        return loss, touched, rows, gradient

    def _cross_entropy(
        self, tile: Tile, queries: Tensor, sizes: Tensor, columns: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """A tile's loss, its gradient for each query and case, and its gradient for each column.

        Written out, this is three matrix products and one softmax. Autograd makes several more
        passes over the scores, which would take most of the time.
        """
        count, spare = len(queries), (0, 0, 0, padding(len(queries)))
        weighted = functional.pad((queries * sizes).to(self._precision), spare)
        columns = columns.to(self._precision)
        scores = functional.pad(queries.to(self._precision), spare) @ columns.T
        if tile.offsets is not None:
            scores += self._tensor(tile.offsets).to(self._precision)
        errors = scores.softmax(dim=1)
        cases = self._tensor(tile.case_rows), self._tensor(tile.case_columns)
        chances = errors[cases].float()
        errors[cases] = (chances - 1 / sizes[cases[0], 0]).to(self._precision)
        loss = -chances.clamp_min(_EPSILON).log().sum()
        return loss, (errors @ columns)[:count], errors.T @ weighted

    def _update(
        self, name: str, values: Tensor, gradient: Tensor, at: Tensor | None = None
    ) -> None:
        """Move `values`, which are the rows `at` of a table or else a whole parameter."""
        adam = self._recipe.optimiser == "adam"
        stored = [
            self.moments[f"{name}.{m}"] for m in (("second", "first") if adam else ("second",))
        ]
        moments = stored if at is None else [moment.index_select(0, at) for moment in stored]
        rate = self._recipe.rate
        if adam:
            (second, direction), (beta1, beta2) = moments, _ADAM_BETAS
            direction.lerp_(gradient, 1 - beta1)
            second.mul_(beta2).addcmul_(gradient, gradient, value=1 - beta2)
            steps = int(self.moments["steps"])
            rate *= (1 - beta2**steps) ** 0.5 / (1 - beta1**steps)
        else:
            (second,), direction = moments, gradient
            if at is None:
                second.addcmul_(gradient, gradient)
            else:
                second += gradient.norm(dim=1, keepdim=True).square_() / gradient.shape[1]
        values.addcdiv_(direction, second.sqrt().add_(_EPSILON), value=-rate)
        if at is not None:
            for whole, part in zip(stored, moments, strict=True):
                whole.index_copy_(0, at, part)

    def _tensor(self, array: Ids | Floats) -> Tensor:
        return torch.from_numpy(array).to(self._device)
