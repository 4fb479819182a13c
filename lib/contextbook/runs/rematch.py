"""A fair rematch: one tuning budget for every model, chosen on validation games."""

import itertools
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from contextbook.errors import InputError
from contextbook.learning import draw_games, features, win_probabilities
from contextbook.learning.models import noncontextual_network, surrogate_model, zero_sum_network
from contextbook.learning.networks import zero_sum_linear
from contextbook.learning.surrogates import MAX_INPUTS
from contextbook.learning.training import Model, train
from contextbook.operational import kl_divergence
from contextbook.runs import rps
from contextbook.runs.execute import Job, execute_missing
from contextbook.runs.store import Arrays, command_line, writing

__all__ = ["run_rematch"]

BIAS_HOLDING = ("biased", "zero-sum", "noncontextual", "whole-strategy", "linear")
MODELS = (*rps.MODELS, "surrogate-reachable", *BIAS_HOLDING[1:])
RATE_FACTORS = (0.1, 0.3, 1, 3, 10, 30)
FIRST_SEEDS = {"train": 2000, "validation": 3000}


def _model(name: str, inputs: NDArray[np.float64]) -> Model:
    if name in rps.MODELS:
        return rps.paper_model(name, inputs)
    if name == "surrogate-reachable":
        return surrogate_model(inputs, reachable=True)
    if name == "linear":
        return zero_sum_linear(inputs.shape[1])
    return (noncontextual_network if name == "noncontextual" else zero_sum_network)(inputs)


def _whole(strategies: NDArray[np.float64]) -> NDArray[np.float64]:
    return strategies.reshape(-1, 9)


def tune_shard(name: str, size: int, data_set: int, steps: int) -> Arrays:
    """Train at each rate, keep the checkpoint that fits the validation games best, then test."""
    training, validation = (draw_games(size, seed + data_set) for seed in FIRST_SEEDS.values())
    encode: rps.Encoding = _whole if name == "whole-strategy" else features
    inputs = encode(training.strategies)
    model = _model(name, inputs)
    fits, losses = [], []
    for k, factor in enumerate(RATE_FACTORS):
        seed, rate = len(RATE_FACTORS) * data_set + k, factor * model.rate
        fits.append(train(model, inputs, training.labels, steps=steps, seed=seed, rate=rate))
        predicted = fits[-1].predict_history(encode(validation.strategies))
        # Against labels of 0 and 1, the divergence is the negative log likelihood.
        losses.append(kl_divergence(validation.labels > 0, predicted).mean(axis=1))
    choice, checkpoint = map(int, np.unravel_index(np.nanargmin(losses), np.shape(losses)))
    fit, test = fits[choice], rps.test_strategies()
    errors = kl_divergence(win_probabilities(test), fit.predict(encode(test), checkpoint))
    fields = {
        "model": name,
        "size": size,
        "data_set": data_set,
        "rate": RATE_FACTORS[choice] * model.rate,
        "step": fit.steps[checkpoint],
        "validation_nll": losses[choice][checkpoint],
        "test_kl": errors.mean(),
    }
    if name in BIAS_HOLDING:
        fields |= rps.contextuality(fit, encode, checkpoint)
    return {key: np.asarray(value) for key, value in fields.items()}


def run_rematch(
    out: str | Path,
    *,
    model: Sequence[str] = MODELS,
    size: Sequence[int] = (1500,),
    sets: int = 10,
    steps: int = 1000,
    scheduler: str | None = None,
) -> None:
    """Tune and test each model on `sets` training sets of each size, into the folder `out`.

    The arguments are the flags of `contextbook run rematch`.
    """
    if set(model) - set(MODELS):
        raise InputError(f"Give a list of models from {', '.join(MODELS)}.")
    most = MAX_INPUTS if any(name.startswith("surrogate") for name in model) else 200_000
    if not (1 <= sets <= 1000 and steps >= 1 and all(10 <= n <= most for n in size)):
        raise InputError(
            f"Ask for 1 to 1,000 sets, one step or more, and sizes from 10 to {most:,}."
        )
    jobs = [
        Job(f"{m}-size{n}-set{k:03d}", 1, partial(tune_shard, m, n, k, steps))
        for k, n, m in itertools.product(range(sets), size, model)
    ]
    settings = {"steps": steps, "rate_factors": RATE_FACTORS, "first_seeds": FIRST_SEEDS}
    settings |= {key: rps.DATA[key] for key in ("test_size", "test_seed")}
    flags = {"out": Path(out).name, "model": model, "size": size, "sets": sets, "steps": steps}
    with writing(out, "rematch", settings, command_line("rematch", flags)) as run:
        execute_missing(run, jobs, "models", scheduler)
