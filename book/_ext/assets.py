"""Copy the site's scripts, styles and pictures, so that no page asks another host for anything."""

import os
import shutil
from pathlib import Path
from typing import Any

import vl_convert

import browser_python
from bundling import bundle
from page import only_page, site_folder

HERE = Path(__file__).parent
MATHJAX = HERE / "node_modules/mathjax"


def _copy_mathjax(out: Path) -> None:
    for part in ("output/chtml/fonts/woff-v2", "input/tex/extensions"):
        shutil.copytree(MATHJAX / "es5" / part, out / part, dirs_exist_ok=True)
    shutil.copy(MATHJAX / "es5/tex-mml-chtml.js", out)
    shutil.copy(MATHJAX / "LICENSE", out)


def _write_vega(path: Path) -> None:
    # In a function, because the bundle's globals collide with Sphinx's `_`.
    path.write_text(f"(function(){{{vl_convert.javascript_bundle()}\n}})();", "utf-8")


def _is_light() -> bool:
    """A light site has no BERT and no Python."""
    return os.environ.get("CONTEXTBOOK_LIGHT", "") not in ("", "0")


def _publish_bert(site: Path) -> None:
    import browser_bert  # it loads PyTorch

    browser_bert.publish(site / "_static/bert", site.parent / "bert", light=_is_light())


def copy_assets(app: Any) -> None:
    static = Path(app.outdir, "_static")
    site = site_folder(app)
    shutil.copytree(HERE / "static", static / "book", dirs_exist_ok=True)
    shutil.copytree(HERE / "stills", static / "stills", dirs_exist_ok=True)
    _copy_mathjax(static / "vendor/mathjax")
    bundle("exercises.js", static / "book/exercises.js", module=False)
    browser_python.publish(site / "_static/python", site.parent / "python", light=_is_light())
    # The slow ones. A build of one page keeps those that the site has already.
    if not (only_page() and (site / "_static/vendor/vega.js").exists()):
        _write_vega(static / "vendor/vega.js")
    if not (only_page() and (site / "_static/bert/site.js").exists()):
        _publish_bert(site)
