"""An evaluation's main figures in words, for the terminal and the report alike."""

from typing import Any


def headlines(summary: dict[str, Any]) -> list[tuple[str, str]]:
    """Names and values, in the order they should be shown."""
    low, high = summary["accuracy_interval"]
    lines = [("Protocol", summary["protocol"]), ("Samples", f"{summary['samples']:,}")]
    if "cer" in summary:
        lines.append(
            ("Character error rate", f"{summary['cer']:.1%} ({summary['cer_without_spaces']:.1%} without spaces)")
        )
    accuracy = f"{summary['accuracy']:.1%} (95% interval {low:.1%} to {high:.1%}: {summary['interval_method']})"
    lines.append(("Wholly right" if "cer" in summary else "Accuracy", accuracy))
    lines.append(("No hand found", f"{summary['misses']:,}, counted as wrong"))
    if "top_k" in summary:
        lines.append(("Top 3, top 5", f"{summary['top_k'][3]:.1%}, {summary['top_k'][5]:.1%}"))
        macro = ", ".join(f"{summary[f'macro_{name}']:.1%}" for name in ("precision", "recall", "f1"))
        lines.append(("Macro precision, recall, F1", macro))
    if spread := summary["signer_spread"]:
        lines.append(
            ("By signer", f"{spread['min']:.1%} to {spread['max']:.1%}, standard deviation {spread['sd']:.1%}")
        )
    if found := summary.get("detection"):
        lines += _detection(found)
    for name, each in summary.get("robustness", {}).items():
        figure = f"{each['cer']:.1%} of characters wrong" if "cer" in each else f"{each['accuracy']:.1%}"
        lines.append((f"With {name}", f"{figure}; no hand found in {each['misses']:,}"))
    if rival := summary.get("against"):
        lines.append(
            (f"Against {rival['subject']}", f"{rival['accuracy']:.1%}; p = {rival['p_value']:.2g} ({rival['test']})")
        )
    return lines


def _detection(found: dict[str, Any]) -> list[tuple[str, str]]:
    groups = {
        "AP at 0.5, 0.75, 0.5:0.95": ("ap50", "ap75", "ap"),
        "AP small, medium, large": ("ap_small", "ap_medium", "ap_large"),
        "AR at 1, 10, 100": ("ar1", "ar10", "ar100"),
        "F1 of the boxes at 0.5": ("f1",),
    }
    lines = [
        (name, ", ".join("none" if found[key] is None else f"{found[key]:.3f}" for key in keys))
        for name, keys in groups.items()
    ]
    truth = "model-labelled, by the hand tracker" if found["model_labelled"] else "the dataset's own"
    return [*lines, ("True boxes", truth), ("Prediction time", f"{found['milliseconds']:.0f} ms a picture")]
