"""The widgets for empirical tables."""

import itertools
from typing import Any

import numpy as np
import traitlets as t

from contextbook.errors import InputError
from contextbook.show.base import Widget, array_trait
from contextbook.tables import EmpiricalTable, examples, pr_like_table
from contextbook.tables.cbd import connections


def _around(table: EmpiricalTable) -> dict[str, Any]:
    """A cyclic table's observables and rows, in order around the cycle."""
    if connections(table) is None or not 3 <= len(table.contexts) <= 6:
        raise InputError("The diagram draws cycles of three to six observables with two outcomes.")
    left = dict(zip(table.contexts, table.rows, strict=True))
    names, rows = [table.contexts[0][0]], []
    while left:
        context = next(context for context in left if names[-1] in context)
        row, forward = left.pop(context), context[0] == names[-1]
        rows.append((row if forward else row[[0, 2, 1, 3]]).tolist())
        names.append(context[forward])
    return {"observables": names[:-1], "rows": rows, "picked": []}


class Bundle(Widget):
    """An editable cyclic table beside its bundle diagram. `table` is the table on show."""

    _name = "bundle"
    observables = t.List(t.Unicode()).tag(sync=True)
    rows = array_trait()
    picked = t.List(t.Int()).tag(sync=True)
    presets = t.Dict().tag(sync=True)

    def __init__(self, table: EmpiricalTable | None = None) -> None:
        presets = {
            "Bell": examples.bell(),
            "Hardy": examples.hardy(),
            "PR box": examples.pr_box(),
            "PR prism": examples.pr_prism(),
        }
        start = _around(table or examples.bell())
        super().__init__(presets={name: _around(e) for name, e in presets.items()}, **start)

    @property
    def table(self) -> EmpiricalTable:
        rows, names = np.array(self.rows), self.observables
        contexts = list(itertools.pairwise(names + names[:1]))
        return EmpiricalTable.from_probabilities(contexts, rows / rows.sum(axis=1, keepdims=True))

    @table.setter
    def table(self, table: EmpiricalTable) -> None:
        with self.hold_sync():
            for name, value in _around(table).items():
                setattr(self, name, value)


class Prism(Widget):
    """Three sliders for `epsilon`, and the table's place in the (SF, Δ) plane."""

    _name = "prism"
    epsilon = array_trait([0.5, 0.3, 0.4])

    @t.validate("epsilon")
    def _three(self, proposal: Any) -> Any:
        if len(pr_like_table(proposal.value).contexts) != 3:
            raise InputError("A prism has three values of ε.")
        return proposal.value
