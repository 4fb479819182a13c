"""A notebook of the book, made to stand outside it."""

import base64
import posixpath
import re
from typing import Any

import nbformat

from contextbook.teaching.contents import PAGES, book_folder

_LINK_TEXT = r"!\[[^\]]*\]\([^)]*\)|[^\[\]]+"  # a picture, or words
_LINK = re.compile(rf"(?<!!)\[({_LINK_TEXT})\]\((?!https?:|#)([^)#]+)(#[^)]*)?\)")
_DRAWING = re.compile(r"(?<=\]\()(?!https?:)[^)]+\.svg(?=\))")
# A cell that prints links names their notebooks in quotes.
_QUOTED_LINK = re.compile(r'(?<=")([\w./-]+\.ipynb)(#[^"]*)?(?=")')


def cells_for(notebook: Any, *, solutions: bool) -> list[Any]:
    """The cells of the instructor's copy, or else of a student's. Neither has the guards."""
    dropped = {"guard", "answer" if solutions else "solution"}
    return [cell for cell in notebook.cells if not dropped & set(cell.metadata.get("tags", []))]


def class_copy(name: str, files: dict[str, str], *, solutions: bool) -> Any:
    """The notebook with its drawings inside it, unpaired, and without the prose's guards.

    ``files`` gives the path of each notebook that is copied along. A link to any other one
    becomes plain text.
    """
    folder = posixpath.dirname(PAGES[name])

    def address(link: str, heading: str | None) -> str:
        target = files.get(posixpath.basename(link).removesuffix(".ipynb"))
        here = posixpath.dirname(files[name]) or "."
        return posixpath.relpath(target, here) + (heading or "") if target else ""

    def relink(link: re.Match[str]) -> str:
        target = address(link[2], link[3])
        return f"[{link[1]}]({target})" if target else link[1]

    def embed(drawing: re.Match[str]) -> str:
        data = (book_folder() / folder / drawing[0]).read_bytes()
        return f"data:image/svg+xml;base64,{base64.b64encode(data).decode()}"

    notebook = nbformat.read(book_folder() / f"{PAGES[name]}.ipynb", as_version=4)
    notebook.metadata.pop("jupytext", None)
    notebook.cells = cells_for(notebook, solutions=solutions)
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = _DRAWING.sub(embed, _LINK.sub(relink, cell.source))
        else:
            cell.source = _QUOTED_LINK.sub(lambda link: address(*link.groups()), cell.source)
    return notebook
