"""Classical surrogates (section 8.3 of Bowles et al.), trained without listing their features.

Gradient descent keeps the weights at w = ρ·w0 + Φᵀa, where Φ holds the training inputs'
Fourier features. So the outputs are ρ·Φw0 + Ka, with the Gram matrix K = ΦΦᵀ, and descent
on w is descent on (ρ, a) with ∂loss/∂output as the gradient of a. Adam would break this.
"""

import itertools
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax
from numpy.typing import ArrayLike, NDArray

from contextbook.errors import InputError
from contextbook.learning.training import Model

MAX_INPUTS = 10_000
MAX_LAYERS = 4


def half_spectrum(layers: int, reachable: bool = False) -> NDArray[np.int64]:
    """The frequencies of three features. The spectrum (95) is all pairs of these."""
    triples = np.array(list(itertools.product(range(-layers, layers + 1), repeat=3)))
    return triples[triples.sum(axis=1) == 0] if reachable else triples


def first_weights(size: int, tasks: int, seed: int) -> NDArray[np.float64]:
    """Appendix F's start for the cosine and the sine weights, with `size` triples a half."""
    return np.random.default_rng(seed).uniform(-1, 1, (2, size, size, tasks)) / (2 * size**2)


@jax.custom_vjp
def _expand(coefficients: Any, gram: Any) -> Any:
    return coefficients @ gram


# Differentiating in a would apply K a second time, which is not descent on w.
_expand.defvjp(lambda a, gram: (_expand(a, gram), None), lambda _, slope: (slope, None))


def _means(parameters: Any, prepared: Any) -> Any:
    gram, first = prepared
    outputs = jax.lax.stop_gradient(parameters["rho"]) * first + _expand(parameters["a"], gram)
    return jnp.clip(outputs, -1, 1).T


def surrogate_model(
    inputs: ArrayLike, layers: int = 2, *, reachable: bool = False, tasks: int = 3
) -> Model:
    """The surrogate (100), to be trained on exactly these rows of `features`.

    With `reachable`, it keeps only the frequencies that the biased circuit can produce.
    """
    anchors = np.asarray(inputs, dtype=float)
    if anchors.shape[1:] != (6,) or len(anchors) > MAX_INPUTS or not 1 <= layers <= MAX_LAYERS:
        raise InputError(
            f"A surrogate takes up to {MAX_INPUTS:,} rows of six features, "
            f"and 1 to {MAX_LAYERS} layers."
        )
    triples = half_spectrum(layers, reachable)

    def waves(z: NDArray[np.float64]) -> list[NDArray[np.complex128]]:
        return [np.exp(1j * (half @ triples.T)) for half in (z[:, :3], z[:, 3:])]

    def prepare(z: NDArray[np.float64], seed: int) -> Any:
        cosine, sine = first_weights(len(triples), tasks, seed)
        weights = (cosine - 1j * sine).reshape(len(triples), -1)
        known, grams, firsts = waves(anchors), [], []
        for start in range(0, len(z), 2000):
            new = waves(z[start : start + 2000])
            # Each factor is a product of three Dirichlet kernels, when the spectrum is full.
            one, two = (a.view(float) @ b.view(float).T for a, b in zip(known, new, strict=True))
            grams.append(jnp.asarray(one * two))
            partly = (new[0] @ weights).reshape(-1, len(triples), tasks)
            firsts.append(np.einsum("nbk,nb->kn", partly, new[1]).real)
        return jnp.hstack(grams), jnp.asarray(np.hstack(firsts))

    def init(_: np.random.Generator) -> Any:
        return {"rho": 1.0, "a": np.zeros((tasks, len(anchors)))}

    # The paper's two rates are close to one over the number of frequencies.
    rate = {27: 1e-3, 125: 1e-4}.get(len(triples), 1 / len(triples) ** 2)
    return Model(init, _means, optax.sgd, rate, prepare)
