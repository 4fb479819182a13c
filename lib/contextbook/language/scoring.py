"""Ask a masked language model which of two nouns fills the mask."""

import threading
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from contextbook.errors import InputError
from contextbook.language.loading import load_pretrained, pick_device, revision
from contextbook.language.schema import BERT, MASK, PAPER, Instance, Template, clean_words

__all__ = ["Scorer", "load_pretrained", "load_scorer", "score"]


class Scorer:
    """A model cut down to what the schema needs.

    Past the last attention step, only the mask's position is computed. Of the vocabulary
    head, only the two nouns' rows are used: gap = p · (e1 − e2) + (b1 − b2).
    """

    def __init__(
        self, model: str = BERT, device: str | None = None, precision: str = "float32"
    ) -> None:
        if precision not in ("float32", "bfloat16", "float16"):
            raise InputError("The precision must be float32, bfloat16 or float16.")
        self.device = pick_device(device)
        self.tokenizer, network = load_pretrained(model)
        self.revision = revision(model, network)
        head = network.get_output_embeddings()
        self.embeddings: NDArray[np.float32] = head.weight.detach().numpy()
        self.biases: NDArray[np.float32] = (
            np.zeros_like(self.embeddings[:, 0])
            if head.bias is None
            else head.bias.detach().numpy()
        )
        self._shortened = self._shorten(network)
        self._network = network.to(self.device, getattr(torch, precision))
        # On a CPU, larger batches fall out of the cache and run slower.
        self._batch_tokens = 1024 if self.device.type == "cpu" else 32_768
        self._lock = threading.Lock()

    def _shorten(self, network: Any) -> bool:
        base, kind = network.base_model, network.config.model_type
        if kind in ("bert", "roberta", "xlm-roberta"):
            cut = base.encoder.layer[-1].attention.output
        elif kind == "distilbert":
            cut = base.transformer.layer[-1].sa_layer_norm
        else:
            return False  # other architectures run whole
        cut.register_forward_pre_hook(lambda _, inputs: tuple(x[self._mask, None] for x in inputs))
        head = network.get_output_embeddings()
        name = next(name for name, module in network.named_modules() if module is head)
        network.set_submodule(name, torch.nn.Identity())
        return True

    def noun_token(self, noun: str) -> int:
        """The one token of a noun in mid-sentence, where it follows a space."""
        pieces = self.tokenizer.tokenize(" " + noun)
        ids = self.tokenizer.convert_tokens_to_ids(pieces)
        if not ids or set(ids) & set(self.tokenizer.all_special_ids):
            raise InputError(f"'{noun}' is unknown to the model's vocabulary. Try another noun.")
        if len(ids) > 1:
            shown = " + ".join(piece.lstrip("#Ġ▁") or piece for piece in pieces)
            raise InputError(
                f"'{noun}' is {len(ids)} word pieces ({shown}), and a mask holds one. "
                "Try a more common noun."
            )
        return ids[0]

    def whole_nouns(self, nouns: Iterable[str]) -> dict[str, int]:
        """The nouns that the vocabulary holds exactly as spelled, with their tokens."""
        nouns = list(nouns)
        encoded = self.tokenizer([" " + n for n in nouns], add_special_tokens=False)["input_ids"]
        return {
            noun: ids[0]
            for noun, ids in zip(nouns, encoded, strict=True)
            if len(ids) == 1 and self.tokenizer.decode(ids).strip() == noun
        }

    def _outputs(self, sentences: Sequence[str]) -> NDArray[np.float32]:
        """The network's output at each mask. Equal lengths go together, so nothing is padded."""
        texts = [sentence.replace(MASK, self.tokenizer.mask_token) for sentence in sentences]
        by_length, order, outputs = defaultdict(list), [], []
        with self._lock, torch.inference_mode():
            encoded = self.tokenizer(texts)["input_ids"]
            for row, ids in enumerate(encoded):
                if ids.count(self.tokenizer.mask_token_id) != 1:
                    raise InputError(f"'{sentences[row]}' must hold exactly one {MASK}.")
                by_length[len(ids)].append(row)
            for length, group in by_length.items():
                parts = -(-len(group) * length // self._batch_tokens)
                for rows in (group[part::parts] for part in range(parts)):
                    batch = torch.tensor([encoded[row] for row in rows], device=self.device)
                    self._mask = batch == self.tokenizer.mask_token_id
                    output = self._network(input_ids=batch).logits
                    outputs.append(output[:, 0] if self._shortened else output[self._mask])
                    order += rows
            return torch.cat(outputs).float().cpu().numpy()[np.argsort(order)]

    def prediction_vectors(self, sentences: Sequence[str]) -> NDArray[np.float32]:
        """The vector p of equation (7.1) for each sentence's mask."""
        if not self._shortened:
            raise InputError("Prediction vectors need a BERT, DistilBERT or RoBERTa model.")
        return self._outputs(sentences)

    def gaps(
        self, sentences: Sequence[str], tokens: Sequence[Sequence[int]]
    ) -> NDArray[np.float64]:
        """logit(first token) − logit(second token) at the mask, for each sentence."""
        first, second = np.array(tokens).T
        outputs = self._outputs(sentences).astype(float)
        if not self._shortened:
            rows = np.arange(len(outputs))
            return outputs[rows, first] - outputs[rows, second]
        direction = self.embeddings[first] - self.embeddings[second]
        return (outputs * direction).sum(axis=1) + (self.biases[first] - self.biases[second])

    def check(self, nouns: Sequence[str], adjectives: Sequence[str]) -> tuple[list[str], list[int]]:
        """The five cleaned words and the nouns' two tokens, or a refusal."""
        words = clean_words(nouns, adjectives)
        for word in words:
            if any(marker in word for marker in self.tokenizer.all_special_tokens):
                raise InputError(f"'{word}' holds a marker that the model reserves. Type a word.")
        tokens = [self.noun_token(noun) for noun in words[:2]]
        if tokens[0] == tokens[1]:
            raise InputError(
                f"'{words[0]}' and '{words[1]}' are the same token to the model. "
                "Choose two different nouns."
            )
        for word in words[2:]:
            pieces = self.tokenizer.tokenize(word)
            if not pieces or self.tokenizer.unk_token in pieces:
                raise InputError(
                    f"'{word}' is unknown to the model's vocabulary. Try another word."
                )
        return words, tokens

    def score(
        self, nouns: Sequence[str], adjectives: Sequence[str], template: Template = PAPER
    ) -> Instance:
        words, tokens = self.check(nouns, adjectives)
        gaps = self.gaps(template.sentences(words[:2], words[2:]), [tokens] * 3)
        return Instance(tuple(words[:2]), tuple(words[2:]), tuple(gaps.tolist()), template)


_cached = lru_cache(maxsize=2)(Scorer)
_loading = threading.Lock()


def load_scorer(model: str = BERT, device: str | None = None, precision: str = "float32") -> Scorer:
    """A Scorer that is loaded once per process."""
    with _loading:
        return _cached(model, device, precision)


def score(
    nouns: Sequence[str],
    adjectives: Sequence[str],
    *,
    model: str = BERT,
    template: Template = PAPER,
) -> Instance:
    """Score one instance of the schema.

    >>> instance = score(["apple", "strawberry"], ["red", "round", "sweet"])
    >>> round(instance.signalling_fraction, 2), instance.cbd_contextual
    (0.79, False)
    """
    clean_words(nouns, adjectives)  # a slip should not wait for the model to load
    return load_scorer(model).score(nouns, adjectives, template)
