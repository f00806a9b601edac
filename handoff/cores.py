"""Shares a large job among the machine's cores."""

import os
from collections.abc import Callable, Sequence
from typing import TypeVar

from handoff.reasons import failure

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_WORKERS = 8


def spread(work: Callable[[Sequence[Item]], Result], items: Sequence[Item], worth: int) -> list[Result]:
    """The results of `work` on shares of `items`, in at most `worth` processes.

    They are forked, so that each has what is already loaded. A pool needs semaphores, which a jail lacks.
    """
    count = max(1, min(worth, len(os.sched_getaffinity(0)), MOST_WORKERS))
    if count == 1:
        return [work(items[:])]
    import multiprocessing  # Most jobs are small, and start sooner without it.
    from multiprocessing.connection import Connection

    context = multiprocessing.get_context("fork")

    def serve(share: Sequence[Item], sender: Connection) -> None:
        sender.send(work(share))

    workers = []
    try:
        for first in range(1, count):
            receiver, sender = context.Pipe(duplex=False)
            with sender:
                worker = context.Process(target=serve, args=(items[first::count], sender))
                worker.start()
            workers.append((worker, receiver))
        return [work(items[::count]), *(receiver.recv() for _, receiver in workers)]
    except EOFError:
        raise failure("hop.worker") from None
    finally:
        for worker, receiver in workers:
            worker.kill()
            worker.join()
            receiver.close()


def map_in_order(work: Callable[[Item], Result], items: Sequence[Item], worth: int) -> tuple[Result, ...]:
    shares = spread(lambda share: list(map(work, share)), items, worth)
    return tuple(shares[at % len(shares)][at // len(shares)] for at in range(len(items)))
