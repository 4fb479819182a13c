"""A marker's tests of the functions that a student hands in."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from contextbook.teaching.checks import check


class MarkSheet:
    """Runs tests of a student's functions, and adds up the marks. It displays itself.

    Attributes
    ----------
    earned, available
        The marks so far, for each question.

    Examples
    --------
    >>> sheet = MarkSheet()
    >>> sheet.test("1a", 2, "a positive number", lambda: abs(3), 3)
    >>> sheet.test("1a", 1, "a negative number", lambda: int(-3), 3)
    >>> sheet
    1a: 2 of 3
        2 of 2  a positive number
        0 of 1  a negative number: wrong answer
    In all: 2 of 3
    """

    def __init__(self) -> None:
        self.earned: Counter[str] = Counter()
        self.available: Counter[str] = Counter()
        self._lines: dict[str, list[str]] = {}

    def test(
        self,
        question: str,
        marks: int,
        about: str,
        answer: Callable[[], Any],
        expected: Any,
        tolerance: float = 1e-6,
    ) -> None:
        """Award the marks if ``answer()`` is what is expected, as `check` judges it.

        An error costs only this test's marks. So does interrupting a function that never ends.

        Parameters
        ----------
        question
            The question's number, such as ``"3b"``.
        marks
            What the test is worth. It earns all or nothing.
        about
            What it tests, in a few words.
        answer, expected, tolerance
            As for `check`.
        """
        fault = _fault(answer, expected, tolerance)
        earned = 0 if fault else marks
        self.earned[question] += earned
        self.available[question] += marks
        line = f"    {earned} of {marks}  {about}"
        self._lines.setdefault(question, []).append(f"{line}: {fault}" if fault else line)

    def __repr__(self) -> str:
        lines = []
        for question, tests in self._lines.items():
            lines += [f"{question}: {self.earned[question]} of {self.available[question]}", *tests]
        return "\n".join([*lines, f"In all: {self.earned.total()} of {self.available.total()}"])


def _fault(answer: Callable[[], Any], expected: Any, tolerance: float) -> str:
    """Why the answer earns nothing, or "" if it is right."""
    try:
        feedback = check(answer, expected, "", tolerance)
    except KeyboardInterrupt:
        return "interrupted"
    if feedback.passed:
        return ""
    # The other messages advise a student, who is not the reader here.
    if feedback.message.startswith("That raised"):
        return feedback.message.removeprefix("That ")
    return "no answer" if feedback.message.startswith("Not solved") else "wrong answer"
