"""With the real client, offline, reading back the log that `wandb sync` would upload."""

import json
import struct
from pathlib import Path

import pytest
import wandb
import yaml
from wandb.proto.wandb_internal_pb2 import Record

from aspectum.experiment.choices import CONF
from aspectum.experiment.record import find_runs, read_run

OFFLINE = ["logger=wandb", "logger.mode=offline", "plots=false"]


@pytest.fixture(autouse=True)
def _own_client():
    yield
    wandb.teardown()


def records(folder):
    """A .wandb file is LevelDB's log format: 32 KiB blocks of pieces with 7-byte headers."""
    data, position, pending = next(folder.glob("*.wandb")).read_bytes(), 7, b""
    while position + 7 <= len(data):
        if (left := -position % 32768) and left < 7:
            position += left
            continue
        _, length, kind = struct.unpack_from("<IHB", data, position)
        pending += data[position + 7 : position + 7 + length]
        position += 7 + length
        if kind in (1, 4):  # a whole record, or the last piece of one
            yield Record.FromString(pending)
            pending = b""


def values(items):
    return {item.key or ".".join(item.nested_key): json.loads(item.value_json) for item in items}


def logged():
    found = []
    for folder in Path().rglob("offline-run-*"):
        everything = list(records(folder))
        (run,) = [each.run for each in everything if each.HasField("run")]
        found.append(
            {
                "run": run,
                "config": values(run.config.update),
                "history": [
                    values(each.history.item) for each in everything if each.HasField("history")
                ],
                "summary": values(item for each in everything for item in each.summary.update),
                "artifacts": [
                    each.artifact for each in everything if each.artifact.type == "model"
                ],
                "exit": [each.exit.exit_code for each in everything if each.HasField("exit")],
                "bytes": b"".join(
                    path.read_bytes() for path in folder.rglob("*") if path.is_file()
                ),
            }
        )
    return sorted(found, key=lambda each: each["run"].display_name)


def test_one_run_a_job_grouped_by_sweep(cli, sample):
    assert cli("train", "-m", "hops=1,2", "epochs=3", *OFFLINE, "run_dir=my-sweep").code == 0
    for hops, sent, folder in zip((1, 2), logged(), find_runs(Path("my-sweep")), strict=True):
        run = read_run(folder)
        assert (sent["run"].run_group, sent["run"].project, sent["exit"]) == (
            "my-sweep",
            "aspectum",
            [0],
        )
        assert (sent["config"]["hops"], sent["config"]["model.dropout"]) == (hops, 0.4)
        curve = [row["dev_loss"] for row in sent["history"] if "dev_loss" in row]
        assert curve == [epoch["dev_loss"] for epoch in run.record.history]
        assert sent["summary"]["test/accuracy"] == run.metrics.test.accuracy
        assert any(key.startswith("test/confusion") for key in sent["history"][-1])
        assert not sent["artifacts"]
        assert not [each for each in sample.test if each.text[:25].encode() in sent["bytes"]]


def test_a_classical_model_with_its_text_and_artifact_when_asked(cli, sample):
    cli("train", "model=svm", *OFFLINE, "logger.upload_model=true", "logger.upload_text=true")
    (sent,) = logged()
    assert sent["summary"]["dev/accuracy"] > 0.5
    assert "model.json" in [entry.path for entry in sent["artifacts"][0].manifest.contents]
    assert sample.test[0].text[:25].encode() in sent["bytes"]


def test_an_extractor_is_tracked_without_its_texts(cli, cases):
    data = ["data=files", f"data.train={cases}/opinions/quads.csv", "vectors=learned"]
    assert cli("train", "experiment=quads", *data, "epochs=2", *OFFLINE, "run_dir=run").code == 0
    (sent,) = logged()
    assert sent["summary"]["test/f1"] == read_run(Path("run")).metrics.test.f1
    assert sum("dev_f1" in row for row in sent["history"]) == 2
    assert b"fish tacos" not in sent["bytes"]


def test_without_a_login_it_says_what_to_do(refused):
    assert "`wandb login`" in refused("train", "model=majority", "logger=wandb")


@pytest.mark.parametrize("broken", [(wandb, "init"), (wandb.Run, "log"), (wandb.Run, "finish")])
def test_a_failing_client_loses_no_result(cli, monkeypatch, broken):
    with monkeypatch.context() as patch:
        patch.setattr(*broken, lambda *_, **__: 1 / 0)
        code, _, notes = cli("train", "epochs=1", *OFFLINE, "run_dir=run")
    assert (code, read_run(Path("run")).record.model) == (0, "memnet")
    assert "W&B could not" in notes


def test_the_sweep_definition_drives_the_script(cli):
    definition = yaml.safe_load((CONF / "wandb_sweep.yaml").read_text())
    fixed = [part for part in definition["command"] if not part.startswith("${")]
    # What the agent puts in place of ${args_no_hyphens}.
    chosen = [
        f"{key}={each.get('min', each.get('values', [0])[0])}"
        for key, each in definition["parameters"].items()
    ]
    assert cli("train", *fixed, *chosen, "data=sample", "epochs=1", *OFFLINE).code == 0
    (sent,) = logged()
    assert (CONF.parent / definition["program"]).is_file()
    assert definition["metric"]["name"] in sent["summary"]
    assert definition["parameters"].keys() <= sent["config"].keys()
