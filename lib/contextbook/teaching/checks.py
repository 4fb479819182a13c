"""Self-checking exercises."""

import html
import json
import numbers
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

from contextbook.teaching.tolerance import ranges, within

# Each exercise's check, and under None the latest one.
_checks: dict[int | None, Callable[[], "Feedback"]] = {}


class _Grade(IntEnum):
    """An answer of several parts gets the highest grade of any part."""

    RIGHT = 0
    CLOSE = 1
    WRONG = 2
    NOT_A_NUMBER = 3
    BLANK = 4


_MESSAGES = {
    _Grade.RIGHT: "Correct.",
    _Grade.CLOSE: "Close. Give at least three significant digits, or an exact expression.",
    _Grade.WRONG: "Not right yet.",
    _Grade.NOT_A_NUMBER: "A number is wanted here. Write it without quotation marks, as in 7 / 12.",
    _Grade.BLANK: "Not solved yet.",
}


@dataclass(frozen=True)
class Feedback:
    """What a check says. A notebook shows the message, with the hint folded under it."""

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
    """For each part of the answer: a word, a truth value, or the ranges of a number."""
    values = list(expected) if _is_sequence(expected) else [expected]
    if not all(isinstance(value, str | numbers.Real | np.bool_) for value in values):
        return ""
    plain = [value.item() if isinstance(value, np.generic) else value for value in values]
    parts = [v if isinstance(v, str | bool) else ranges(float(v), tolerance) for v in plain]
    return json.dumps({"expected": plain, "parts": parts}, default=float)


def _is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple) or np.ndim(value) > 0


def _grade_number(value: Any, expected: Any, tolerance: float) -> _Grade:
    if isinstance(value, str):
        return _Grade.WRONG if isinstance(expected, bool | np.bool_) else _Grade.NOT_A_NUMBER
    if not hasattr(value, "__float__") and not isinstance(value, complex):
        return _Grade.WRONG
    number, wanted = complex(value), complex(expected)
    if abs(number.imag - wanted.imag) > tolerance:
        return _Grade.WRONG
    found = ranges(wanted.real, tolerance)
    if within(number.real, found["right"]):
        return _Grade.RIGHT
    return _Grade.CLOSE if within(number.real, found["close"]) else _Grade.WRONG


def _grade(value: Any, expected: Any, tolerance: float) -> _Grade:
    if value is ... or value is None:
        return _Grade.BLANK
    if _is_sequence(value):
        parts = list(value) if isinstance(value, list | tuple) else list(np.asarray(value))
        if any(part is ... for part in parts):
            return _Grade.BLANK
        if not _is_sequence(expected) or len(parts) != len(expected):
            return _Grade.WRONG
        wanted = expected if isinstance(expected, list | tuple) else np.asarray(expected)
        grades = [_grade(*pair, tolerance) for pair in zip(parts, wanted, strict=True)]
        return max(grades, default=_Grade.RIGHT)
    if _is_sequence(expected):
        return _Grade.WRONG
    if isinstance(expected, str):
        same = isinstance(value, str) and value.strip().casefold() == expected.casefold()
        return _Grade.RIGHT if same else _Grade.WRONG
    return _grade_number(value, expected, tolerance)


def is_from_a_blank(error: BaseException) -> bool:
    """Whether this came of computing with a stub's `...`."""
    return "ellipsis" in str(error).lower()


def check(
    answer: Callable[[], Any],
    expected: Any,
    hint: str,
    tolerance: float = 1e-6,
    *,
    exercise: int | None = None,
) -> Feedback:
    """Compare ``answer()`` with what is expected. Whatever the answer does, this never raises.

    Parameters
    ----------
    answer
        Returns the student's value. It is called each time that the check runs.
    expected
        A number, a word, a truth value, or a list or an array of them.
    hint
        Shown, folded, unless the answer is right.
    tolerance
        The largest error in any one number. A number that is correctly rounded to three
        significant digits or more is right too.
    exercise
        The exercise's number, by which ``check_again`` finds this check.

    Examples
    --------
    >>> check(lambda: 0.333, 1 / 3, "Count the cases.")
    Correct.
    >>> check(lambda: 1 / 0, 2, "Do not divide by zero.").passed
    False
    """

    def judge() -> Feedback:
        try:
            grade = _grade(answer(), expected, tolerance)
        except (Exception, SystemExit) as error:  # a student's code may raise anything
            if not is_from_a_blank(error):
                return Feedback(False, f"That raised {type(error).__name__}: {error}.", hint)
            grade = _Grade.BLANK
        if grade is _Grade.RIGHT:
            return Feedback(True, _MESSAGES[grade])
        key = _key(expected, tolerance) if grade is _Grade.BLANK else ""
        return Feedback(False, _MESSAGES[grade], hint, key)

    _checks[exercise] = _checks[None] = judge
    return judge()


def check_again(exercise: int | None = None) -> Feedback:
    """Repeat the check of this exercise, as a solution does after it has replaced the stub.

    With no number, repeat the check that ran last.
    """
    if exercise not in _checks:
        return Feedback(False, "Nothing to repeat.", "Run this exercise's check first.")
    return _checks[exercise]()
