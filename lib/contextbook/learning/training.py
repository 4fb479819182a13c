"""One full-batch trainer for every model."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from numpy.typing import ArrayLike, NDArray

from contextbook.errors import InputError
from contextbook.operational.hexagon import KL_FLOOR

__all__ = ["Fit", "Model", "train"]


@dataclass(frozen=True)
class Model:
    """A model class: `init(random)` draws parameters, and `means(parameters, inputs)` gives
    the mean label, from −1 to 1, for each input and task.

    `prepare(inputs, seed)` does any work on the inputs that training need not repeat.
    """

    init: Callable[[np.random.Generator], Any]
    means: Callable[[Any, Any], Any]
    optimiser: Callable[[Any], Any] = optax.adam
    rate: float = 0.001
    prepare: Callable[[Any, int], Any] = lambda inputs, seed: inputs


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A trained model, with its parameters at each of `steps` stacked in `history`."""

    model: Model
    seed: int
    steps: NDArray[np.int64]
    history: Any
    train_nll: NDArray[np.float64]

    def parameters(self, checkpoint: int = -1) -> Any:
        return jax.tree.map(lambda stacked: stacked[checkpoint], self.history)

    def predict(self, inputs: ArrayLike, checkpoint: int = -1) -> NDArray[np.float64]:
        """P(+1) for each input and task."""
        prepared = self.model.prepare(np.asarray(inputs), self.seed)
        return _chances(_means(self.model.means, self.parameters(checkpoint), prepared))

    def predict_history(self, inputs: ArrayLike) -> NDArray[np.float64]:
        """P(+1) at every checkpoint, for each input and task."""
        prepared = self.model.prepare(np.asarray(inputs), self.seed)
        return _chances(_all_means(self.model.means, self.history, prepared))


def _chances(means: Any) -> NDArray[np.float64]:
    return ((1 + np.asarray(means, dtype=float)) / 2).clip(0, 1)


@partial(jax.jit, static_argnums=0)
def _means(means: Callable[..., Any], parameters: Any, inputs: Any) -> Any:
    return means(parameters, inputs)


@partial(jax.jit, static_argnums=0)
def _all_means(means: Callable[..., Any], history: Any, inputs: Any) -> Any:
    return jax.lax.map(lambda parameters: means(parameters, inputs), history)


@partial(jax.jit, static_argnums=(0, 1, 2, 3))
def _descend(
    means: Callable[..., Any],
    make_optimiser: Callable[..., Any],
    rounds: int,
    every: int,
    start: Any,
    inputs: Any,
    labels: Any,
    rate: float,
    penalty: float,
) -> tuple[Any, Any]:
    # The gradient of penalty × |w|² is added directly, which also suits the surrogates' form.
    optimiser = optax.chain(optax.add_decayed_weights(2 * penalty), make_optimiser(rate))

    def nll(parameters: Any) -> Any:
        likelihood = (1 + labels * means(parameters, inputs)) / 2
        return -jnp.log(jnp.maximum(likelihood, KL_FLOOR)).mean()

    def step(_: int, carry: Any) -> Any:
        parameters, state = carry
        updates, state = optimiser.update(jax.grad(nll)(parameters), state, parameters)
        return optax.apply_updates(parameters, updates), state

    def checkpoint(carry: Any, length: Any) -> Any:
        carry = jax.lax.fori_loop(0, length, step, carry)
        return carry, (carry[0], nll(carry[0]))

    lengths = jnp.array([0] + [every] * rounds)
    return jax.lax.scan(checkpoint, (start, optimiser.init(start)), lengths)[1]


def train(
    model: Model,
    inputs: ArrayLike,
    labels: ArrayLike,
    *,
    steps: int = 2000,
    seed: int = 0,
    rate: float | None = None,
    penalty: float = 0.0,
    checkpoints: int = 40,
) -> Fit:
    """Minimise the mean negative log likelihood (101), plus penalty × Σ parameter².

    Up to `checkpoints` evenly spaced steps are kept, besides the start. The arithmetic has
    JAX's current precision, which is float32 unless you change it.

    >>> coin = Model(lambda random: jnp.zeros(1), lambda w, x: jnp.tanh(w) * jnp.ones((len(x), 1)))
    >>> fit = train(coin, [[0]] * 4, [[1], [1], [1], [-1]], rate=0.05, steps=400)
    >>> fit.predict([[0]]).round(3).tolist()
    [[0.75]]
    """
    x, y = np.asarray(inputs), np.asarray(labels)
    if y.ndim != 2 or len(x) != len(y) or not np.isin(y, (-1, 1)).all():
        raise InputError("Labels must be +1 or −1, with a row per input and a column per task.")
    if steps < 1 or checkpoints < 1 or not penalty >= 0:
        raise InputError("Train for at least one step and checkpoint, with no negative penalty.")
    start = jax.tree.map(lambda p: jnp.asarray(p, float), model.init(np.random.default_rng(seed)))
    prepared = model.prepare(x, seed)
    if (shape := jax.eval_shape(model.means, start, prepared).shape) != y.shape:
        raise InputError(f"The model gives means of shape {shape}, for labels of shape {y.shape}.")
    rounds = max(n for n in range(1, checkpoints + 1) if steps % n == 0)
    settings = model.means, model.optimiser, rounds, steps // rounds
    rate = model.rate if rate is None else rate
    history, nll = _descend(*settings, start, prepared, y.astype(float), rate, float(penalty))
    return Fit(
        model, seed, np.arange(0, steps + 1, steps // rounds), history, np.asarray(nll, float)
    )
