"""Read back and summarise a run. Nothing here needs JAX or PyTorch."""

import json
from collections import defaultdict
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from contextbook.errors import InputError
from contextbook.files import read_text
from contextbook.language import Instance
from contextbook.language.analysis import ScoredPairs, summarise
from contextbook.runs.store import RECORDED, Arrays, Run, open_run


def _shards(run: Run, *experiments: str) -> list[Arrays]:
    if run.experiment not in experiments:
        raise InputError(f"{run.path} is a run of {run.experiment}, not of {experiments[0]}.")
    shards = [arrays for _, arrays in run.shards()]
    if not shards:
        raise InputError(f"{run.path} has no finished shard yet.")
    return shards


def load_pairs(source: str | Path) -> ScoredPairs:
    """The scored pairs of an anaphora run.

    >>> load_pairs("anaphora-uniform").gaps.shape[1]
    40
    """
    shards = _shards(open_run(source), "anaphora")
    names = [field.name for field in fields(ScoredPairs)]
    return ScoredPairs(*(np.concatenate([shard.pop(name) for shard in shards]) for name in names))


def recorded_sets() -> list[Instance]:
    """BERT's scores for the words of Tables 1 and 2, with nouns and adjectives in every order."""
    sets = json.loads(read_text(RECORDED / "nouns.json.xz"))
    return [Instance(tuple(s["nouns"]), tuple(s["adjectives"]), tuple(s["gaps"])) for s in sets]


def load_fits(source: str | Path) -> pd.DataFrame:
    """One row for each trained model of an rps or rematch run. Curves are arrays in cells."""
    shards = _shards(open_run(source), "rps", "rematch")
    return pd.DataFrame([{k: v if v.ndim else v.item() for k, v in s.items()} for s in shards])


def _spread(values: pd.Series) -> dict[str, Any]:
    """The mean test KL, with its standard deviation and Student's 95% interval."""
    if len(values) < 2:
        return {"test_kl": float(values.mean()), "test_kl_sd": None, "test_kl_interval": None}
    half = stats.t.ppf(0.975, len(values) - 1) * values.sem()
    interval = [float(values.mean() - half), float(values.mean() + half)]
    return {
        "test_kl": float(values.mean()),
        "test_kl_sd": float(values.std()),
        "test_kl_interval": interval,
    }


def _anaphora(run: Run) -> dict[str, Any]:
    scored = load_pairs(run.path)
    scale = {
        "share": len(scored) / run.facts["subset_pairs"],
        **run.facts,
        "settings": run.settings,
    }
    return {run.settings["subset"]: summarise(scored) | scale}


def _rps(run: Run) -> dict[str, Any]:
    summary: dict[str, Any] = defaultdict(dict)
    for (protocol, model, penalty), fits in load_fits(run.path).groupby(
        ["protocol", "model", "penalty"]
    ):
        name = f"{model} penalty {penalty:g}" if penalty else model
        summary[protocol][name] = {
            "seeds": len(fits),
            **_spread(fits["test_kl"].str[-1]),
            "train_nll": float(fits["train_nll"].str[-1].mean()),
        }
    return dict(summary)


def _rematch(run: Run) -> dict[str, Any]:
    summary: dict[str, Any] = defaultdict(dict)
    for (size, model), fits in load_fits(run.path).groupby(["size", "model"]):
        summary[str(size)][model] = {"sets": len(fits), **_spread(fits["test_kl"])}
    return dict(summary)


def report(source: str | Path) -> dict[str, Any]:
    """What `contextbook report --json` prints, for a folder, a packed run or a recorded name.

    >>> report("rps")["paper"]["biased"]["seeds"]
    20
    """
    if source == "anaphora" and not Path(source, "run.json").exists():
        return report("anaphora-uniform") | report("anaphora-similar")
    run = open_run(source)
    return {"anaphora": _anaphora, "rps": _rps, "rematch": _rematch}[run.experiment](run)
