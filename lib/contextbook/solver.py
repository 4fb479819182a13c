"""The one call to SciPy's HiGHS, with tolerances fine enough for effects of 1e-5."""

from typing import Any

from numpy.typing import ArrayLike
from scipy.optimize import OptimizeResult, linprog

ZERO = 1e-9  # below this, a solver's answer is rounding


def minimise(cost: ArrayLike, method: str = "highs", **constraints: Any) -> OptimizeResult:
    options = {"primal_feasibility_tolerance": 1e-10, "dual_feasibility_tolerance": 1e-10}
    result = linprog(cost, method=method, options=options, **constraints)
    if not result.success:
        raise ArithmeticError(f"The linear program failed: {result.message}")
    return result
