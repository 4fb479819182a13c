"""Train the four models of Figure 8 of Bowles et al., one shard for each seed."""

import itertools
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from contextbook.errors import InputError
from contextbook.learning import draw_games, features, win_probabilities
from contextbook.learning.circuits import Circuit
from contextbook.learning.models import circuit_model, surrogate_model
from contextbook.learning.search import widest_behaviours
from contextbook.learning.training import Fit, Model, train
from contextbook.operational import ConservationLaw, exact_test, inscribed_eta, kl_divergence
from contextbook.runs.execute import Job, execute_missing
from contextbook.runs.store import Arrays, command_line, writing

__all__ = ["run_rps"]

MODELS = ("biased", "generic", "surrogate-1", "surrogate-2")
DATA = {"train_size": 1500, "train_seed": 999, "test_size": 10_000, "test_seed": 1000}
Encoding = Callable[[NDArray[np.float64]], NDArray[np.float64]]


def test_strategies() -> NDArray[np.float64]:
    return draw_games(DATA["test_size"], DATA["test_seed"]).strategies


def paper_model(name: str, inputs: NDArray[np.float64], protocol: str = "paper") -> Model:
    if name.startswith("surrogate"):
        return surrogate_model(inputs, layers=int(name[-1]))
    return circuit_model(Circuit(name, protocol=protocol))


def contextuality(fit: Fit, encode: Encoding, checkpoint: int = -1) -> dict[str, Any]:
    """The exact test of a zero-sum model, on the test strategies and on a search of them all."""
    test = test_strategies()

    def behaviours(strategies: NDArray[np.float64]) -> NDArray[np.float64]:
        return fit.predict(encode(strategies), checkpoint)

    tables = {"test": behaviours(test)}
    tables["search"] = np.vstack([tables["test"], widest_behaviours(behaviours)])
    found: dict[str, Any] = {}
    for name, table in tables.items():
        verdict = exact_test(table, bias=ConservationLaw.zero_sum(3), tolerance=0)
        found |= {f"stretch_{name}": verdict.stretch, f"eta_{name}": inscribed_eta(table)}
    return found


def train_shard(protocol: str, name: str, penalty: float, seed: int, steps: int) -> Arrays:
    games, test = draw_games(DATA["train_size"], DATA["train_seed"]), test_strategies()
    inputs = features(games.strategies)
    model = paper_model(name, inputs, protocol)
    fit = train(model, inputs, games.labels, steps=steps, seed=seed, penalty=penalty)
    # The released notebook scales its training inputs by π/2, but not its test inputs.
    encode = partial(features, scale=np.pi / 2 if protocol == "paper" else 1)
    final = fit.parameters()
    errors = kl_divergence(win_probabilities(test), fit.predict_history(encode(test)))
    fields = {
        "protocol": protocol,
        "model": name,
        "penalty": penalty,
        "seed": seed,
        "steps": fit.steps,
        "train_nll": fit.train_nll,
        "test_kl": errors.mean(axis=1),
    }
    fields |= final if isinstance(final, dict) else {"angles": final}
    if name == "biased":
        fields |= contextuality(fit, encode)
    return {key: np.asarray(value) for key, value in fields.items()}


def run_rps(
    out: str | Path,
    *,
    protocol: Sequence[str] = ("paper",),
    model: Sequence[str] = MODELS,
    seeds: int = 20,
    steps: int = 2000,
    penalty: Sequence[float] = (0,),
    scheduler: str | None = None,
) -> None:
    """Train every combination of the protocols, models and penalties into the folder `out`.

    The arguments are the flags of `contextbook run rps`.
    """
    if set(protocol) - {"paper", "released"} or set(model) - set(MODELS):
        raise InputError(
            f"Give lists of protocols (paper, released) and models ({', '.join(MODELS)})."
        )
    if not (1 <= seeds <= 1000 and steps >= 1 and all(0 <= p <= 100 for p in penalty)):
        raise InputError(
            "Ask for 1 to 1,000 seeds, at least one step, and penalties from 0 to 100."
        )
    flags = {
        "protocol": protocol,
        "model": model,
        "seeds": seeds,
        "steps": steps,
        "penalty": penalty,
    }
    jobs = [
        Job(f"{p}-{m}-penalty{w:g}-seed{s:03d}", 1, partial(train_shard, p, m, float(w), s, steps))
        for s, p, m, w in itertools.product(range(seeds), protocol, model, penalty)
    ]
    command = command_line("rps", {"out": Path(out).name, **flags})
    with writing(out, "rps", {"steps": steps, **DATA}, command) as run:
        execute_missing(run, jobs, "models", scheduler)
