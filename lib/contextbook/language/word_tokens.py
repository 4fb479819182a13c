"""Tokenise each word once. A run's millions of sentences use a few thousand words."""

from collections.abc import Callable
from functools import lru_cache
from itertools import chain
from typing import Any

_CACHED_TEXTS = 2**16


class WordTokens:
    """Gives the ids that a tokenizer gives, from a cache wherever that is safe.

    It is safe if no token can span a space, and the text's words are parted by single spaces.
    """

    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self._by_word = _splits_at_spaces(tokenizer)
        self._first_word = lru_cache(_CACHED_TEXTS)(self._bare_ids)
        self._later_word = lru_cache(_CACHED_TEXTS)(self._ids_after_a_space)
        self._ending = lru_cache(_CACHED_TEXTS)(self._ending_ids)
        self._anchor = self._bare_ids("a")
        whole = self._whole_ids("a")
        start = whole.index(self._anchor[0])
        self._start, self._end = whole[:start], whole[start + len(self._anchor) :]

    def ids(self, text: str) -> list[int]:
        """The ids of a text, with the model's start and end tokens."""
        first, _, rest = text.partition(" ")
        ending = self._ending(rest)
        if ending is None or not self._can_split(first):
            return self._whole_ids(text)
        return [*self._start, *self._first_word(first), *ending]

    def continuer(self, beginning: str) -> Callable[[str], list[int]]:
        """A function from ``rest`` to the ids of ``beginning + " " + rest``."""
        ids = self.ids(beginning)
        opening = ids[: len(ids) - len(self._end)] if self._can_split(beginning) else None

        def continued(rest: str) -> list[int]:
            ending = self._ending(rest)
            if opening is None or ending is None:
                return self._whole_ids(f"{beginning} {rest}")
            return [*opening, *ending]

        return continued

    def _ending_ids(self, text: str) -> tuple[int, ...] | None:
        """The last ids of any sentence that ends in a space and this text, if they are fixed."""
        if not self._can_split(text):
            return None
        # A tuple of numbers, unlike a list, costs the garbage collector nothing while it is cached.
        return (*chain.from_iterable(map(self._later_word, text.split(" "))), *self._end)

    def _can_split(self, text: str) -> bool:
        # Every kind of white space but the plain one counts as unprintable.
        return self._by_word and text.isprintable() and "  " not in f" {text} "

    def _whole_ids(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, verbose=False)

    def _bare_ids(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False, verbose=False)

    def _ids_after_a_space(self, word: str) -> list[int]:
        return self._bare_ids(f"a {word}")[len(self._anchor) :]


def _splits_at_spaces(tokenizer: Any) -> bool:
    splitter = tokenizer.backend_tokenizer.pre_tokenizer if tokenizer.is_fast else None
    added = tokenizer.added_tokens_decoder.values()
    return (
        splitter is not None
        and len(splitter.pre_tokenize_str("of the")) == 2
        and not any(" " in token.content or token.rstrip for token in added)
    )


@lru_cache(maxsize=4)
def word_tokens(tokenizer: Any) -> WordTokens:
    """The cache of one tokenizer."""
    return WordTokens(tokenizer)
