"""Running a model over blocks of work, in order, on as many cores as it gains from."""

import marshal
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain, islice
from typing import Any, Literal, Protocol

from aspectum.cores import collect_rarely, cores, threads
from aspectum.errors import AspectumError

# Processes, if the work is mostly Python's. Threads, if it is mostly a library's on one core.
# Neither, if one batch keeps all cores or a GPU busy.
Parallelism = Literal["processes", "threads", "none"]

_MAX_PROCESSES = 2  # each holds its own words and vectors; a third would pass 1 GB in all
_MAX_THREADS = 4  # more would only wait for Python's lock
_inside = threading.local()  # a worker, whose own blocks must not be shared out again


class Runnable(Protocol):
    reopen: Callable[[], Any] | None  # makes the same model in another process

    @property
    def parallelism(self) -> Parallelism: ...


def execute[T](
    work: Callable[[Any, Any], T], model: Runnable, blocks: Iterable[Any]
) -> Iterator[T]:
    """`work(model, block)` for each block. Few are held at a time, so the blocks may be endless."""
    stream = iter(blocks)
    head = list(islice(stream, 3))
    stream, kind = chain(head, stream), model.parallelism
    if kind == "none" or getattr(_inside, "worker", False):
        yield from (work(model, block) for block in stream)
        return
    with threads(1):
        if kind == "processes" and model.reopen and len(head) == 3 and cores() > 1:
            yield from _in_processes(work, model.reopen, stream)
        elif kind == "threads" and len(head) > 1 and cores() > 1:
            workers = min(cores(), _MAX_THREADS)
            with ThreadPoolExecutor(workers, initializer=_enter) as pool:
                yield from _in_order((pool.submit(work, model, each) for each in stream), workers)
        else:
            yield from (work(model, block) for block in stream)


def _enter() -> None:
    _inside.worker = True


def _in_order[T](jobs: Iterator[Future[T]], ahead: int) -> Iterator[T]:
    pending = deque(islice(jobs, ahead))
    while pending:
        pending.extend(islice(jobs, 1))
        yield pending.popleft().result()


def _in_processes[T](
    work: Callable[[Any, Any], T], reopen: Callable[[], Any], blocks: Iterator[Any]
) -> Iterator[T]:
    # Forking spares each worker the imports, but is unsafe once a library has started threads.
    threaded = sys.platform != "linux" or {"polars", "torch"} & sys.modules.keys()
    context = multiprocessing.get_context("spawn" if threaded else "fork")
    workers = min(cores(), _MAX_PROCESSES)
    with ProcessPoolExecutor(workers, context, _start_process, (work, reopen)) as pool:
        try:
            yield from _in_order((pool.submit(_work, *_packed(b)) for b in blocks), 2 * workers)
        except BrokenExecutor as error:
            raise AspectumError(
                "A scoring process was killed, perhaps for lack of memory."
            ) from error


def _packed(block: Any) -> tuple[Callable[[bytes], Any], bytes]:
    try:
        return marshal.loads, marshal.dumps(block, 2)  # several times as fast, for plain rows
    except ValueError:
        return pickle.loads, pickle.dumps(block)


_process: tuple[Callable[[Any, Any], Any], Any]
_for_good = ExitStack()  # settings that last as long as a process does


def _start_process(work: Callable[[Any, Any], Any], reopen: Callable[[], Any]) -> None:
    global _process
    _process = work, reopen()
    _enter()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the command answers Ctrl-C
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    os.environ["POLARS_MAX_THREADS"] = "1"
    _for_good.enter_context(threads(1))
    collect_rarely()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(unpack: Callable[[bytes], Any], block: bytes) -> Any:
    work, model = _process
    return work(model, unpack(block))
