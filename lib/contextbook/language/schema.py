"""The PR-anaphora schema of Lo et al. (section 5): its sentences, and one scored instance."""

import itertools
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from contextbook.errors import InputError
from contextbook.tables import EmpiricalTable, pr_like_table, prism_measures
from contextbook.tables.prlike import PRLikeMeasures

BERT = "google-bert/bert-base-uncased"
MAX_LENGTH = 40
MASK = "[MASK]"
FIELDS = ("first noun", "second noun", "first adjective", "second adjective", "third adjective")


@dataclass(frozen=True)
class Template:
    """Two sentence frames, with {first} and {second} for the modifiers and one [MASK] each.

    >>> Template("The [MASK] looks {first} and it looks {second}.",
    ...          "The [MASK] looks {first} and the other looks {second}.").same[:16]
    'The [MASK] looks'
    """

    same: str
    other: str

    def __post_init__(self) -> None:
        for frame in (self.same, self.other):
            if frame.count(MASK) != 1 or "{first}" not in frame or "{second}" not in frame:
                raise InputError(f"'{frame}' needs one [MASK], a {{first}} and a {{second}}.")
            if len(frame) > 200:
                raise InputError("A template's sentence may have at most 200 characters.")

    def sentence(self, nouns: Sequence[str], first: str, second: str, *, same: bool) -> str:
        one, two = (f"{'an' if n[0] in 'aeiouAEIOU' else 'a'} {n}" for n in nouns)
        modifiers = {"{first}": first, "{second}": second}
        frame = self.same if same else self.other
        filled = re.sub(r"\{first\}|\{second\}", lambda slot: modifiers[slot[0]], frame)
        return f"There is {one} and {two}. {filled}"

    def sentences(self, nouns: Sequence[str], modifiers: Sequence[str]) -> list[str]:
        """The three contexts of one instance."""
        return [
            self.sentence(nouns, modifiers[i], modifiers[(i + 1) % 3], same=i < 2) for i in range(3)
        ]


PAPER = Template(
    "The [MASK] is {first} and the same one is {second}.",
    "The [MASK] is {first} and the other one is {second}.",
)
TEMPLATES = {
    "paper": PAPER,
    "natural": Template(
        "One of them, the [MASK], is {first} and the very same one is {second}.",
        "One of them, the [MASK], is {first} and the other one of them is {second}.",
    ),
    "verb": Template(
        "One of them, the [MASK], is being {first} and the very same one is being {second}.",
        "One of them, the [MASK], is being {first} and the other one of them is being {second}.",
    ),
}
TEMPLATES["preposition"] = TEMPLATES["natural"]  # the modifier brings its own preposition

# A pair's five adjectives make 60 instances, which share 40 sentences.
SENTENCES = [(i, j, same) for same in (True, False) for i, j in itertools.permutations(range(5), 2)]
TRIPLES = np.array(list(itertools.permutations(range(5), 3)))
INSTANCES = np.array(
    [
        [SENTENCES.index(s) for s in ((a, b, True), (b, c, True), (c, a, False))]
        for a, b, c in TRIPLES.tolist()
    ]
)


def pair_sentences(nouns: Sequence[str], adjectives: Sequence[str]) -> list[str]:
    return [PAPER.sentence(nouns, adjectives[i], adjectives[j], same=s) for i, j, s in SENTENCES]


def clean_words(nouns: Sequence[str], adjectives: Sequence[str]) -> list[str]:
    """The five words without stray spaces, after the checks that need no tokenizer."""
    if len(nouns) != 2 or len(adjectives) != 3 or isinstance(adjectives, str):
        raise InputError("Give two nouns and three adjectives.")
    words = [" ".join(unicodedata.normalize("NFC", w).split()) for w in (*nouns, *adjectives)]
    for name, word in zip(FIELDS, words, strict=True):
        if not word:
            raise InputError(f"The {name} is empty. Type a word.")
        if len(word) > MAX_LENGTH:
            raise InputError(
                f"The {name}, '{word[:12]}…', is too long. The limit is {MAX_LENGTH} characters."
            )
        if re.search(r"\[(MASK|CLS|SEP|PAD|UNK)\]", word, re.IGNORECASE):
            raise InputError(f"'{word}' holds a marker that the model reserves. Type a word.")
    return words


@dataclass(frozen=True)
class Instance:
    """Two nouns, three adjectives, and logit(first noun) − logit(second) in each sentence."""

    nouns: tuple[str, ...]
    adjectives: tuple[str, ...]
    gaps: tuple[float, ...]
    template: Template = PAPER

    @property
    def sentences(self) -> list[str]:
        return self.template.sentences(self.nouns, self.adjectives)

    @property
    def epsilon(self) -> list[float]:
        return np.tanh(np.array(self.gaps) / 2).tolist()

    @cached_property
    def _measures(self) -> PRLikeMeasures:
        return prism_measures(self.gaps)

    @property
    def signalling_fraction(self) -> float:
        return float(self._measures.signalling_fraction)

    @property
    def direct_influence(self) -> float:
        return float(self._measures.direct_influence)

    @property
    def sheaf_contextual(self) -> bool:
        return bool(self._measures.sheaf_contextual)

    @property
    def cbd_contextual(self) -> bool:
        return bool(self._measures.cbd_contextual)

    @property
    def table(self) -> EmpiricalTable:
        """The PR-like empirical table."""
        names = [f"X{i} {adjective}" for i, adjective in enumerate(self.adjectives, 1)]
        return pr_like_table(self.epsilon, names, self.nouns)

    def as_dict(self) -> dict[str, Any]:
        keys = "nouns adjectives sentences gaps epsilon signalling_fraction direct_influence"
        return {k: getattr(self, k) for k in [*keys.split(), "sheaf_contextual", "cbd_contextual"]}

    def __str__(self) -> str:
        one, two = self.nouns
        lines = [
            f"{sentence}\n    {one} {(1 + e) / 2:.3f}, {two} {(1 - e) / 2:.3f}, ε = {e:+.3f}"
            for sentence, e in zip(self.sentences, self.epsilon, strict=True)
        ]
        sheaf, cbd = ("" if v else "not " for v in (self.sheaf_contextual, self.cbd_contextual))
        lines += [
            f"\n{self.table}\n",
            f"SF = {self.signalling_fraction:.3f}: {sheaf}sheaf-contextual (needs SF < 1/6)",
            f"Δ  = {self.direct_influence:.3f}: {cbd}CbD-contextual (needs Δ < 2)",
        ]
        return "\n".join(lines)
