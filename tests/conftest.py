import functools
import http.server
import os
import string
import subprocess
import sys
import threading
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import HealthCheck, settings

from aspectum.cli.main import main
from aspectum.data.dataset import DataSettings, load_dataset
from aspectum.experiment.composition import compose, prepare
from aspectum.experiment.job import parse_job
from aspectum.tasks import POLARITY, REVIEW
from aspectum.text.tokens import Tokenizer

CASES = Path(__file__).with_name("cases")
SHARED = Path(__file__).parents[2] / "shared"

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


class Finished(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    """No test reads the user's cache, data or W&B login."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("WANDB_", "ASPECTUM_"))]:
            patch.delenv(name)
        patch.setenv("ASPECTUM_CACHE", str(home / "cache"))
        patch.setenv("NETRC", str(home / "netrc"))
        patch.setenv("WANDB_BASE_URL", "http://127.0.0.1:9")
        patch.setenv("WANDB_ERROR_REPORTING", "false")
        for name in ("CONFIG", "CACHE", "DATA"):
            patch.setenv(f"WANDB_{name}_DIR", str(home / "wandb" / name))
        yield


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ASPECTUM_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture(scope="session")
def cases():
    """Small, made-up files, each for one way to misread a file."""
    return CASES


@pytest.fixture
def shared_data(monkeypatch):
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the public data sets in ../shared/data")
    monkeypatch.setenv("ASPECTUM_DATA", str(SHARED / "data"))
    return SHARED / "data"


@pytest.fixture
def cli(capsys):
    """Runs the command in this process."""

    def run(*arguments):
        capsys.readouterr()
        return Finished(main([str(each) for each in arguments]), *capsys.readouterr())

    return run


@pytest.fixture
def refused(cli):
    """Runs a command that must fail with one line, and returns that line."""

    def run(*arguments):
        code, _, err = cli(*arguments)
        assert code == 1
        assert err.count("Error") == 1
        assert err.splitlines()[-1].startswith("Error: "), err
        return err.splitlines()[-1]

    return run


@pytest.fixture
def command():
    """Runs the command in a process of its own."""

    def run(*arguments, python=(), **environment):
        done = subprocess.run(
            [sys.executable, *python, "-m", "aspectum", *map(str, arguments)],
            capture_output=True,
            text=True,
            stdin=subprocess.DEVNULL,
            env=os.environ | environment,
            timeout=300,
        )
        return Finished(done.returncode, done.stdout, done.stderr)

    return run


@pytest.fixture(scope="session")
def new_job():
    return lambda *overrides: parse_job(compose(prepare(list(overrides))))


@pytest.fixture(scope="session")
def new_model(new_job):
    def build(*overrides, vectors=None, reviews=False):
        job = new_job(*overrides)
        return job.kind.new(job.model_settings, vectors, REVIEW if reviews else POLARITY)

    return build


@pytest.fixture(scope="session")
def sample():
    return load_dataset(DataSettings(name="sample"))


@pytest.fixture(scope="session")
def splits(sample):
    """The sample's training and dev documents, as `fit` takes them."""
    return sample.documents["train"], sample.documents["dev"]


@pytest.fixture(scope="session")
def vector_file(tmp_path_factory, sample):
    """Vectors for the sample's words, whose first numbers tell a word's polarity in training.

    `splendiferous` is in no sentence, and has the vector of `great`.
    """
    random, leanings = np.random.default_rng(0), {}
    for example in sample.train:
        for token in Tokenizer().tokens(example.text):
            counts = leanings.setdefault(token.word, np.ones(3))
            counts[["negative", "neutral", "positive"].index(example.label)] += 1
    rows = {
        word: [*np.log(counts / counts.mean()), *random.normal(0, 0.2, 13)]
        for word, counts in leanings.items()
    }
    rows["splendiferous"] = rows["great"]
    path = tmp_path_factory.mktemp("vectors") / "vectors.txt"
    lines = (" ".join([word, *(f"{value:.4f}" for value in row)]) for word, row in rows.items())
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def trained(tmp_path_factory, _own_environment):
    """A memory network trained on the sample, in `model`, with its run in `run`."""
    folder = tmp_path_factory.mktemp("trained")
    assert main(["train", "hops=3", f"run_dir={folder}/run", f"checkpoint={folder}/model"]) == 0
    return folder


@pytest.fixture(scope="session")
def _one_thread():
    """Test processes share the cores, and threads that wait for each other would waste them."""
    with pytest.MonkeyPatch.context() as patch:
        for module in ("training.trainer", "runtime.engines"):
            patch.setattr(f"aspectum.{module}.cores", lambda: 1)
        sys.modules["torch"].set_num_threads(1)
        yield


@pytest.fixture(scope="session")
def minilm(_one_thread):
    """A real pretrained encoder's name, once it is downloaded."""
    hub = pytest.importorskip("huggingface_hub")
    name = "sentence-transformers/all-MiniLM-L6-v2"
    try:
        hub.snapshot_download(name, allow_patterns=["*.json", "vocab.txt", "model.safetensors"])
    except OSError as error:
        pytest.skip(f"needs {name}: {error}")
    return name


@pytest.fixture(scope="session")
def parser():
    if not find_spec("en_core_web_sm"):
        pytest.skip("needs spaCy's en_core_web_sm")


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory, sample, _one_thread):
    """The folder of an untrained two-layer BERT that reads at most 48 tokens."""
    transformers = pytest.importorskip("transformers")
    words = {t.word for each in sample.train for t in Tokenizer().tokens(each.text)}
    letters = [prefix + letter for prefix in ("", "##") for letter in string.ascii_lowercase]
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted({*letters, *words})]
    folder = tmp_path_factory.mktemp("encoder")
    transformers.set_seed(0)
    transformers.BertTokenizer({word: i for i, word in enumerate(vocabulary)}).save_pretrained(
        folder
    )
    config = transformers.BertConfig(
        vocab_size=len(vocabulary),
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=48,
    )
    transformers.BertModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="session")
def analyzer(tmp_path_factory, _own_environment):
    """memnet_plus with a tagger, trained on the sample, in `model`, with its run in `run`."""
    folder = tmp_path_factory.mktemp("analyzer")
    quick = ["epochs=5", "tagger.epochs=6", "model.consistency=0", "plots=false"]
    places = [f"run_dir={folder}/run", f"checkpoint={folder}/model"]
    assert main(["train", "experiment=analyzer", *quick, *places]) == 0
    return folder


@pytest.fixture(scope="session")
def review_model(tmp_path_factory, _own_environment):
    folder = tmp_path_factory.mktemp("reviews")
    places = [f"run_dir={folder}/run", f"checkpoint={folder}/model", "plots=false"]
    assert main(["train", "model=logreg", "data=sample_reviews", *places]) == 0
    return folder / "model"


@pytest.fixture
def server(tmp_path):
    """A loopback web server for the files in `server.folder`."""
    (folder := tmp_path / "served").mkdir()
    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

        def log_message(self, *_):
            pass

    handler = functools.partial(Handler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        running.folder, running.requests = folder, requests
        running.url = f"http://127.0.0.1:{running.server_port}"
        yield running
        running.shutdown()
