"""One task at a time, off the window's thread. A later task takes the place of an earlier one."""

from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from prxl.tables.reading import Progress

_Made = TypeVar("_Made")


class Worker:
    """`post` runs a function on the window's thread, as every function given here is but `work`."""

    def __init__(self, thread: ThreadPoolExecutor, post: Callable[..., None]) -> None:
        self._thread, self._post, self._turn = thread, post, 0

    def start(
        self,
        work: Callable[[Progress], _Made],
        done: Callable[[_Made], object] = lambda made: None,
        failed: Callable[[Exception], object] = lambda error: None,
        shown: Progress = lambda rows, total: None,
        *,
        leaves_a_file: bool = False,
    ) -> None:
        """Do some `work`, which stops when it next tells its progress if it has been cancelled.

        One that `leaves_a_file` is heard of if it ends, even when it was cancelled too late.
        """
        self.cancel()
        turn = self._turn

        def deliver(to: Callable[..., object], *values: Any) -> None:
            if turn == self._turn:
                to(*values)

        def progress(rows: int, total: int | None) -> None:
            if turn != self._turn:
                raise CancelledError
            self._post(deliver, shown, rows, total)

        def run() -> None:
            try:
                progress(0, None)
                self._post(done if leaves_a_file else partial(deliver, done), work(progress))
            except Exception as error:  # noqa: BLE001 - the window must say what went wrong
                self._post(deliver, failed, error)

        self._thread.submit(run)

    def cancel(self) -> None:
        """Nothing more is heard of the task in hand."""
        self._turn += 1
