"""Self-checking exercises."""

import html
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

_last: list[Callable[[], "Feedback"]] = []


@dataclass(frozen=True)
class Feedback:
    passed: bool
    message: str
    hint: str = ""
    key: str = ""  # a plain answer as JSON, against which the site checks what a reader types

    def __repr__(self) -> str:
        return self.message if self.passed else f"{self.message} Hint: {self.hint}"

    def _repr_html_(self) -> str:
        message, hint = html.escape(self.message), html.escape(self.hint)
        body = (
            f"<b>✓ {message}</b>"
            if self.passed
            else f"<details><summary>{message} Show a hint.</summary>{hint}</details>"
        )
        key = f' data-key="{html.escape(self.key)}"' if self.key else ""
        return f'<div class="cb-check"{key}>{body}</div>'


def _key(expected: Any, tolerance: float) -> str:
    values = expected if isinstance(expected, list | tuple) else [expected]
    if not all(np.isscalar(value) for value in values):
        return ""
    plain = [np.asarray(value).item() for value in values]
    return json.dumps({"expected": plain, "tolerance": tolerance}, default=str)


def _blank(value: Any) -> bool:
    return (
        any(map(_blank, value))
        if isinstance(value, list | tuple)
        else value is ... or value is None
    )


def _equal(value: Any, expected: Any, tolerance: float) -> bool:
    if isinstance(expected, str):
        return isinstance(value, str) and value.strip().casefold() == expected.casefold()
    if isinstance(expected, list | tuple):
        return (
            hasattr(value, "__len__")
            and len(value) == len(expected)
            and all(_equal(v, e, tolerance) for v, e in zip(value, expected, strict=True))
        )
    return np.shape(value) == np.shape(expected) and np.allclose(value, expected, 0, tolerance)


def check(answer: Callable[[], Any], expected: Any, hint: str, tolerance: float = 1e-6) -> Feedback:
    """Compare `answer()` with what is expected. Whatever the answer does, this never raises.

    >>> check(lambda: 1 / 0, 2, "Do not divide by zero.").passed
    False
    """
    _last[:] = [lambda: check(answer, expected, hint, tolerance)]
    try:
        value = answer()
        if _blank(value):
            return Feedback(False, "Not solved yet.", hint, _key(expected, tolerance))
        if _equal(value, expected, tolerance):
            return Feedback(True, "Correct.")
        return Feedback(False, "Not right yet.", hint)
    except (Exception, SystemExit) as error:  # a student's code may raise anything
        untouched = "ellipsis" in str(error).lower()
        raised = f"That raised {type(error).__name__}: {error}."
        return Feedback(False, "Not solved yet." if untouched else raised, hint)


def check_again() -> Feedback:
    """Repeat the latest check, as each solution does after it has replaced the stub."""
    return _last[0]() if _last else Feedback(False, "Nothing to repeat.", "Run the check above.")
