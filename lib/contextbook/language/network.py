"""Run a masked language model in batches, computing no more than the schema needs."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from contextbook.errors import InputError
from contextbook.language.dense import CPU_BATCH_TOKENS
from contextbook.language.encoder import Encoder, has_encoder
from contextbook.language.loading import enough_memory
from contextbook.language.masking import MaskedSentence

GPU_BATCH_TOKENS = 32_768
MAX_LOGITS = 2**27  # in one batch of a model that runs whole: 0.5 GB of float32


class _Batch(NamedTuple):
    """Sentences of one length, and their ``rows`` among all that were asked."""

    rows: NDArray[np.intp]
    ids: Any
    positions: Any
    candidates: Any

    def on(self, device: Any) -> "_Batch":
        return _Batch(self.rows, *(torch.from_numpy(array).to(device) for array in self[1:]))


class MaskedNetwork:
    """A model on its device, which answers at the mask.

    BERT, DistilBERT and RoBERTa are shortened to an ``Encoder`` and two rows of the vocabulary
    head. Other architectures run whole.
    """

    def __init__(self, model: Any, device: Any, dtype: Any, max_tokens: int) -> None:
        head = model.get_output_embeddings()
        self.embeddings: NDArray[np.float32] = head.weight.detach().numpy()
        self.biases: NDArray[np.float32] = (
            np.zeros_like(self.embeddings[:, 0])
            if head.bias is None
            else head.bias.detach().numpy()
        )
        self.shortened = has_encoder(model.config)
        #: Whether the device computes by itself, which leaves the host free meanwhile.
        self.asynchronous = device.type != "cpu"
        self._device, self._dtype, self._max_tokens = device, dtype, max_tokens
        self._batch_tokens = GPU_BATCH_TOKENS if self.asynchronous else CPU_BATCH_TOKENS
        with enough_memory(device):
            if self.shortened:
                self._encoder = Encoder(model, device, dtype)
                self._head_weight = head.weight.detach().to(device)
                self._head_bias = torch.from_numpy(self.biases).to(device)
            else:
                self._model = model.to(device)
                self._batch_tokens = min(self._batch_tokens, MAX_LOGITS // len(self.embeddings))

    def prediction_vectors(self, sentences: Sequence[MaskedSentence]) -> NDArray[np.float32]:
        """What the vocabulary head would receive at each mask."""
        if not self.shortened:
            raise InputError("Prediction vectors need a BERT, DistilBERT or RoBERTa model.")
        if not sentences:
            return self.embeddings[:0]
        return self._start(self._vectors, self._batches(sentences))()

    def gaps(self, sentences: Sequence[MaskedSentence]) -> NDArray[np.float64]:
        """logit(first candidate) − logit(second candidate) at each mask."""
        return next(self.stream_gaps([sentences])) if sentences else np.empty(0)

    def stream_gaps(
        self, lots: Iterable[Iterable[MaskedSentence]]
    ) -> Iterator[NDArray[np.float64]]:
        """The gaps of each lot of sentences, in turn.

        A GPU always has a lot in hand, both while ``lots`` makes the next one and while the
        caller stores the one before.
        """
        collect = None
        for lot in lots:
            batches = self._batches(lot)
            finished = collect() if collect else None
            collect = self._start(self._gaps, batches)
            if not self.asynchronous:
                finished, collect = collect(), None
            if finished is not None:
                yield finished.astype(float)
        if collect:
            yield collect().astype(float)

    def _batches(self, sentences: Iterable[MaskedSentence]) -> list[_Batch]:
        """Batches of even size. Equal lengths go together, so nothing is padded."""
        by_length: defaultdict[int, list[int]] = defaultdict(list)
        for row, (ids, position, candidates) in enumerate(sentences):
            by_length[len(ids)] += (row, position, *candidates, *ids)
        if max(by_length) > self._max_tokens:
            raise InputError(
                f"A sentence has {max(by_length)} tokens, and the model reads at most "
                f"{self._max_tokens}. Shorten the template or the modifiers."
            )
        batches = []
        for length, numbers in sorted(by_length.items()):
            alike = np.array(numbers, np.int64).reshape(-1, 4 + length)
            parts = min(len(alike), math.ceil(len(alike) * length / self._batch_tokens))
            for part in np.array_split(alike, parts):
                columns = part[:, 0], part[:, 4:], part[:, 1], part[:, 2:4]
                batches.append(_Batch(*map(np.ascontiguousarray, columns)))
        return batches

    def _start(
        self, compute: Callable[[_Batch], Any], batches: list[_Batch]
    ) -> Callable[[], NDArray[np.float32]]:
        """Give the device its work, and return a function that waits for the results."""
        with torch.inference_mode(), enough_memory(self._device):
            # A copy waits until the device is idle, so all are made before any work is queued.
            copies = [batch.on(self._device) for batch in batches]
            results = torch.cat([compute(batch) for batch in copies])
        order = np.argsort(np.concatenate([batch.rows for batch in batches]))
        return lambda: results.cpu().numpy()[order]

    def _vectors(self, batch: _Batch) -> Any:
        return self._encoder(batch.ids, batch.positions)

    def _gaps(self, batch: _Batch) -> Any:
        first, second = batch.candidates.T
        if self.shortened:
            direction = self._head_weight[first] - self._head_weight[second]
            offset = self._head_bias[first] - self._head_bias[second]
            return (self._vectors(batch) * direction).sum(dim=1) + offset
        with torch.autocast(self._device.type, self._dtype, enabled=self._dtype != torch.float32):
            logits = self._model(input_ids=batch.ids).logits
        rows = torch.arange(len(logits), device=self._device)
        at_mask = logits[rows, batch.positions].float()
        return at_mask[rows, first] - at_mask[rows, second]
