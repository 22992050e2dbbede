import numpy as np
import pytest
import torch
from torch.nn import functional

from placeweave.embedding import networks, steps
from placeweave.embedding.batches import Batches
from placeweave.embedding.recipes import recipe_for
from tests.embedding.graphs import clubs

GRAPH = clubs()
NO_DROPOUT = {"image_dropout": 0.0, "map_dropout": 0.0, "hidden_dropout": 0.0}


@pytest.fixture(autouse=True)
def _float32(monkeypatch):
    """Also the path of a processor without bfloat16."""
    for module in (networks, steps):
        monkeypatch.setattr(module, "has_bfloat16", lambda device: False)


def plain_queries(network, anchors, questions):
    relations = network.relations[questions]
    if isinstance(network, networks.ComplExNetwork):
        product = torch.complex(*anchors.chunk(2, 1)) * torch.complex(*relations.chunk(2, 1))
        return torch.cat([product.real, product.imag], 1)
    image = torch.cat([anchors[:, :-1], relations], 1).view(len(anchors), 1, -1, network.shape[1])
    maps = network.map_norm(network.convolution(network.image_norm(image))).relu()
    hidden = network.query_norm(network.projection(maps.permute(0, 2, 3, 1).flatten(1)))
    return functional.pad(hidden.relu(), (0, 1), value=1.0)


@pytest.mark.parametrize("model", ["ComplEx", "ConvE"])
@pytest.mark.parametrize("negatives", [8, 512], ids=["sampled", "whole pools"])
def test_gradients_are_those_of_autograd_on_the_plain_model(model, negatives):
    recipe = recipe_for(model, dimensions=12, negatives=negatives, **NO_DROPOUT)
    torch.manual_seed(0)
    network = networks.NETWORKS[model](len(GRAPH.entities), 6, recipe)
    network.table.normal_(std=0.5)
    batch = next(Batches(GRAPH, recipe, {}).epoch(np.random.default_rng(0)))
    loss, touched, _, gradient = steps.Stepper(network, recipe).gradients(batch)
    fast = {name: p.grad for name, p in network.named_parameters() if p.grad is not None}

    network.zero_grad()
    table = network.table.clone().requires_grad_()
    queries = plain_queries(network, table[batch.anchors], batch.questions)
    expected = 0
    for tile in batch.tiles:
        scores = queries[tile.queries] @ table[tile.columns.copy()].T
        if tile.offsets is not None:
            scores = scores + torch.tensor(tile.offsets)
        expected -= scores.log_softmax(1)[tile.case_rows, tile.case_columns].sum()
    anchors, questions = batch.anchors.repeat(batch.sizes), batch.questions.repeat(batch.sizes)
    factors = (
        torch.cat([table[anchors], network.relations[questions], table[batch.answers]])
        if model == "ComplEx"
        else torch.zeros(1, 2)
    )
    penalty = recipe.regularisation * (torch.complex(*factors.chunk(2, 1)).abs() ** 3).sum()
    (expected + penalty).backward()

    close = {"rtol": 1e-3, "atol": 1e-3}
    torch.testing.assert_close(loss, expected, **close)
    torch.testing.assert_close(
        torch.zeros_like(table).index_add(0, touched, gradient), table.grad, **close
    )
    for name, value in fast.items():
        torch.testing.assert_close(value, network.get_parameter(name).grad, **close)


@pytest.mark.parametrize(
    ("name", "kind"), [("adam", torch.optim.Adam), ("adagrad", torch.optim.Adagrad)]
)
def test_parameters_move_as_under_pytorchs_optimiser(name, kind):
    recipe = recipe_for(dimensions=4, optimiser=name, rate=0.01)
    network = networks.ComplExNetwork(len(GRAPH.entities), 6, recipe)
    network.table.normal_()
    stepper, twin = steps.Stepper(network, recipe), network.relations.detach().clone()
    optimiser = kind([twin], lr=recipe.rate)
    for batch in Batches(GRAPH, recipe, {}).epoch(np.random.default_rng(0)):
        stepper.step(batch)
        twin.grad = network.relations.grad
        optimiser.step()
    torch.testing.assert_close(network.relations.detach(), twin, rtol=1e-3, atol=1e-4)
