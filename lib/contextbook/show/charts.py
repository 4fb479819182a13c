"""The book's Altair style, and the charts that several chapters draw."""

import sys
from typing import Any

import altair as alt
import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from contextbook.operational import VERTICES, outline, shrunken_hexagon, to_plane

__all__ = [
    "BLUE",
    "GREEN",
    "GREY",
    "ORANGE",
    "PINK",
    "SAND",
    "enable",
    "hexagon",
    "histogram",
    "plane",
    "points",
]

# The widgets' colours: distinct under colour blindness, and legible on white and on black.
BLUE, ORANGE, GREEN = "#2b83c6", "#dc6a10", "#009e73"
PINK, SAND, GREY = "#cc79a7", "#e8b923", "#8a919c"
MIME = "application/vnd.vegalite.v5+json"  # JupyterLab cannot draw version 6
# Notebooks need a number: a chart that asks for its container's width gets 0 px there, and
# JupyterLab then redraws it for ever. The site fits charts to its page.
WIDTH = 620
MAX_ROWS = 200_000
_TITLES = {
    "signalling_fraction": "signalling fraction SF",
    "direct_influence": "direct influence Δ",
}
THEME = {
    "config": {
        "font": "system-ui, sans-serif",
        "view": {
            "stroke": None,
            "continuousWidth": WIDTH,
            "discreteWidth": WIDTH,
            "continuousHeight": 260,
            "discreteHeight": 260,
        },
        "mark": {"color": BLUE},
        "range": {"category": [BLUE, ORANGE, GREEN, PINK, GREY, SAND]},
        "axis": {
            "labelFontSize": 12,
            "titleFontSize": 13,
            "titleFontWeight": "normal",
            "tickCount": 6,
        },
        "legend": {
            "orient": "top",
            "columns": 2,
            "labelFontSize": 12,
            "title": None,
            "symbolOpacity": 1,
        },
    },
}


def enable() -> None:
    """Give all Altair charts the book's style, and draw them without the network."""

    def bundle(spec: dict[str, Any]) -> dict[str, Any]:
        spec = spec | {"$schema": "https://vega.github.io/schema/vega-lite/v5.json"}
        if spec.get("width") == "container":
            del spec["width"]
        return {MIME: spec, "text/plain": "An Altair chart. Open it in JupyterLab."}

    alt.theme.register("contextbook", enable=True)(lambda: THEME)
    alt.data_transformers.enable("default", max_rows=MAX_ROWS)
    if "google.colab" not in sys.modules:  # Colab draws only Altair's own HTML
        alt.renderers.register("contextbook", bundle)
        alt.renderers.enable("contextbook")


def points(behaviours: ArrayLike, **columns: Any) -> pd.DataFrame:
    """Zero-sum behaviours as a data frame with drawing coordinates x and y."""
    return pd.DataFrame(to_plane(behaviours).round(3), columns=["x", "y"]).assign(**columns)


def hexagon(*layers: Any) -> Any:
    """Layers of `points` over the hexagon, with V_2/3 dashed and V_1/2 dotted."""
    x = alt.X("x:Q", axis=None, scale=alt.Scale(domain=[-1.2, 1.2], nice=False))
    y = alt.Y("y:Q", axis=None, scale=alt.Scale(domain=[-1.08, 1.08], nice=False))

    def ring(corners: ArrayLike, **style: Any) -> Any:
        line = alt.Chart(points(outline(corners), order=range(6)))
        return line.mark_line(interpolate="linear-closed", **style).encode(order="order:Q")

    rings = [
        ring(VERTICES, color=SAND),
        ring(shrunken_hexagon(2 / 3), color=GREY, strokeDash=[6, 4]),
        ring(shrunken_hexagon(1 / 2), color=GREY, strokeDash=[1, 4]),
    ]
    return alt.layer(*(layer.encode(x, y) for layer in (*rings, *layers))).properties(
        width=420, height=378
    )


def histogram(summary: dict[str, Any], measure: str) -> Any:
    """Figures 5 and 7 of Lo et al., from `summarise` or one subset of a report."""
    top, threshold, test = (
        (1, 1 / 6, "sheaf") if measure == "signalling_fraction" else (6, 2, "CbD")
    )
    counts, edges = np.array(summary["histograms"][measure]), np.linspace(0, top, 61)
    verdicts = np.where(edges[1:] < threshold + 1e-9, "contextual", "not contextual")
    frame = pd.DataFrame(
        {"from": edges[:-1], "to": edges[1:], "share": counts / counts.sum(), "verdict": verdicts}
    )
    floor = 0.5 / counts.sum()
    return (
        alt.Chart(frame[counts > 0], height=190)
        .mark_rect()
        .encode(
            alt.X(
                "from:Q",
                title=_TITLES[measure],
                scale=alt.Scale(domain=[0, top]),
                axis=alt.Axis(grid=False),
            ),
            alt.X2("to:Q"),
            alt.Y(
                "share:Q",
                title="share of instances",
                scale=alt.Scale(type="log", domain=[floor, 1], nice=False),
                axis=alt.Axis(format="~%", values=[1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1]),
            ),
            alt.Y2Datum(floor),
            alt.Color(
                "verdict:N",
                legend=alt.Legend(title=f"by the {test} test"),
                scale=alt.Scale(domain=["contextual", "not contextual"], range=[ORANGE, GREY]),
            ),
        )
    )


def plane(summary: dict[str, Any]) -> Any:
    """Figure 6 of Lo et al., with their 200 bins a side merged into 50."""
    cells = pd.DataFrame(summary["plane"], columns=["i", "j", "instances"])
    cells = cells.groupby([cells["i"] // 4, cells["j"] // 4])["instances"].sum().reset_index()
    cells = cells.eval("x = i / 50\nx2 = (i + 1) / 50\ny = j * 0.12\ny2 = (j + 1) * 0.12").round(3)
    x = alt.X("x:Q", title=_TITLES["signalling_fraction"], axis=alt.Axis(grid=False))
    y = alt.Y("y:Q", title=_TITLES["direct_influence"], axis=alt.Axis(grid=False))
    colour = alt.Color(
        "instances:Q",
        scale=alt.Scale(type="log", scheme="viridis"),
        legend=alt.Legend(title="instances in a bin", gradientLength=280),
    )
    bins = alt.Chart(cells).mark_rect().encode(x, y, colour, x2="x2:Q", y2="y2:Q")
    lines = pd.DataFrame([(0, 2, 1, 2), (1 / 6, 0, 1 / 6, 6)], columns=["x", "y", "x2", "y2"])
    rules = alt.Chart(lines).mark_rule(color=ORANGE, strokeDash=[6, 4], strokeWidth=1.5)
    words = alt.Chart(pd.DataFrame({"x": [0.38, 0.78], "y": [4.6, 0.6]})).mark_text(
        text="forbidden", size=12
    )
    return alt.layer(bins, rules.encode(x, y, x2="x2:Q", y2="y2:Q"), words.encode(x, y), height=320)
