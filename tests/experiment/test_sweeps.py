import os
import shutil
from pathlib import Path

import pytest
import yaml

from aspectum.experiment import sweep
from aspectum.experiment.choices import CONF
from aspectum.experiment.record import find_runs, read_run

QUICK = ["hops=2", "epochs=2"]

SAMPLES = CONF.parent / "src/aspectum/data/sample"


def runs(folder="outputs"):
    return [read_run(each) for each in find_runs(Path(folder))]


def outcome(run):
    return (
        run.metrics,
        run.record.history,
        Path(run.record.checkpoint, "weights.safetensors").read_bytes(),
    )


@pytest.mark.parametrize("launcher", ["basic", "joblib", "submitit_local"])
@pytest.mark.parametrize(
    "model",
    [
        "model=memnet hops=2 epochs=2",
        "model=doc2vec_svm features.doc2vec.mode=both features.doc2vec.epochs=3",
    ],
)
def test_a_job_gives_what_it_gives_alone(cli, command, launcher, model):
    cli("train", *model.split(), "seed=1", "run_dir=alone", "plots=false")
    launched = command(
        "train", "-m", *model.split(), "seed=0,1", f"hydra/launcher={launcher}", "run_dir=sweep"
    )
    assert launched.code == 0, launched.err
    assert "2 of 2 jobs are done" in launched.out
    first, second = runs("sweep")
    assert outcome(second) == outcome(*runs("alone")) != outcome(first)


def test_failing_jobs_lose_no_other_and_set_the_exit_code(cli, monkeypatch):
    real = sweep.run_job
    monkeypatch.setattr(
        sweep, "run_job", lambda job, to: 1 / 0 if job.config["hops"] == 2 else real(job, to)
    )
    code, out, _ = cli("train", "-m", "hops=0,1,2,3", "epochs=1")
    assert code == 1
    assert [line.split()[1:3] for line in out.splitlines()[2:6]] == [
        ["hops=0", "failed"], ["hops=1", "done"], ["hops=2", "failed"], ["hops=3", "done"],
    ]  # fmt: skip
    assert "Failed (job 1): model=memnet: bad value for 'hops'" in out
    assert len(runs()) == 2


def test_a_second_launch_does_only_what_is_missing(cli, monkeypatch):
    real, arguments = sweep.run_job, ["train", "-m", "model=majority", "seed=0,1,2"]

    def interrupted(job, folder):
        if job.run.seed == 2:
            raise KeyboardInterrupt
        return real(job, folder)

    with monkeypatch.context() as patch:
        patch.setattr(sweep, "run_job", interrupted)
        assert cli(*arguments).code == 130
    finished = {run.folder: run.folder.stat().st_ino for run in runs()}
    code, out, _ = cli(*arguments)
    assert (code, out.count("done earlier"), len(runs())) == (0, 2, 3)
    assert {folder: folder.stat().st_ino for folder in finished} == finished


def test_changed_data_is_not_taken_for_finished(cli):
    arguments = ["train", "-m", "model=majority", "data=files", "data.train=a.csv", "seed=0"]
    for rows in (20, 21):
        Path("a.csv").write_text("text,label\n" + "".join(f"t{n},{n % 2}\n" for n in range(rows)))
        assert "earlier" not in cli(*arguments).out


def test_settings_of_the_swept_models_alone(cli):
    assert cli("train", "-m", "model=svm,logreg", "features=counts", "classifier.C=2").code == 0
    assert [run.record.settings["classifier.C"] for run in runs()] == [2, 2]


def test_jobs_share_one_table_of_vectors(cli, vector_file, empty_cache):
    cli(
        "train",
        "-m",
        *QUICK,
        "embedding_dim=4,16",
        "location=none,3",
        f"vectors.path={vector_file}",
    )
    assert (len(runs()), len(list(Path().rglob("table.f32")))) == (4, 2)


@pytest.mark.parametrize("name", sorted(path.stem for path in (CONF / "experiment").glob("*.yaml")))
def test_every_experiment_runs_on_the_samples(cli, name, vector_file, request):
    experiment = yaml.safe_load((CONF / f"experiment/{name}.yaml").read_text())
    swept = experiment.get("hydra", {}).get("sweeper", {}).get("params", {})
    smaller = {
        "seed": "0",
        "hops": "1,2",
        "epochs": "1,2",
        "embedding_dim": "4,8",
        "location": "none,1",
    }
    overrides = {key: value for key, value in smaller.items() if key in swept} | {"plots": "false"}
    if {"override /model": "memnet"} in experiment["defaults"]:
        overrides = {"epochs": "1", "data": "sample", "vectors.path": vector_file} | overrides
    elif {"override /model": "memnet_plus"} in experiment["defaults"]:
        overrides |= {"epochs": "1", "model.hidden": "8", "data": "sample"}
        overrides |= {"vectors.path": vector_file}
        if name == "analyzer":
            overrides["tagger.epochs"] = "1"
        elif name == "distil":
            overrides["model.teacher"] = request.getfixturevalue("trained") / "model"
    elif {"override /model": "extractor"} in experiment["defaults"]:
        overrides |= {"epochs": "1", "data": "files", "vectors.path": vector_file}
        overrides["data.train"] = request.getfixturevalue("cases") / "opinions/quads.csv"
    elif name == "analyzer_encoder":
        overrides |= {"epochs": "1", "tagger.epochs": "1", "tagger.frozen_layers": "1"}
        overrides["model.encoder"] = request.getfixturevalue("tiny_encoder")
    elif name.startswith("purchases"):
        overrides["data.train"], overrides["data.exclude"] = (
            SAMPLES / "reviews.csv",
            SAMPLES / "network.txt",
        )
        overrides["data.columns.title"] = "product"
    elif name in ("baby", "fine_foods"):
        overrides["data.train"] = shutil.copy(
            CONF.parent / "src/aspectum/data/sample/reviews.csv", "."
        )
    else:
        overrides["data"] = "sample" if name == "aspect_voting" else "sample_reviews"
    if name == "representations":
        overrides["embedding_dim"] = "8"
        overrides["features"] = "doc2vec"
    code, out, err = cli("train", f"experiment={name}", *(f"{k}={v}" for k, v in overrides.items()))
    assert code == 0, out + err
    assert len(runs()) >= 1 + (len(swept) > 0 and name != "doc2vec_mlp")
    assert sorted(name for name in os.listdir() if "." not in name) == ["checkpoints", "outputs"]
