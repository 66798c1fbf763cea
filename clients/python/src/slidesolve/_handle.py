"""The threads behind a `Solver` or a `Client`, which belong to one process."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Self, TypeVar

from ._native import Backend
from ._progress import OnLongBoard, Report, reporter

T = TypeVar("T")

# Different settings whose threads and tables a process keeps for its unpickled copies.
_MOST_SHARED = 8


class Handle(ABC):
    """Settings, and a backend that is started from them on first use in each process."""

    def __init__(self, *settings: Any) -> None:
        self._settings = settings
        self._started: Backend | None = None

    @abstractmethod
    def _start(self) -> Backend: ...

    def _backend(self) -> Backend:
        backend = self._started
        if backend is None or backend.is_inherited():
            backend = self._started = self._start()
        return backend

    def _run(
        self,
        job: Callable[..., T],
        progress: bool | Report,
        *arguments: object,
        on_long_board: OnLongBoard | None = None,
    ) -> T:
        """Calls a method of the backend, whose last argument is what to report to.

        No variable holds the backend, or an exception's traceback would keep its threads running.
        """
        # Entering the context takes half as long as solving a small board.
        if not progress and not on_long_board:
            return job(self._backend(), *arguments, None)
        with reporter(progress, on_long_board) as report:
            return job(self._backend(), *arguments, report)

    def _with_partial(self, error: BaseException, partial: object) -> BaseException:
        """Gives the results so far to the exception that ended a job."""
        error.partial = partial  # type: ignore[attr-defined]
        # A build of tables outlives the call that asked for it, and would keep the workers busy.
        if isinstance(error, KeyboardInterrupt) and self._backend().is_fetching_tables():
            self.close()
        return error

    def close(self) -> None:
        """Stops its threads once their calls have ended. A later call starts them again."""
        self._started = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        return shared, (type(self), *self._settings)


H = TypeVar("H", bound=Handle)


@lru_cache(_MOST_SHARED)
def shared(kind: type[H], *settings: Any) -> H:
    """This process's copy of a handle, so that each task of a pool need not load the tables anew."""
    handle = kind.__new__(kind)
    Handle.__init__(handle, *settings)
    return handle
