import shutil
import sys

import pytest
from browsing import ROOT, SITE, serving, settle, type_words
from contextbook import InputError
from contextbook.language.scoring import load_scorer, score
from contextbook.runs.published import LO_ROWS
from contextbook.show import Nouns
from pytest import approx

NEW = ["violin", "anchor", "rusty", "well-made", "naïve"]
REFUSED = [
    ["pineapple", "pear", "red", "round", "sweet"],
    ["🍎", "pear", "red", "round", "sweet"],
    ["Apple", "apple", "red", "round", "sweet"],
    ["apple", "pear", " ", "round", "sweet"],
    ["apple", "[mask]", "red", "round", "sweet"],
    ["apple", "pear", "red", "é" * 41, "sweet"],
    ["apple", "pear", "red", "round", "🍬"],
    ["<b>x</b>", "pear", "red", "round", "sweet"],
]


def epsilon(words):
    return approx(score(words[:2], words[2:]).epsilon, abs=0.002)


@pytest.mark.parametrize("protocol", ["http", "file"])
def test_recorded_sets_and_refusals_need_no_model(widget, server, protocol):
    root = widget("nouns", protocol)
    assert not [path for path in server.served if "bert/" in path and "site.js" not in path]
    words = [" Apple ", "strawberry", "round", "red", "sweet"]
    assert type_words(root, words)["epsilon"] == epsilon(words)
    root.get_by_role("button", name="Another recorded set").click()
    assert settle(root)["epsilon"] == epsilon(settle(root)["words"])
    for words in REFUSED:
        with pytest.raises(InputError) as refusal:
            score(words[:2], words[2:])
        assert type_words(root, words)["error"] == str(refusal.value)
    assert "<b>x</b>" in root.locator("output").inner_text()
    assert "not recorded" in type_words(root, NEW)["error"]
    assert ("make read" in root.inner_text()) == (protocol == "file")
    assert not [path for path in server.served if path.endswith((".bin", ".wasm"))]


def test_the_tokenizer_gives_pythons_ids(widget):
    root = widget("nouns")
    type_words(root, NEW)
    texts = [
        "Café naïve ÅNGSTRÖM e\u0301clair Straße İstanbul",
        "well-made don't U.S.A. 3.5% a_b “quoted” — dash…",
        "Москва ελληνικά ΟΔΟΣ 東京タワー 한국어 हिन्दी عربي ไทย",
        "🍎 a🍎b 👩‍👩‍👧 ❤️ 𠮷野家",
        "soft\u00adhyphen zero\u200bwidth no\u00a0break [MASK].",
    ]  # fmt: skip
    found = root.evaluate(
        "(_, texts) => texts.map((text) => contextbookTokenizer.encode(text).ids)", texts
    )
    assert found == load_scorer().tokenizer(texts)["input_ids"]


def test_the_game(widget, visit):
    root = widget("nouns")
    type_words(root, ["railroad", "railway", "main", "new", "national"])
    root.get_by_role("button", name="Find the best order").click()
    best = settle(root)
    scores = [
        float(text)
        for text in root.get_by_role("table", name="All six")
        .locator("td:nth-child(2)")
        .all_inner_texts()
    ]
    assert len(scores) == 6 and best["sf"] == approx(min(scores), abs=5e-4) and best["sheaf"]
    assert len(root.locator("polyline").get_attribute("points").split()) == 3
    assert settle(visit(root.page.url).locator("[data-widget=nouns]")) == best


def load(root, button):
    root.get_by_role("button", name=button).click()
    root.locator(".cb-engine [role]:not(progress)").wait_for(timeout=300_000)
    return root.locator(".cb-engine").inner_text()


def test_bert_in_the_browser(widget, server, visit):
    root = widget("nouns")
    assert " MB)" in root.locator(".cb-engine").inner_text()
    server.broken.add("03.bin")
    assert "cut off" in load(root, "Load BERT")
    server.broken.clear(), visit.problems.clear(), server.served.clear()
    assert "running" in load(root, "Try again")
    assert not [path for path in server.served if path.endswith("02.bin")]

    for words in (NEW, ["king", "queen", "$x$", "<i>old</i>", "Ελληνικά"]):
        assert type_words(root, words)["epsilon"] == epsilon(words)
    assert "<i>old</i>" in root.locator("ol").inner_text()
    for row, _, _ in LO_ROWS[1] + LO_ROWS[2]:
        words = row.split()
        words[2] += "\u200b"  # the tokenizer drops this, but it hides the recorded answer
        assert type_words(root, words)["epsilon"] == epsilon(row.split())
        assert "in this browser" in root.locator("output").inner_text()

    # A slow question, then a recorded one that overtakes it, then a wait for the worker.
    slow, quick = (
        ["cat", "dog", "very " * 7, "so " * 12, "odd"],
        ["apple", "strawberry", "red", "round", "sweet"],
    )
    root.evaluate(
        "async (root, sets) => { for (const words of sets) "
        "{ root.model.set('words', words); await 0; } }",
        [slow, quick],
    )
    root.page.wait_for_timeout(6000)
    assert settle(root)["words"] == quick

    server.served.clear()
    root.page.reload()
    assert "running" in load(root, "Load BERT")
    assert not [path for path in server.served if path.endswith((".bin", ".wasm"))]


def test_a_light_site_says_how_to_get_the_rest(visit, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [str(ROOT / "book/_ext"), *sys.path])
    import browser_bert

    browser_bert.publish(tmp_path / "bert", tmp_path / "cache", light=True)
    assert sum(file.stat().st_size for file in tmp_path.rglob("*")) < 1e6
    shutil.copy(SITE / "_static/icon.svg", tmp_path / "favicon.ico")
    hostile = Nouns(words=["</script><b>x</b>", "pear", "red", "round", "sweet"])
    (tmp_path / "index.html").write_text(
        f'<meta charset=utf-8><script src="bert/site.js"></script>{hostile.static_html()}', "utf-8"
    )
    with serving(tmp_path) as light:
        root = visit(light.url).locator("[data-widget=nouns]")
        assert "</script><b>x</b>" in settle(root)["error"]
        assert (
            "light build" in root.inner_text() and "not recorded" in type_words(root, NEW)["error"]
        )
