import itertools

import numpy as np
import pytest
from contextbook import InputError
from contextbook import operational as op
from contextbook.operational import ONTIC_STATES, PAPER_EQUIVALENCES, VERTICES, ConservationLaw
from pytest import approx
from scipy.optimize import linprog, minimize


@pytest.mark.parametrize("seed", range(15))
def test_inscribed_eta_agrees_with_a_linear_program(seed):
    rows = np.random.default_rng(seed).dirichlet([0.2] * 6, 12) @ VERTICES
    reaches = []
    for corner in VERTICES:  # how far towards this corner can a mixture of the rows go?
        equations = np.vstack([np.c_[rows.T, 0.5 - corner], [1] * 12 + [0]])
        best = linprog([0] * 12 + [-1], A_eq=equations, b_eq=[0.5, 0.5, 0.5, 1])
        reaches.append(-best.fun if best.success else 0)
    assert op.inscribed_eta(rows) == approx(min(reaches), abs=1e-8)


@pytest.mark.parametrize("size", [1, 2, 3, 5, 9])
def test_unavoidable_error_agrees_with_an_optimiser(size):
    random = np.random.default_rng(size)
    rows, tests = (random.dirichlet([0.3] * 6, n) @ VERTICES for n in (size, 5))

    def least(truth):
        simplex = {
            "bounds": [(0, 1)] * size,
            "constraints": {"type": "eq", "fun": lambda w: w.sum() - 1},
        }
        return minimize(
            lambda w: op.kl_divergence(truth, w @ rows), np.ones(size) / size, tol=1e-12, **simplex
        ).fun

    assert op.unavoidable_error(rows, tests) == approx([*map(least, tests)], abs=1e-6)


def test_behaviours_must_be_in_the_hexagon():
    with pytest.raises(InputError, match="outside the hexagon"):
        op.inscribed_eta([[1, 1, 1]])


@pytest.mark.parametrize("seed", range(40))
def test_both_families_keep_the_equivalences_and_the_classical_one_the_bound(seed):
    random = np.random.default_rng(seed)
    angles, noise = random.normal([0, 120, 240], 3 * seed), random.random() * (seed % 2)
    nu = op.classical_distributions(random.random(6), angles, noise)
    assert nu.min() >= 0 and nu.sum(axis=1) == approx(1) and PAPER_EQUIVALENCES @ nu == approx(0)
    assert op.inequality_score(nu @ ONTIC_STATES) <= 2.5 + 1e-12
    qubit = op.qubit_behaviours(angles, noise)
    assert qubit.sum(axis=1) == approx(1.5) and PAPER_EQUIVALENCES @ qubit == approx(0)


def test_figure_4s_numbering_gives_equation_51():
    n1, _, n3, _, n5, _ = nu = np.random.default_rng(0).dirichlet([1] * 6, 6)
    halves = n1[[0, 3]].sum() + n3[[1, 4]].sum() - n5[[0, 1, 3, 4]].sum()
    printed = (n1 - n5)[[1, 2]].sum() + (n3 - n5)[[0, 5]].sum() + halves / 2 + 3 / 2
    assert op.inequality_score(nu @ ONTIC_STATES) == approx(printed)


@pytest.mark.parametrize(("players", "most"), [(2, 1), (3, 2), (4, 1)])
def test_a_payoff_law_is_a_coin(players, most):
    values = range(-most, most + 1)
    rounds = np.array([r for r in itertools.product(values, repeat=players) if sum(r) == 0])
    table = np.eye(len(values))[rounds + most].reshape(len(rounds), -1)
    weights, q = ConservationLaw.of_payoffs(values, players).equivalence([len(values)] * players)
    assert weights.min() == 0 and weights.sum() == approx(1)
    assert table @ weights == approx(q) and q == approx(1 / (2 * most + 1))


def test_a_law_with_negative_coefficients_uses_the_other_label():
    weights, q = ConservationLaw([1, -1], 0).equivalence([1, 1])
    assert weights.tolist() == [0.5, 0, 0, 0.5] and q == 0.5
