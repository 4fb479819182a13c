"""From text to adjective-noun counts with NLTK, as in section 6(a) of Lo et al."""

import itertools
import multiprocessing
import os
import signal
import socket
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

import nltk
import numpy as np
from tqdm import tqdm

from contextbook import __version__
from contextbook.errors import InputError
from contextbook.language.corpus import corpus_files, corpus_hash, documents
from contextbook.language.counts import Counts

__all__ = ["count_phrases", "find_phrases", "tag"]

NLTK_PACKAGES = {"punkt_tab": "tokenizers", "averaged_perceptron_tagger_eng": "taggers"}
Tally = tuple[Counter[tuple[str, str]], int, int]  # phrases, documents, tokens


def missing_nltk_data() -> list[str]:
    missing = []
    for package, folder in NLTK_PACKAGES.items():
        try:
            nltk.data.find(f"{folder}/{package}/")
        except LookupError:
            missing.append(package)
    return missing


def fetch_nltk_data() -> None:
    timeout = socket.getdefaulttimeout()
    socket.setdefaulttimeout(10)  # NLTK sets none, and would hang on a dead network
    try:
        for package in missing_nltk_data():
            list(nltk.downloader.Downloader().incr_download(package))
    finally:
        socket.setdefaulttimeout(timeout)
    if missing_nltk_data():
        raise InputError(
            "NLTK's data is missing and could not be downloaded. When you are online, run "
            f"`python -m nltk.downloader {' '.join(NLTK_PACKAGES)}`."
        )


class _DensePerceptron:
    """NLTK's own weights as one array: the same sums and the same tags, in less time."""

    def __init__(self, model: Any) -> None:
        self.labels = sorted(model.classes, reverse=True)  # NLTK gives a tie to the last name
        self.rows = {feature: row for row, feature in enumerate(model.weights)}
        self.weights = np.zeros((len(self.rows) + 1, len(self.labels)))
        columns = {label: column for column, label in enumerate(self.labels)}
        for feature, weights in model.weights.items():
            for label, weight in weights.items():
                self.weights[self.rows[feature], columns[label]] = weight

    def predict(self, features: dict[str, int], _confidence: bool) -> tuple[str, None]:
        rows = [self.rows.get(feature, -1) for feature in features]
        return self.labels[self.weights.take(rows, axis=0).sum(axis=0).argmax()], None


@cache
def _tagger() -> Any:
    fetch_nltk_data()
    tagger = nltk.tag.PerceptronTagger()
    tagger.model = _DensePerceptron(tagger.model)
    return tagger


def tag(text: str) -> list[list[tuple[str, str]]]:
    """Each sentence as (word, Penn Treebank tag) pairs. Downloads NLTK's data if needed."""
    tagger = _tagger()
    return [
        tagger.tag(nltk.word_tokenize(sentence, preserve_line=True))
        for sentence in nltk.sent_tokenize(text)
    ]


def find_phrases(tagged: Iterable[Sequence[tuple[str, str]]]) -> list[tuple[str, str]]:
    """Neighbours tagged JJ and NN, both alphabetic and at least two letters long."""
    return [
        (first, second)
        for sentence in tagged
        for (first, first_tag), (second, second_tag) in itertools.pairwise(sentence)
        if (first_tag, second_tag) == ("JJ", "NN")
        and all(word.isalpha() and len(word) > 1 for word in (first, second))
    ]


def _tally(texts: list[str]) -> Tally:
    tagged = [sentence for text in texts for sentence in tag(text)]
    return Counter(find_phrases(tagged)), len(texts), sum(map(len, tagged))


def _tallies(texts: Iterator[str], workers: int) -> Iterator[Tally]:
    # Workers ignore Ctrl-C, so that only the parent answers it.
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(
        workers, context, signal.signal, (signal.SIGINT, signal.SIG_IGN)
    ) as pool:
        waiting: deque[Future[Tally]] = deque()
        while batch := list(itertools.islice(texts, 100)):
            waiting.append(pool.submit(_tally, batch))
            if len(waiting) > 4 * workers:  # read no further ahead than the workers need
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)


def count_phrases(sources: Sequence[str | Path], *, workers: int | None = None) -> Counts:
    """Count the phrases in files, folders or a named snapshot, on all cores by default."""
    files = corpus_files(sources)
    for file in files:
        next(documents(file), None)  # refuse a wrong format now, not an hour in
    fetch_nltk_data()
    texts = (text for file in files for text in documents(file))
    phrases: Counter[tuple[str, str]] = Counter()
    total_documents = total_tokens = 0
    with tqdm(desc="Tagging", unit=" tokens", unit_scale=True, mininterval=1) as progress:
        for found, document_count, tokens in _tallies(texts, workers or os.cpu_count() or 1):
            phrases.update(found)
            total_documents += document_count
            total_tokens += tokens
            progress.update(tokens)
    if not total_tokens:
        raise InputError("The corpus holds no text.")
    provenance = {
        "command": "contextbook phrases " + " ".join(Path(source).name for source in sources),
        "corpus_sha256": corpus_hash(files),
        "documents": total_documents,
        "tokens": total_tokens,
        "versions": f"contextbook {__version__} nltk {nltk.__version__}",
    }
    return Counts(phrases, provenance)
