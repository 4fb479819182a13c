"""Copies of the notebooks for a class."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import nbformat

from contextbook.errors import InputError
from contextbook.files import write_atomically

_LEARNING = (
    "contextual-models hexagon inequality exact-test game bias quantum-classical rematch laws"
)
_LANGUAGE = "gluing fractions cbd nouns instances predictors controls"
_OPENING = ["index", "qubits", "bert"]
TRACKS = {
    "all": [*_OPENING, *_LEARNING.split(), *_LANGUAGE.split(), "three-notions", "reproduction"],
    "short": [*_OPENING, "hexagon", "inequality", "nouns"],
    "learning": ["index", "qubits", *_LEARNING.split()],
    "language": ["index", "qubits", "bert", *_LANGUAGE.split()],
}
_LINK = re.compile(r"(?<!!)\[([^\]]+)\]\((?!https?:|#)([^)#]+)(#[^)]*)?\)")


def book_folder() -> Path:
    """The notebooks inside an installed package, or else those of the checkout."""
    package = Path(__file__).parents[1]
    return (
        package / "notebooks" if (package / "notebooks").is_dir() else package.parents[1] / "book"
    )


def relink(text: str, source: str, names: dict[str, str]) -> str:
    """Point links at the copies; a link to a page that is not copied becomes plain text."""
    folder = posixpath.dirname(source)

    def replace(link: re.Match[str]) -> str:
        target = names.get(posixpath.normpath(posixpath.join(folder, link[2])))
        return (
            f"[{link[1]}]({posixpath.relpath(target, folder)}{link[3] or ''})"
            if target
            else link[1]
        )

    return _LINK.sub(replace, text)


def class_copy(name: str, names: dict[str, str], *, solutions: bool) -> Any:
    """A notebook without the assertions that guard the prose, and unpaired."""
    notebook = nbformat.read(book_folder() / name, as_version=4)
    notebook.metadata.pop("jupytext", None)
    dropped = {"guard"} if solutions else {"guard", "solution"}
    notebook.cells = [c for c in notebook.cells if not dropped & set(c.metadata.get("tags", []))]
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = relink(cell.source, name, names)
        else:  # a cell that prints links names their notebooks in quotes
            cell.source = re.sub(
                r'(?<=")[\w-]+\.ipynb(?=")', lambda m: names.get(m[0], m[0]), cell.source
            )
    return notebook


def _files(track: str, instructor: bool) -> Iterator[tuple[str, bytes]]:
    book = book_folder()
    names = {f"{name}.ipynb": f"{i:02d}-{name}.ipynb" for i, name in enumerate(TRACKS[track])}
    pages = ["glossary", "bibliography"] + ["teaching"] * instructor
    names |= {f"back/{page}.md": f"back/{page}.md" for page in pages}
    for source, target in names.items():
        if source.endswith(".md"):
            yield target, relink((book / source).read_text("utf-8"), source, names).encode()
        else:
            yield target, nbformat.writes(class_copy(source, names, solutions=instructor)).encode()
    for image in sorted((book / "images").iterdir()):
        yield f"images/{image.name}", image.read_bytes()


def write_workshop(
    folder: str | Path, *, track: str = "all", instructor: bool = False
) -> tuple[list[str], list[str]]:
    """Write the files that are missing. Return their names, and those that differ and were kept."""
    written, kept = [], []
    for name, data in _files(track, instructor):
        path = Path(folder, name)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():
                write_atomically(path, data)
                written.append(name)
            elif path.read_bytes() != data:
                kept.append(name)
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    return written, kept
