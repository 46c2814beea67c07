"""`aspectum train`: Hydra composes the config and launches the jobs."""

import argparse
from concurrent.futures import BrokenExecutor
from pathlib import Path
from typing import Any

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from aspectum.cli import overrides as syntax
from aspectum.cli.console import start_logging
from aspectum.errors import AspectumError
from aspectum.outputs import check_folder

_PACKAGED = Path(__file__).parents[1] / "conf"
CONF = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[3] / "conf"

_EXAMPLES = """examples:
  aspectum train model=memnet hops=7
  aspectum train model=memnet hops=7 data=restaurant
  aspectum train data=files data.train=a.csv data.test=b.csv vectors.path=my-vectors.txt
  aspectum train -m hops=1,3,7 seed=0,1,2 logger=wandb
  aspectum train model=memnet --cfg job      # every setting and its value
"""


def run(arguments: list[str]) -> int:
    options = _parser().parse_intermixed_args(arguments)
    overrides = syntax.prepare(options.overrides, options.config_dir)
    try:
        with hydra.initialize_config_dir(str(CONF), job_name="aspectum", version_base="1.3"):
            app = GlobalHydra.instance().hydra
            assert app is not None
            if options.cfg:
                app.show_cfg("train", overrides, options.cfg, None, options.resolve)
                return 0
            if options.multirun or _asks_for_sweep(app, overrides):
                return _sweep(app, overrides)
            config = _resolved(hydra.compose("train", overrides))
    except (HydraException, OmegaConfBaseException) as error:
        raise AspectumError(syntax.explain(error)) from error
    _single_job(config)
    return 0


def _parser() -> argparse.ArgumentParser:
    groups = "".join(
        f"  {group}={'|'.join(sorted(path.stem for path in (CONF / group).glob('*.yaml')))}\n"
        for group in syntax.GROUPS + syntax.PARTS
    )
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


def _asks_for_sweep(app: Any, overrides: list[str]) -> bool:
    # Composing takes a tenth of a second, and only these two can set the mode.
    may_ask = any(each.startswith(("experiment=", "hydra.mode=")) for each in overrides)
    return may_ask and app.get_mode("train", overrides) == RunMode.MULTIRUN


def _resolved(config: DictConfig) -> dict[str, Any]:
    values: Any = OmegaConf.to_container(config, resolve=True, throw_on_missing=True)
    return values


def _single_job(config: dict[str, Any]) -> None:
    from aspectum.experiment.job import parse_job

    job = parse_job(config)  # first, so that a mistake is answered at once

    from aspectum.cli.summaries import print_run
    from aspectum.experiment.runner import run_job

    print_run(run_job(job).run)


def _sweep_job(config: DictConfig) -> Any:
    from aspectum.experiment.sweep import run_sweep_job

    start_logging()  # a launcher may have put this job in a new process
    launch = HydraConfig.get()
    return run_sweep_job(_resolved(config), Path(launch.sweep.dir), launch.job.num + 1)


def _sweep(app: Any, overrides: list[str]) -> int:
    if run_dir := syntax.value(overrides, "run_dir"):
        check_folder(Path(run_dir))
    try:
        batches = app.multirun("train", _sweep_job, syntax.for_sweep(overrides))
    except RuntimeError as error:
        if not isinstance(error, BrokenExecutor) and "submitit" not in type(error).__module__:
            raise
        raise AspectumError(
            f"A job's process died ({str(error).splitlines()[0]}). Finished jobs are kept; "
            "run the same command again for the rest."
        ) from error

    from aspectum.cli.summaries import print_sweep

    jobs = [job for batch in batches for job in batch]
    outcomes = [job.return_value for job in jobs]
    print_sweep([job.overrides for job in jobs], outcomes, Path(jobs[0].hydra_cfg.hydra.sweep.dir))
    return int(any(outcome.status == "failed" for outcome in outcomes))
