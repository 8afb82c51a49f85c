import numpy as np
import pytest

from engine.errors import InputError
from engine.risk.curves import simulation
from engine.risk.curves.api import MODELS
from tui.core.context import Context
from tui.core.messages import with_flags
from tui.labs.tradeoff import LAB


def run(context=None, **values):
    return LAB.run(LAB.params.parse(values), context or Context())


@pytest.mark.parametrize("seed", range(3))
def test_the_first_chart_is_a_clear_u(seed):
    test = run(seed=seed).table("risk")["test"]
    assert min(test[0], test[-1]) > 1.6 * test.min()


def test_closed_forms_in_fixed_design():
    poly = run(model="poly", truth="linear", sigma=0.5, n=20, max_degree=19).table("risk")
    assert poly["variance"] == pytest.approx(0.25 * np.arange(1, 21) / 20)
    assert not poly["bias2"][1:].any()
    assert not poly["test_se"].any()
    assert (poly["train"][-1], poly["test"][-1]) == (0, pytest.approx(0.5))
    knn = run(sigma=0.5, n=20).table("risk")
    assert knn["variance"] == pytest.approx(0.25 / np.arange(20, 0, -1))


def test_the_mean_of_random_labels_has_its_closed_form():
    risk = run(model="poly", max_degree=0, design="random", truth="step", sigma=1, n=10, trials=4000).table(
        "risk"
    )
    assert risk["bias2"][0] == pytest.approx(1, abs=0.01)
    assert abs(risk["test"][0] - (1 + 1 + 2 / 10)) < 4 * risk["test_se"][0] < 0.02


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("design", ["fixed", "random"])
def test_the_parts_add_up_in_every_view(model, design):
    result = run(model=model, design=design, trials=30)
    risk = result.table("risk")
    assert risk["test"] == pytest.approx(risk["noise"] + risk["bias2"] + risk["variance"])
    (chart,) = LAB.view("pointwise", result.params).draw(result, 3, Context()).panels
    _, weights = result.data.problem.test_points(15)
    assert chart.layers[-1].y @ weights == pytest.approx(risk["test"][3])


def test_the_numbers_do_not_depend_on_batches(monkeypatch):
    whole = run(model="kernel", design="random", trials=40).table("risk")
    monkeypatch.setattr(simulation, "BATCH_CELLS", 20_000)
    for name, column in run(model="kernel", design="random", trials=40).table("risk").items():
        assert column == pytest.approx(whole[name], rel=1e-6)


def test_a_new_sigma_or_grid_reuses_the_factorisation(monkeypatch):
    context = Context()
    run(context, model="kernel", design="random")
    monkeypatch.setattr(np.linalg, "eigh", None)
    assert run(context, model="kernel", design="random", sigma=0.2, s_min=-12).summary[
        "noise"
    ] == pytest.approx(0.04)


def test_heavy_tails_are_said_and_clipped():
    result = run(model="poly", design="random", sigma=0.3, max_degree=25)
    assert "carry the mean" in result.notes[0]
    assert "From degree 25" in result.notes[1]
    (chart,) = LAB.views[0].draw(result, 0, Context()).panels
    assert chart.y.high < 1
    assert "median test" in [layer.label for layer in chart.layers]


@pytest.mark.parametrize(
    ("values", "both"),
    [
        ({"model": "poly", "max_degree": 10, "n": 10}, ("max-degree", "n (10)")),
        ({"model": "kernel", "s_min": 3, "s_max": 1}, ("s-min", "s-max")),
        ({"design": "random", "trials": 1}, ("trials", "design")),
        ({"design": "random", "model": "kernel", "n": 2000, "trials": 10_000}, ("trials", "n")),
    ],
)
def test_a_conflict_names_both_fields(values, both):
    with pytest.raises(InputError) as error:
        run(**values)
    assert all(f"--{name}" in with_flags(error.value.message) for name in both)


def test_a_kernel_of_zeros_with_a_tiny_penalty_fits_zero():
    risk = run(model="kernel", kernel="linear", n=1, lam=1e-300, truth="step").table("risk")
    assert (risk["bias2"][0], risk["variance"][0]) == (1, 0)


def test_first_estimates_are_the_results_of_fewer_sets(monkeypatch):
    class Watching(Context):
        def estimate(self, compute, slow=False):
            estimates.append(compute())

    estimates = []
    monkeypatch.setattr(simulation, "BATCH_CELLS", 20_000)  # two sets
    run(Watching(), design="random", trials=6)
    for estimate, trials in zip(estimates, (2, 4), strict=True):
        assert estimate.table("risk")["test"] == pytest.approx(
            run(design="random", trials=trials).table("risk")["test"]
        )
    estimates.clear()
    LAB.view("sets", LAB.params()).draw(run(trials=20), 0, Watching())
    assert [picture.panels[0].title for picture in estimates] == [
        f"Errors of {sets} training sets" for sets in (8, 16)
    ]
