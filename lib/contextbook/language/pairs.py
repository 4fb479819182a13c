"""The noun pairs that share five adjectives, in a seeded order."""

import hashlib
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from contextbook.errors import InputError
from contextbook.language.counts import Counts
from contextbook.language.schema import MAX_LENGTH

SHARED = 5
MAX_PAIRS = 100_000_000


@dataclass(frozen=True, eq=False)
class NounPairs:
    """`pairs` holds two indices into `nouns` per row; `matrix` counts noun by adjective."""

    nouns: list[str]
    adjectives: list[str]
    matrix: sparse.csr_array
    pairs: NDArray[np.int32]

    def __len__(self) -> int:
        return len(self.pairs)

    def shared(self, first: int, second: int) -> NDArray[np.int32]:
        """The five adjectives whose smaller count is largest; ties go to the larger sum."""
        m = self.matrix
        a, b = (slice(m.indptr[noun], m.indptr[noun + 1]) for noun in (first, second))
        both, i, j = np.intersect1d(m.indices[a], m.indices[b], True, return_indices=True)
        x, y = m.data[a][i], m.data[b][j]
        return both[np.lexsort((both, -(x + y), -np.minimum(x, y)))[:SHARED]]

    def words(self, position: int) -> list[str]:
        """The two nouns and five adjectives of one pair."""
        pair = self.pairs[position]
        return [self.nouns[n] for n in pair] + [self.adjectives[a] for a in self.shared(*pair)]

    def cosines(self, embeddings: NDArray[np.float32]) -> NDArray[np.float64]:
        """The cosine similarity of every pair, given one vector per noun."""
        unit = embeddings / np.linalg.norm(embeddings.astype(float), axis=1, keepdims=True)
        cosines = np.empty(len(self))
        for start in range(0, len(unit), 1024):
            rows = np.flatnonzero(self.pairs[:, 0] // 1024 == start // 1024)
            block = unit[start : start + 1024] @ unit.T
            cosines[rows] = block[self.pairs[rows, 0] - start, self.pairs[rows, 1]]
        return cosines


def _mix(x: NDArray[Any]) -> NDArray[np.uint64]:
    """Scramble 64-bit integers (the SplitMix64 finaliser)."""
    x = (x ^ (x >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ (x >> 27)) * np.uint64(0x94D049BB133111EB)
    return x ^ (x >> 31)


def find_pairs(
    counts: Counts, vocabulary: Collection[str] | None = None, seed: int = 0
) -> NounPairs:
    """All pairs of nouns in `vocabulary` that share at least five adjectives.

    Adjectives that differ only in case count as one, under the commoner spelling. A pair's
    place in the order, and which noun comes first, depend only on its words and the seed. So
    any prefix is a fair sample, and models with different vocabularies meet the same pairs.
    """
    totals: Counter[str] = Counter()
    for (adjective, _), count in counts.phrases.items():
        totals[adjective] += count
    spelling = {word.lower(): word for word in sorted(totals, key=lambda w: (totals[w], w))}
    kept = [
        (noun, spelling[adjective.lower()], count)
        for (adjective, noun), count in counts.phrases.items()
        if (vocabulary is None or noun in vocabulary) and len(adjective) <= MAX_LENGTH
    ]
    nouns, rows = np.unique([phrase[0] for phrase in kept], return_inverse=True)
    adjectives, columns = np.unique([phrase[1] for phrase in kept], return_inverse=True)
    values = np.array([phrase[2] for phrase in kept], dtype=np.int64)
    matrix = sparse.csr_array((values, (rows, columns)), shape=(len(nouns), len(adjectives)))
    present = (matrix > 0).astype(np.int32)
    blocks = [np.empty((0, 2), np.int32)]
    for start in range(0, len(nouns), 512):
        overlap = (present[start : start + 512] @ present.T).toarray()
        blocks.append(
            (np.argwhere(np.triu(overlap >= SHARED, start + 1)) + (start, 0)).astype("i4")
        )
        if sum(map(len, blocks)) > MAX_PAIRS:
            raise InputError(f"These counts give over {MAX_PAIRS:,} pairs. Drop rare phrases.")
    pairs = np.concatenate(blocks)
    digests = b"".join(hashlib.sha256(f"{seed} {noun}".encode()).digest()[:8] for noun in nouns)
    hashes = np.frombuffer(digests, "<u8")
    keys = _mix(hashes[pairs[:, 0]] + hashes[pairs[:, 1]])
    pairs = np.where((keys & 1).astype(bool)[:, None], pairs[:, ::-1], pairs)
    return NounPairs(nouns.tolist(), adjectives.tolist(), matrix, pairs[np.argsort(keys)])
