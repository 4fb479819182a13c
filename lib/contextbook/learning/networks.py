"""Small classical networks that keep the zero-sum bias exactly."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from numpy.typing import ArrayLike

from contextbook.learning.training import Model
from contextbook.operational import VERTICES


def _outputs(parameters: Any, inputs: Any) -> Any:
    hidden = jnp.tanh(inputs @ parameters["inner"] + parameters["shift"])
    return hidden @ parameters["outer"] + parameters["offset"]


def _zero_sum_head(outputs: Any) -> Any:
    centred = outputs - outputs.mean(axis=1, keepdims=True)
    return centred / jnp.maximum(1, jnp.abs(centred).max(axis=1, keepdims=True))


def _zero_sum(parameters: Any, inputs: Any) -> Any:
    return _zero_sum_head(_outputs(parameters, inputs))


def _linear(weights: Any, inputs: Any) -> Any:
    return _zero_sum_head(inputs @ weights)


def _triangle(parameters: Any, inputs: Any) -> Any:
    return jax.nn.softmax(_outputs(parameters, inputs)) @ (2 * VERTICES[::2] - 1)


def _network(inputs: ArrayLike, hidden: int, outputs: int, means: Any) -> Model:
    x = np.asarray(inputs, dtype=float)
    centre, spread = x.mean(axis=0), np.where(x.std(axis=0) > 0, x.std(axis=0), 1)

    def init(random: np.random.Generator) -> Any:
        return {
            "inner": random.normal(0, 0.5 / np.sqrt(x.shape[1]), (x.shape[1], hidden)),
            "shift": random.normal(0, 0.5, hidden),
            "outer": np.zeros((hidden, outputs)),
            "offset": np.zeros(outputs),
        }

    return Model(
        init, means, rate=0.003, prepare=lambda new, _: jnp.asarray((new - centre) / spread)
    )


def zero_sum_network(inputs: ArrayLike, hidden: int = 10, tasks: int = 3) -> Model:
    """One hidden layer, whose outputs g become z = g − mean(g), then z / max(1, max |z|).

    `inputs` only set the scale on which the network reads its inputs.
    """
    return _network(inputs, hidden, tasks, _zero_sum)


def zero_sum_linear(features: int, tasks: int = 3) -> Model:
    """The head of `zero_sum_network` on one matrix of weights, which start at zero."""
    return Model(lambda _: np.zeros((features, tasks)), _linear)


def noncontextual_network(inputs: ArrayLike, hidden: int = 10) -> Model:
    """The hidden layer of `zero_sum_network`, giving weights on the ontic states v1, v3 and v5."""
    return _network(inputs, hidden, 3, _triangle)
