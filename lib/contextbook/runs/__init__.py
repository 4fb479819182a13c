"""The results of long runs. Start one from ``anaphora``, ``rps`` or ``rematch``."""

from contextbook.runs.anaphora_experiment import AnaphoraSummary
from contextbook.runs.recipe import RecipeRun, recipe_runs
from contextbook.runs.results import load_fits, load_pairs, recorded_sets, report
from contextbook.runs.store import HistoryEntry, Run, open_run
from contextbook.runs.summaries import RematchSummary, RpsSummary

__all__ = [
    "AnaphoraSummary",
    "HistoryEntry",
    "RecipeRun",
    "RematchSummary",
    "RpsSummary",
    "Run",
    "load_fits",
    "load_pairs",
    "open_run",
    "recipe_runs",
    "recorded_sets",
    "report",
]
