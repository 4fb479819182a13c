import re
import sys

import nbformat
import pytest
from contextbook.teaching import check, check_again, doctor
from contextbook.teaching.workshop import TRACKS, write_workshop
from nbclient import NotebookClient


def tags(path):
    return {tag for cell in nbformat.read(path, 4).cells for tag in cell.metadata.get("tags", [])}


@pytest.mark.parametrize("instructor", [[], ["--instructor"]])
@pytest.mark.parametrize("track", TRACKS)
def test_copies_are_whole(cli, tmp_path, track, instructor):
    assert cli("workshop", tmp_path, "--track", track, *instructor).code == 0
    notebooks = sorted(tmp_path.glob("*.ipynb"))
    assert [path.stem[3:] for path in notebooks] == TRACKS[track]
    found = set().union(*map(tags, notebooks))
    assert "check" in found and "guard" not in found and ("solution" in found) == bool(instructor)
    texts = {
        p: "\n".join(c.source for c in nbformat.read(p, 4).cells if c.cell_type == "markdown")
        for p in notebooks
    }
    texts |= {path: path.read_text("utf-8") for path in tmp_path.rglob("*.md")}
    links = [
        path.parent / link
        for path, text in texts.items()
        for link in re.findall(r"\]\((?!http|#)([^)#]+)", text)
    ]
    assert len(links) > 10 and not [link for link in links if not link.exists()]


def test_a_students_work_is_never_overwritten(cli, tmp_path):
    cli("workshop", tmp_path)
    (tmp_path / "01-qubits.ipynb").write_text("mine")
    (tmp_path / "02-bert.ipynb").unlink()
    assert cli("workshop", tmp_path, "--json").json == {
        "written": ["02-bert.ipynb"],
        "kept": ["01-qubits.ipynb"],
    }
    assert (tmp_path / "01-qubits.ipynb").read_text() == "mine"


NO_NETWORK = """
import sys
attempts = []
def refuse(event, arguments):
    if event in ("socket.getaddrinfo", "socket.connect"):
        attempts.append(arguments)
        raise OSError("offline")
sys.addaudithook(refuse)
"""


@pytest.fixture(scope="module")
def students(tmp_path_factory):
    folder = tmp_path_factory.mktemp("students")
    write_workshop(folder)
    return folder


@pytest.mark.parametrize("name", TRACKS["all"])
def test_run_all_finishes_unsolved_and_offline(students, name):
    (path,) = students.glob(f"??-{name}.ipynb")
    notebook = nbformat.read(path, 4)
    notebook.cells = [
        nbformat.v4.new_code_cell(NO_NETWORK),
        *notebook.cells,
        nbformat.v4.new_code_cell("len(attempts)"),
    ]
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": students}}).execute()
    from contextbook.language.phrases import missing_nltk_data

    fetches_nltk = name == "instances" and missing_nltk_data()
    assert fetches_nltk or notebook.cells[-1].outputs[0]["data"]["text/plain"] == "0"


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (lambda: [1.0, "Yes "], "Correct"),
        (lambda: [..., ...], "Not solved"),
        (lambda: ... + 1, "Not solved"),
        (lambda: [1, "no"], "Not right"),
        (lambda: [[1, 1], "yes"], "Not right"),
        (lambda: 1, "Not right"),
        (lambda: {}["<b>"], "That raised KeyError"),
        (lambda: sys.exit(), "That raised"),
    ],
)
def test_a_check_never_raises(answer, message):
    feedback = check(answer, [1, "yes"], "Think.")
    assert feedback.message.startswith(message) and feedback == check_again()
    assert "'<b>'" not in feedback._repr_html_()


def test_the_doctor_passes_here(cli):
    found = cli("doctor", "--track", "short", "--json").json
    assert found["ok"] and "BERT" in [finding["name"] for finding in found["checks"]]


def test_the_doctor_says_how_to_mend_a_fault(cli, monkeypatch):
    monkeypatch.setattr(doctor, "_circuits", lambda: __import__("pennylane_is_missing"))
    outcome = cli("doctor", "--track", "learning")
    assert outcome.code == 1 and re.search(
        r"FAIL  Circuits.*pip install \"\.\[learning\]\"", outcome.out
    )
