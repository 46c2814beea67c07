"""What `aspectum train` prints at the end."""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import astuple

from aspectum.errors import printable
from aspectum.evaluation.metrics import Scores
from aspectum.experiment.record import Run
from aspectum.experiment.sweep import Outcome
from aspectum.pretrained import GENERAL
from aspectum.reports.terminal import (
    breakdown_table,
    counts_line,
    extraction_table,
    percent,
    robustness_table,
    scores_table,
    seen_text,
    table,
)
from aspectum.settings import setting_text


def print_run(run: Run) -> None:
    record, metrics = run.record, run.metrics
    own, unit = record.data.sizes["train"], record.unit
    heading = f"{record.model} on {record.data.name}: {own:,} training {unit}"
    for role in ("extra", "unlabelled"):
        if size := record.data.sizes.get(role):
            heading += f" and {size:,} {role}"
    if record.history:
        heading += f", epoch {record.details['best_epoch']} of {len(record.history)} kept"
    print(printable(heading + ", then trained again with dev" * bool(record.settings.get("refit"))))
    for split, counts in record.data.counts.items():
        print(printable(f"  {split} file: {counts_line(counts)}"))
    for row in record.details.get("search", ()):
        if row["chosen"]:
            print(
                "  the search chose",
                *(f"{k}={setting_text(v)}" for k, v in row["settings"].items()),
            )
    print(f"\n{scores_table(_splits(run))}\n")
    if metrics.test.intervals:
        print(f"{breakdown_table(metrics.test)}\n")
    if metrics.arts:
        print(f"{robustness_table(metrics.arts)}\n")
    if metrics.extraction:
        print(f"{extraction_table(metrics.extraction)}\n")
    print(f"Run:   {run.folder}\nModel: {_nearby(Path(record.checkpoint))}")
    if record.data.name == "sample":
        script = sys.argv[0].endswith("train.py")
        command = f"python {shlex.quote(sys.argv[0])}" if script else "aspectum train"
        print(
            "\nThe sample is small, model-written and model-labelled. For the real benchmark:\n"
            f"  {command} model=memnet hops=7 data=restaurant"
        )


def _splits(run: Run) -> dict[str, Scores]:
    metrics, sizes = run.metrics, run.record.data.sizes
    folds = {f"{len(metrics.folds or ())} folds": metrics.cv} if metrics.cv else {}
    if metrics.before and not sizes["test"]:
        return {"before": metrics.before, "after, cross-validated": metrics.test}
    tests = {"test": metrics.test}
    if metrics.before:
        tests = {"test, before": metrics.before, "test, after": metrics.test}
    return folds | ({"dev": metrics.dev} if sizes["dev"] else {}) | tests


def print_sweep(outcomes: Sequence[Outcome]) -> None:
    folder = Path(outcomes[0].folder)
    shared = set(outcomes[0].overrides).intersection(*(each.overrides for each in outcomes))
    finding = any(each.metrics and each.metrics.test.intervals for each in outcomes)
    names = (
        ["dev F1", "test F1", "test accuracy"]
        if finding
        else ["dev accuracy", "test accuracy", "test macro-F1"]
    )
    rows = [["job", "settings", "status", *names, "test seen"]]
    failures: dict[str, list[str]] = {}
    for outcome in outcomes:
        number, given, _, status, metrics, error = astuple(outcome)
        settings = " ".join(each.lstrip("+") for each in given if each not in shared)
        figures = [""] * 4
        if metrics:
            test = metrics.test
            scores = (
                metrics.dev.headline,
                test.headline,
                test.accuracy if finding else test.macro_f1,
            )
            figures = [*map(percent, scores), seen_text(metrics.test.seen)]
        else:
            failures.setdefault(error, []).append(str(number))
        rows.append([str(number), settings, status, *figures])
    print(f"\n{table(rows, left=3)}\n")
    for error, numbers in failures.items():
        print(f"Failed (job {', '.join(numbers)}): {error}")
    done = sum(outcome.metrics is not None for outcome in outcomes)
    print(f"{done} of {len(outcomes)} jobs are done, in {folder}")
    if done:
        print(f"For tables and plots: aspectum report {shlex.quote(str(folder))} -o report")


def _nearby(path: Path) -> str:
    name = str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
    return f"./{name}" if name == GENERAL else name
