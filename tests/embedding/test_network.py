import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from placeweave.embedding.network import mean_closeness

NODES = 70
node = st.integers(0, NODES - 1)


@given(st.lists(st.tuples(node, node), min_size=1, max_size=120))
def test_closeness_agrees_with_networkx(links):
    graph = nx.empty_graph(NODES)
    graph.add_edges_from(links)
    expected = np.mean(list(nx.closeness_centrality(graph).values()))
    assert mean_closeness(np.array(links), NODES, sample=NODES) == pytest.approx(expected)
