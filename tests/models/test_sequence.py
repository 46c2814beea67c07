"""The networks that read a text once: passages, hops, encoders, the tagger, distillation."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import aspectum
from aspectum.data.rows import locate
from aspectum.evaluation.harness import evaluate
from aspectum.experiment.record import read_run
from aspectum.models import store
from aspectum.networks.batch import Batch
from aspectum.networks.memnet_plus import crossed
from aspectum.networks.passages import (
    AspectPassages,
    TextPassages,
    Tokens,
    different_texts,
)
from aspectum.records import Example
from aspectum.text.located import Locator
from aspectum.text.tokens import Tokenizer

TOKENIZERS = [
    Tokenizer(),
    Tokenizer(remove_punctuation=True, numbers_to_words=True),
    Tokenizer(tokenizer="basic_english", numbers_to_words=True),
]


def tokens_of(texts, tokenizer=TOKENIZERS[0]):
    return Tokens(Locator(tokenizer, len).texts(texts))


def passages(examples, limit=100):
    texts, numbers = different_texts(examples)
    return AspectPassages(tokens_of(texts), numbers, examples, limit)


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@given(
    texts=st.lists(
        st.text(st.sampled_from("\";nt1ab'’ \n\xa0\u3000\x1c*.5电👍"), max_size=12), max_size=5
    )
)
def test_many_texts_are_located_as_each_is_alone(tokenizer, texts):
    words, starts, ends, bounds = tokens_of(texts, tokenizer).located
    rows = list(zip(words.tolist(), starts.tolist(), ends.tolist(), strict=True))
    for index, text in enumerate(texts):
        alone = [(len(word), start, end) for word, start, end in tokenizer.tokens(text)]
        assert rows[bounds[index] : bounds[index + 1]] == alone


@pytest.mark.parametrize(
    ("spans", "offsets"),
    [
        (((0, 3),), [0, 1, 2, 3, 4, 5]),  # it occurs twice, and one is marked
        (((0, 3), (19, 22)), [0, 1, 2, -2, -1, 0]),
        (((4, 14),), [-1, 0, 0, 1, 2, 3]),  # several words
        (((5, 7),), [-1, 0, 1, 2, 3, 4]),  # inside a token
    ],
)
def test_offsets_from_the_aspect(spans, offsets):
    batch = passages([Example("tea green leafs 👍* tea", spans)]).aspect_batch(np.array([0]))
    assert batch.offset.tolist() == [offsets]


def test_a_sentence_is_read_once_for_all_its_aspects():
    examples = [
        locate("good tea, bad cake", "tea"),
        locate("a b", "b"),
        locate("good tea, bad cake", "cake"),
    ]
    batch = passages(examples).aspect_batch(np.arange(3))
    assert (len(batch.words), batch.passage.tolist()) == (2, [0, 1, 0])


@given(st.integers(1, 200), st.integers(4, 40), st.data())
def test_a_window_holds_its_aspect_with_context_on_both_sides(length, limit, data):
    place = data.draw(st.integers(0, length - 1))
    text = "a " * length
    batch = passages([Example(text, ((2 * place, 2 * place + 1),))], limit).aspect_batch(
        np.array([0])
    )
    (before,) = np.flatnonzero(batch.offset[0] == 0)
    assert batch.lengths[0] == min(length, limit)
    assert before >= min(place, limit // 4)
    assert batch.lengths[0] - 1 - before >= min(length - 1 - place, limit // 4)

    covering = TextPassages(tokens_of(["", text]), limit)
    inside = np.arange(length) - covering.first[covering.of_token]
    assert ((inside >= 0) & (inside < covering.lengths[covering.of_token])).all()


def test_barriers_add_up_on_the_way_from_the_aspect():
    heights = torch.tensor([[[1.0, 10], [2, 20], [3, 30], [4, 40], [5, 50]]])
    batch = Batch(None, None, None, None, torch.tensor([0]), torch.tensor([[-2, -1, 0, 1, 2]]))
    assert crossed(heights, batch).tolist() == [[5, 3, 0, 40, 90]]


def test_memnet_plus_tells_a_sentences_aspects_apart(analyzer, sample):
    model = aspectum.load(analyzer / "model")
    assert evaluate(model, sample.test).scores.disagreeing_accuracy > 0.75
    for text, labels in (
        ("The screen is great but the battery is terrible.", ["positive", "negative"]),
        ("The screen is terrible but the battery is great.", ["negative", "positive"]),
    ):
        assert [each.label for each in model.predict(text, ["screen", "battery"])] == labels
    screen, battery = model.explain(text, ["screen", "battery"])
    assert "screen" not in screen.words
    np.testing.assert_allclose(screen.attention.sum(axis=1), 1, rtol=1e-5)
    assert screen.attention.mean(0).argmax() < 4 <= battery.attention.mean(0).argmax()
    assert screen.prediction.probabilities == pytest.approx(
        model.predict(text, "screen")[0].probabilities
    )


def test_the_tagger_learns_and_reads_a_text_of_any_length(analyzer, cli):
    scores = read_run(analyzer / "run").metrics.extraction["test"]
    assert 0.6 < scores.pairs.f1 < scores.terms.f1
    cli("evaluate", analyzer / "model", "sample", "--json", "scores.json")
    assert (
        json.loads(Path("scores.json").read_text())["extraction"]["terms"]["f1"] == scores.terms.f1
    )
    text = "the battery is great and " * 300
    empty, spans = aspectum.load(analyzer / "model").find_terms(["", text])
    assert (empty, [text[a:b] for a, b in spans]) == ([], ["battery"] * 300)


def test_a_tagger_can_be_given_to_a_saved_model(cli, refused, trained):
    reuse = ["tagger=words", "tagger.epochs=1", f"reuse={trained}/model", "plots=false"]
    assert "other settings" in refused("train", *reuse)
    assert "data.split_seed" in refused("train", *reuse, "hops=3", "data.dev_share=0.3")
    assert cli("train", *reuse, "hops=3", "checkpoint=both", "run_dir=run").code == 0
    assert (
        read_run(Path("run")).metrics.test.confusion
        == read_run(trained / "run").metrics.test.confusion
    )
    assert aspectum.load("both").tagger


def test_a_student_learns_from_its_teachers_answers_which_are_cached(
    cli, trained, monkeypatch, empty_cache
):
    Path("raw.txt").write_text("The battery is zorbish. No term here.\nA blarg screen!\n")
    asked, load = [], store.load_model

    def spying(*arguments, **options):
        model = load(*arguments, **options)
        answer = model.predict_proba
        model.predict_proba = lambda examples: asked.append(examples) or answer(examples)
        return model

    monkeypatch.setattr(store, "load_model", spying)
    quick = ["epochs=1", "model.hidden=8", "data.unlabelled=raw.txt", "run_dir=runs"]
    assert (
        cli(
            "train", "-m", "experiment=distil", f"model.teacher={trained}/model", "seed=0,1", *quick
        ).code
        == 0
    )
    variants, raw = asked  # once, for both seeds
    assert len(variants) > 500
    assert [(each.text, each.aspect) for each in raw] == [
        ("The battery is zorbish.", "battery"),
        ("A blarg screen!", "screen"),
    ]
    student = aspectum.load(next(Path("checkpoints/runs").iterdir()))
    assert "zorbish" in student.network.vocabulary.lexicon.words


def test_a_teacher_must_be_an_aspect_model_with_the_same_labels(refused, review_model):
    assert "must judge aspects" in refused(
        "train", "experiment=distil", f"model.teacher={review_model}"
    )
    assert "every fold" in refused("train", "experiment=distil", "model.teacher=x", "folds=2")
    assert "not a saved model" in refused("train", "experiment=distil", "model.teacher=nowhere")


@pytest.fixture(scope="module", params=["memnet_encoder", "encoder_pair"])
def encoder_model(request, new_model, tiny_encoder, sample):
    settings = [f"model.encoder={tiny_encoder}", "epochs=1", "model.frozen_layers=1"]
    model = new_model(f"model={request.param}", *settings)
    model.fit(sample.documents["train"][:70], sample.documents["dev"])
    return model


def inputs_of(model, examples):
    seen = []
    hook = model.module.backbone.encoder.register_forward_pre_hook(
        lambda _, __, inputs: seen.extend(inputs["input_ids"].tolist()), with_kwargs=True
    )
    model.predict_proba(examples)
    hook.remove()
    decode = model.network.vocabulary.tokenizer.decode
    return [decode(ids, skip_special_tokens=False).replace(" [PAD]", "") for ids in seen]


def test_what_an_encoder_reads(encoder_model):
    examples = [locate("good screen bad battery life", each) for each in ("screen", "battery life")]
    sentence = "[CLS] good screen bad battery life [SEP]"
    expected = [f"{sentence} screen [SEP]", f"{sentence} battery life [SEP]"]
    paired = encoder_model.kind.name == "encoder_pair"
    assert inputs_of(encoder_model, examples) == (expected if paired else [sentence])
    (window,) = inputs_of(
        encoder_model, [locate("good " * 500 + "bad screen" + " is" * 500, "screen")]
    )
    assert "good good bad screen is is" in window
    assert len(window.split()) <= 48


def test_only_the_upper_layers_are_fine_tuned(encoder_model, tiny_encoder):
    from safetensors.torch import load_file

    before, after = (
        load_file(tiny_encoder / "model.safetensors"),
        encoder_model.module.backbone.encoder.state_dict(),
    )
    changed = {name for name in before if not torch.equal(before[name], after[name])}
    assert {name[:15] for name in changed} == {"encoder.layer.1"}


def test_bfloat16_rounds_the_answers_but_not_the_saved_weights(encoder_model, sample):
    encoder_model.save("model")
    rounded = aspectum.load("model", bfloat16=True)
    exact = encoder_model.predict_proba(sample.dev)
    assert 1e-6 < abs(rounded.predict_proba(sample.dev) - exact).max() < 0.05
    rounded.save("copy")
    np.testing.assert_allclose(aspectum.load("copy").predict_proba(sample.dev), exact, atol=1e-5)


@pytest.mark.parametrize(
    "command", ["predict rows.csv", "evaluate sample", "analyze rows.csv -o o"]
)
def test_bfloat16_is_for_encoders(cli, refused, trained, encoder_model, command):
    encoder_model.save("model")
    Path("rows.csv").write_text("text,aspect\ngood screen,screen\n")
    Path("topics.txt").write_text("screen: screen\n")
    name, *rest = command.split() + ["--aspects", "topics.txt"] * command.startswith("analyze")
    assert cli(name, "model", *rest, "--bfloat16").code == 0
    assert "with an encoder" in refused(name, str(trained / "model"), *rest, "--bfloat16")


def test_a_strangers_encoder_folder_runs_no_code(encoder_model, sample):
    encoder_model.save("model")
    folder = Path("model/encoder")
    (folder / "evil.py").write_text("open('ran', 'w')")
    named = {
        "auto_map": {"AutoModel": "evil.Model", "AutoConfig": "evil.Config"},
        "_attn_implementation_internal": "stranger/kernel",
        "attn_implementation": "stranger/kernel",
        "transformers_weights": "pytorch_model.bin",
        "transformers_version": "99.0",
    }
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | named))
    loaded = aspectum.load("model")
    np.testing.assert_allclose(
        loaded.predict_proba(sample.dev), encoder_model.predict_proba(sample.dev), atol=1e-5
    )
    shutil.move(folder / "model.safetensors", folder / "pytorch_model.bin")
    with pytest.raises(aspectum.AspectumError, match="incomplete"):
        aspectum.load("model")
    assert not Path("ran").exists()


def test_encoders_are_optional_and_a_missing_one_is_named(refused, monkeypatch):
    pytest.importorskip("transformers")
    Path("empty").mkdir()
    assert "Cannot open the encoder 'empty'" in refused(
        "train", "model=memnet_encoder", "model.encoder=empty"
    )
    monkeypatch.setitem(sys.modules, "transformers", None)
    monkeypatch.delitem(sys.modules, "aspectum.networks.encoder")
    assert "aspectum[encoder]" in refused("train", "model=encoder_pair")


@pytest.mark.parametrize(
    "trainer",
    [
        "trainer=cpu trainer.precision=bf16-mixed",
        "trainer=ddp trainer.accelerator=cpu trainer.devices=2",
        pytest.param(
            "trainer=gpu",
            marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU"),
        ),
    ],
)
@pytest.mark.parametrize("experiment", ["analyzer", "analyzer_encoder"])
def test_other_devices_and_precisions_train(cli, trainer, experiment, request):
    if experiment == "analyzer":
        small = ["model.hidden=8", "~tagger" if "ddp" in trainer else "tagger.epochs=1"]
    else:
        encoder = f"model.encoder={request.getfixturevalue('tiny_encoder')}"
        tagger = ["~tagger"] if "ddp" in trainer else ["tagger.epochs=1", "tagger.frozen_layers=1"]
        small = [encoder, *tagger]
    places = ["run_dir=run", "checkpoint=model", "plots=false"]
    finished = cli(
        "train", f"experiment={experiment}", "epochs=2", *small, *trainer.split(), *places
    )
    assert finished.code == 0, finished.err
    first, second = read_run(Path("run")).record.history
    assert second["train_loss"] < first["train_loss"]
    assert aspectum.load("model").predict("Good tea", "tea")[0].confidence > 1 / 3
