"""What every choice of model= must do."""

import json
import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import aspectum
from aspectum.data.dataset import DataSettings, load_dataset
from aspectum.errors import AspectumError
from aspectum.evaluation.harness import evaluate
from aspectum.experiment.choices import choices
from aspectum.models import checks
from aspectum.models.calibration import fit_temperature
from aspectum.models.registry import KINDS
from aspectum.networks.settings import EncoderSettings, ReaderSettings, RecurrentSettings
from aspectum.outputs import LEDGER
from aspectum.records import Document, Opinion
from aspectum.runtime.engines import TorchEngine
from aspectum.tasks import POLARITY, REVIEW
from aspectum.vectors.cache import VectorSource, open_vectors

# The extractors need other data; tests/tasks checks them.
MODELS = [f"model={name}" for name in choices("model") if not name.startswith("extractor")]
VARIANTS = [
    "model=memnet location=4 model.tune_embeddings=true text.remove_punctuation=true",
    "model=memnet model.score=additive location=1 model.augment.join=0.3",
    "model=svm classifier=poly_svm normaliser=sentiment model.balance=weights",
    "model=logreg features=pretrained normaliser=lemmas model.balance=oversample",
    "model=doc2vec_svm features.doc2vec.mode=both features.doc2vec.bigrams=true",
    "model=word2vec_svm normaliser.pos_suffix=true features.mean_vectors.source=skipgram",
    "model=svm classifier=mlp features=selected model.balance=weights",
]
ON_REVIEWS = [
    f"model={name} data=sample_reviews"
    for name in choices("model")
    if "review" in KINDS.get(name, KINDS["pipeline"]).model_class.tasks
]


@pytest.fixture(scope="module", params=MODELS + VARIANTS + ON_REVIEWS)
def fitted(request, new_job, vector_file):
    overrides = request.param.split()
    settings = new_job(*overrides).model_settings
    if hasattr(settings, "parser"):
        request.getfixturevalue("parser")
    if isinstance(settings, EncoderSettings):
        encoder = request.getfixturevalue("minilm")
        overrides += [f"model.encoder={encoder}", "model.frozen_layers=5", "epochs=1"]
        overrides += ["model.encoder_rate=0.001", "model.learning_rate=0.002"]
    elif isinstance(settings, RecurrentSettings | ReaderSettings):
        overrides += ["epochs=3", "model.hidden=32", "model.learning_rate=0.01"]
    job = new_job(*overrides)
    data = load_dataset(job.run.data)
    task = POLARITY if data.train[0].spans else REVIEW
    wanted = job.kind.model_class.uses_vectors(job.model_settings, aspects=task.takes_aspects)
    vectors = open_vectors(VectorSource(path=str(vector_file))) if wanted else None
    model = job.kind.new(job.model_settings, vectors, task)
    # Texts of which no word is known, and so no feature, must not spoil the others' answers.
    blank = [
        Document(f"zq{n}x", (Opinion(each.label, ((0, 2),) * task.takes_aspects),))
        for n, each in enumerate(data.train[::8])
    ]
    model.fit(data.documents["train"] + blank, data.documents["dev"])
    return model, data, job.model_name


def test_it_learns(fitted):
    model, data, name = fitted
    scores = evaluate(model, data.dev + data.test).scores
    if name == "majority":
        assert scores.accuracy == scores.majority_accuracy
    else:
        assert scores.accuracy > scores.majority_accuracy + 0.03


def test_it_is_calibrated_on_dev_without_changing_an_answer(fitted):
    model, data, _ = fitted
    calibrated, raw = model.predict_proba(data.dev), model._probabilities(data.dev)
    assert (calibrated.argmax(axis=1) == raw.argmax(axis=1)).all()
    if 0.01 < model.temperature < 100:  # else it is at the end of its range
        assert fit_temperature(calibrated, model.targets(data.dev)) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("check", checks.CHECKS)
def test_it_keeps_the_contract(fitted, check):
    model, data, _ = fitted
    check(model, data.test[:40])


def test_it_reloads_without_the_cache_or_pickle(fitted, empty_cache, monkeypatch):
    model, data, _ = fitted
    model.save("saved")
    for name in ("load", "loads", "Unpickler"):
        monkeypatch.delattr(pickle, name)
    loaded = aspectum.load("saved")
    np.testing.assert_allclose(
        loaded.predict_proba(data.test), model.predict_proba(data.test), atol=1e-5
    )
    assert not [each for each in loaded.networks if isinstance(each.engine, TorchEngine)]
    assert not (empty_cache / "vectors").exists()


def test_a_damaged_folder_is_refused(fitted):
    model, _, _ = fitted
    model.save("whole")
    for path in filter(Path.is_file, Path("whole").rglob("*")):
        if path.match("vectors/words.json") or path.name == LEDGER:  # opening reads neither
            continue
        content = path.read_bytes()
        path.write_bytes(content[: len(content) // 2])
        with pytest.raises(AspectumError, match="whole"):
            aspectum.load("whole")
        path.write_bytes(content)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kind": "os.system"}, "no kind of model named"),
        ({"kind": "training"}, "no kind of model named"),
        ({"format_version": 99}, "upgrade Aspectum"),
        ({"settings": {"_target_": "os.system"}}, "no setting '_target_'"),
        ({"label_counts": {"a": 1, "b": 1}}, "weights do not fit"),
    ],
)
def test_a_manifest_cannot_name_code(trained, change, message):
    manifest = shutil.copytree(trained / "model", Path("model")) / "model.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(AspectumError, match=message):
        aspectum.load("model")


@pytest.mark.parametrize(
    "overrides", ["model=memnet", "model=memnet model.tune_embeddings=true", "model=svm"]
)
def test_a_word_that_training_never_saw_keeps_its_vector(new_model, splits, vector_file, overrides):
    model = new_model(*overrides.split(), vectors=open_vectors(VectorSource(path=str(vector_file))))
    model.fit(*splits)
    (unseen,), (unknown,) = (
        model.predict(f"The tea is {w}", "tea") for w in ("splendiferous", "zzqq")
    )
    assert unseen.probabilities["positive"] > unknown.probabilities["positive"] + 0.005


def test_five_star_classes(new_model):
    data = load_dataset(DataSettings(name="sample_reviews", ratings="stars"))
    model = new_model("model=nbsvm", reviews=True)
    model.fit(data.documents["train"], data.documents["dev"])
    assert list(model.predict("Terrible, it broke.")[0].probabilities) == list("12345")
