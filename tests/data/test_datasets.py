import hashlib
import http.server
import threading
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from aspectum.data import named
from aspectum.data.dataset import DataSettings, load_dataset
from aspectum.data.splits import fold_numbers, hold_out
from aspectum.download import RemoteFile, fetch
from aspectum.errors import AspectumError
from aspectum.records import Example, text_key

TABLE = "text,label\n" + "".join(f"text {n},{'ab'[n % 2]}\n" for n in range(50))


def texts(examples):
    return {text_key(each.text) for each in examples}


def test_the_sample_is_split_by_sentence_and_in_proportion(sample):
    everything = sample.train + sample.dev + sample.test
    assert 1150 < len(everything) < 1300
    assert sum(map(len, map(texts, (sample.train, sample.dev, sample.test)))) == len(
        texts(everything)
    )
    whole = Counter(each.label for each in everything)
    for label, count in Counter(each.label for each in sample.test).items():
        assert count / len(sample.test) == pytest.approx(whole[label] / len(everything), abs=0.02)


def test_the_samples_test_set_does_not_move_with_the_split_seed(sample):
    other = load_dataset(DataSettings(name="sample", split_seed=1))
    assert other.test == sample.test
    assert other.dev != sample.dev


@given(
    st.lists(st.tuples(st.integers(0, 30), st.sampled_from("ab")), min_size=1), st.integers(0, 9)
)
def test_splits_lose_nothing_and_keep_a_sentence_together(rows, seed):
    examples = [
        Example(f"Text {n}".upper() if label == "a" else f"text  {n}", (), label)
        for n, label in rows
    ]
    examples += [Example(text, (), "a") for text in "xyz"]
    rest, held = hold_out(examples, 0.2, seed)
    assert sorted(rest + held) == sorted(examples)
    assert rest
    assert held
    assert not texts(rest) & texts(held)
    folds = fold_numbers(examples, 3, seed)
    assert set(folds) == {0, 1, 2}
    assert len({(text_key(e.text), f) for e, f in zip(examples, folds, strict=True)}) == len(
        texts(examples)
    )


def test_folds_are_stratified():
    examples = [Example(str(n), (), "rare" if n < 10 else "common") for n in range(100)]
    assert np.bincount(fold_numbers(examples, 5, 0)[:10]).tolist() == [2] * 5


def test_texts_in_both_training_and_test_are_counted():
    Path("train.csv").write_text(TABLE)
    Path("dev.csv").write_text("text,label\nother,a\n")
    Path("test.csv").write_text("text,label\nTEXT 1,b\nnew,a\n")
    data = load_dataset(DataSettings(train="train.csv", dev="dev.csv", test="test.csv"))
    assert data.counts["test"] == {"texts also in the training set": 1}


def test_a_changed_file_is_read_again():
    Path("train.csv").write_text(TABLE)
    before = load_dataset(DataSettings(train="train.csv"))
    assert load_dataset(DataSettings(train="train.csv")) is before
    Path("train.csv").write_text(TABLE.replace("text 1,", "word 1,"))
    assert load_dataset(DataSettings(train="train.csv")).fingerprint != before.fingerprint


@pytest.fixture
def remote(server, empty_cache):
    (server.folder / "train.csv").write_text(TABLE)
    checksum = hashlib.sha256(TABLE.encode()).hexdigest()
    return RemoteFile("toy/train.csv", f"{server.url}/train.csv", checksum, 0.1)


def test_a_named_set_is_downloaded_once(remote, server, monkeypatch):
    monkeypatch.setitem(named.PUBLISHED, "toy", {"train": remote})
    for _ in range(2):
        assert len(load_dataset(DataSettings(name="toy")).test) == 10
    assert server.requests == ["/train.csv"]


def test_the_data_folder_comes_first_but_must_hold_the_published_file(remote, server, monkeypatch):
    monkeypatch.setenv("ASPECTUM_DATA", "data")
    Path("data/toy").mkdir(parents=True)
    Path("data/toy/train.csv").write_text(TABLE)
    assert fetch(remote) == Path("data/toy/train.csv").absolute()
    Path("data/toy/train.csv").write_text(TABLE + "more,a\n")
    with pytest.raises(AspectumError, match="is not the published file"):
        fetch(remote)
    assert not server.requests


@pytest.mark.parametrize(("served", "reason"), [(None, "HTTP 404"), ("other", "wrong SHA-256")])
def test_a_failed_download_says_which_file_to_put_where(
    remote, server, empty_cache, served, reason
):
    (server.folder / "train.csv").unlink()
    if served:
        (server.folder / "train.csv").write_text(served)
    with pytest.raises(AspectumError, match=f"{reason}.*DIR/toy/train.csv and set ASPECTUM_DATA"):
        fetch(remote)
    assert not list(empty_cache.rglob("train.csv"))


@pytest.mark.parametrize(
    ("name", "training", "test", "conflicts"),
    [
        ("restaurant", 3602, 1120, 91),
        ("laptop", 2313, 638, 45),
        ("twitter", 6248, 692, 0),
        ("mams", 11186 + 1332, 1336, 0),
        ("imdb", 25000, 25000, 0),
    ],
)
def test_public_sets(shared_data, name, training, test, conflicts):
    data = load_dataset(DataSettings(name=name))
    assert (len(data.train) + len(data.dev), len(data.test)) == (training, test)
    assert data.counts.get("train", {}).get("conflict labels left out", 0) == conflicts


def test_the_pinned_addresses_are_those_of_the_sources(shared_data):
    rows = [line.split("\t") for line in (shared_data / "SOURCES.tsv").read_text().splitlines()]
    listed = {row[0]: ("/".join([named.GITHUB, *row[1:4]]), row[4]) for row in rows}
    for files in named.PUBLISHED.values():
        for remote in files.values():
            assert listed[remote.place] == (remote.url, remote.sha256)


def test_a_download_that_breaks_off_is_resumed(empty_cache):
    content, starts = bytes(range(256)) * 100_000, []

    class Flaky(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            starts.append(start := int(self.headers.get("Range", "bytes=0-")[6:-1]))
            self.send_response(206 if start else 200)
            self.send_header("Content-Length", str(len(content) - start))
            self.send_header("Content-Range", f"bytes {start}-{len(content) - 1}/{len(content)}")
            self.end_headers()
            self.wfile.write(content[start:] if len(starts) > 1 else content[start:-1000])

    (part := empty_cache / "downloads/toy/big.part").parent.mkdir(parents=True)
    part.write_bytes(content[:500])  # what an interrupted command left
    with http.server.HTTPServer(("127.0.0.1", 0), Flaky) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url, checksum = f"http://127.0.0.1:{server.server_port}", hashlib.sha256(content)
        path = fetch(RemoteFile("toy/big", url, checksum.hexdigest(), 26))
        server.shutdown()
    assert path.read_bytes() == content
    assert starts[0] == 500 < starts[1]
