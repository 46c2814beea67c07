"""The `aspectum` command. A subcommand's module is imported only when it runs."""

import argparse
import atexit
import gc
import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path

from aspectum import __version__
from aspectum.cli.console import start_logging
from aspectum.cores import collect_rarely
from aspectum.errors import AspectumError, describe
from aspectum.pretrained import GENERAL

_MODEL = f"a saved model's folder, or {GENERAL}: the one that comes with Aspectum"


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    start_logging()
    thresholds = gc.get_threshold()
    collect_rarely()
    if isinstance(sys.stdout, io.TextIOWrapper):  # a review may hold what the terminal cannot show
        sys.stdout.reconfigure(errors="backslashreplace")
    # An exception, unlike the default, lets unfinished files be cleared away.
    previous = signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
    try:
        if arguments[:1] == ["train"]:  # all that follows is Hydra's to parse
            return importlib.import_module("aspectum.cli.train").run(arguments[1:])
        parser, commands = _parsers()
        if arguments[:1] == ["analyze"]:  # whose MODEL may be left out, or stand before a flag
            options = commands["analyze"].parse_intermixed_args(arguments[1:])
        else:
            options = parser.parse_args(arguments)
        return importlib.import_module(f"aspectum.cli.{options.command}").run(options)
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (AspectumError, OSError) as error:
        print(f"Error: {describe(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr)
        return 130
    finally:
        signal.signal(signal.SIGTERM, previous)
        gc.set_threshold(*thresholds)
        atexit.register(_leave_quickly)


def _leave_quickly() -> None:
    if "triton" not in sys.modules:  # which would report its uncollected objects as leaks
        gc.freeze()  # or Python would search all that is loaded on its way out


def _parsers() -> tuple[argparse.ArgumentParser, dict[str, argparse.ArgumentParser]]:
    parser = argparse.ArgumentParser(
        prog="aspectum", description="Aspect-based sentiment analysis."
    )
    parser.add_argument("--version", action="version", version=f"aspectum {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, *, model: bool = True) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        if model:
            added.add_argument("model", metavar="MODEL", help=_MODEL)
        added.set_defaults(command=name)
        return added

    command("train", "train a model, or sweep over settings with -m", model=False)

    predict = command("predict", "label a file, or one text")
    predict.add_argument("input", type=Path, nargs="?", metavar="INPUT", help="a file of texts")
    predict.add_argument("-o", "--output", type=Path, help="where to write; else standard output")
    predict.add_argument("--text", help="one text, in place of INPUT")
    predict.add_argument("--aspect", action="append", default=[], help="in --text; may be repeated")
    predict.add_argument(
        "--format", choices=["table", "answers"], default="table", help="answers is id;;label"
    )
    predict.add_argument("--explain", action="store_true", help="show each hop's attention")
    predict.add_argument("--html", type=Path, metavar="FILE", help="write the attention as a page")
    predict.add_argument(
        "--explain-rows", type=int, default=50, metavar="N", help="of INPUT to explain (default 50)"
    )
    _add_reading_options(predict)

    evaluate = command("evaluate", "score a model on labelled data")
    evaluate.add_argument("data", metavar="DATA", help="a named set's test split, or a file")
    evaluate.add_argument("--json", type=Path, metavar="FILE", help="write all the scores here")
    evaluate.add_argument(
        "--label", action="append", default=[], metavar="OLD=NEW", help="what a label means"
    )
    _add_reading_options(evaluate)

    label = command("label", "write a model's answers for a file as training data")
    label.add_argument("input", type=Path, metavar="INPUT", help="a file of texts")
    label.add_argument("-o", "--output", type=Path, help="where to write; else standard output")
    _add_reading_options(label)

    analyze = command("analyze", "report what raw reviews praise and blame", model=False)
    analyze.add_argument("model", nargs="?", default=GENERAL, metavar="MODEL", help=_MODEL)
    analyze.add_argument("reviews", type=Path, metavar="REVIEWS", help="a file of reviews")
    analyze.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    analyze.add_argument(
        "--aspects", type=Path, metavar="FILE", help="your topics, one a line: name: word, word"
    )
    analyze.add_argument("--by", metavar="COLUMN", help="compare its values; by default products")
    analyze.add_argument("--date", metavar="COLUMN", help="for trends, if its name is unusual")
    analyze.add_argument("--date-format", metavar="FORMAT", help="such as %%d/%%m/%%Y")
    analyze.add_argument("--product", metavar="NAME", help="open the report at its reviews")
    analyze.add_argument(
        "--to-label", type=int, metavar="N", help="also write N texts whose answers you can correct"
    )
    _add_reading_options(analyze)

    for rated in (evaluate, analyze):
        rated.add_argument(
            "--rating-scale",
            type=float,
            nargs=2,
            metavar=("LOW", "HIGH"),
            help="else by the values",
        )

    for scoring in (predict, evaluate, label, analyze):
        scoring.add_argument(
            "--device",
            default="auto",
            help="cpu, cuda or mps; by default only an encoder takes a GPU",
        )
        scoring.add_argument(
            "--bfloat16", action="store_true", help="round an encoder's arithmetic, for speed"
        )

    export = command("export", "copy a model together with its word vectors")
    export.add_argument("folder", type=Path, metavar="DIR", help="a new folder")

    report = command("report", "tables and plots over finished runs", model=False)
    report.add_argument("runs", type=Path, nargs="+", metavar="RUNS", help="folders that hold runs")
    report.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")
    report.add_argument(
        "--columns", metavar="NAMES", help="of the paper's table, such as accuracy,macro_f1,arts"
    )
    report.add_argument(
        "--spread", choices=["interval", "sd", "none"], default="interval", help="what follows ±"
    )
    report.add_argument(
        "--every-row", action="store_true", help="in the paper's table; else each model's best"
    )

    compare = command("compare", "show where one run is right and the other wrong", model=False)
    for name in ("RUN_A", "RUN_B"):
        compare.add_argument(name.lower(), type=Path, metavar=name, help="a run's folder")
    compare.add_argument("-o", "--output", type=Path, required=True, metavar="DIR")

    communities = command("communities", "find the communities of a network", model=False)
    _add_network_options(communities)
    communities.add_argument("--sizes", action="store_true", help="show them for k = 2 to 10")
    communities.add_argument("--modularity", action="store_true", help="show the modularity")
    communities.add_argument(
        "--labels", type=Path, metavar="FILE", help="known communities, to show the agreement"
    )
    communities.add_argument(
        "--plots", type=Path, metavar="DIR", help="draw the spectrum and the spectral layout"
    )

    purchases = command("purchases", "predict who buys, from their friends' reviews", model=False)
    _add_network_options(purchases)
    scores = purchases.add_mutually_exclusive_group(required=True)
    scores.add_argument("--model", type=Path, help="a saved whole-review model, to score reviews")
    scores.add_argument("--true-stars", action="store_true", help="use the scores in the results")
    purchases.add_argument(
        "--influencer", action="append", default=[], metavar="NAME", help="may be repeated"
    )
    purchases.add_argument(
        "--weight",
        type=float,
        default=10,
        help="of an influencer, or a friend in another community (default 10)",
    )
    purchases.add_argument("--results", type=Path, metavar="FILE", help="true purchases, to score")
    purchases.add_argument("--json", type=Path, metavar="FILE", help="write the scores here")
    return parser, commands.choices


def _add_network_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "graph", metavar="GRAPH", help="a file of edges or user blocks; or `sample`"
    )
    parser.add_argument("-o", "--output", type=Path, help="where to write; else standard output")
    parser.add_argument("-k", "--k", type=int, help="how many communities; else by the eigengap")
    parser.add_argument("--method", choices=["regularised", "ratio-cut"], default="regularised")
    parser.add_argument("--unweighted", action="store_true", help="ignore the edges' weights")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--encoding", default="utf-8", help="of the files (default utf-8)")


def _add_reading_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="ROLE=NAME",
        help="the column that holds the text, title, aspect, start, end, label, rating or id; "
        "text may be repeated, and an empty NAME means none",
    )
    parser.add_argument("--encoding", default="utf-8", help="of the file (default utf-8)")
    parser.add_argument("--sheet", metavar="NAME", help="of a workbook with several")
