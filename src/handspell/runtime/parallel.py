"""Working through many files on all cores. Threads suffice, because decoding and the networks release the GIL."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from handspell.core import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")


def attempt(work: Callable[[Item], Result], item: Item) -> Result | InputError:
    """An item's result, or what was wrong with it."""
    try:
        return work(item)
    except InputError as error:
        return error


def in_order(
    work: Callable[[Item], Result], items: Iterable[Item], workers: int, spare: int = 1, ahead: int = 64
) -> Generator[Result | InputError, None, None]:
    """Each item's result, in the items' order. A bad input yields its error, and the rest go on.

    A `spare` thread has the next picture ready whenever a core falls free. Each worker may run `ahead` of the item
    that is waited for, so that one long file stalls nobody.
    """
    if workers == 1:
        yield from (attempt(work, item) for item in items)
        return
    pool = ThreadPoolExecutor(workers + spare)
    waiting: deque[Future[Result | InputError]] = deque()
    try:
        for item in items:
            waiting.append(pool.submit(attempt, work, item))
            if len(waiting) >= ahead * workers:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
