import os
import socket
import subprocess
import sys

import numpy as np
import pytest
import torch
from contextbook import InputError
from contextbook.language import TEMPLATES, Template
from contextbook.language.schema import BERT, INSTANCES, PAPER, TRIPLES, pair_sentences
from contextbook.language.scoring import Scorer, load_pretrained, load_scorer, score
from contextbook.runs import recorded_sets
from contextbook.runs.published import LO_ROWS
from pytest import approx

HEADER = "noun1,noun2,adjective1,adjective2,adjective3\n"
APPLE = [0.78984, 0.3275, 0.73361]


def test_all_25_published_rows_to_their_printed_digits(cli, save):
    rows = [(row, 4 - table) for table, listed in LO_ROWS.items() for row in listed]
    text = HEADER + "\n".join(row[0].replace(" ", ",") for row, _ in rows)
    found = cli("nouns", "--file", save(text), "--json").json
    recorded = {s.nouns + s.adjectives: s.epsilon for s in recorded_sets()}
    assert len(found) == 25
    for ours, ((words, sf, delta), digits) in zip(found, rows, strict=True):
        assert (
            round(ours["signalling_fraction"], digits),
            round(ours["direct_influence"], digits),
        ) == (sf, delta)
        assert ours["sheaf_contextual"] == (sf < 1 / 6)
        assert ours["epsilon"] == approx(recorded[tuple(words.split())], abs=1e-4)


@pytest.mark.parametrize("noun", ["apple", "Apple", " apple "])
def test_case_and_spaces_do_not_matter(cli, noun):
    found = cli("nouns", noun, "strawberry", "red", "round", "sweet", "--json").json
    assert found["epsilon"] == approx(APPLE, abs=1e-4) and found["cbd_contextual"] is False


@pytest.mark.parametrize(
    "text",
    [
        "apple,strawberry,red,round,sweet\n",
        "\ufeffFruit\r\nN1;N2;A1;A2;A3\r\n\r\n apple ;strawberry;red;round;sweet\r\n",
        "Adjective 3,First noun,Second noun,adj_1,adj_2,notes\n"
        "sweet,apple,strawberry,red,round,mine\n",
    ],
)
def test_files_as_people_save_them(cli, save, text):
    (found,) = cli("nouns", "--file", save(text), "--json").json
    assert found["epsilon"] == approx(APPLE, abs=1e-4)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["pineapple", "pear", "red"], "'pineapple' is 2 word pieces (pine + apple)"),
        (["🍎", "pear", "red"], "'🍎' is unknown"),
        (["apple", "pear", "🍎"], "'🍎' is unknown"),
        (["Apple", "apple", "red"], "'Apple' and 'apple' are the same token"),
        (["apple", " ", "red"], "second noun is empty"),
        (["apple", "pear", "very [MASK]"], "'very [MASK]' holds a marker"),
        (["apple", "pear", "x" * 41], "limit is 40 characters"),
    ],
)
def test_refusals_name_the_word_and_the_cause(cli, save, words, cause):
    assert cause in cli("nouns", *words, "round", "sweet").refusal
    refusal = cli(
        "nouns", "--file", save(HEADER + "cat,dog,a,b,c\n" + ",".join(words) + ",round,sweet")
    ).refusal
    assert cause in refusal and "Line 3" in refusal


def test_a_model_that_cannot_be_downloaded_gives_one_message(tmp_path):
    with socket.socket() as silent:  # bound but not listening, so it refuses connections
        silent.bind(("127.0.0.1", 0))
        hub = {
            "HF_ENDPOINT": f"http://127.0.0.1:{silent.getsockname()[1]}",
            "HF_HUB_CACHE": str(tmp_path),
        }
        command = [sys.executable, "-m", "contextbook", "nouns", "cat", "dog", "a", "b", "c"]
        result = subprocess.run(command, env=os.environ | hub, capture_output=True, text=True)
    assert result.returncode == 1 and result.stderr.count("\n") == 1
    assert "Check the name and your connection" in result.stderr


def test_a_folder_without_a_model_gives_one_message(cli, tmp_path):
    outcome = cli("nouns", "cat", "dog", "a", "b", "c", "--model", tmp_path)
    assert "Cannot load" in outcome.refusal and outcome.err.count("\n") == 1


@pytest.mark.parametrize(
    "name", [BERT, "distilbert/distilbert-base-uncased", "FacebookAI/roberta-base"]
)
def test_the_shortened_model_equals_the_plain_one(name):
    tokenizer, plain = load_pretrained(name)
    instance = Scorer(name).score(["cat", "dog"], ["black", "unquestionably ancient", "small"])
    tokens = tokenizer.convert_tokens_to_ids(
        ["Ġcat", "Ġdog"] if "roberta" in name else ["cat", "dog"]
    )
    inputs = tokenizer(
        [s.replace("[MASK]", tokenizer.mask_token) for s in instance.sentences],
        padding=True,
        return_tensors="pt",
    )
    with torch.no_grad():
        logits = plain(**inputs).logits[inputs["input_ids"] == tokenizer.mask_token_id][:, tokens]
    assert instance.gaps == approx((logits[:, 0] - logits[:, 1]).tolist(), abs=1e-3)


def test_another_architecture_runs_whole_from_a_folder(tmp_path):
    from transformers import ElectraConfig, ElectraForMaskedLM

    tokenizer = load_scorer().tokenizer
    plain = ElectraForMaskedLM(
        ElectraConfig(embedding_size=8, hidden_size=8, num_hidden_layers=1, initializer_range=1.0)
    ).eval()
    plain.save_pretrained(tmp_path), tokenizer.save_pretrained(tmp_path)
    instance = score(["cat", "dog"], ["red", "big", "old"], model=str(tmp_path))
    ids = tokenizer(instance.sentences[2], return_tensors="pt")["input_ids"]
    cat, dog = (
        plain(ids)
        .logits[ids == tokenizer.mask_token_id][0, tokenizer.convert_tokens_to_ids(["cat", "dog"])]
        .tolist()
    )
    assert instance.gaps[2] == approx(cat - dog, abs=1e-4)


def test_a_pairs_40_sentences_cover_its_60_instances():
    nouns, adjectives = ["cat", "owl"], np.array(["a", "b", "c", "d", "e"])
    sentences = np.array(pair_sentences(nouns, adjectives))
    assert len(set(sentences)) == 40
    assert sentences[INSTANCES].tolist() == [PAPER.sentences(nouns, adjectives[t]) for t in TRIPLES]


def test_other_templates():
    instance = score(
        ["apple", "pear"], ["steamed", "cooked", "{first}"], template=TEMPLATES["verb"]
    )
    assert instance.sentences[2].endswith(
        "being {first} and the other one of them is being steamed."
    )
    with pytest.raises(InputError, match="needs one"):
        Template("It is {first} and {second}.", PAPER.other)


def test_an_unknown_device_is_refused():
    with pytest.raises(InputError, match="cannot use the device"):
        Scorer(device="abacus")
