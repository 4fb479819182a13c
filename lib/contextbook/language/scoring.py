"""Ask a language model which of two nouns fills the mask. This needs PyTorch."""

import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from contextbook.errors import InputError
from contextbook.language import loading, vocabulary
from contextbook.language.causal import CausalModel
from contextbook.language.controls import randomise
from contextbook.language.loading import load_pretrained
from contextbook.language.masking import MaskedSentence, mask_lazily, mask_sentences, noun_token
from contextbook.language.network import MaskedNetwork
from contextbook.language.pair_scoring import Questions, score_pairs
from contextbook.language.schema import BERT, Instance, clean_words
from contextbook.language.sets import WordSet, naming
from contextbook.language.templates import PAPER, Template

__all__ = ["Scorer", "load_pretrained", "load_scorer", "score", "score_pairs", "score_sets"]


class Scorer:
    """A language model, cut down to what the schema needs.

    In a masked model, the logit of a token is linear in the prediction vector p at the mask, so
    of the whole vocabulary only the two nouns' embeddings e and biases b are used::

        gap = p · (e₁ − e₂) + (b₁ − b₂)

    A causal model has no mask. It reads the sentence with each noun in that place, after its
    start token, so a noun may be several tokens::

        gap = log P(sentence with the first noun) − log P(sentence with the second)

    Parameters
    ----------
    model
        A masked or causal language model's name on Hugging Face, or its folder.
    device
        Such as ``"cpu"``, ``"cuda:1"`` or ``"mps"``. By default a GPU, if one works.
    precision
        ``"float32"``, or the faster and rougher ``"bfloat16"`` or ``"float16"``.
    random_weights
        A seed. If it is given, the model forgets its training and gets fresh weights, as a
        control.

    Attributes
    ----------
    causal
        Whether the model is causal.
    tokenizer
        The model's own tokenizer.
    embeddings, biases
        The output layer's e and b, with a row for each token.
    revision
        The hub's commit of the model or, for a folder, a hash of its weights.

    Raises
    ------
    InputError
        If the model cannot be loaded or is of neither kind, or the device cannot be used.
    """

    def __init__(
        self,
        model: str = BERT,
        device: str | None = None,
        precision: str = "float32",
        *,
        random_weights: int | None = None,
    ) -> None:
        self.precision = precision
        dtype = loading.pick_dtype(precision)
        self.device = loading.pick_device(device, dtype)
        self.causal = loading.is_causal(model)
        self._reader: CausalModel | MaskedNetwork
        if self.causal:
            self._reader = CausalModel(
                model, str(self.device), precision, random_weights=random_weights
            )
            self.tokenizer, self.revision = self._reader.tokenizer, self._reader.revision
        else:
            self.tokenizer, whole = load_pretrained(model)
            self.revision = loading.revision(model, whole)
            if random_weights is not None:
                randomise(whole, random_weights)
            longest = loading.max_tokens(self.tokenizer, whole)
            self._reader = MaskedNetwork(whole, self.device, dtype, longest)
        self.embeddings, self.biases = self._reader.embeddings, self._reader.biases

    @property
    def network(self) -> MaskedNetwork:
        """The masked model on its device."""
        if isinstance(self._reader, CausalModel):
            raise InputError("A causal model has no mask to answer at. Use noun_gaps.")
        return self._reader

    def noun_token(self, noun: str) -> int:
        """The one token of a noun in mid-sentence, where it follows a space."""
        return noun_token(self.tokenizer, noun)

    def whole_nouns(self, nouns: Iterable[str]) -> dict[str, int]:
        """The nouns that the vocabulary holds exactly as spelled, with their tokens."""
        spelled = vocabulary.spelled_nouns(self.tokenizer, nouns, whole=True)
        return {noun: token for noun, (token,) in spelled.items()}

    def prediction_vectors(self, sentences: Sequence[str]) -> NDArray[np.float32]:
        """The vector p of equation (7.1) for each sentence's mask."""
        return self.network.prediction_vectors(self._mask_without_nouns(sentences))

    def gaps(
        self, sentences: Sequence[str], tokens: Sequence[Sequence[int]]
    ) -> NDArray[np.float64]:
        """logit(first token) − logit(second token) at the mask, for each sentence.

        The tokens are taken as given. ``noun_gaps`` finds the right ones for you.
        """
        network, masked = self.network, self._mask_without_nouns(sentences)
        pairs = np.broadcast_to(tokens, (len(masked), 2)).tolist()
        asked = [
            one._replace(candidates=tuple(two)) for one, two in zip(masked, pairs, strict=True)
        ]
        return self._finite(network.gaps(asked))

    def noun_gaps(
        self, sentences: Sequence[str], nouns: Sequence[Sequence[str]]
    ) -> NDArray[np.float64]:
        """The log odds of the first noun against the second, for each sentence.

        Parameters
        ----------
        sentences
            Each holds one ``[MASK]``, whatever the model's own marker is.
        nouns
            Two nouns for each sentence. A masked model is asked for the token that each noun has
            when it is written in the mask's place.

        Raises
        ------
        InputError
            If the model is masked, and a noun is not one token there.

        Examples
        --------
        >>> gaps = load_scorer().noun_gaps(["The [MASK] barked."], [("dog", "cat")])
        >>> bool(gaps[0] > 0)
        True
        """
        return self._gaps(self._encode(sentences, nouns))

    def stream_gaps(self, lots: Iterable[Questions]) -> Iterator[NDArray[np.float64]]:
        """``noun_gaps`` for one lot of sentences and nouns after another, with no GPU left idle."""
        if self.causal:
            return (self.noun_gaps(*lot) for lot in lots)
        masked = (mask_lazily(self.tokenizer, *lot) for lot in lots)
        return map(self._finite, self.network.stream_gaps(masked))

    def _encode(self, sentences: Sequence[str], nouns: Sequence[Sequence[str]]) -> list[Any]:
        if isinstance(self._reader, CausalModel):
            return self._reader.fill(sentences, nouns)
        return mask_sentences(self.tokenizer, sentences, nouns)

    def _mask_without_nouns(self, sentences: Sequence[str]) -> list[MaskedSentence]:
        return self._encode(sentences, [vocabulary.STAND_INS] * len(sentences))

    def _gaps(self, encoded: Sequence[Any]) -> NDArray[np.float64]:
        return self._finite(self._reader.gaps(encoded))

    def _finite(self, gaps: NDArray[np.float64]) -> NDArray[np.float64]:
        return loading.refuse_overflow(gaps, self.precision)

    def check(self, nouns: Sequence[str], adjectives: Sequence[str]) -> tuple[list[str], list[int]]:
        """The cleaned words and each noun's token, or a refusal. Of several, it is the first."""
        words = clean_words(nouns, adjectives)
        return words, vocabulary.check_words(self.tokenizer, words, whole=not self.causal)

    def score(
        self, nouns: Sequence[str], adjectives: Sequence[str], template: Template = PAPER
    ) -> Instance:
        """Score one instance, as the function ``score`` does."""
        return self.score_sets([clean_words(nouns, adjectives)], template)[0]

    def score_sets(
        self, sets: Iterable[WordSet | Sequence[str]], template: Template = PAPER
    ) -> list[Instance]:
        """Score many instances, as the function ``score_sets`` does."""
        vocabulary.warn_of_unknown_wording(self.tokenizer, template)
        rows, encoded = [], []
        for given in sets:  # every set is checked before any is scored
            with naming(given) as words:
                words, _ = self.check(words[:2], words[2:])
                nouns, adjectives = tuple(words[:2]), tuple(words[2:])
                sentences = template.sentences(nouns, adjectives)
                encoded += self._encode(sentences, [nouns] * len(sentences))
            rows.append((nouns, adjectives))
        gaps = iter(self._gaps(encoded).tolist())
        return [
            Instance(nouns, adjectives, tuple(islice(gaps, len(adjectives))), template)
            for nouns, adjectives in rows
        ]


_cached = lru_cache(maxsize=2)(Scorer)
_loading = threading.Lock()


def load_scorer(
    model: str = BERT,
    device: str | None = None,
    precision: str = "float32",
    *,
    random_weights: int | None = None,
) -> Scorer:
    """A ``Scorer`` with these arguments, which is loaded once per process."""
    with _loading:
        return _cached(os.fspath(model), device, precision, random_weights=random_weights)


def score(
    nouns: Sequence[str],
    adjectives: Sequence[str],
    *,
    model: str = BERT,
    template: Template = PAPER,
) -> Instance:
    """Score one instance of the schema.

    The model reads a sentence for each modifier, and each gives one number::

        gap = logit(first noun) − logit(second noun)
        ε = P(first noun) − P(second noun) = tanh(gap / 2)

    where the two probabilities are scaled to sum to one. For a causal model, the gap is the
    difference of the two filled sentences' log probabilities.

    Parameters
    ----------
    nouns
        Two different nouns. A masked model must hold each as one token.
    adjectives
        Three modifiers, or up to 20 for a longer ring. Each may be several words.
    model
        A masked or causal language model's name on Hugging Face, or its folder.
    template
        The wording: one of ``TEMPLATES``, or your own.

    Returns
    -------
    Instance
        The gaps, with the table, measures and verdicts that follow from them.

    Raises
    ------
    InputError
        If a word is empty, too long or unknown to the model, if a noun is several tokens of a
        masked model, or if the model cannot be loaded.

    Examples
    --------
    >>> instance = score(["apple", "strawberry"], ["red", "round", "sweet"])
    >>> round(instance.signalling_fraction, 2), instance.cbd_contextual
    (0.79, False)
    """
    clean_words(nouns, adjectives)  # a slip should not wait for the model to load
    return load_scorer(model).score(nouns, adjectives, template)


def score_sets(
    sets: Iterable[WordSet | Sequence[str]], *, model: str = BERT, template: Template = PAPER
) -> list[Instance]:
    """Score many instances of the schema, in batches.

    Parameters
    ----------
    sets
        What ``read_sets`` returns, or rows of two nouns and three adjectives or more.
    model, template
        As for ``score``.

    Returns
    -------
    list of Instance
        One for each set, in order.

    Raises
    ------
    InputError
        As ``score`` does, before anything is scored. For a set from a file it names the line.

    Examples
    --------
    >>> sets = ["apple strawberry red round sweet", "camera telescope special main old"]
    >>> instances = score_sets(words.split() for words in sets)
    >>> [round(instance.direct_influence, 1) for instance in instances]
    [2.4, 2.7]
    """
    return load_scorer(model).score_sets(sets, template)
