"""The Sphinx extension that makes the site self-contained: charts, stills and local scripts."""

import html
import itertools
import json
import os
import re
import shutil
from dataclasses import replace
from pathlib import Path
from typing import Any

import matplotlib.font_manager  # noqa: F401  (its first import warns, which would fail a chapter)
import vl_convert
from contextbook.show.charts import MIME
from docutils import nodes
from myst_nb.core.render import load_mime_renders

import browser_bert
import launch

HERE = Path(__file__).parent
MODULES = HERE / "node_modules"
_MOUNT = re.compile(r'<div class="cb-mount [\w-]+"><p>The interactive (\w+) figure[^<]*</p></div>')
_MATHS_THEN_STOP = re.compile(r'<span class="math[^>]*>[^<]*</span>[,.;:?)]+')


class OutputRenderer:
    """Keeps a chart's specification in the page for charts.js, and mends links in outputs."""

    mime_priority_overrides = ()

    @staticmethod
    def handle_mime(renderer: Any, data: Any, _inline: bool) -> list[nodes.Element] | None:
        if data.mime_type == "text/markdown":
            return renderer.render_markdown(replace(data, content=_to_sources(data.content)))
        if data.mime_type != MIME:
            return None
        spec = json.dumps(data.content, separators=(",", ":")).replace("<", "\\u003c")
        markup = (
            f'<div class="cb-chart"><script type="application/json">{spec}</script>'
            "<noscript>This chart needs JavaScript. Its caption follows.</noscript></div>"
        )
        return [nodes.raw(text=markup, format="html")]


def copy_assets(app: Any) -> None:
    out = Path(app.outdir)
    vendor = out / "_static" / "vendor"
    shutil.copytree(HERE / "static", out / "_static" / "book", dirs_exist_ok=True)
    shutil.copytree(HERE / "stills", out / "_static" / "stills", dirs_exist_ok=True)
    for part in ("output/chtml/fonts/woff-v2", "input/tex/extensions"):
        shutil.copytree(
            MODULES / "mathjax/es5" / part,
            vendor / "mathjax" / part,
            dirs_exist_ok=True,
        )
    shutil.copy(MODULES / "mathjax/es5/tex-mml-chtml.js", vendor / "mathjax")
    shutil.copy(MODULES / "mathjax/LICENSE", vendor / "mathjax")
    # In a function, because the bundle's globals collide with Sphinx's `_`.
    (vendor / "vega.js").write_text(
        f"(function(){{{vl_convert.javascript_bundle()}\n}})();", "utf-8"
    )
    light = os.environ.get("CONTEXTBOOK_LIGHT", "") not in ("", "0")
    browser_bert.publish(out / "_static" / "bert", out.parent / "bert", light=light)


def _to_sources(text: str) -> str:
    """Chapters link to notebooks, as JupyterLab needs; Sphinx knows their Markdown twins."""
    return re.sub(r"(\]\((?!https?:)[\w./-]+)\.ipynb(?=[)#])", r"\1.md", text)


def link_to_sources(_app: Any, _name: str, source: list[str]) -> None:
    source[0] = _to_sources(source[0])


def as_plain_text(
    _app: Any, _what: str, _name: str, _obj: Any, _options: Any, lines: list[str]
) -> None:
    """Docstrings are written for help(), so their bars and stars are not markup."""
    end = next((i for i, line in enumerate(lines) if line.startswith(">>>")), len(lines))
    for i, line in enumerate(lines[:end]):
        line = re.sub(r"^(\w+): ", "\n" + r"`\1`: ", line.strip())
        lines[i] = re.sub(r"([|*])", r"\\\1", line).replace("`", "``")
    lines[:] = "\n".join(lines).split("\n")


def finish_page(app: Any, page: str, _template: str, context: dict[str, Any], _tree: Any) -> None:
    body, numbers = context.get("body", ""), itertools.count(1)

    def with_still(mount: re.Match[str]) -> str:
        name = f"{Path(page).name}-{next(numbers)}.webp"
        source = context["pathto"](f"_static/stills/{name}", 1)
        alt = html.escape(f"A still picture of the interactive {mount[1]} figure")
        image = f'<img class="cb-still" src="{source}" alt="{alt}">'
        return mount[0] + (image if (HERE / "stills" / name).exists() else "")

    if 'class="cb-chart"' in body:
        app.add_js_file("vendor/vega.js", loading_method="defer")
        app.add_js_file("book/charts.js", loading_method="defer")
    if "The interactive nouns figure" in body:
        app.add_js_file("bert/site.js")
    if 'class="cb-check"' in body:
        app.add_js_file("book/answers.js", loading_method="defer")
    if body:
        # A browser would let a line begin with the comma that follows a formula.
        body = _MATHS_THEN_STOP.sub(r'<span class="cb-unbroken">\g<0></span>', body)
        body = _MOUNT.sub(with_still, body)
        context["body"] = body.replace("</h1>", "</h1>" + launch.buttons(app, page, context), 1)
    # sphinx-thebe throws on every page, and a widget's saved state only repeats its twin.
    for files in (context["script_files"], context["css_files"]):
        files[:] = [
            f for f in files if not _unwanted(f"{f.filename} {f.attributes.get('body', '')}")
        ]


def _unwanted(script: str) -> bool:
    return "thebe" in script[:200].lower() or '"model_module"' in script


def setup(app: Any) -> dict[str, bool]:
    load_mime_renders().append(OutputRenderer)
    app.add_css_file("book/book.css")
    app.connect("builder-inited", copy_assets)
    app.setup_extension("sphinx.ext.autodoc")
    app.connect("autodoc-process-docstring", as_plain_text)
    app.connect("source-read", link_to_sources)
    app.connect("html-page-context", finish_page, priority=900)
    app.connect("build-finished", launch.write_notebooks)
    return {"parallel_read_safe": True}
