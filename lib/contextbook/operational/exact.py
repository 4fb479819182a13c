"""Decide whether a multi-task model's behaviours have a noncontextual model."""

import warnings
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from contextbook.errors import InputError, InputNotice
from contextbook.operational.behaviours import checked, label_columns
from contextbook.operational.certificates import Inequality, OntologicalModel
from contextbook.operational.geometry import FLOAT32_ERROR, Floats, Frame, into_cube, rounding_error
from contextbook.operational.laws import ConservationLaw
from contextbook.operational.programs import (
    THRESHOLD,
    Solution,
    with_all_equivalences,
    with_named_equivalences,
)

MAX_VIOLATION = 0.02  # per entry: further than this, a declared bias is not the model's


@dataclass(frozen=True, eq=False, repr=False)
class Verdict:
    """`stretch` is t*, and `robustness` is max(0, 1 − t*).

    `table` holds the rows as tested, after any bias was imposed and rounding flattened.
    """

    noncontextual: bool
    robustness: float
    stretch: float
    dimension: int
    tolerance: float
    certificate: OntologicalModel | Inequality
    table: Floats
    equivalences: Floats | None
    cautions: list[str] = field(default_factory=list)

    def verify(self) -> bool:
        """Check the certificate against the table, with no solver."""
        return self.certificate.verify(self.table, self.equivalences)

    def as_dict(self, certificate: bool = False) -> dict[str, Any]:
        keys = ("noncontextual", "robustness", "stretch", "dimension", "tolerance", "cautions")
        fields = {key: getattr(self, key) for key in keys}
        if certificate:
            proof = {key: value.tolist() for key, value in asdict(self.certificate).items()}
            fields |= {"certificate": proof, "table": self.table.tolist()}
        return fields

    def __repr__(self) -> str:
        proof = self.certificate
        if isinstance(proof, Inequality):
            headline = f"Contextual, with robustness {self.robustness:.4g}"
            detail = f"an inequality on {len(proof.rows)} rows, broken by "
            detail += f"{proof.value(self.table) - proof.bound:.4g}"
        else:
            headline = "Noncontextual on these inputs"
            detail = f"a model with {(proof.distributions.max(axis=0) > 1e-9).sum()} ontic states"
        return (
            f"{headline} (t* = {self.stretch:.4g}).\nCertificate: {detail}.\n"
            f"Dimension of the behaviours: {self.dimension}, at tolerance {self.tolerance:g}."
        )


def exact_test(
    table: ArrayLike,
    *,
    labels: Sequence[int] | None = None,
    equivalences: ArrayLike | None = None,
    bias: ConservationLaw | None = None,
    tolerance: float | None = None,
) -> Verdict:
    """Test a table with one row per input, and a column of P(+1) for each binary task.

    labels: the number of columns of each task, where some have a column for every label.
    equivalences: the only preparation equivalences to respect, each a row of weights on the
        inputs that equates its positive and negative parts. By default all in the table
        count. Every equivalence among the effects always counts.
    bias: a law that the model is known to keep, on which the rows are first projected.
    tolerance: the error of one entry. By default, it is read off the number of decimals.

    The verdict has `noncontextual`, `robustness`, `stretch` (t*), `dimension`, and a
    `certificate`, which `verify()` checks.

    >>> from contextbook.operational import PAPER_EQUIVALENCES, shrunken_hexagon
    >>> round(exact_test(shrunken_hexagon(0.6)).robustness, 4)
    0.1667
    >>> exact_test(shrunken_hexagon(0.6), equivalences=PAPER_EQUIVALENCES).noncontextual
    True
    """
    rows = checked(table, labels)
    error = rounding_error(rows) if tolerance is None else tolerance
    if not 0 <= error <= 0.1:
        raise InputError("The tolerance must be from 0 to 0.1.")
    named = None if equivalences is None else _named(equivalences, rows, error)
    rows = _impose(rows, labels, bias)
    if named is not None and len(named):  # a rounded table keeps its equivalences only roughly
        rows = rows - np.linalg.pinv(named) @ (named @ rows)
        rows = rows.mean(axis=0) + (rows - rows.mean(axis=0)) * _shrink(rows).min()
    whole = Frame.of(rows)

    def solve(keep: NDArray[np.bool_]) -> tuple[Frame, Solution]:
        frame = whole.flattened(keep)
        if named is None:
            return frame, with_all_equivalences(frame)
        return frame, with_named_equivalences(frame, named)

    keep = whole.thick(error)
    frame, (stretch, certificate) = solve(keep)
    noncontextual, cautions = stretch >= THRESHOLD, []
    if tolerance is None:
        for other in (whole.thick(0), whole.thick(max(4 * error, 1e-4))):
            try:
                agrees = (other == keep).all() or (solve(other)[1][0] >= THRESHOLD) == noncontextual
            except (InputError, ArithmeticError):
                agrees = False
            if not agrees:
                cautions.append(
                    f"A direction only {whole.extents[other != keep].max():.1g} thick decides "
                    "the verdict. It was taken as "
                    f"{'rounding' if other.sum() > keep.sum() else 'real'}. "
                    "To settle it, declare the model's bias or set the tolerance."
                )
    doubt = 2 * error / frame.extents.min() if len(frame.axes) > 1 else 0
    if abs(stretch - 1) < doubt and (error > FLOAT32_ERROR or abs(stretch - 1) > 1e-9):
        cautions.append(f"An error of {error:g} in the entries could change this verdict.")
    for caution in cautions:
        warnings.warn(caution, InputNotice, 2)
    robustness = 0.0 if noncontextual else 1 - stretch
    return Verdict(
        noncontextual,
        robustness,
        stretch,
        int(keep.sum()),
        error,
        certificate,
        frame.rows(),
        named,
        cautions,
    )


def _shrink(rows: Floats) -> Floats:
    return into_cube(rows.mean(axis=0), rows - rows.mean(axis=0))


def _named(equivalences: ArrayLike, rows: Floats, error: float) -> Floats:
    try:
        weights = np.asarray(equivalences, dtype=float)
    except (ValueError, TypeError):
        weights = np.array([np.nan])
    weights = np.atleast_2d(weights) if weights.size else np.empty((0, len(rows)))
    if weights.shape[1:] != (len(rows),) or not np.isfinite(weights).all():
        raise InputError(f"Each equivalence needs one weight for each of the {len(rows)} rows.")
    for i, weight in enumerate(weights, 1):
        size = np.abs(weight).sum()
        if abs(weight.sum()) > 1e-9 * size or np.abs(weight @ rows).max() > (error + 1e-9) * size:
            raise InputError(
                f"Equivalence {i} does not hold in the table. Its weights must sum to zero, "
                "and its two mixtures must give the same probabilities."
            )
    return weights


def _impose(rows: Floats, labels: Sequence[int] | None, bias: ConservationLaw | None) -> Floats:
    """Project on the laws that are known to hold, and stay inside the unit cube."""
    laws = [
        ConservationLaw([task.start <= k < task.stop for k in range(rows.shape[1])], 1)
        for task in label_columns(labels)
    ]
    if bias is not None:
        if len(bias.coefficients) != rows.shape[1]:
            raise InputError(
                f"The bias needs a coefficient for each of the {rows.shape[1]} columns."
            )
        off = np.abs(bias.violation(rows))
        if off.max() > MAX_VIOLATION * np.abs(bias.coefficients).sum():
            raise InputError(f"Row {off.argmax() + 1} breaks the declared bias by {off.max():.3g}.")
        laws.append(bias)
    off = np.array([law.violation(rows) for law in laws])
    if np.abs(off).max(initial=0) < 1e-13:
        return rows
    # Columns that are always 0 or always 1 stay so.
    free = (rows.max(axis=0) > 0) & (rows.min(axis=0) < 1)
    normals = np.array([law.coefficients for law in laws], float) * free
    rows = rows - off.T @ np.linalg.pinv(normals).T
    return rows.mean(axis=0) + (rows - rows.mean(axis=0)) * _shrink(rows)
