"""Triplets, quads and categories, from training to use, on made-up sentences."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

import aspectum
from aspectum.errors import AspectumError
from aspectum.models.checks import check_model
from aspectum.runtime.engines import TorchEngine

TASKS = ["triplets", "quads", "categories"]
SMALL = ["model.hidden=24", "model.features=32", "embedding_dim=24", "model.dropout=0.1"]
SMALL += ["model.learning_rate=0.01", "model.averaging=0", "model.pair_dropout=0"]
REVIEW = "Caf&eacute;!<br>The  soup was great but the staff was awful. It costs way too much."


@pytest.fixture(scope="module")
def data(cases):
    return ["data=files", f"data.train={cases}/opinions/quads.csv", "vectors=learned"]


@pytest.fixture(scope="module")
def runs(tmp_path_factory, data, _one_thread):
    folder = tmp_path_factory.mktemp("extractors")
    return {
        task: aspectum.train(
            f"experiment={task}",
            *data,
            *SMALL,
            "epochs=20",
            "patience=null",
            f"plots={task == 'quads'}",
            f"run_dir={folder}/runs/{task}",
            f"checkpoint={folder}/{task}",
        )
        for task in TASKS
    }


@pytest.fixture
def quick(data):
    return ["experiment=quads", *data, *SMALL, "epochs=2", "plots=false"]


def rows(path):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("task", TASKS)
def test_it_learns_and_records_its_scores(runs, task):
    test = runs[task].metrics["test"]
    low, high = test["intervals"]["f1"]
    assert max(0.8, low) <= test["f1"] <= high
    listed = rows(runs[task].folder / "opinions.csv")
    right = [row for row in listed if row["true"] == "true" and row["confidence"]]
    assert len(right) / test["true_items"] == pytest.approx(test["recall"])


@pytest.mark.parametrize("task", TASKS)
def test_it_keeps_the_contract_and_its_graph_agrees_with_its_module(runs, task, cases):
    trained, loaded = runs[task].model, aspectum.load(runs[task].checkpoint)
    check_model(loaded)
    texts = [row["text"] for row in rows(cases / "opinions/quads.csv")[:60]]
    texts += ["", "?", "\u200b", "the soup was great and " * 60]
    together = loaded.extract(texts)
    assert not isinstance(loaded.network.engine, TorchEngine)
    for others in (trained.extract(texts), [loaded.extract([text])[0] for text in texts]):
        assert [[f.opinion for f in own] for own in others[:-1]] == [
            [f.opinion for f in own] for own in together[:-1]
        ]
        np.testing.assert_allclose(
            *([f.confidence for own in each[:-1] for f in own] for each in (others, together)),
            atol=1e-4,
        )
    assert together[-4] == [] != together[-1]


def test_analyze_points_into_the_users_own_text(runs, cli):
    found = runs["quads"].model.analyze(REVIEW)
    assert [
        (m.aspect, m.opinion, m.category, m.label) for m in found if "Caf" not in m.sentence
    ] == [
        ("soup", "great", "food", "positive"),
        ("staff", "awful", "service", "negative"),
        (None, "way too much", "price", "negative"),
    ]
    Path("reviews.csv").write_text(f'review\n"{REVIEW}"\n', encoding="utf-8")
    assert cli("analyze", runs["quads"].checkpoint, "reviews.csv", "-o", "out").code == 0
    written = rows("out/aspects.csv")
    assert [row["opinion"] for row in written] == [m.opinion or "" for m in found]
    for row in written:
        for words, start, end in [
            ("aspect", "start", "end"),
            ("opinion", "opinion_start", "opinion_end"),
        ]:
            assert row[words] == REVIEW[int(row[start] or 0) : int(row[end] or 0)]


def test_aspects_and_opinions_are_paired_many_to_many(runs):
    def said(text):
        return [(m.aspect, m.opinion, m.label) for m in runs["triplets"].model.analyze(text)]

    assert said("The soup was lovely but terrible.") == [
        ("soup", "lovely", "positive"),
        ("soup", "terrible", "negative"),
    ]
    assert said("The soup and the staff were poor.") == [
        ("soup", "poor", "negative"),
        ("staff", "poor", "negative"),
    ]


def test_a_category_is_judged_where_it_is_not_named(runs, cli, refused):
    model = runs["categories"].checkpoint
    asked = ["predict", model, "--text", "It costs way too much", "--aspect"]
    assert cli(*asked, "Price").out.split()[5:7] == ["price", "negative"]
    assert "none of the model's categories: ambience, food" in refused(*asked, "parking")
    Path("a.csv").write_text("text,category\nIt is cheap,price\nIt is cheap,parking\n")
    assert cli("predict", model, "a.csv", "-o", "b.csv").code == 0
    assert [row["prediction"] for row in rows("b.csv")] == ["positive", ""]


def test_the_hops_judge_and_explain_a_named_aspect(runs, cli):
    asked = ["--text", "The soup was great but the staff was awful.", "--aspect", "staff"]
    shown = cli("predict", runs["triplets"].checkpoint, *asked, "--explain").out
    assert shown.startswith("staff: negative")
    assert "hop 2" in shown


@pytest.mark.parametrize("task", TASKS)
def test_evaluate_scores_the_unseen_texts_as_the_run_did(runs, task, cli, cases):
    assert (
        cli(
            "evaluate", runs[task].checkpoint, cases / "opinions/quads.csv", "--json", "s.json"
        ).code
        == 0
    )
    scores = json.loads(Path("s.json").read_text())
    assert scores["f1"] == pytest.approx(runs[task].metrics["test"]["f1"])


def test_a_sweep_with_folds_resumes_and_is_reported(cli, quick, runs):
    sweep = ["train", "-m", *quick, "hops=0,1", "folds=2", "hydra.sweep.dir=sweep"]
    assert cli(*sweep).code == 0
    assert cli(*sweep).out.count("done earlier") == 2
    assert cli("report", "sweep", runs["categories"].folder, "-o", "report").code == 0
    page = Path("report/report.html").read_text(encoding="utf-8")
    assert f"{100 * runs['categories'].metrics['test']['f1']:.1f}" in page


def test_sets_that_annotate_other_parts_train_together(quick):
    Path("triplets.txt").write_text("cold coffee here####[([1], [0], 'NEG')]\n")
    Path("terms.csv").write_text("text,aspect,label\nnice garden,garden,positive\n")
    run = aspectum.train(*quick, "data.extra=[triplets.txt,terms.csv]")
    assert run.model.seen.among(["Cold coffee here", "nice garden", "other"]).tolist() == [
        True,
        True,
        False,
    ]
    assert run.model.categories == ["ambience", "food", "general", "price", "service"]


def test_the_task_alone_chooses_an_extractor(data):
    assert aspectum.train("task=categories", *data, "epochs=1", "plots=false").model.categories


def test_a_saved_extractor_goes_on_training_and_teaches(quick, runs):
    saved = runs["quads"].checkpoint
    assert aspectum.train(*quick, f"init={saved}", "refit=true").metrics["test"]["f1"] > 0.7
    Path("more.txt").write_text("Yesterday the soup was great.\n")
    taught = aspectum.train(*quick, f"model.teacher={saved}", "data.unlabelled=more.txt")
    assert taught.model.seen.among(["Yesterday the soup was great."]).all()
    with pytest.raises(AspectumError, match="teacher"):
        aspectum.train(
            *quick, f"model.teacher={saved}", "data.unlabelled=more.txt", "data.split_seed=1"
        )


@pytest.mark.parametrize("task", ["quads", "categories"])
def test_an_encoder_serves_as_the_backbone(data, tiny_encoder, task):
    run = aspectum.train(
        f"experiment={task}",
        *data[:2],
        "model=extractor_encoder",
        f"model.encoder={tiny_encoder}",
        "model.features=32",
        "epochs=8",
        "model.encoder_rate=0.01",
        "model.learning_rate=0.01",
        "plots=false",
    )
    assert run.metrics["test"]["f1"] > 0.4
    loaded = aspectum.load(run.checkpoint)
    assert [m.opinion for m in loaded.analyze(REVIEW)] == [
        m.opinion for m in run.model.analyze(REVIEW)
    ]


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("experiment=triplets data=sample", "annotates no opinion"),
        ("task=quads model=memnet", "quads"),
        ("model=extractor task=polarity", "polarity"),
    ],
)
def test_a_model_and_data_that_do_not_fit_the_task_are_refused(refused, overrides, message):
    assert message in refused("train", *overrides.split(), "vectors=learned")
