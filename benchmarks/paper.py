"""Write the page that sets our runs of Tang, Qin and Liu's study beside their figures.

Usage: python benchmarks/paper.py RUNS PAGE.md  (`make paper` makes the runs first)
"""

import sys
from pathlib import Path

from aspectum.experiment.record import find_runs, read_run
from aspectum.reports.figures import figure, legend_below
from aspectum.reports.markup import markdown
from aspectum.reports.study import Group, Study, build_studies
from aspectum.reports.study_plots import draw_line
from aspectum.reports.study_tables import with_margin

HOPS = range(1, 10)
LOCATIONS = ["none", 1, 2, 3, 4]
PUBLISHED = {  # without location
    "restaurant": [76.10, 78.61, 79.06, 79.87, 80.14, 80.05, 80.32, 80.14, 80.95],
    "laptop": [67.66, 71.14, 71.74, 72.21, 71.89, 72.21, 72.37, 72.05, 72.21],
}

INTRODUCTION = """\
# The paper's study

`make paper` writes this page. It reruns the study of
[Tang, Qin and Liu (2016)](https://arxiv.org/abs/1605.08900) on SemEval-2014: 1 to 9 hops, each
location model, 5 seeds. The paper's figures are those without location, as
[mem_absa](https://github.com/ganeshjawahar/mem_absa) reprints its table.

Ours are test accuracy in percent: the mean over seeds ± half of its 95% interval. They use the
default training settings and the vectors in `{vectors}`
(see [results](results.md#method)).

![Accuracy against hops](paper.png)
"""

DIFFERENCES = """\
We train on nine tenths of the training sentences and choose the epoch on the rest; the paper names
no dev split. It also uses other vectors, GloVe 42B. We have not measured how much of the gap these
explain.
"""


def find(study: Study, model: str = "memnet", optimizer: str = "adam", **settings: object) -> Group:
    (group,) = (
        each
        for each in study.of_model(model)
        if each.settings.get("model.optimizer", optimizer) == optimizer
        and settings.items() <= each.settings.items()
    )
    return group


def section(study: Study) -> str:
    published = PUBLISHED[study.title]
    rows = [["hops", "paper", "no location", *(f"location {each}" for each in LOCATIONS[1:])]]
    for hops, theirs in zip(HOPS, published, strict=True):
        ours = (find(study, hops=hops, location=each).spread("test") for each in LOCATIONS)
        rows.append([str(hops), f"{theirs:.1f}", *map(with_margin, ours)])
    others = [
        ["other runs", "test accuracy"],
        ["experiment=paper: SGD at 0.01, no dropout, 7 hops", find(study, optimizer="sgd")],
        *([f"model={name}", find(study, name)] for name in ("context_avg", "majority")),
    ]
    others[1:] = [[name, with_margin(group.spread("test"))] for name, group in others[1:]]
    gaps = [
        theirs - 100 * find(study, hops=hops, location="none").mean("test")
        for hops, theirs in zip(HOPS, published, strict=True)
    ]
    verdict = (
        f"Without location we are below the paper at {sum(gap > 0 for gap in gaps)} of the "
        f"{len(gaps)} depths, by {sum(gaps) / len(gaps):.1f} points on average "
        f"and by up to {max(gaps):.1f}."
    )
    return f"## {study.title.capitalize()}\n\n{verdict}\n\n{markdown(rows)}\n{markdown(others)}"


def main(runs: Path, page: Path) -> None:
    found = {study.title: study for study in build_studies(map(read_run, find_runs(runs)))}
    studies = [found[name] for name in PUBLISHED]
    with figure(page.with_suffix(".png"), columns=2, size=(5, 4.2)) as panels:
        for axes, study in zip(panels, studies, strict=True):
            for location in LOCATIONS:
                groups = [find(study, hops=hops, location=location) for hops in HOPS]
                draw_line(axes, groups, "hops", "test", f"location {location}")
            axes.plot(HOPS, PUBLISHED[study.title], "k--", label="the paper, no location")
            axes.set(title=study.title, xlabel="hops", ylabel="test accuracy (%)")
        legend_below(panels[0])
    introduction = INTRODUCTION.format(vectors=find(studies[0], "context_avg").settings["vectors"])
    parts = [introduction, *map(section, studies), f"## What differs\n\n{DIFFERENCES}"]
    page.write_text("\n".join(parts), encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
