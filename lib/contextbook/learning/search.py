"""Search the whole strategy space for a model's most extreme behaviours."""

import itertools
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from contextbook.learning.game import ACTIONS, pure_strategy
from contextbook.operational import to_plane

Floats = NDArray[np.float64]


def widest_behaviours(behaviours: Callable[[Floats], Floats], seed: int = 0) -> Floats:
    """The behaviours that reach furthest in each of 48 directions of the hexagon.

    It tries the 27 pure strategies and 10,000 lopsided ones, then climbs from the best.
    """
    random = np.random.default_rng(seed)
    pure = [pure_strategy("".join(actions)) for actions in itertools.product(ACTIONS, repeat=3)]
    strategies = np.concatenate([pure, random.dirichlet([0.3] * 3, (10_000, 3))])
    turns = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    directions = np.array([np.cos(turns), np.sin(turns)])
    for step in np.geomspace(0.3, 0.01, 12):
        best = strategies[(to_plane(behaviours(strategies)) @ directions).argmax(axis=0)]
        nearby = (best + random.normal(0, step, (40, *best.shape))).clip(1e-12).reshape(-1, 3, 3)
        strategies = np.concatenate([best, nearby / nearby.sum(axis=2, keepdims=True)])
    found = behaviours(strategies)
    return found[(to_plane(found) @ directions).argmax(axis=0)]
