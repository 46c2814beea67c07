import csv
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from aspectum.cli.main import main
from aspectum.experiment.record import find_runs, read_run
from aspectum.reports.markup import latex_text, markdown
from aspectum.reports.study import build_studies


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for sweep in (
        "hops=1,2 epochs=1,8 seed=0,1",
        "hops=1 epochs=8 embedding_dim=8,16",
        "model=majority seed=0,1",
        "model=majority data.split_seed=1",
        "model=logreg data=sample_reviews features=counts,tfidf",
    ):
        assert (
            main(["train", "-m", *sweep.split(), f"run_dir={folder}", f"checkpoint={folder}"]) == 0
        )
    return folder


def test_only_seeds_are_averaged_and_dev_decides_the_rank(runs):
    studies = build_studies(map(read_run, find_runs(runs) * 2))
    assert sorted([len(group.runs) for group in study.groups].count(2) for study in studies) == [
        0,
        0,
        5,
    ]
    assert sorted(len(study.groups) for study in studies) == [1, 2, 7]
    assert len({study.title for study in studies}) == 3
    for study in studies:
        means = [round(group.mean("dev"), 9) for group in study.groups]
        assert means == sorted(means, reverse=True)
    assert {group.label for group in studies[-1].groups} == {"features=counts", "features=tfidf"}


def test_the_files_of_a_report(cli, runs):
    assert cli("report", runs, "-o", "report").code == 0
    with open("report/results.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    (row,) = (r for r in rows if (r["hops"], r["epochs"]) == ("2", "8"))
    found = [
        run.metrics.test.accuracy
        for run in map(read_run, find_runs(runs))
        if [run.record.settings.get(key) for key in ("hops", "epochs")] == [2, 8]
    ]
    assert float(row["test_accuracy_mean"]) == pytest.approx(np.mean(found), abs=1e-6)
    assert float(row["test_accuracy_ci95"]) == pytest.approx(
        12.706 * abs(found[0] - found[1]) / 2, abs=1e-4
    )
    (majority,) = (r for r in rows if (r["model"], r["seeds"]) == ("majority", "2"))
    assert float(majority["p_against_first"]) < 0.01

    pictures = [path.name for path in Path("report").glob("*.png")]
    for kind in ("hops", "epochs", "dimension", "heat-map", "learning", "confusion", "curves"):
        assert any(name.endswith(f"-{kind}.png") for name in pictures), kind
    page = Path("report/report.html").read_text()
    assert len(re.findall('src="data:image/png', page)) == page.count("src=") == len(pictures)
    assert "http" not in re.sub(r'src="[^"]*"|http-equiv', "", page)
    assert all(name in Path("report/report.md").read_text() for name in pictures)
    assert Path("report/results.tex").read_text().count(r"\begin{tabular}") == 4


@pytest.fixture
def two_models(runs):
    """memnet, and the majority class, with two seeds each."""
    found = [(run.folder, run.record.settings) for run in map(read_run, find_runs(runs))]
    own = [folder for folder, s in found if (s.get("hops"), s.get("epochs")) == (2, 8)]
    study = next(each for each in build_studies(map(read_run, find_runs(runs))) if each.groups[2:])
    return [*own, *(run.folder for run in study.of_model("majority")[0].runs)]


def test_the_table_for_a_paper(cli, refused, two_models):
    out = cli("report", *two_models, "-o", "report", "--spread", "sd").out
    scores = [100 * read_run(folder).metrics.test.accuracy for folder in two_models]
    best = rf"{np.mean(scores[:2]):.1f} $\pm$ {np.std(scores[:2], ddof=1):.1f}"
    table = Path("report/table.tex").read_text()
    assert rf"memnet & \textbf{{{best}}} &" in table
    assert rf"majority & {scores[2]:.1f} $\pm$ 0.0$^\dagger$ &" in table
    assert r"\multicolumn{2}{c}{sample}" in table
    assert r"\label{tab:results}" in table
    sentence = out.splitlines()[0]
    assert sentence.startswith("On sample, memnet is best on dev")
    assert sentence.endswith("significantly above majority.")
    page = Path("report/report.html").read_text()
    assert page.index(sentence) < page.index("<table")
    assert "“aspects disagree”: accuracy in" in page

    assert (
        "too few seeds" in cli("report", *two_models[1:], "-o", "report", "--columns=accuracy").out
    )
    assert not re.search("dagger|Macro", Path("report/table.tex").read_text())
    assert "no column 'f2'" in refused("report", *two_models, "-o", "report", "--columns=f2")
    assert "has the score arts" in refused("report", *two_models, "-o", "report", "--columns=arts")


def test_a_setting_that_differs_between_models_is_shown(runs):
    memnet = next(r for r in map(read_run, find_runs(runs)) if r.record.settings.get("epochs") == 1)
    other = read_run(memnet.folder)
    other.record.model = "other"
    other.record.settings |= {"epochs": 3, "its_own": 1}
    (study,) = build_studies([memnet, other])
    assert [group.differences for group in study.groups] == ["epochs=1", "epochs=3"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs LaTeX")
def test_the_latex_compiles(cli, two_models):
    for folder in two_models:
        record = shutil.copytree(folder, Path("runs", folder.name)) / "run.json"
        record.write_text(record.read_text().replace('"sample"', r'"[a_b] 5% $^~ & é \\x{"'))
    cli("report", "runs", "-o", ".")
    body = r"\begin{document}\input{table}\input{results}\ref{tab:results}\end{document}"
    Path("paper.tex").write_text(r"\documentclass{article}\usepackage{booktabs}" + body)
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper"], capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout
    assert r"\newlabel{tab:results}" in Path("paper.aux").read_text()


def test_names_and_labels_stay_text(cli):
    name = "=<b>$x^$ & co.csv"
    Path(name).write_text(
        "text,label\n" + "".join(f"t{n},{['$^$', '=<i>'][n % 2]}\n" for n in range(30))
    )
    assert cli("train", "model=naive_bayes", "data=files", f"data.train={name}").code == 0
    assert cli("report", "outputs", "-o", "report").code == 0
    assert "<b>$" not in Path("report/report.html").read_text()
    assert Path("report/results.csv").read_text().splitlines()[1].startswith("'=<b>")
    assert markdown([["a|<b>*_c_d"]]).startswith(r"| a\|\<b\>\*\_c_d |")
    assert r"\textbackslash{}input\{x\} 5\% \$ a\_b" in latex_text(r"\input{x} 5% $ a_b")


def test_no_runs_or_a_damaged_one_leave_the_earlier_report(cli, refused, runs):
    cli("report", find_runs(runs)[0], "-o", "report")
    earlier = {path: path.read_bytes() for path in Path("report").iterdir()}
    assert "no finished run" in refused("report", "report", "-o", "report")
    damaged = find_runs(shutil.copytree(runs, Path("copy")))[0] / "predictions.csv"
    damaged.write_text("".join(damaged.read_text().splitlines(keepends=True)[:5]))
    assert f"{damaged} is cut off" in refused("report", "copy", "-o", "report")
    assert {path: path.read_bytes() for path in Path("report").iterdir()} == earlier
