"""Showing a job's progress, and running a job on another thread.

The extension reports about 20 times a second on the job's own thread. An exception from a report
cancels the job.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any, TypeVar

from ._rows import LongBoard

if TYPE_CHECKING:
    import threading

T = TypeVar("T")

Report = Callable[[int, int, float | None], object]
"""Takes the boards that are done, all of the boards, and how far any build of tables has come."""

OnLongBoard = Callable[[LongBoard], object]
"""Takes a long board whenever its figures have changed."""

# How soon a job that waits for its reader notices that the reader has gone.
_POLL_SECONDS = 0.05


class _Abandoned(Exception):
    """Nobody waits for the job any longer."""


class Listener:
    """A `Report` of our own, which takes the long boards too."""

    def __init__(self, hear: Callable[[int, int, float | None, Sequence[LongBoard]], object]):
        self._hear = hear

    def __call__(
        self, done: int, total: int, build: float | None, boards: Sequence[LongBoard] = ()
    ) -> None:
        self._hear(done, total, build, boards)


@contextmanager
def reporter(
    progress: bool | Report, on_long_board: OnLongBoard | None = None
) -> Iterator[Listener]:
    """What to report to. It passes each report on to a bar, or to the caller's own functions."""
    told: set[LongBoard] = set()
    with nullcontext(progress) if callable(progress) or not progress else _bar() as report:

        def hear(done: int, total: int, build: float | None, boards: Sequence[LongBoard]) -> None:
            nonlocal told
            if isinstance(report, Listener):
                report(done, total, build, boards)
            elif callable(report):
                report(done, total, build)
            if on_long_board:
                news, told = [board for board in boards if board not in told], set(boards)
                for board in news:
                    on_long_board(board)

        yield Listener(hear)


@contextmanager
def _bar() -> Iterator[Listener]:
    try:
        from tqdm.auto import tqdm
    except ImportError as error:
        raise ImportError("progress=True needs tqdm: pip install tqdm") from error

    with tqdm(unit=" boards", unit_scale=True) as bar:

        def show(done: int, total: int, build: float | None, boards: Sequence[LongBoard]) -> None:
            bar.total = total or None
            notes = [] if build is None else [f"building tables {build:.0%}"]
            bar.set_postfix_str(", ".join([*notes, *map(str, boards[:1])]), False)
            # A bar that does not advance would not show its clock or the build.
            if not bar.update(done - bar.n):
                bar.refresh()

        yield Listener(show)


def _until(stop: threading.Event, report: Listener) -> Listener:
    def check(done: int, total: int, build: float | None, boards: Sequence[LongBoard]) -> None:
        if stop.is_set():
            raise _Abandoned
        report(done, total, build, boards)

    return Listener(check)


async def in_thread(job: Callable[..., T], *arguments: Any, **options: Any) -> T:
    """Runs a method on another thread. Cancelling the task cancels its work."""
    import asyncio
    import threading

    stop = threading.Event()
    with reporter(options.pop("progress", False)) as report:
        try:
            return await asyncio.to_thread(
                job, *arguments, progress=_until(stop, report), **options
            )
        finally:
            stop.set()


def iterate(job: Callable[[Callable[[T], None], Report], None], report: Listener) -> Iterator[T]:
    """Yields what `job` hands to its first argument. It runs on another thread, one item ahead."""
    import queue
    import threading

    stop, items = threading.Event(), queue.Queue[tuple[T] | BaseException | None](1)

    def hand_over(item: tuple[T] | BaseException | None) -> None:
        while not stop.is_set():
            try:
                return items.put(item, timeout=_POLL_SECONDS)
            except queue.Full:
                continue

    def produce() -> None:
        try:
            job(lambda item: hand_over((item,)), _until(stop, report))
        except BaseException as error:  # noqa: BLE001 (the reader raises it)
            hand_over(error)
        else:
            hand_over(None)

    threading.Thread(target=produce, name="slidesolve", daemon=True).start()
    try:
        while (item := items.get()) is not None:
            if isinstance(item, BaseException):
                raise item
            yield item[0]
    finally:
        stop.set()
