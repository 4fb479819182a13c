import re

import jupytext
import nbformat
import pytest
import yaml
from browsing import ROOT
from contextbook.teaching.workshop import TRACKS

CHAPTERS = sorted(path.stem for path in ROOT.glob("book/*.md"))
LESSONS = [name for name in CHAPTERS if name not in ("index", "reproduction")]


def read(name):
    return nbformat.read(ROOT / f"book/{name}.ipynb", as_version=4)


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


def test_the_contents_and_the_workshop_list_every_chapter():
    contents = yaml.safe_load((ROOT / "_toc.yml").read_text())
    files = [contents["root"], *(c["file"] for part in contents["parts"] for c in part["chapters"])]
    assert [f[5:] for f in files if f.count("/") == 1] == TRACKS["all"]
    assert (
        sorted(TRACKS["all"]) == CHAPTERS == sorted(path.stem for path in ROOT.glob("book/*.ipynb"))
    )


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_pair_is_equal_and_has_no_outputs(name):
    def content(notebook):
        return [(cell.cell_type, cell.source, cell.metadata) for cell in notebook.cells]

    assert content(jupytext.read(ROOT / f"book/{name}.md")) == content(read(name)), (
        "run `make pair`"
    )
    assert read(name).metadata.jupytext.formats == "ipynb,md:myst"
    assert not any(cell.get("outputs") for cell in read(name).cells)


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_has_no_raw_myst(name):
    prose = "\n".join(cell.source for cell in read(name).cells if cell.cell_type == "markdown")
    assert not re.findall(
        r"\{[\w:-]+\}`|^(?:```|:::)+\s*\{|^\([\w-]+\)=|\{\{|\[\^", prose, re.MULTILINE
    )


@pytest.mark.parametrize("name", LESSONS)
def test_stubs_fail_and_solutions_pass_in_the_build(name):
    built = nbformat.read(ROOT / f"_build/jupyter_execute/book/{name}.ipynb", as_version=4)
    checks, solutions = (
        [cell.outputs[-1]["data"]["text/plain"] for cell in tagged(built, tag)]
        for tag in ("check", "solution")
    )
    assert len(checks) == len(solutions) == len(tagged(read(name), "exercise")) >= 3
    assert set(solutions) == {"Correct."}
    assert all(re.match(r"Not (solved|right) yet\. Hint: \w", text) for text in checks), checks


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_follows_the_pattern(name):
    text = (ROOT / f"book/{name}.md").read_text("utf-8")
    assert re.search(
        r"\*\*You will\*\*.*\*\*Time:\*\*.*## Predict.*<details>.*## Exercises.*## Key points",
        text,
        re.DOTALL,
    )
    assert tagged(read(name), "guard")
