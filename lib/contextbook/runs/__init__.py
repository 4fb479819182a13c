"""Long runs and their results. The experiments are the submodules `anaphora`, `rps` and `rematch`."""

from contextbook.runs.results import load_fits, load_pairs, recorded_sets, report
from contextbook.runs.store import open_run

__all__ = ["load_fits", "load_pairs", "open_run", "recorded_sets", "report"]
