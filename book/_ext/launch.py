"""Notebooks to download, and the Binder and Colab buttons that open them."""

import re
import shutil
from pathlib import Path
from typing import Any

import nbformat
import yaml
from contextbook.teaching.workshop import book_folder, class_copy, relink


def repository(app: Any) -> str:
    """OWNER/NAME from the setting in _config.yml, or nothing."""
    url = yaml.safe_load(Path(app.srcdir, "_config.yml").read_text("utf-8"))["repository"]["url"]
    found = re.fullmatch(r"https://github\.com/([\w.-]+/[\w.-]+?)(\.git)?/?", url or "")
    if url and not found:
        raise ValueError("repository.url in _config.yml must be https://github.com/OWNER/NAME")
    return found[1] if found else ""


def install_cell(url: str) -> str:
    return (
        "# On Binder or Colab, this installs the book's package. Elsewhere it does nothing.\n"
        "import importlib.util\n\n"
        'if importlib.util.find_spec("contextbook") is None:\n'
        f'    %pip install --quiet "contextbook[learning,language] @ git+{url}"'
    )


def buttons(app: Any, page: str, context: dict[str, Any]) -> str:
    name = f"{page.removeprefix('book/')}.ipynb"
    here = context["pathto"]
    links = [f'<a href="{here("notebooks.zip", 1)}" download>All notebooks</a>']
    if (book_folder() / name).exists():
        links.insert(
            0,
            f'<a href="{here(f"notebooks/{name}", 1)}" download>Download this notebook</a>',
        )
        if repo := repository(app):
            links += [
                f'<a href="https://mybinder.org/v2/gh/{repo}/notebooks?labpath={name}">Binder</a>',
                f'<a href="https://colab.research.google.com/github/{repo}/blob/notebooks/{name}">Colab</a>',
            ]
    return f'<p class="cb-launch">{" ".join(links)}</p>'


def write_notebooks(app: Any, failure: Exception | None) -> None:
    out, book, repo = Path(app.outdir, "notebooks"), book_folder(), repository(app)
    shutil.rmtree(out, ignore_errors=True)
    if failure:
        return
    shutil.copytree(book / "images", out / "images")
    shutil.copy(Path(app.srcdir, "environment.yml"), out)  # Binder builds from it
    pages = [
        p.relative_to(book).as_posix() for p in (*book.glob("*.ipynb"), *book.glob("back/*.md"))
    ]
    names = dict(zip(pages, pages, strict=True))
    (out / "back").mkdir()
    for name in names:
        if name.endswith(".md"):
            (out / name).write_text(relink((book / name).read_text("utf-8"), name, names), "utf-8")
            continue
        notebook = class_copy(name, names, solutions=True)
        if repo:
            notebook.cells.insert(
                0, nbformat.v4.new_code_cell(install_cell(f"https://github.com/{repo}"))
            )
        nbformat.write(notebook, out / name)
    shutil.make_archive(str(out), "zip", out.parent, out.name)
