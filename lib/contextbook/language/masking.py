"""Turn sentences with a gap into a masked model's input. This needs only the tokenizer.

A tokenizer treats its mask marker as the end of a text, so what follows may gain a space that
the sentence never had. And a noun has one token after a space and another after a quotation
mark. So we write the noun into the sentence, tokenise that, and mask the noun's own token.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from contextbook.errors import InputError
from contextbook.language.schema import MASK
from contextbook.language.word_tokens import word_tokens

_CACHED_NOUNS = 2**16
_Slot = tuple[int, tuple[int, int]]  # the mask's position, and the nouns' tokens there


class MaskedSentence(NamedTuple):
    """A sentence's token ids, the mask's position, and the two nouns' tokens at that place."""

    ids: list[int]
    position: int
    candidates: tuple[int, int]


@lru_cache(_CACHED_NOUNS)
def noun_token(tokenizer: Any, noun: str) -> int:
    """The one token of a noun in mid-sentence, where it follows a space."""
    pieces = tokenizer.tokenize(" " + noun)
    ids = tokenizer.convert_tokens_to_ids(pieces)
    if not ids or set(ids) & set(tokenizer.all_special_ids):
        raise InputError(f"'{noun}' is unknown to the model's vocabulary. Try another noun.")
    if len(ids) > 1:
        shown = " + ".join(piece.lstrip("#Ġ▁") or piece for piece in pieces)
        raise InputError(
            f"'{noun}' is {len(ids)} word pieces ({shown}), and a mask holds one. "
            "Try a more common noun."
        )
    return ids[0]


def mask_sentences(
    tokenizer: Any, sentences: Sequence[str], nouns: Sequence[Sequence[str]]
) -> list[MaskedSentence]:
    """Mask each sentence, given the two nouns that may fill it."""
    return list(mask_lazily(tokenizer, sentences, nouns))


def mask_lazily(
    tokenizer: Any, sentences: Sequence[str], nouns: Sequence[Sequence[str]]
) -> Iterator[MaskedSentence]:
    """``mask_sentences`` for a long run, where lists of them keep the garbage collector busy."""
    words, mask = word_tokens(tokenizer), tokenizer.mask_token_id

    @cache  # a pair's sentences share their beginning
    def begin(beginning: str, first: str, second: str) -> tuple[Callable[[str], list[int]], _Slot]:
        slot = _find_slot(tokenizer, beginning, first, second)
        return words.continuer(beginning.replace(MASK, first)), slot

    for sentence, (first, second) in zip(sentences, nouns, strict=True):
        if sentence.count(MASK) != 1:
            raise _not_one_mask(sentence)
        space = sentence.find(" ", sentence.index(MASK))
        beginning = sentence if space < 0 else sentence[:space]
        continued, (position, candidates) = begin(beginning, first, second)
        if space < 0:
            ids = words.ids(sentence.replace(MASK, first))
        else:
            ids = continued(sentence[space + 1 :])
        if mask in ids:
            raise _not_one_mask(sentence)
        if ids[position : position + 1] != [candidates[0]]:
            raise _no_slot(beginning, first, second)
        ids[position] = mask
        yield MaskedSentence(ids, position, candidates)


def _find_slot(tokenizer: Any, beginning: str, first: str, second: str) -> _Slot:
    """The one position where the two filled texts differ, and their tokens there."""
    one, two = (word_tokens(tokenizer).ids(beginning.replace(MASK, n)) for n in (first, second))
    differences = [i for i, (a, b) in enumerate(zip(one, two, strict=False)) if a != b]
    if len(one) != len(two) or len(differences) != 1:
        raise _no_slot(beginning, first, second)
    (position,) = differences
    for noun, token in ((first, one[position]), (second, two[position])):
        usual = noun_token(tokenizer, noun)
        if token != usual and _spelling(tokenizer, token) != _spelling(tokenizer, usual):
            raise _no_slot(beginning, first, second)  # it is a part of the noun, or more than it
    return position, (one[position], two[position])


def _spelling(tokenizer: Any, token: int) -> str:
    return tokenizer.decode([token]).strip()


def _not_one_mask(sentence: str) -> InputError:
    return InputError(f"'{sentence}' must hold exactly one {MASK}.")


def _no_slot(beginning: str, first: str, second: str) -> InputError:
    return InputError(
        f"At '{beginning.split()[-1]}', the model does not read '{first}' and '{second}' as one "
        "token each. Try other nouns, or put spaces around the mask."
    )
