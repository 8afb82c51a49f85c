from itertools import permutations

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from graphs.clustering.agreement import adjusted_rand, best_agreement, contingency_table, numbered_like
from graphs.graph import from_arcs

GROUPS = np.array([0, 0, 0, 1, 1, 1])


def with_attributes(**attributes):
    texts = {name: [letter.strip() for letter in letters] for name, letters in attributes.items()}
    return from_arcs("123456", np.arange(5), np.arange(1, 6), attributes=texts)


@pytest.mark.parametrize("seed", range(5))
def test_adjusted_rand_agrees_with_scikit_learn(seed):
    first, second = np.random.default_rng(seed).integers(0, seed + 1, (2, 40))
    assert adjusted_rand(first, second) == pytest.approx(adjusted_rand_score(first, second))


def test_the_attribute_that_agrees_best_is_chosen_and_blanks_are_left_out():
    agreement = best_agreement(with_attributes(poor="ababab", good="aa bb ", fair="aaaabb"), GROUPS)
    assert (agreement.attribute, agreement.adjusted_rand) == ("good", 1)


def test_names_and_constants_are_compared_only_when_asked_for():
    graph = with_attributes(name="abcdef", constant="aaaaaa")
    assert best_agreement(graph, GROUPS) is None
    assert best_agreement(graph, GROUPS, " NAME").attribute == "name"


def test_the_table_keeps_the_commonest_values_along_a_diagonal():
    table = contingency_table(with_attributes(kind="cb aab"), GROUPS, "kind", most_values=2)
    assert (table.values, table.counts.tolist(), table.distinct_values) == (["b", "a"], [[1, 1], [0, 2]], 3)


@pytest.mark.parametrize("seed", range(5))
def test_renumbering_matches_as_many_vertices_as_the_best_permutation(seed):
    groups, reference = np.random.default_rng(seed).integers(5, size=(2, 12))
    renumbered = numbered_like(groups, reference)
    most = max(np.sum(np.array(numbers)[groups] == reference) for numbers in permutations(range(5)))
    assert np.sum(renumbered == reference) == most
    assert adjusted_rand(renumbered, groups) == 1
