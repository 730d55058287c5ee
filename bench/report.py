"""The comparison's table and DET curves. The error rates share no code with the product."""

from pathlib import Path

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from numpy.typing import NDArray
from scipy.stats import norm
from sklearn.metrics import roc_curve
from systems import Run

Runs = dict[str, dict[str, Run]]
Curve = tuple[NDArray[np.float64], NDArray[np.float64]]


def det_curve(run: Run) -> Curve | None:
    """False accepts and misses at each threshold, if both labels occur and the system scored anything."""
    if len(set(run.labels)) < 2 or not np.isfinite(run.scores).any():
        return None
    false_accepts, hits, _ = roc_curve(run.labels, np.clip(run.scores, -1e9, 1e9))
    return false_accepts, 1 - hits


def calibration_error(labels: NDArray[np.bool_], probabilities: NDArray[np.float64]) -> float:
    """Over ten equal bins, with the two labels weighted equally."""
    weights = 0.5 / np.where(labels, labels.sum(), (~labels).sum())
    bins = np.minimum(probabilities * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, (probabilities - labels) * weights)).sum())


def rates(run: Run) -> list[float | None]:
    labels, curve = np.array(run.labels), det_curve(run)
    equal = removed = calibration = lost = let_in = None
    if curve:
        false_accepts, misses = curve
        equal = np.interp(0, false_accepts - misses, false_accepts)
        removed = 1 - false_accepts[misses <= 0.01].min()
        if run.probabilities:
            calibration = calibration_error(labels, np.array(run.probabilities))
    if run.accepted:
        accepted = np.array(run.accepted)
        lost, let_in = (
            wrong.mean() if wrong.size else None for wrong in (~accepted[labels], accepted[~labels])
        )
    return [equal, calibration, lost, let_in, removed]


def print_table(runs: Runs) -> None:
    columns = ["Set", "System", "EER", "Calibration error", "True rejected", "False accepted"]
    columns += ["False removed at 1% lost", "CPU s", "Times faster-whisper's speed"]
    rows = [columns, ["---"] * len(columns)]
    for name, systems in runs.items():
        for system, run in systems.items():
            peer = systems.get("faster-whisper")
            speed = f"{peer.cpu_seconds / run.cpu_seconds:.1f}" if peer else ""
            percentages = ["" if rate is None else f"{100 * rate:.2f}" for rate in rates(run)]
            rows.append([name, system, *percentages, f"{run.cpu_seconds:.1f}", speed])
    print(*(f"| {' | '.join(row)} |" for row in rows), sep="\n", flush=True)


def plot_det(runs: Runs, path: Path) -> None:
    names = [name for name, systems in runs.items() if any(map(det_curve, systems.values()))]
    colours = sorted({system for systems in runs.values() for system in systems})
    ticks, rows = np.array([0.5, 2, 5, 10, 20, 40]), max(1, -(-len(names) // 4))
    figure, lines = Figure((12, 3.1 * rows + 0.4), layout="constrained"), {}
    for index, name in enumerate(names):
        axes = figure.add_subplot(rows, 4, index + 1, title=name, xlim=(-2.9, 0.2), ylim=(-2.9, 0.2))
        for system, run in runs[name].items():
            if curve := det_curve(run):
                # Straight stretches, where scores tie, bend on these axes.
                steps = np.arange(0, len(curve[0]) - 0.9, 0.05)
                x, y = (np.interp(steps, np.arange(len(rate)), rate).clip(1e-4, 0.99) for rate in curve)
                lines[system] = axes.plot(norm.ppf(x), norm.ppf(y), f"C{colours.index(system)}")[0]
        for axis in axes.xaxis, axes.yaxis:
            axis.set_ticks(norm.ppf(ticks / 100), [f"{tick:g}" for tick in ticks])
        axes.grid(alpha=0.3)
    figure.supxlabel("False accepts (%)")
    figure.supylabel("Misses (%)")
    figure.legend(lines.values(), lines.keys(), loc="outside upper center", ncols=len(colours))
    with rc_context({"svg.fonttype": "none", "path.simplify_threshold": 0.5}):
        figure.savefig(path, metadata={"Date": None})
