"""Write the leaderboard, its plot of accuracy against speed, and the ablation.

Usage: python benchmarks/leaderboard.py RUNS ABLATION_RUNS PAGE.md
`make leaderboard` makes the runs first. It times the models, so run it on an idle machine.
"""

import sys
import timeit
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec

from aspectum import load
from aspectum.cores import cores
from aspectum.data.dataset import DataSettings, load_dataset
from aspectum.experiment.record import find_runs, read_run
from aspectum.models.base import Model
from aspectum.models.registry import KINDS
from aspectum.networks.settings import EncoderPairSettings
from aspectum.records import Example, documents_of
from aspectum.reports.figures import figure, legend_below
from aspectum.reports.markup import markdown
from aspectum.reports.study import Group, build_studies, describe
from aspectum.reports.study_tables import with_margin
from aspectum.reports.terminal import percent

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

PAGE = """\
# Leaderboard

`make leaderboard` writes this page. [Results](results.md#method) has the protocol. Each cell is a
percentage on the test set: the mean over seeds ± half of its 95% interval. A figure without ± is
from seed 0 alone, or from a model that no seed changes.

{board}
Seeds on restaurant and laptop: {seeds} for the networks over GloVe, {large_seeds} for roberta-base.
To fit a CPU, all else has one; on Twitter and MAMS, `memnet_plus` trains for 6 epochs and MiniLM
for 2; and empty cells were not run. Encoders train in bfloat16, MiniLM with
`model.encoder_rate=1e-4`, and are scored in single precision.

Distilled models learn from seed 0 of `memnet_encoder` with roberta-base, trained on the same split.
Sentences of any evaluation set are removed from their extra data, which is:

{extra}

`memnet_plus` and `memnet_encoder` train on joined and negated training sentences. ARTS builds its
variants in like ways, so their ARTS scores show robustness to those changes and not to every other.

[Models](models.md) says which to pick.

## On restaurant

![Accuracy against speed](leaderboard.png)

{details}
The speed is that of `predict_proba` on the raw text of MAMS's 1,336 test aspects, on {cores} cores.
The plot and the ratios are in single precision. The pair model with roberta-base is only timed,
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


def rate(model: Model, examples: Sequence[Example]) -> float:
    model.predict_proba(examples[:64])
    repeats = 1 if model.is_large else 5
    return len(examples) / min(
        timeit.repeat(lambda: model.predict_proba(examples), number=1, repeat=repeats)
    )


def timed_models(groups: dict[str, Group]) -> Iterator[tuple[str, Model]]:
    for name, group in groups.items():
        yield name, (model := load(group.runs[0].record.checkpoint))
        if (twin := name.replace("memnet_encoder", "encoder_pair")) not in groups:
            yield twin, paired_twin(model)


def rounded(speed: float | None) -> str:
    return f"{float(f'{speed:.3g}'):,g}" if speed else ""


def paired_twin(model: Model) -> Model:
    """`encoder_pair` with this model's encoder. Its speed does not depend on what it learned."""
    shared = {name: getattr(model.settings, name) for name in EncoderPairSettings.__struct_fields__}
    settings = msgspec.structs.replace(EncoderPairSettings(**shared), epochs=1)
    twin = KINDS["encoder_pair"].new(settings, None, model.task)
    few = {each.label: each for each in load_dataset(DataSettings(name="sample")).train}
    twin.fit(documents_of(few.values()), documents_of(few.values()))
    twin.use("auto")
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
            axes.xaxis.set_major_formatter("{x:,.0f}")  # our plots do not typeset powers of ten
        legend_below(both[0])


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
    accuracy, score = (
        percent(full.spread(*each).deviation) for each in (("test", "accuracy"), ("arts", "score"))
    )
    return (
        f"On {study.title}, as the mean of {len(seeds)} seeds. Only the larger differences count: "
        f"from seed to seed, the standard\ndeviation is {accuracy} for accuracy and {score} for "
        "the ARTS score. The last three columns are accuracies on ARTS's variants."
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
    examples = load_dataset(DataSettings(name="mams")).test
    rates, in_bfloat16 = {}, {}
    for name, model in timed_models(groups):
        rates[name] = rate(model, examples)
        if model.is_large:
            model.use("auto", bfloat16=True)
            in_bfloat16[name] = rate(model, examples)
    metrics = {
        "macro-F1": "macro_f1",
        "aspects disagree": "disagreeing_accuracy",
        "calibration error": "calibration_error",
    }
    details = [["model", *metrics, "aspects/s", "times the slowest", "aspects/s in bfloat16"]]
    for name, speed in sorted(rates.items(), key=lambda row: -row[1]):
        scores = [cell(groups.get(name), "test", each) for each in metrics.values()]
        times = speed / min(rates.values())
        ratio = f"{times:,.{int(times < 100)}f}"
        details.append([name, *scores, rounded(speed), ratio, rounded(in_bfloat16.get(name))])
    draw(Path(page).with_suffix(".png"), groups, rates)

    plus = table["memnet_plus"]
    distilled = table["memnet_plus, distilled"]
    text = PAGE.format(
        board=markdown(board),
        seeds=len(plus["restaurant"].runs),
        large_seeds=len(table["memnet_encoder, roberta-base"]["restaurant"].runs),
        extra="\n".join(
            f"- {title}: `{describe(group.settings, ['data.extra', 'data.unlabelled'])}`"
            for title, group in distilled.items()
        ),
        details=markdown(details),
        cores=cores(),
        ablation=ablation(plus["laptop"], ablations),
    )
    Path(page).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
