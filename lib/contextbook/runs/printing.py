"""A report as text for people."""

from typing import Any

import pandas as pd


def _anaphora(subset: str, summary: dict[str, Any]) -> str:
    settings = summary["settings"]
    lines = [
        f"{subset}: {summary['pairs']:,} pairs and {summary['instances']:,} instances, "
        f"{100 * summary['share']:.3g}% of the {summary['subset_pairs']:,} pairs in this subset",
        f"  model {settings['model']} in {settings['precision']}"
        + ", nouns swapped" * settings["swap"],
    ]
    if settings["sheaf_pairs_of"]:
        lines.append(
            f"  Not a fair sample: only the sheaf-contextual pairs of {settings['sheaf_pairs_of']}."
        )
    for key, name in (("sheaf", "sheaf-contextual"), ("cbd", "CbD-contextual  ")):
        low, high = summary[f"{key}_interval"]
        lines.append(
            f"  {name} {summary[f'{key}_rate']:8.3%}  (95% interval {low:.3%} to {high:.3%})"
        )
    for target, name in (("signalling_fraction", "SF"), ("direct_influence", "Δ")):
        rows = {
            feature: found[target] | {"R² linear": fits[target][0], "R² cubic": fits[target][2]}
            for (feature, found), fits in zip(
                summary["correlations"].items(), summary["r_squared"].values(), strict=True
            )
        }
        frame = pd.DataFrame(rows, dtype=float).T.rename_axis(columns=f"against {name}")
        lines += ["", frame.to_string(float_format="{:.4f}".format, na_rep="-")]
    return "\n".join(lines)


def _models(group: str, models: dict[str, Any]) -> str:
    heading = f"{int(group):,} training games" if group.isdigit() else f"{group} protocol"
    frame = pd.DataFrame(models).T.drop(columns="test_kl_interval").rename_axis(columns=heading)
    return frame.infer_objects().to_string(float_format="{:.5f}".format, na_rep="-")


def describe(report: dict[str, Any]) -> str:
    return "\n\n".join(
        (_anaphora if "instances" in part else _models)(name, part) for name, part in report.items()
    )
