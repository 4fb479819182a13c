"""The widgets and the workshop's notebooks, in a real JupyterLab."""

import json
import os
import secrets
import subprocess
import sys
import time

import nbformat
import pytest
from browsing import WIDGETS, drag, settle, type_words
from contextbook.language.scoring import score
from contextbook.teaching.workshop import write_workshop
from playwright.sync_api import expect
from pytest import approx


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    folder, state, token = (
        tmp_path_factory.mktemp("class"),
        tmp_path_factory.mktemp("jupyter"),
        secrets.token_hex(),
    )
    write_workshop(folder)
    flags = [
        "--no-browser",
        "--ip=127.0.0.1",
        "--allow-root",
        "--expose-app-in-browser",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    places = {
        f"JUPYTER{name}_DIR": str(state)
        for name in ("_RUNTIME", "_CONFIG", "LAB_WORKSPACES", "LAB_SETTINGS")
    }
    environment = os.environ | places | {"JUPYTER_TOKEN": token}
    server = subprocess.Popen(
        [sys.executable, "-m", "jupyterlab", *flags],
        cwd=folder,
        env=environment,
        stderr=subprocess.DEVNULL,
    )
    try:
        while not (found := [f for f in state.glob("jpserver-*.json") if f.stat().st_size]):
            assert server.poll() is None
            time.sleep(0.2)
        url = json.loads(found[0].read_text())["url"]

        def open_notebook(name, run=False):
            # Tall, because JupyterLab draws only the cells that are in view.
            page = browser.new_page(viewport={"width": 1100, "height": 9000})
            page.set_default_timeout(120_000)
            page.goto(f"{url}doc/tree/{name}?token={token}&reset")
            page.wait_for_function(
                "window.jupyterapp?.shell.currentWidget?.sessionContext"
                "?.session?.kernel?.status === 'idle'"
            )
            if run:
                page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
            return page

        yield folder, open_notebook
    finally:
        server.terminate()
        server.wait()


def python(page, code):
    """Run code in the page's kernel, and return the value of its variable `value`."""
    reply = page.evaluate(
        """async (code) => (await jupyterapp.shell.currentWidget.sessionContext.session.kernel
            .requestExecute({code, user_expressions: {v: '__import__("json").dumps(value)'}})
            .done).content""",
        code,
    )
    assert reply["status"] == "ok", reply
    return json.loads(reply["user_expressions"]["v"]["data"]["text/plain"][1:-1])


# For each widget: its class, a trait, a value to set from Python, and what the page then shows.
SYNCED = {
    "hexagon": ("Hexagon", "behaviours", [[1, 0, 0.5], [0.5, 1, 0], [0, 0.5, 1]], "0.500"),
    "inequality": ("InequalityGame", "noise", 1, "= 1.500"),
    "game": ("RockPaperScissors", "strategies", [[1, 0, 0]] * 3, "(1.00, 0.25, 0.25)"),
    "bundle": ("Bundle", "rows", [[1, 1, 1, 1]] * 4, "0.000"),
    "prism": ("Prism", "epsilon", [0.11, 0, 0], "0.220"),
    "nouns": ("Nouns", "words", ["cat", "dog", "old", "big", "sad"], "BERT in Python"),
    "instances": ("InstanceBrowser", "query", "zzzz", "No recorded instance"),
    "null": ("NullModel", "noise", 0.05, "100.0%"),
}


def test_every_widget_syncs_both_ways(lab):
    folder, open_notebook = lab
    cells = [
        "from contextbook import show",
        *(f"{name} = show.{SYNCED[name][0]}()\n{name}" for name in WIDGETS),
    ]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(
        nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)], metadata=kernel),
        folder / "all.ipynb",
    )
    page = open_notebook("all.ipynb", run=True)
    for name, (_, trait, value, shown) in SYNCED.items():
        root = page.locator(f"[data-widget={name}]")
        root.wait_for()
        assert root.evaluate("(root) => !root.model.static")
        python(page, f"value = {name}.{trait} = {value!r}" + "; null.offset = 0" * (name == "null"))
        expect(root.locator("output")).to_contain_text(shown, timeout=120_000)
        root.locator(".cb-presets button").nth(1).click()
        settle(root)
        on_page = root.evaluate("(root, trait) => root.model.get(trait)", trait)
        assert python(page, f"value = {name}.{trait}") == on_page != value

    handle = page.locator("[data-widget=hexagon] .cb-handle").first
    for move in (lambda: drag(handle, -30, 20), lambda: handle.press("ArrowDown")):
        before = python(page, "value = hexagon.behaviours")
        move()
        deadline = time.monotonic() + 30
        while python(page, "value = hexagon.behaviours") == before:
            assert time.monotonic() < deadline
    nouns, words = page.locator("[data-widget=nouns]"), ["violin", "anchor", "rusty", "tall", "odd"]
    assert type_words(nouns, words)["epsilon"] == approx(
        score(words[:2], words[2:]).epsilon, abs=1e-4
    )
    assert "2 word pieces" in type_words(nouns, ["pineapple", *words[1:]])["error"]
    page.close()


def test_a_students_notebook_shows_its_image_chart_maths_and_links(lab):
    _, open_notebook = lab
    page = open_notebook("02-bert.ipynb", run=True)
    page.wait_for_function("document.querySelector('.jp-MarkdownCell img')?.naturalWidth > 0")
    page.locator(".vega-embed :is(canvas, svg.marks)").wait_for()
    page.locator(".jp-MarkdownCell mjx-container").first.wait_for()
    expect(page.locator(".cb-check")).to_have_count(3)
    page.close()
    page = open_notebook("00-index.ipynb")
    page.get_by_role("link", name="Qubits in ten minutes").click()
    page.get_by_role("heading", name="Qubits in ten minutes").wait_for()
    page.close()
