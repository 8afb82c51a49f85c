import pytest

import graphs
from engine.errors import InputError
from engine.limits import Limits
from graphs.generators import FAMILIES, registry


def test_a_marked_function_becomes_a_family_with_its_own_parameters(monkeypatch):
    monkeypatch.setattr(registry, "FAMILIES", {})

    @registry.family("Two rails and n rungs")
    def ladder(n):
        return graphs.grid(n, 2)

    family = registry.FAMILIES["ladder"]
    assert (family.description, family.parameters) == ("Two rails and n rungs", ("n",))
    assert family.build({"n": 4}, Limits()).m == 10
    with pytest.raises(InputError, match="8 vertices: the limit is 7"):
        family.build({"n": 4}, Limits(vertices=7))


def test_a_random_graph_is_refused_by_its_expected_edges():
    arguments = {"n": 10, "groups": 3, "p": 0.2, "q": 0.1, "seed": 0}  # 135 pairs within, and 300 between
    with pytest.raises(InputError, match="57 edges: the limit is 56"):
        FAMILIES["planted"].build(arguments, Limits(edges=56))
