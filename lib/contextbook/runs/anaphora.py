"""Score noun pairs with a masked language model: the experiment of Lo et al."""

import math
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from contextbook.errors import InputError
from contextbook.language.counts import read_counts
from contextbook.language.pairs import NounPairs, find_pairs
from contextbook.language.schema import BERT, SENTENCES, pair_sentences
from contextbook.language.scoring import Scorer, load_scorer
from contextbook.runs.execute import Job, execute
from contextbook.runs.results import load_pairs
from contextbook.runs.store import Arrays, command_line, writing

__all__ = ["run_anaphora"]

SHARD_PAIRS = 50


def score_pairs(scorer: Scorer, words: NDArray[np.str_]) -> NDArray[np.float32]:
    """The 40 logit gaps for each row of two nouns and five adjectives."""
    rows = words.tolist()
    sentences = [sentence for row in rows for sentence in pair_sentences(row[:2], row[2:])]
    tokens = np.repeat([list(map(scorer.noun_token, row[:2])) for row in rows], len(SENTENCES), 0)
    return scorer.gaps(sentences, tokens.tolist()).astype(np.float32).reshape(len(rows), -1)


def _shard(settings: dict[str, Any], device: str | None, known: Arrays) -> Arrays:
    scorer = load_scorer(settings["model"], device, settings["precision"])
    if scorer.revision != settings["revision"]:
        raise InputError(f"A worker has another revision of {settings['model']}. Update its cache.")
    nouns = known["words"][:, :2].tolist()
    tokens = np.array([list(map(scorer.noun_token, pair)) for pair in nouns])
    vectors, biases = scorer.embeddings[tokens], scorer.biases[tokens]
    gaps = score_pairs(scorer, known["words"])
    if not np.isfinite(gaps).all():
        raise InputError(f"The model overflows in {settings['precision']}. Use float32.")
    return known | {
        "gaps": gaps,
        "norms": np.linalg.norm(vectors, axis=2),
        "distance": np.linalg.norm(vectors[:, 0] - vectors[:, 1], axis=1),
        "bias_difference": biases[:, 0] - biases[:, 1],
    }


def _noun_sets(found: NounPairs, rows: NDArray[np.intp]) -> Iterator[frozenset[str]]:
    return (frozenset((found.nouns[i], found.nouns[j])) for i, j in found.pairs[rows].tolist())


def _sheaf_pairs(
    source: str | Path, found: NounPairs, chosen: NDArray[np.intp]
) -> NDArray[np.intp]:
    scored = load_pairs(source)
    nouns = scored.words[scored.measures().sheaf_contextual.any(axis=1), :2]
    wanted = set(map(frozenset, nouns.tolist()))
    return chosen[[pair in wanted for pair in _noun_sets(found, chosen)]]


def _check_source(out: str | Path, found: NounPairs, chosen: NDArray[np.intp]) -> None:
    """The settings hold only the source's name, and another run may have come to bear it."""
    stored = set(map(frozenset, load_pairs(out).words[:, :2].tolist()))
    if not stored <= set(_noun_sets(found, chosen)):
        raise InputError(
            f"{out} holds the sheaf-contextual pairs of a different run. Choose another folder."
        )


def _warn_if_days(scorer: Scorer, found: NounPairs, remaining: int) -> None:
    trial = np.array([found.words(0)] * (1 if scorer.device.type == "cpu" else 100))
    start = time.perf_counter()
    score_pairs(scorer, trial)
    if (days := remaining / len(trial) * (time.perf_counter() - start) / 86_400) >= 1:
        print(
            f"Scoring {remaining:,} pairs will take about {days:.1f} days on this device. "
            "For a fair sample, add --pairs 200; you can extend it later. "
            "You can also stop with Ctrl-C at any time and report on what is done.",
            file=sys.stderr,
        )


def run_anaphora(
    out: str | Path,
    *,
    pairs: int | None = None,
    subset: str = "uniform",
    model: str = BERT,
    counts: str | Path | None = None,
    seed: int = 0,
    swap: bool = False,
    sheaf_pairs_of: str | Path | None = None,
    precision: str = "float32",
    shard_pairs: int = SHARD_PAIRS,
    device: str | None = None,
    scheduler: str | None = None,
) -> None:
    """Score the first `pairs` pairs (by default all) into the folder `out`, resuming it.

    The arguments are the flags of `contextbook run anaphora`.
    """
    if subset not in ("uniform", "similar"):
        raise InputError("The subset must be uniform or similar.")
    if not 1 <= shard_pairs <= 1000 or (pairs is not None and pairs < 1):
        raise InputError("Ask for at least one pair, and 1 to 1,000 pairs in a shard.")
    phrases = read_counts(counts)
    scorer = load_scorer(model, "cpu" if scheduler else device, precision)
    nouns = sorted({noun for _, noun in phrases.phrases})
    vocabulary = scorer.whole_nouns(nouns) if nouns else {}
    found = find_pairs(phrases, vocabulary, seed)
    if not len(found):
        raise InputError("No two nouns that the model knows share five adjectives. Use more text.")
    cosine = found.cosines(scorer.embeddings[[vocabulary[noun] for noun in found.nouns]])
    rank = rankdata(-cosine, "ordinal")
    chosen = np.flatnonzero(rank <= math.ceil(len(found) / (100 if subset == "similar" else 1)))
    facts = {
        "all_pairs": len(found),
        "subset_pairs": len(chosen),
        "nouns": len(vocabulary),
        "nouns_skipped": len(nouns) - len(vocabulary),
        "corpus": phrases.provenance,
    }
    if sheaf_pairs_of:
        chosen = _sheaf_pairs(sheaf_pairs_of, found, chosen)
    eligible, chosen = chosen, chosen[:pairs]
    settings = {
        "model": model,
        "revision": scorer.revision,
        "counts_sha256": phrases.digest(),
        "subset": subset,
        "seed": seed,
        "swap": swap,
        "sheaf_pairs_of": Path(sheaf_pairs_of).stem if sheaf_pairs_of else None,
        "precision": precision,
        "shard_pairs": shard_pairs,
    }
    flags: dict[str, Any] = {
        "out": Path(out).name,
        "pairs": pairs,
        "counts": counts and Path(counts).name,
    }
    flags |= {
        key: value for key, value in settings.items() if key not in ("revision", "counts_sha256")
    }
    noun_counts, adjective_counts = found.matrix.sum(axis=1), found.matrix.sum(axis=0)

    def jobs(starts: list[int]) -> Iterator[Job]:
        for start in starts:
            rows = chosen[start : start + shard_pairs]
            both = found.pairs[rows][:, :: -1 if swap else 1]
            shared = np.array([found.shared(*pair) for pair in both])
            words = [
                [found.nouns[n] for n in ns] + [found.adjectives[a] for a in adjectives]
                for ns, adjectives in zip(both, shared, strict=True)
            ]
            known = {
                "words": np.array(words),
                "counts": np.hstack([noun_counts[both], adjective_counts[shared]]),
                "cosine": cosine[rows].astype(np.float32),
                "percentile": (100 * (1 - (rank[rows] - 0.5) / len(found))).astype(np.float32),
            }
            yield Job(f"pairs-{start:09d}", len(rows), partial(_shard, settings, device, known))

    with writing(out, "anaphora", settings, command_line("anaphora", flags), facts) as run:
        held = {name: len(arrays["gaps"]) for name, arrays in run.shards()}
        if sheaf_pairs_of and held:
            _check_source(out, found, eligible)
        sizes = {s: min(shard_pairs, len(chosen) - s) for s in range(0, len(chosen), shard_pairs)}
        missing = [s for s, size in sizes.items() if held.get(f"pairs-{s:09d}", 0) < size]
        remaining = sum(sizes[start] for start in missing)
        print(
            f"{len(chosen):,} of the {facts['subset_pairs']:,} {subset} pairs, "
            f"{remaining:,} to go. "
            f"Skipped {facts['nouns_skipped']:,} nouns that the model does not hold as one token.",
            file=sys.stderr,
        )
        if remaining > 5000 and not scheduler:
            _warn_if_days(scorer, found, remaining)
        execute(run, jobs(missing), len(chosen) - remaining, len(chosen), "pairs", scheduler)
