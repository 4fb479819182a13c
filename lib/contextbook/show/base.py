"""A widget that lives both in a notebook and on a static page."""

import html
import json
import re
import uuid
from pathlib import Path
from typing import Any, ClassVar

import anywidget
import numpy as np
import traitlets as t

_SOURCES = Path(__file__).with_name("js")
_IMPORT = re.compile(r'^import .* from "\./(\w+)\.js";\n', re.MULTILINE)


def link(*names: str) -> str:
    """Join our modules and their imports into one script, each file once."""
    parts: dict[str, str] = {}

    def add(name: str) -> None:
        source = (_SOURCES / f"{name}.js").read_text("utf-8")
        for needed in _IMPORT.findall(source):
            add(needed)
        parts.setdefault(name, re.sub(r"^export ", "", _IMPORT.sub("", source), flags=re.MULTILINE))

    for name in names:
        add(name)
    return "\n".join(parts.values())


class Widget(anywidget.AnyWidget):
    """Subclasses name their module, whose `render` reads the synced traits."""

    _name: ClassVar[str]

    def __init__(self, **traits: Any) -> None:
        self._esm = link(self._name) + "\nexport default { render };\n"
        self._css = (_SOURCES / "widgets.css").read_text("utf-8")
        super().__init__(**traits)

    def static_html(self) -> str:
        """The widget in its present state, for a page that has no kernel."""
        shared = set(anywidget.AnyWidget.class_trait_names())
        names = [n for n in self.trait_names(sync=True) if n not in shared and n[0] != "_"]
        # Escaping "<" keeps a reader's words from closing the script.
        state = json.dumps(self.get_state(names), separators=(",", ":")).replace("<", "\\u003c")
        mark = f"cb-{uuid.uuid4().hex}"
        fallback = html.escape(f"The interactive {self._name} figure needs JavaScript.")
        return (
            f'<div class="cb-mount {mark}"><p>{fallback}</p></div><style>{self._css}</style>'
            f'<script type="module">{link(self._name, "standin")}\n'
            f'mount(render, document.querySelector(".{mark}:not(.cb-live)"), {state});</script>'
        )

    def _repr_mimebundle_(self, **kwargs: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**kwargs) or ({}, {})
        return data | {"text/html": self.static_html()}, metadata


class _Array(t.List):
    def validate(self, obj: Any, value: Any) -> Any:
        return np.asarray(value, dtype=float).tolist()


def array_trait(default: Any = ()) -> Any:
    """A synced list of numbers, which may be set from an array."""
    return _Array(default_value=list(default)).tag(sync=True)
