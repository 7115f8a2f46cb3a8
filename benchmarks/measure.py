"""Timing one race, or trying one limit, in a process of its own."""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

from benchmarks.race import Race

MAX_SECONDS, MAX_BYTES = 120, 4 * 2**30


def isolated(work: Callable[..., Any], *arguments: Any) -> Any:
    """Run in a new process, so that the peak memory is that of this work alone."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def peak_megabytes() -> float:
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """The least time of as many runs as fit in two seconds, and the answer.

    It is the clock's, since the processor's would charge either side for using more cores.
    """
    times: list[float] = []
    while sum(times) < 2 and len(times) < 2000:
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
    return min(times), answer


def run_race(make: Callable[[int], Race], scale: int) -> tuple[str, bool]:
    race = make(scale)
    our_time, ours = timed(race.ours)
    peak = peak_megabytes()
    their_time, theirs = timed(race.theirs)
    race.check(ours, theirs)
    ratio = our_time / (their_time * race.their_share)
    figure, wording = (1 / ratio, "times faster") if race.faster else (ratio, "times as long")
    target = race.target if scale == 1 else None
    met = target is None or (figure >= target if race.faster else figure <= target)
    goal = "" if target is None else f"{target:,g} or {'more' if race.faster else 'less'}"
    shown = f"{figure:,.0f}" if figure >= 100 else f"{figure:.3g}"
    cells = (race.work, race.beside, f"{shown} {wording}", goal + " (missed)" * (not met))
    return f"| {' | '.join(cells)} | {float(f'{our_time:.2g}'):g} | {peak:.0f} |", met


def run_limit(try_limit: Callable[[], str]) -> str:
    resource.setrlimit(resource.RLIMIT_CPU, (MAX_SECONDS, MAX_SECONDS))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_AS, (MAX_BYTES, MAX_BYTES))
    start = time.perf_counter()
    outcome = try_limit()
    seconds = time.perf_counter() - start
    return f"| {try_limit.__doc__} | {outcome} | {seconds:.2g} | {peak_megabytes():.0f} |"
