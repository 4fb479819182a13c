"""A multi-task model's predictions: checked, read from a file, or taken from a joint model."""

import warnings
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from contextbook.errors import InputError, InputNotice
from contextbook.files import Sheet, parse_number, read_json_or_sheet


@dataclass(frozen=True, eq=False)
class Behaviours:
    """A table with one row per input, and the number of columns that each task takes."""

    table: NDArray[np.float64]
    columns: list[str]
    labels: list[int]
    equivalences: Any = None


def checked(
    table: ArrayLike, labels: Sequence[int] | None, names: tuple[list[str], list[str]] | None = None
) -> NDArray[np.float64]:
    """Probabilities, with each task of several columns summing to about one."""
    try:
        values = np.asarray(table, dtype=float)
    except (ValueError, TypeError):
        values = np.empty(0)
    if values.ndim != 2 or not values.size:
        raise InputError("Behaviours need one row of numbers per input, all of the same length.")

    def place(row: Any, column: int) -> str:
        return (
            f"{names[0][row]}, {names[1][column]}"
            if names
            else f"Row {row + 1}, column {column + 1}"
        )

    if not -1e-6 <= values.min() <= values.max() <= 1 + 1e-6:
        row, column = np.argwhere(~(np.abs(values - 0.5) <= 0.5 + 1e-6))[0]
        raise InputError(
            f"{place(row, column)} is {values[row, column]:g}, not a probability from 0 to 1. "
            "Divide percentages by 100, and turn a mean label e into (1 + e) / 2."
        )
    if labels is not None and (sum(labels) != values.shape[1] or min(labels) < 1):
        raise InputError(f"The labels {list(labels)} do not add up to {values.shape[1]} columns.")
    for columns in label_columns(labels):
        off = np.abs(values[:, columns].sum(axis=1) - 1)
        if off.max() > 0.01 + 1e-12:
            total = values[off.argmax(), columns].sum()
            raise InputError(
                f"{place(off.argmax(), columns.start)}: this task's labels sum to {total:g}, not 1."
            )
        if off.max() > 1e-5:
            message = f"{place(off.argmax(), columns.start)}: adjusted labels to sum to 1."
            warnings.warn(message, InputNotice, 3)
    return values.clip(0, 1)


def label_columns(labels: Sequence[int] | None) -> list[slice]:
    """The columns of each task that lists all its labels."""
    sizes = [] if labels is None else list(labels)
    return [slice(sum(sizes[:k]), sum(sizes[: k + 1])) for k, size in enumerate(sizes) if size > 1]


def read_behaviours(path: str | Path) -> Behaviours:
    """Read a JSON or CSV file of predictions. The manual describes the formats."""
    content = read_json_or_sheet(path)
    if isinstance(content, Sheet):
        tasks = defaultdict(list)
        for i in content.data_columns():
            tasks[content.header[i].partition(":")[0].strip().casefold()].append(i)
        order = [i for group in tasks.values() for i in group]
        columns, labels = [content.header[i] for i in order], list(map(len, tasks.values()))
        places = [f"Line {line}" for line, _ in content.rows]
        rows, equivalences = [[cells[i] for i in order] for _, cells in content.rows], None
    else:
        rows, equivalences = content.get("table", []), content.get("equivalences")
        if not (isinstance(rows, list) and rows and all(isinstance(row, list) for row in rows)):
            raise InputError("The JSON object needs a 'table': a list of rows.")
        places = [f"Row {i + 1}" for i in range(len(rows))]
        columns = [f"column {k + 1}" for k in range(len(rows[0]))]
        labels = content.get("labels", [1] * len(columns))
        if not (isinstance(labels, list) and all(isinstance(size, int) for size in labels)):
            raise InputError("'labels' must list the number of columns of each task.")
    table = []
    for place, row in zip(places, rows, strict=True):
        if len(row) != len(columns):
            raise InputError(f"{place} has {len(row)} values, and the first has {len(columns)}.")
        table.append([parse_number(v, f"{place}, {c}") for v, c in zip(row, columns, strict=True)])
    with warnings.catch_warnings(action="ignore"):  # the test itself gives the notice
        return Behaviours(checked(table, labels, (places, columns)), columns, labels, equivalences)


def coarse_grain(joint: ArrayLike) -> NDArray[np.float64]:
    """Each task's label probabilities, side by side, from P(y1, …, ym | x): equation (72).

    `joint` has one axis for the inputs, then one for each task.

    >>> coarse_grain([[[0.5, 0.25], [0.0, 0.25]]]).tolist()
    [[0.75, 0.25, 0.5, 0.5]]
    """
    p = np.asarray(joint, dtype=float)
    if p.ndim < 2:
        raise InputError("A joint model needs an axis for the inputs and one for each task.")
    checked(p.reshape(len(p), -1), [p[0].size])
    tasks = range(1, p.ndim)
    return np.hstack([p.sum(axis=tuple(j for j in tasks if j != k)) for k in tasks])
