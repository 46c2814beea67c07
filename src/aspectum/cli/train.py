"""`aspectum train`: Hydra composes the config and launches the jobs."""

import argparse
from pathlib import Path

from aspectum.cli.console import start_logging
from aspectum.experiment.choices import GROUPS, choices
from aspectum.experiment.composition import asks_for_sweep, compose, prepare, run_hydra
from aspectum.experiment.job import parse_job

_EXAMPLES = """examples:
  aspectum train model=memnet hops=7
  aspectum train model=memnet hops=7 data=restaurant
  aspectum train data=files data.train=a.csv data.test=b.csv vectors.path=my-vectors.txt
  aspectum train -m hops=1,3,7 seed=0,1,2 logger=wandb
  aspectum train model=memnet --cfg job      # every setting and its value
"""


def run(arguments: list[str]) -> int:
    options = _parser().parse_intermixed_args(arguments)
    overrides = prepare(options.overrides, options.config_dir)
    if options.cfg:
        run_hydra(
            lambda _: None, ["--cfg", options.cfg, *["--resolve"] * options.resolve, *overrides]
        )
        return 0
    if options.multirun or asks_for_sweep(overrides):
        return _sweep(overrides)
    job = parse_job(compose(overrides))  # before the slow imports: a mistake is answered at once

    from aspectum.cli.summaries import print_run
    from aspectum.experiment.runner import run_job

    print_run(run_job(job).run)
    return 0


def _sweep(overrides: list[str]) -> int:
    from aspectum.cli.summaries import print_sweep
    from aspectum.experiment.sweep import run_sweep

    outcomes = run_sweep(overrides, start_logging)
    print_sweep(outcomes)
    return int(any(outcome.status == "failed" for outcome in outcomes))


def _parser() -> argparse.ArgumentParser:
    groups = "".join(f"  {group}={'|'.join(choices(group))}\n" for group in GROUPS)
    parser = argparse.ArgumentParser(
        prog="aspectum train",
        description="Train a model, score it and save it.",
        epilog=f"choices:\n{groups}\n{_EXAMPLES}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="Hydra overrides")
    parser.add_argument("-m", "--multirun", action="store_true", help="sweep over KEY=A,B,...")
    parser.add_argument("-c", "--cfg", choices=["job", "hydra", "all"], help="show the config")
    parser.add_argument("--resolve", action="store_true", help="with --cfg: fill in references")
    parser.add_argument("-cd", "--config-dir", type=Path, help="a folder of your own configs")
    return parser
