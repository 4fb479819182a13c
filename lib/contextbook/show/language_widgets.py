"""The widgets that show BERT's scores."""

import base64
from typing import Any

import numpy as np
import traitlets as t

from contextbook.errors import InputError, install_hint
from contextbook.language import Instance, summarise
from contextbook.language.analysis import ScoredPairs
from contextbook.language.schema import INSTANCES, TRIPLES
from contextbook.runs import load_pairs, recorded_sets
from contextbook.show.base import Widget, array_trait

_PRESETS = [
    "apple strawberry red round sweet",
    "painting sculpture modern great famous",
    "grandmother grandfather paternal great maternal",
    "railroad railway national new main",
]


def _packed(**subsets: ScoredPairs) -> dict[str, Any]:
    return {
        "triples": TRIPLES.tolist(),
        "sentences": INSTANCES.tolist(),
        "subsets": {
            name: {
                "words": scored.words.tolist(),
                "gaps": base64.b64encode(scored.gaps.astype("<f4").tobytes()).decode(),
            }
            for name, scored in subsets.items()
        },
    }


class Nouns(Widget):
    """`words` holds two nouns and three adjectives, and `instance` scores them with BERT."""

    _name = "nouns"
    words = t.List(t.Unicode(), _PRESETS[0].split(), minlen=5, maxlen=5).tag(sync=True)
    presets = t.List(default_value=[words.split() for words in _PRESETS]).tag(sync=True)
    recorded = t.Dict().tag(sync=True)
    cloud = array_trait()

    def __init__(self, **traits: Any) -> None:
        uniform, swapped = load_pairs("anaphora-uniform"), load_pairs("anaphora-swapped")
        recorded = _packed(uniform=uniform[: len(swapped)], swapped=swapped)
        recorded["sets"] = [[s.nouns + s.adjectives, s.gaps] for s in recorded_sets()]
        measures = uniform.measures()
        points = measures.signalling_fraction.ravel(), measures.direct_influence.ravel()
        counts = np.histogram2d(*points, 50, [(0, 1), (0, 6)])[0].astype(int)
        cloud = np.column_stack([np.argwhere(counts), counts[counts > 0]]).tolist()
        super().__init__(recorded=recorded, cloud=cloud, **traits)
        self.on_msg(self._answer)

    @property
    def instance(self) -> Instance:
        return _score(self.words)

    def _answer(self, _widget: Any, request: dict[str, Any], _buffers: Any) -> None:
        try:
            self.send({"id": request["id"], "result": _score(request["words"]).gaps})
        except InputError as error:
            self.send({"id": request["id"], "error": str(error)})


def _score(words: list[str]) -> Instance:
    try:
        from contextbook.language.scoring import score
    except ModuleNotFoundError:
        raise InputError(f"Scoring new words needs PyTorch. {install_hint('language')}") from None
    return score(words[:2], words[2:])


class InstanceBrowser(Widget):
    """Search the recorded instances by `query`, `subset` and `verdict`."""

    _name = "instances"
    query = t.Unicode().tag(sync=True)
    subset = t.Enum(["uniform", "similar"], "uniform").tag(sync=True)
    verdict = t.Enum(["any", "sheaf", "cbd", "neither"], "any").tag(sync=True)
    recorded = t.Dict().tag(sync=True)

    def __init__(self, **traits: Any) -> None:
        subsets = {name: load_pairs(f"anaphora-{name}") for name in ("uniform", "similar")}
        super().__init__(recorded=_packed(**subsets), **traits)


class NullModel(Widget):
    """Gaussian logit gaps, with a shared `offset` and independent `noise`, against BERT's."""

    _name = "null"
    offset = t.Float(1, min=0, max=8).tag(sync=True)
    noise = t.Float(1, min=0.05, max=5).tag(sync=True)
    measure = t.Enum(["sf", "delta"], "delta").tag(sync=True)
    bert = t.Dict().tag(sync=True)

    def __init__(self, **traits: Any) -> None:
        scored = load_pairs("anaphora-uniform")
        summary, gaps = summarise(scored), scored.instance_gaps()
        within = gaps.var(axis=-1, ddof=1).mean()
        bert = {
            "sf": summary["histograms"]["signalling_fraction"],
            "delta": summary["histograms"]["direct_influence"],
            "sheaf": summary["sheaf_rate"],
            "cbd": summary["cbd_rate"],
            "offset": round(float(np.sqrt((gaps**2).mean() - within)), 2),
            "noise": round(float(np.sqrt(within)), 2),
        }
        super().__init__(bert=bert, **traits)
