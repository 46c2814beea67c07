"""Write the leaderboard, its plot of accuracy against speed, and the ablation.

Usage: python benchmarks/leaderboard.py RUNS ABLATION_RUNS PAGE.md
`make leaderboard` makes the runs first. It times the models, so run it on an idle machine.
"""

import os
import sys
import timeit
from collections import defaultdict
from pathlib import Path

import msgspec

from aspectum import load
from aspectum.data.dataset import DataSettings, load_dataset
from aspectum.models.base import Model
from aspectum.models.neural.encoder_pair import EncoderPair
from aspectum.models.neural.sequence.settings import EncoderSettings
from aspectum.reports.figures import figure
from aspectum.reports.study import Group, build_studies, describe
from aspectum.reports.study_tables import markdown, with_margin
from aspectum.reports.terminal import percent
from aspectum.tracking.record import find_runs, read_run

SETS = ("restaurant", "laptop", "twitter", "mams")
ORDER = [
    "majority",
    "logreg",
    "memnet",
    "lstm",
    "td_lstm",
    "ram",
    "memnet_plus",
    "encoder_pair",
    "memnet_encoder",
]
TIMED_LARGE = 240  # aspects that an encoder is timed on

PAGE = """\
# Leaderboard

`make leaderboard` writes this page. [Results](results.md#method) has the protocol. Each cell is a
percentage on the test set: the mean over seeds ± half of its 95% interval. A figure without ± is
from seed 0 alone, or from a model that no seed changes.

{board}
The networks over GloVe have {seeds} seeds on restaurant and laptop. To fit a CPU, all else has one,
and on Twitter and MAMS the LSTMs train for 6 epochs and the encoder for 1.
Empty cells were not run.

Distilled models learn from `memnet_encoder` with roberta-base, trained on the same split. Their
extra data: {extra}. Sentences of any evaluation set are removed from it.

`memnet_plus` and `memnet_encoder` train on joined and negated training sentences. ARTS builds its
variants in like ways, so their ARTS scores show robustness to those changes and not to every other.

## On restaurant

![Accuracy against speed](leaderboard.png)

{details}
The speed is that of `predict_proba` on the raw text of MAMS's test set, on {cores} cores: all
1,336 aspects, or the first {timed} for an encoder. The pair model with roberta-base is only timed,
after one step of training.

## What each part of `memnet_plus` adds

{ablation}
"""


def by_model(folder: str) -> dict[str, dict[str, Group]]:
    """For each name, the group that did best on dev in each data set."""
    table: dict[str, dict[str, Group]] = defaultdict(dict)
    for study in build_studies(map(read_run, find_runs(Path(folder)))):
        for group in study.groups:
            table[name_of(group)].setdefault(study.title, group)
    return dict(
        sorted(table.items(), key=lambda row: (ORDER.index(row[0].split(",")[0]), row[0].lower()))
    )


def name_of(group: Group) -> str:
    if encoder := group.settings.get("model.encoder"):
        return f"{group.model}, {encoder.rpartition('/')[2]}"
    return f"{group.model}, distilled" if group.settings.get("model.teacher") else group.model


def cell(group: Group | None, split: str = "test", metric: str = "accuracy") -> str:
    return with_margin(group.spread(split, metric)) if group else ""


def rate(model: Model) -> float:
    examples = load_dataset(DataSettings(name="mams")).test[
        : TIMED_LARGE if model.is_large else None
    ]
    model.predict_proba(examples[:8])
    repeats = 1 if model.is_large else 5
    return len(examples) / min(
        timeit.repeat(lambda: model.predict_proba(examples), number=1, repeat=repeats)
    )


def paired_twin(model: Model) -> Model:
    """`encoder_pair` with this model's encoder. Its speed does not depend on what it learned."""
    shared = {name: getattr(model.settings, name) for name in EncoderSettings.__struct_fields__}
    twin = EncoderPair(msgspec.convert(shared | {"epochs": 1}, EncoderSettings))
    few = list(
        {each.label: each for each in load_dataset(DataSettings(name="sample")).train}.values()
    )
    twin.fit(few, few)
    return twin


def draw(path: Path, groups: dict[str, Group], rates: dict[str, float]) -> None:
    with figure(path, columns=2, size=(5.6, 4.4)) as both:
        for axes, title, which in zip(
            both, ("accuracy", "ARTS score"), (("test", "accuracy"), ("arts", "score")), strict=True
        ):
            for index, (name, group) in enumerate(groups.items()):
                mean, _, margin = group.spread(*which)
                marker = "o" if name.startswith("memnet") else "s"
                axes.errorbar(
                    rates[name],
                    100 * mean,
                    100 * (margin or 0),
                    fmt=marker,
                    color=f"C{index}",
                    label=name,
                )
            axes.set(xscale="log", xlabel="aspects a second", ylabel=f"{title} on restaurant (%)")
        both[0].figure.legend(
            *both[0].get_legend_handles_labels(), loc="outside lower center", ncols=4
        )


def ablation(full: Group, folder: str) -> str:
    (study,) = build_studies(map(read_run, find_runs(Path(folder))))
    seeds = {run.record.seed for run in study.groups[0].runs}
    same = Group(full.model, full.settings, [run for run in full.runs if run.record.seed in seeds])
    rows = [["change", "dev", "test", "aspects disagree", "ARTS", "REVTGT", "REVNON", "ADDDIFF"]]
    for group in (same, *sorted(study.groups, key=lambda each: each.label)):
        changed = {k: v for k, v in group.settings.items() if v != full.settings[k]}
        figures = [
            ("dev", "accuracy"),
            ("test", "accuracy"),
            ("test", "disagreeing_accuracy"),
            ("arts", "score"),
        ]
        figures += [
            ("arts", f"variants.{each}.accuracy") for each in ("revtgt", "revnon", "adddiff")
        ]
        name = describe(changed, changed).replace("model.", "") or "none"
        rows.append([name, *(percent(group.spread(*each).mean) for each in figures)])
    return (
        f"On {study.title}, with seed {', '.join(map(str, sorted(seeds)))}. "
        "Accuracy varies by about a point from seed to seed, and the\nARTS score by two, "
        "so only the larger differences count."
        f"\n\n{markdown(rows)}"
    ).rstrip()


def main() -> None:
    runs, ablations, page = sys.argv[1:]
    table = by_model(runs)
    board = [["model", "restaurant", "laptop", "Twitter", "MAMS", "ARTS restaurant", "ARTS laptop"]]
    for name, own in table.items():
        arts = [cell(own.get(each), "arts", "score") for each in SETS[:2]]
        board.append([name, *(cell(own.get(each)) for each in SETS), *arts])

    groups = {name: own["restaurant"] for name, own in table.items() if name != "majority"}
    rates = {}
    for name, group in groups.items():
        rates[name] = rate(model := load(group.runs[0].record.checkpoint))
        if (
            group.model == "memnet_encoder"
            and (twin := name.replace(group.model, "encoder_pair")) not in table
        ):
            rates[twin] = rate(paired_twin(model))
    details = [
        [
            "model",
            "macro-F1",
            "aspects disagree",
            "calibration error",
            "aspects/s",
            "times the slowest",
        ]
    ]
    for name, speed in sorted(rates.items(), key=lambda row: -row[1]):
        metrics = ("macro_f1", "disagreeing_accuracy", "calibration_error")
        times = speed / min(rates.values())
        figures = [f"{float(f'{speed:.3g}'):,g}", f"{times:,.{int(times < 100)}f}"]
        details.append(
            [name, *(cell(groups.get(name), "test", each) for each in metrics), *figures]
        )
    draw(Path(page).with_suffix(".png"), groups, rates)

    plus = table["memnet_plus"]
    distilled = table["memnet_plus, distilled"]
    text = PAGE.format(
        board=markdown(board),
        seeds=len(plus["restaurant"].runs),
        extra="; ".join(
            f"on {title}, {describe(group.settings, ['data.extra', 'data.unlabelled'])}"
            for title, group in distilled.items()
        ),
        details=markdown(details),
        cores=len(os.sched_getaffinity(0)),
        timed=TIMED_LARGE,
        ablation=ablation(plus["laptop"], ablations),
    )
    Path(page).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
