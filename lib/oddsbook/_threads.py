"""Spread calls to kernels over threads.

Kernels release the GIL, so plain threads use every core. Unlike `prange` they cost nothing to
compile, and Ctrl-C and progress bars work between jobs.
"""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

import numba

Job = TypeVar("Job")
Result = TypeVar("Result")


def thread_count() -> int:
    """numba's own setting: `NUMBA_NUM_THREADS`, or `numba.set_num_threads`."""
    try:
        numba.threading_layer()
    except ValueError:
        # Nobody has set a number, and asking for it would fix multiprocessing's start method.
        return int(numba.config.NUMBA_NUM_THREADS)
    return int(numba.get_num_threads())


def spread(work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
    """Yield `work(job)` for each job, in order, holding only a few jobs at a time."""
    threads = thread_count()
    if threads == 1:
        yield from map(work, jobs)
        return
    pool = ThreadPoolExecutor(threads)
    running: deque[Future[Result]] = deque()
    try:
        for job in jobs:
            running.append(pool.submit(work, job))
            if len(running) >= 4 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)


class StandingPool(ThreadPoolExecutor):
    """Threads kept for many rounds of work, each too short for `spread` to pay its way."""

    def __init__(self) -> None:
        self._helpers = thread_count() - 1
        super().__init__(max(self._helpers, 1))

    def share(self, work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        """`work(job)` for each job, in order. The caller works too, so nobody has to wake it.

        Each thread has a run of neighbouring jobs, whose data it is likely to have in its cache
        from the round before. When that is done, it takes from the far end of the others' runs.
        """
        results: list[Any] = [None] * len(jobs)
        threads = max(min(self._helpers + 1, len(jobs)), 1)
        cuts = [len(jobs) * thread // threads for thread in range(threads + 1)]
        runs = [deque(range(start, end)) for start, end in itertools.pairwise(cuts)]

        def take_turns(own: deque[int]) -> None:
            for take in (own.popleft, *(run.pop for run in runs)):
                while (at := _taken(take)) is not None:
                    results[at] = work(jobs[at])

        helping = [self.submit(take_turns, run) for run in runs[1:]]
        take_turns(runs[0])
        for helper in helping:
            helper.result()
        return results


def _taken(take: Callable[[], int]) -> int | None:
    try:
        return take()
    except IndexError:  # asking first would leave a gap for another thread
        return None
