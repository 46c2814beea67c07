import gzip
import hashlib
import shutil
import ssl
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st

from aspectum.errors import AspectumError
from aspectum.vectors import cache, formats, glove
from aspectum.vectors.cache import VectorSource, open_vectors
from aspectum.vectors.table import WordVectors

WORDS = ["the", "café", '"', "2020", "Paris", "#"]
TABLE = np.random.default_rng(0).integers(-900, 900, (len(WORDS), 4)).astype("f4") / 64
GLOVE = "".join(f"{w} {' '.join(map(str, row))}\n" for w, row in zip(WORDS, TABLE, strict=True))


def opened(content, dim=None, name="vectors.txt"):
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return open_vectors(VectorSource(path=name), dim)


def word2vec(binary):
    vectors = KeyedVectors(4)
    vectors.add_vectors(WORDS, TABLE)
    vectors.save_word2vec_format("saved", binary=binary)
    return Path("saved").read_bytes()


def zipped(files):
    with zipfile.ZipFile("saved.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return Path("saved.zip").read_bytes()


@pytest.mark.parametrize(
    "content",
    [
        lambda: GLOVE,
        lambda: "\ufeff" + GLOVE.replace("\n", " \r\n") + "\r\n",
        lambda: GLOVE.replace(" ", "\t").rstrip(),
        lambda: word2vec(binary=False),
        lambda: word2vec(binary=True),
        lambda: gzip.compress(word2vec(binary=True)),
        lambda: zipped({"README": "x" * 999, "folder/vectors.txt": GLOVE}),
        lambda: zipped({"model.bin": word2vec(binary=True)}),
    ],
)
def test_every_format_gives_the_same_table(content):
    vectors = opened(content())
    np.testing.assert_array_equal(vectors.lookup(WORDS), TABLE)
    assert vectors.fingerprint == opened(GLOVE, name="plain.txt").fingerprint


def test_lookup():
    vectors = opened(GLOVE + ". . . 1 2 3 4\nthe 9 9 9 9\n")
    assert [vectors.row(word) for word in ("the", "THE", "Paris", "paris", ". . .")] == [
        0,
        0,
        4,
        None,
        6,
    ]


@given(
    st.lists(
        st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1), min_size=1, unique=True
    )
)
def test_any_words_survive_across_blocks(monkeypatch, words):
    monkeypatch.setattr(formats, "_BLOCK_BYTES", 400)
    Path("v.txt").write_text(
        "".join(f"{w[:20]} {n} 0.5 1e-1\n" for n, w in enumerate(words)), "utf-8"
    )
    blocks = list(formats.read_vectors(Path("v.txt")))
    assert [word for found, _ in blocks for word in found] == [word[:20] for word in words]
    assert np.concatenate([table for _, table in blocks])[:, 0].tolist() == list(range(len(words)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: GLOVE.rsplit(" ", 2)[0], "line 6: expected a word and 4 finite numbers"),
        (lambda: GLOVE + "more 1 2 3 4 5\n", "line 7"),
        (lambda: GLOVE + "odd 1 2 x 4\n", "line 7"),
        (lambda: GLOVE + "odd 1 2 nan 4\n", "line 7"),
        (lambda: f"9 4\n{GLOVE}", "announces 9 words, not 6"),
        (lambda: word2vec(binary=True)[:-9], "cut off"),
        (lambda: zipped({"v.txt": GLOVE})[:-9], "cut off"),
        (lambda: gzip.compress(GLOVE.encode())[:-9], "cut off"),
        (lambda: "text,aspect\n", "line 1: expected a word and then its numbers"),
        (lambda: "", "line 1"),
    ],
)
def test_a_bad_file_is_refused_and_leaves_nothing(content, message, empty_cache):
    with pytest.raises(AspectumError, match=f"vectors.txt.*{message}"):
        opened(content())
    assert not list(empty_cache.rglob("table.f32"))


def test_a_file_is_imported_once_and_again_when_it_or_the_cache_changes(monkeypatch, empty_cache):
    reads = []
    monkeypatch.setattr(
        cache, "read_vectors", lambda *a: reads.append(a) or formats.read_vectors(*a)
    )
    first = opened(GLOVE)
    open_vectors(VectorSource(path="vectors.txt"))
    assert len(reads) == 1
    (first.folder / "index.u64").unlink()
    assert open_vectors(VectorSource(path="vectors.txt")).row("the") == 0
    assert opened(GLOVE.replace("the", "tea")).row("tea") == 0
    assert len(reads) == 3


def test_concurrent_jobs_import_once(vector_file, empty_cache):
    code = (
        "import logging, sys; from aspectum.vectors.cache import *; logging.basicConfig(level=20);"
        "print(open_vectors(VectorSource(path=sys.argv[1])).fingerprint)"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    jobs = [subprocess.Popen([sys.executable, "-c", code, vector_file], **pipes) for _ in range(4)]
    outputs, notes = zip(*(job.communicate() for job in jobs), strict=True)
    assert set(outputs) == {open_vectors(VectorSource(path=str(vector_file))).fingerprint + "\n"}
    assert "".join(notes).count("Importing") == 1


def test_a_smaller_size_is_the_leading_principal_components():
    centred = TABLE - TABLE.mean(axis=0)
    expected = centred @ np.linalg.svd(centred)[2][:2].T
    np.testing.assert_allclose(abs(opened(GLOVE, 2).lookup(WORDS)), abs(expected), atol=1e-4)
    with pytest.raises(AspectumError, match="embedding_dim=5 is above the 4 of vectors"):
        opened(GLOVE, 5)


@pytest.mark.parametrize(
    ("name", "dim", "read"),
    [
        ("glove.6B.300d", 50, "glove.6B.50d"),
        ("glove.6B.100d", 200, "glove.6B.200d"),
        ("glove.6B.100d", 75, "glove.6B.100d"),
        ("glove.840B.300d", 50, "glove.840B.300d"),
    ],
)
def test_a_published_size_is_preferred(name, dim, read):
    assert glove.published_name(name, dim) == read


def test_the_names_are_torchtexts_and_each_has_a_config(new_job):
    from torchtext.vocab import pretrained_aliases

    assert set(glove.NAMES) == {name for name in pretrained_aliases if name.startswith("glove")}
    assert all(new_job(f"vectors={name}").run.vectors.name == name for name in glove.NAMES)


@pytest.fixture
def hub(server, monkeypatch, empty_cache):
    content = zipped({f"glove.6B.{dim}d.txt": "tea" + f" {dim}" * dim + "\n" for dim in (50, 100)})
    (server.folder / "glove.6B.zip").write_bytes(content)
    archive = glove.ARCHIVES["glove.6B"]._replace(sha256=hashlib.sha256(content).hexdigest())
    monkeypatch.setitem(glove.ARCHIVES, "glove.6B", archive)
    monkeypatch.setattr(glove, "REPOSITORY", server.url)
    return server


def test_a_named_set_is_downloaded_once_after_its_size_is_shown(hub, cli):
    _, _, notes = cli(
        "train", "model=context_avg", "epochs=1", "vectors=glove.6B.100d", "plots=false"
    )
    assert notes.index("Downloading glove.6B.zip (862 MB)") >= 0
    assert open_vectors(VectorSource("glove.6B.100d"), 50).lookup(["tea"]).tolist() == [[50] * 50]
    assert hub.requests == ["/glove.6B.zip"]


def test_a_failed_download_names_the_ways_round_it(hub):
    with pytest.raises(AspectumError, match=r"HTTP 404.*vectors\.path=.*vectors=learned"):
        open_vectors(VectorSource("glove.42B.300d"))


def test_torchtexts_own_cache_is_used(hub, monkeypatch):
    from torchtext.vocab import Vectors

    monkeypatch.setattr(ssl, "_create_default_https_context", ssl._create_default_https_context)
    Path("glove.6B.50d.txt").write_text(GLOVE, "utf-8")
    Vectors("glove.6B.50d.txt")
    np.testing.assert_array_equal(open_vectors(VectorSource("glove.6B.50d")).lookup(WORDS), TABLE)
    assert not hub.requests


@pytest.mark.parametrize("name", ["table.f32", "index.u64", "checksums.u32"])
def test_zeros_in_a_table_are_noticed_and_the_cache_mends_itself(vector_file, empty_cache, name):
    source = VectorSource(path=str(vector_file))
    whole = open_vectors(source)
    words, expected = whole.words(), whole.table.copy()
    whole.copy_to(Path("exported"))
    for folder in (Path("exported"), whole.folder):
        with (folder / name).open("r+b") as file:
            file.seek(200)
            file.write(bytes(64))
        with pytest.raises(AspectumError, match="damaged"):
            WordVectors(folder).lookup(words)
    assert (open_vectors(source).lookup(words) == expected).all()


def test_a_table_without_checksums_is_checked_whole():
    folder = shutil.copytree(Path(__file__).parents[1] / "stored/svm-1/vectors", Path("old"))
    WordVectors(folder)
    with (folder / "table.f32").open("r+b") as file:
        file.write(bytes(16))
    with pytest.raises(AspectumError, match="damaged"):
        WordVectors(folder)
