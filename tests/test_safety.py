"""Limits under a cap on memory and time, and writing that is cut short, in real processes."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import xlsxwriter

import aspectum

resource = pytest.importorskip("resource")


def capped(*arguments, file_bytes=resource.RLIM_INFINITY, stdin=subprocess.DEVNULL):
    """The last line of a command that must fail within 1.5 GB and a minute of CPU time."""
    limits = f"(r.RLIMIT_DATA, 3 << 29), (r.RLIMIT_CPU, 60), (r.RLIMIT_FSIZE, {file_bytes})"
    program = f"""import resource as r, sys
from aspectum.cli.main import main
for kind, limit in ({limits}): r.setrlimit(kind, (limit, limit))
sys.exit(main())"""
    done = subprocess.run(
        [sys.executable, "-B", "-c", program, *map(str, arguments)],
        stdin=stdin,
        capture_output=True,
        text=True,
        env=os.environ | {"OMP_NUM_THREADS": "1", "POLARS_MAX_THREADS": "1"},
    )
    assert (done.returncode, "Traceback" in done.stderr) == (1, False), done.stderr
    return done.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    ("repeated", "message"),
    [("tea " * 1000, "row 2"), ("Good tea,tea,pos\\n", "more than 2,000,000 rows")],
    ids=["one line", "rows"],
)
def test_an_endless_file_is_refused(trained, repeated, message):
    program = f"print('text,aspect,label')\nwhile True: print('{repeated}' * 100, end='')"
    endless = [sys.executable, "-c", program]
    with subprocess.Popen(endless, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as source:
        assert message in capped("evaluate", trained / "model", "/dev/stdin", stdin=source.stdout)
        source.kill()


def test_sizes_past_their_limits_and_xml_entities_are_refused(trained):
    assert "<= 100" in capped("train", "model=memnet_plus", "hops=1000000000")
    assert "<= 4096" in capped("train", "model=ram", "model.hidden=1000000")
    with xlsxwriter.Workbook("a.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["text", "tea"])
        book.worksheets()[0].write("XFD1048576", "stray")
    assert "stray cell" in capped("evaluate", trained / "model", "a.xlsx")
    entities = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(12))
    Path("a.xml").write_text(f'<!DOCTYPE s [<!ENTITY e0 "ha">{entities}]><s>&e12;</s>')
    assert "entities" in capped("evaluate", trained / "model", "a.xml")


def test_a_full_disk_leaves_nothing_behind(trained, vector_file, empty_cache):
    Path("in.csv").write_text(
        "text,aspect\n" + "".join(f"Tea {i} is good,tea\n" for i in range(900))
    )
    Path("topics").write_text("tea")
    model = trained / "model"
    for arguments in (
        ["predict", model, "in.csv", "-o", "out.csv"],
        ["analyze", model, "in.csv", "--aspects", "topics", "-o", "out"],
        ["export", model, "copy"],
        ["communities", "sample", "-o", "out.csv"],
        ["train", f"vectors.path={vector_file}"],
    ):
        assert "File too large" in capped(*arguments, file_bytes=500)
        files = {
            path.name
            for path in Path().rglob("*")
            if path.is_file() and path.suffix != ".lock" and path.parent.name != "graphs"
        }
        assert files == {"in.csv", "topics"}


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_analysis_leaves_no_report(review_model, stop):
    command = [sys.executable, "-m", "aspectum", "analyze", review_model, "/dev/stdin", "-o", "out"]
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write(b"text\n" + b"Good tea\n" * 100_000)  # more than a pipe holds
        process.stdin.flush()
        process.send_signal(stop)
        assert process.wait() != 0
        assert b"Traceback" not in process.stderr.read()
    assert not Path("out").exists()


def test_a_taggers_settings_cannot_name_code(analyzer):
    aspectum.load(analyzer / "model").save("model")
    manifest = json.loads(Path("model/model.json").read_text())
    manifest["tagger"]["_target_"] = "os.system"
    Path("model/model.json").write_text(json.dumps(manifest))
    with pytest.raises(aspectum.AspectumError, match="no setting '_target_'"):
        aspectum.load("model")
