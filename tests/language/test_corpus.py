import bz2
import gzip
import itertools
import json
import lzma
from collections import Counter

import nltk
import numpy as np
import pandas as pd
import pytest
from contextbook import InputError
from contextbook.language import find_pairs, phrases, read_counts
from contextbook.language.corpus import corpus_files, documents
from contextbook.language.counts import Counts, write_counts
from contextbook.teaching.workshop import book_folder

TEXTS = ["She ate a red apple. It was a big apple & a red apple.", "The old man had 2 red apples."]
LINES = "".join(
    json.dumps({"id": i, "Text": t.replace("&", "&amp;")}) + "\n\n"
    for i, t in enumerate(["", *TEXTS])
)
FORMS = {
    "a.txt": "\r\n\r\n".join(TEXTS).encode("utf-8-sig"),
    "a.txt.bz2": bz2.compress("\n\n".join(TEXTS).encode()),
    "a.jsonl.xz": lzma.compress(LINES.encode()),
    "wiki_00": LINES.encode(),
    "a.parquet": pd.DataFrame({"text": [*TEXTS, None]}).to_parquet(),
    "a.parquet.GZ": gzip.compress(pd.DataFrame({"text": TEXTS}).to_parquet()),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_format_gives_the_same_documents(tmp_path, name):
    (tmp_path / name).write_bytes(FORMS[name])
    (tmp_path / ".DS_Store").write_bytes(b"\0")
    (file,) = corpus_files([tmp_path, tmp_path / name])
    assert [text.strip() for text in documents(file)] == TEXTS


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("dump.xml.bz2", bz2.compress(b"<mediawiki xmlns='x'>"), "WikiExtractor --json"),
        ("a.jsonl", b'{"body": "x"}', "line 1 has no field named 'text'"),
        ("a.jsonl", b"[1]", "line 1 is not a JSON object"),
        ("a.txt.gz", gzip.compress(b"word " * 99)[:-9], "Cannot read"),
        ("a.txt", b"caf\xe9", "not UTF-8"),
    ],
    # gzip stamps the time into its bytes, and parallel workers must agree on every test's name.
    ids=["dump", "no text field", "no object", "cut short", "not UTF-8"],
)
def test_a_wrong_corpus_is_refused_before_any_tagging(cli, tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    assert cause in cli("phrases", tmp_path / name, "--out", tmp_path / "out.csv").refusal


def test_the_snapshot_is_fetched_by_name(monkeypatch, tmp_path):
    def hub(repository, name, repo_type):
        assert (repository, repo_type) == ("legacy-datasets/wikipedia", "dataset")
        (tmp_path / "copy").write_bytes(FORMS["a.parquet"])
        return tmp_path / "copy"

    monkeypatch.setattr("huggingface_hub.hf_hub_download", hub)
    assert list(documents(*corpus_files(["simplewiki-20220301"]))) == TEXTS


def test_the_command_counts_phrases_and_spares_other_files(cli, save, tmp_path, nltk_data):
    corpus, out = save("\n\n".join(TEXTS * 150), "corpus.txt"), tmp_path / "counts.csv.gz"
    assert (
        cli("phrases", corpus, "--out", out, "--credit", 'Us, "too"; =1', "--json").json[
            "documents"
        ]
        == 300
    )
    counts = read_counts(out)
    assert counts.phrases == {("red", "apple"): 300, ("big", "apple"): 150, ("old", "man"): 150}
    assert counts.provenance["credit"] == 'Us, "too"; =1'
    assert "not a counts file" in cli("phrases", corpus, "--out", corpus).refusal


def test_our_tags_are_nltks(nltk_data):
    text = (book_folder() / "controls.md").read_text("utf-8")
    assert phrases.tag(text) == nltk.pos_tag_sents(
        map(nltk.word_tokenize, nltk.sent_tokenize(text))
    )


def test_missing_nltk_data_is_downloaded_or_named(monkeypatch, tmp_path):
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path)])
    # NLTK's downloader reports a failure by yielding a message, and does not raise.
    monkeypatch.setattr(nltk.downloader.Downloader, "incr_download", lambda *_: iter(["offline"]))
    with pytest.raises(InputError, match="punkt_tab averaged_perceptron_tagger_eng"):
        phrases.fetch_nltk_data()

    def download(_, package):
        (tmp_path / phrases.NLTK_PACKAGES[package] / package).mkdir(parents=True)
        yield

    monkeypatch.setattr(nltk.downloader.Downloader, "incr_download", download)
    phrases.fetch_nltk_data()
    assert not phrases.missing_nltk_data()


def test_counts_as_a_spreadsheet_saves_them(save):
    text = (
        "\ufeffMy counts\nCount;Noun;Adjective\n\n"
        "1.200; apple ;red\n3;apple;red\n0;null;odd\n2;nan;true\n"
    )
    assert read_counts(save(text)).phrases == {("red", "apple"): 1203, ("true", "nan"): 2}
    with pytest.raises(InputError, match="Upgrade"):
        read_counts(save("# contextbook counts format 2\nadjective,noun,count\n"))


def test_pairs_agree_with_brute_force():
    random = np.random.default_rng(0)
    counts = Counts(
        Counter((f"a{a}", f"n{n}") for a, n in random.integers(0, [40, 600], (6000, 2)))
    )
    found = find_pairs(counts)
    owned = {noun: {a for a, n in counts.phrases if n == noun} for noun in found.nouns}
    expected = {
        frozenset(p)
        for p in itertools.combinations(owned, 2)
        if len(owned[p[0]] & owned[p[1]]) >= 5
    }
    assert (
        len(found) == len(expected)
        and {frozenset(found.nouns[i] for i in p) for p in found.pairs} == expected
    )
    for position in range(20):
        one, two, *five = found.words(position)
        smaller = {
            a: min(counts.phrases[a, one], counts.phrases[a, two]) for a in owned[one] & owned[two]
        }
        assert [smaller[a] for a in five] == sorted(smaller.values(), reverse=True)[:5]
    vectors = random.normal(size=(len(found.nouns), 4))
    a, b = (v / np.linalg.norm(v, axis=1, keepdims=True) for v in vectors[found.pairs.T])
    np.testing.assert_allclose(found.cosines(vectors), (a * b).sum(axis=1), atol=1e-12)

    def listed(pairs):
        return [tuple(pairs.nouns[i] for i in pair) for pair in pairs.pairs]

    fewer = set(found.nouns[::2])
    assert listed(find_pairs(counts, fewer)) == [
        pair for pair in listed(found) if set(pair) <= fewer
    ]
    assert listed(find_pairs(counts, seed=1)) != listed(found)
    assert 0.47 < np.mean(found.pairs[:, 0] < found.pairs[:, 1]) < 0.53


def test_spellings_of_an_adjective_count_once(tmp_path):
    seen = Counter(itertools.product(["Great", "great", "b", "c", "d"], ["x", "y"]))
    assert len(find_pairs(Counts(seen))) == 0
    seen.update([("e", "x"), ("e", "y"), ("Great", "x")])
    write_counts(Counts(seen), tmp_path / "counts.csv")
    assert find_pairs(read_counts(tmp_path / "counts.csv")).words(0)[2] == "Great"
