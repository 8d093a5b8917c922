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
    if rival := summary.get("against"):
        lines.append(
            (f"Against {rival['subject']}", f"{rival['accuracy']:.1%}; p = {rival['p_value']:.2g} ({rival['test']})")
        )
    return lines
