"""Every measure of one table, gathered for display."""

from dataclasses import asdict, dataclass
from typing import Any

from contextbook.solver import ZERO
from contextbook.tables.cbd import CyclicMeasures, connections, cyclic_measures
from contextbook.tables.fractions import contextual_fraction, signalling_fraction
from contextbook.tables.possibilistic import possibilities
from contextbook.tables.sampling import Bootstrap, bootstrap
from contextbook.tables.table import EmpiricalTable, format_number, html_table

_NAMES = {
    "contextual_fraction": "Contextual fraction CF",
    "signalling_fraction": "Signalling fraction SF",
    "sheaf_contextual": "CF > 2|M|·SF",
    "logical": "Logically contextual",
    "strong": "Strongly contextual",
    "s_odd": "s_odd",
    "direct_influence": "Direct influence Δ",
    "cbd_cnt": "CNT1",
    "cbd_contextual": "CbD-contextual",
}


@dataclass(frozen=True)
class TableAnalysis:
    """`cyclic` is None unless the system is cyclic and binary; `bootstrap`, without counts."""

    contextual_fraction: float
    signalling_fraction: float
    sheaf_contextual: bool
    logical: bool
    strong: bool
    unextendable: dict[str, Any] | None
    cyclic: CyclicMeasures | None
    bootstrap: Bootstrap | None

    def as_dict(self) -> dict[str, Any]:
        fields = asdict(self)
        cyclic = fields.pop("cyclic")
        return fields | (cyclic or {})

    def _lines(self) -> list[tuple[str, str]]:
        values, lines, sample = self.as_dict(), [], self.bootstrap
        for key in filter(values.__contains__, _NAMES):
            value = values[key]
            text = ("no", "yes")[value] if isinstance(value, bool) else format_number(value)
            if key == "logical" and self.unextendable:
                outcome = ", ".join(
                    f"{name} = {label}" for name, label in self.unextendable.items()
                )
                text += f": {outcome} cannot be extended"
            if sample and key in sample.intervals:
                low, high = map(format_number, sample.intervals[key])
                text += f" ({100 * sample.level:g}% interval {low} to {high})"
            lines.append((_NAMES[key], text))
            if sample and (noise := sample.noise.get(key)):
                floor = f"{noise.mean:.2g} on average, up to {noise.upper:.2g}"
                lines.append(("  from sampling noise alone", f"{floor} (p = {noise.p_value:.2g})"))
        return lines

    def __repr__(self) -> str:
        return "\n".join(f"{name:<29}{text}" for name, text in self._lines())

    def _repr_html_(self) -> str:
        return html_table((False, line) for line in self._lines())


def analyse(table: EmpiricalTable, *, resamples: int = 1000, seed: int = 0) -> TableAnalysis:
    """All the measures that apply. With counts, intervals too, unless `resamples` is 0.

    The result displays itself, and its `as_dict()` is what `contextbook table --json` prints.

    >>> from contextbook.tables import examples
    >>> result = analyse(examples.hardy())
    >>> result.logical, result.strong
    (True, False)
    """
    possible = possibilities(table)
    contextual, signalling = contextual_fraction(table), signalling_fraction(table)
    return TableAnalysis(
        contextual,
        signalling,
        contextual > 2 * len(table.contexts) * signalling + ZERO,
        possible.logical,
        possible.strong,
        next(iter(possible.unextendable), None),
        None if connections(table) is None else cyclic_measures(table),
        bootstrap(table, resamples=resamples, seed=seed)
        if table.sample_sizes and resamples
        else None,
    )
