import networkx as nx
import pytest

import graphs
from engine.errors import InputError
from engine.limits import Limits
from graphs.convert import as_graph
from graphs.spectral.costs import affordable_count
from tests.graphs.support import read_back


def test_too_much_of_a_large_spectrum_is_refused():
    with pytest.raises(InputError, match="count=10"):
        graphs.spectrum(read_back(graphs.path(6000)))


def paths(*sizes):
    return as_graph(nx.disjoint_union_all(map(nx.path_graph, sizes)))


def test_the_default_count_follows_the_cost_of_the_components():
    limits = Limits(whole_spectrum=50)
    assert affordable_count(paths(50), False, limits) is None
    assert affordable_count(graphs.path(1000), False, limits) is None
    assert affordable_count(paths(39, 39), False, limits) is None  # 2·39³ < 50³ < 2·40³
    assert affordable_count(paths(40, 40), False, limits) == 2 + 9
    assert affordable_count(paths(39, 39), False, Limits(whole_spectrum=50, cells=3000)) == 2


def test_many_components_are_refused_by_their_total_size_and_work():
    for limits, cause in ((Limits(cells=299), "300 numbers"), (Limits(work=29_999), "30,000 operations")):
        with pytest.raises(InputError, match=cause):
            graphs.spectrum(paths(10, 10, 10), limits=limits)
