"""The results of long runs. Start one from `anaphora`, `rps` or `rematch`."""

from contextbook.runs.results import load_fits, load_pairs, recorded_sets, report
from contextbook.runs.store import open_run

__all__ = ["load_fits", "load_pairs", "open_run", "recorded_sets", "report"]
