"""Spreading work over this machine's cores or over a Ray cluster. The work is the same object either way."""

import logging
import os
import socket
import sys
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from logging.handlers import BufferingHandler
from typing import Any, TypeAlias, TypeVar, cast
from urllib.parse import urlsplit

from handspell.core import HandspellError, InputError
from handspell.runtime.engine import use_one_core
from handspell.runtime.extras import require
from handspell.runtime.parallel import attempt, in_order

Item = TypeVar("Item")
Result = TypeVar("Result")

_Done: TypeAlias = tuple[list[Any], list[str]]
"""A task's results, and the warnings that the user would otherwise never see."""

_TRIES = 5  # For a task whose worker or node dies.
_log = logging.getLogger(__name__)


def spread(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    workers: int,
    cluster: str | None = None,
    processes: bool = False,
    weight: Callable[[Item], float] = lambda item: 1.0,
) -> Generator[Result | InputError, None, None]:
    """As `parallel.in_order`: on the `cluster` at that address, or else on local threads or `processes`.

    Away from this process, `work` is sent to each worker once, and items go in tasks whose `weight` adds up to 1.
    """
    if cluster:
        yield from _on_ray(work, _tasks(items, weight), cluster)
    elif processes and workers > 1:
        import joblib  # Late, because reading never needs it.

        key, pool = uuid.uuid4().hex, joblib.Parallel(workers, return_as="generator", batch_size=1)
        for done in pool(joblib.delayed(_run)(key, lambda: work, task) for task in _tasks(items, weight)):
            yield from _handed_back(done)
    else:
        yield from in_order(work, items, workers)


def _tasks(items: Iterable[Item], weight: Callable[[Item], float]) -> Iterator[list[Item]]:
    task, total = list[Item](), 0.0
    for item in items:
        task.append(item)
        if (total := total + weight(item)) >= 1:
            yield task
            task, total = [], 0.0
    if task:
        yield task


_received: dict[str, Callable[[Any], Any]] = {}


def _run(key: str, fetch: Callable[[], Callable[[Any], Any]], task: list[Any]) -> _Done:
    """One task in a worker process, which keeps the work with its compiled networks for the next."""
    if key not in _received:
        use_one_core()
        _received.clear()
        _received[key] = fetch()
    warnings, log = BufferingHandler(sys.maxsize), logging.getLogger("handspell")
    log.addHandler(warnings)
    try:
        return [attempt(_received[key], item) for item in task], [each.getMessage() for each in warnings.buffer]
    finally:
        log.removeHandler(warnings)


def _handed_back(done: _Done) -> list[Any]:
    results, warnings = done
    for warning in warnings:
        _log.warning("%s", warning)
    return results


def _run_on_ray(held: list[Any], folder: str, task: list[Any]) -> _Done | HandspellError | OSError:
    import ray

    with suppress(OSError):  # Relative paths mean what they do where the command was given.
        os.chdir(folder)
    try:
        return _run(held[0].hex(), lambda: cast("Any", ray.get(held[0])), task)
    except (HandspellError, OSError) as error:
        return error  # Raised here, it would come back wrapped in a traceback.


def _on_ray(work: Callable[[Item], Result], tasks: Iterator[list[Item]], address: str) -> Iterator[Any]:
    with _connected(address) as ray:
        remote = ray.remote(num_cpus=1, max_retries=_TRIES - 1)(_run_on_ray)
        held, waiting = [ray.put(work)], deque[Any]()
        try:
            while True:
                room = 16 * max(int(ray.cluster_resources().get("CPU", 0)), 1) - len(waiting)
                waiting.extend(remote.remote(held, os.getcwd(), task) for task in islice(tasks, max(room, 0)))  # noqa: PTH109
                if not waiting:
                    return
                if isinstance(done := ray.get(waiting.popleft()), Exception):
                    raise done
                yield from _handed_back(done)
        except ray.exceptions.RayError as error:
            cause = str(getattr(error, "cause", None) or error).strip().splitlines()[-1]
            raise HandspellError(f"the cluster could not finish the work: {cause}") from error
        finally:
            for each in waiting:
                ray.cancel(each)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    require("cluster", "A cluster")
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    os.environ.setdefault("RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO", "0")  # Or Ray warns at every start.
    import ray

    if ray.is_initialized():  # The caller's own connection.
        yield ray
        return
    try:
        if address != "auto":  # Ray would try a wrong address for many minutes.
            parts = urlsplit(f"//{address}")
            if not (parts.hostname and parts.port):
                raise ValueError("expected HOST:PORT or auto")
            socket.create_connection((parts.hostname, parts.port), timeout=5).close()
        ray.init(address=address, log_to_driver=False, logging_level=logging.ERROR)
    except (OSError, ValueError, RuntimeError) as error:
        raise HandspellError(f"no Ray cluster can be joined at {address}: {' '.join(str(error).split())}") from error
    # Ray prints its news, such as of a worker that died, on stdout among the results, and has no setting for that.
    driver: Any = ray._private.worker
    show = driver.print_to_stdstream
    driver.print_to_stdstream = lambda data, ignore_prefix: show(data | {"is_err": True}, ignore_prefix)
    try:
        yield ray
    finally:
        ray.shutdown()
        driver.print_to_stdstream = show
