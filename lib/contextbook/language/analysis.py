"""From scored pairs to the rates, figures and tables of Lo et al., a slice at a time."""

import itertools
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import ArrayLike, NDArray
from scipy import special, stats

from contextbook.language.schema import INSTANCES, TRIPLES, Instance
from contextbook.tables.prlike import PRLikeMeasures, prism_measures

TARGETS = ("signalling_fraction", "direct_influence")
PERCENTILES = (0, 10, 20, 30, 40, 50, 60, 70, 80, 90, 95, 99, 99.5, 99.9)
RANK_SAMPLE = 500_000
DEGREE = 10
BINS = 200
_SLICE = 5000
# Every feature is the same for the six orders of a set of three adjectives.
_SETS = list(itertools.combinations(range(5), 3))
_SET_OF = np.array([_SETS.index(tuple(sorted(triple))) for triple in TRIPLES.tolist()])
Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False, repr=False)
class ScoredPairs:
    """One row per noun pair. `words` and `counts` cover two nouns, then five adjectives."""

    words: NDArray[np.str_]
    counts: NDArray[np.int64]
    gaps: NDArray[np.float32]
    cosine: NDArray[np.float32]
    percentile: NDArray[np.float32]
    norms: NDArray[np.float32]
    distance: NDArray[np.float32]
    bias_difference: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.gaps)

    def __getitem__(self, rows: Any) -> "ScoredPairs":
        return ScoredPairs(*(getattr(self, field.name)[rows] for field in fields(self)))

    def instance_gaps(self) -> Floats:
        """The logit gaps by pair, instance (60) and context (3)."""
        return self.gaps[:, INSTANCES].astype(float)

    def measures(self) -> PRLikeMeasures:
        """SF, Δ and both verdicts, by pair and instance."""
        return prism_measures(self.instance_gaps())

    def instance(self, pair: int, number: int) -> Instance:
        words, gaps = self.words[pair], self.gaps[pair, INSTANCES[number]]
        nouns, adjectives = words[:2].tolist(), words[2:][TRIPLES[number]].tolist()
        return Instance(tuple(nouns), tuple(adjectives), tuple(gaps.tolist()))


def rate_interval(verdicts: ArrayLike, seed: int = 0) -> tuple[float, float]:
    """A 95% interval for the share of true verdicts, resampling rows: that is, whole pairs."""
    hits = np.asarray(verdicts)
    pairs, each = hits.shape
    shares = np.bincount(np.count_nonzero(hits, axis=1), minlength=each + 1) / pairs
    unseen = 1 - 0.025 ** (1 / pairs)  # a bootstrap cannot imagine what it has not met
    if shares[0] == 1 or shares[-1] == 1 or pairs == 1:
        return (0.0, 1.0) if pairs == 1 else (0.0, unseen) if shares[0] else (1 - unseen, 1.0)
    draws = np.random.default_rng(seed).multinomial(pairs, shares, 2000)
    low, high = np.quantile(draws @ np.arange(each + 1) / (pairs * each), [0.025, 0.975])
    return float(low), float(high)


def _rates(sheaf: NDArray[np.bool_], cbd: NDArray[np.bool_], seed: int) -> dict[str, Any]:
    rates: dict[str, Any] = {"pairs": len(sheaf), "instances": sheaf.size}
    for name, hits in (("sheaf", sheaf), ("cbd", cbd)):
        count = int(np.count_nonzero(hits))
        rates |= {f"{name}_count": count, f"{name}_rate": count / hits.size}
        rates[f"{name}_interval"] = rate_interval(hits, seed)
    return rates


def _entropy(counts: NDArray[np.int64]) -> Floats:
    return special.entr(counts / counts.sum(axis=-1, keepdims=True)).sum(axis=-1) / np.log(2)


def _features(scored: ScoredPairs) -> dict[str, Floats]:
    """Each feature by pair and set of three adjectives."""
    by_pair: dict[str, NDArray[Any]] = {
        "nouns_entropy": _entropy(scored.counts[:, :2]),
        "distance": scored.distance,
        "bias_difference": scored.bias_difference,
        "absolute_bias_difference": np.abs(scored.bias_difference),
    }
    shape = len(scored), len(_SETS)
    found = {k: np.broadcast_to(v.astype(float)[:, None], shape) for k, v in by_pair.items()}
    return found | {"adjectives_entropy": _entropy(scored.counts[:, 2:][:, _SETS])}


def _r_squared(feature: Floats, means: Floats, variances: Floats) -> Floats:
    """R² of least squares on every instance, by degree and target, from the sets' means."""
    low, span = feature.min(), np.ptp(feature) or 1
    gram, moments = np.zeros((DEGREE + 1, DEGREE + 1)), np.zeros((DEGREE + 1, len(TARGETS)))
    for start in range(0, len(feature), _SLICE):
        rows = slice(start, start + _SLICE)
        basis = legendre.legvander(2 * (feature[rows].ravel() - low) / span - 1, DEGREE)
        gram += basis.T @ basis
        moments += basis.T @ means[rows].reshape(-1, len(TARGETS))
    explained = [
        (moments[:n] * np.linalg.lstsq(gram[:n, :n], moments[:n], rcond=1e-14)[0]).sum(axis=0)
        for n in range(2, DEGREE + 2)
    ]
    return np.array(explained) / feature.size / np.maximum(variances, 1e-300)


def _correlations(x: Floats, means: Floats, variance: float, few: tuple[Floats, Floats]) -> Any:
    if not (np.ptp(few[0]) and np.ptp(few[1])):
        return dict.fromkeys(("kendall", "spearman", "pearson"))
    return {
        "kendall": float(stats.kendalltau(*few).statistic),
        "spearman": float(stats.spearmanr(*few).statistic),
        "pearson": float((x * means).mean() / (x.std() * np.sqrt(variance))),
    }


def summarise(scored: ScoredPairs, seed: int = 0) -> dict[str, Any]:
    """The rates, and the data of Figures 5 to 7, 10 and 11 and Tables 3 to 6."""
    values = np.empty((len(scored), len(TRIPLES), len(TARGETS)), np.float32)
    sheaf, cbd = np.empty((2, len(scored), len(TRIPLES)), bool)
    means, squares = np.empty((len(scored), len(_SETS), len(TARGETS))), np.zeros(len(TARGETS))
    plane, histograms = np.zeros(BINS**2, np.intp), np.zeros((2, 60), int)
    averaging = (np.arange(len(_SETS))[:, None] == _SET_OF) / 6
    for start in range(0, len(scored), _SLICE):
        rows = slice(start, start + _SLICE)
        measures = scored[rows].measures()
        both = np.stack([measures.signalling_fraction, measures.direct_influence], axis=-1)
        values[rows], means[rows] = both, averaging @ both
        sheaf[rows], cbd[rows] = measures.sheaf_contextual, measures.cbd_contextual
        squares += np.einsum("pit,pit->t", both, both)
        unit = (both / (1, 6)).reshape(-1, 2).clip(0, 1 - 1e-12)
        fine = (unit * BINS).astype(int)
        plane += np.bincount(fine[:, 0] * BINS + fine[:, 1], minlength=BINS**2)
        coarse = (unit * 60).astype(int)
        coarse[cbd[rows].ravel() & (coarse[:, 1] == 20), 1] = 19  # Δ may have rounded up to 2
        histograms += [np.bincount(column, minlength=60) for column in coarse.T]
    centre = means.mean(axis=(0, 1))
    variances = squares / sheaf.size - centre**2
    means -= centre
    sample = np.random.default_rng(seed).choice(sheaf.size, min(sheaf.size, RANK_SAMPLE), False)
    pair, number = np.divmod(sample, len(TRIPLES))
    correlations, r_squared = {}, {}
    for name, feature in _features(scored).items():
        r_squared[name] = dict(
            zip(TARGETS, _r_squared(feature, means, variances).T.tolist(), strict=True)
        )
        few = feature[pair, _SET_OF[number]]
        correlations[name] = {
            target: _correlations(
                feature, means[..., k], variances[k], (few, values[pair, number, k].astype(float))
            )
            for k, target in enumerate(TARGETS)
        }
    above = {level: scored.percentile >= level for level in PERCENTILES}
    return _rates(sheaf, cbd, seed) | {
        "histograms": dict(zip(TARGETS, histograms.tolist(), strict=True)),
        "plane": [[*divmod(int(i), BINS), int(plane[i])] for i in np.flatnonzero(plane)],
        "correlations": correlations,
        "rank_sample": {"instances": len(sample), "seed": seed},
        "r_squared": r_squared,
        "by_similarity": [
            {"percentile": level, **_rates(sheaf[kept], cbd[kept], seed)}
            for level, kept in above.items()
            if kept.any()
        ],
    }
