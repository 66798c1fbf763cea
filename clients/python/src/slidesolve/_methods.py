"""The methods that `Solver` and `Client` share."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Sequence, Sized
from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING, Any, Unpack, overload

from ._checks import check_row, check_rows
from ._handle import Handle
from ._inputs import pandas_index, plain, slices, spell_all, whole
from ._native import Backend, is_one_board
from ._progress import Listener, OnLongBoard, Report, in_thread, iterate, reporter
from ._results import Generated, Scores, Solutions
from ._rows import VERDICTS, LongBoard, Score, solution

if TYPE_CHECKING:
    from ._types import (
        Algorithm,
        Boards,
        GenerateOptions,
        MaybeOne,
        Metric,
        Moves,
        Notation,
        SolveOptions,
        VerifyOptions,
    )

# The boards in a chunk by default. The workers idle briefly at each chunk's end.
_CHUNK_SIZE = 100_000


class Methods(Handle):
    """`solve`, `verify` and `generate`, each also awaitable and in chunks."""

    @overload
    def solve(self, boards: MaybeOne, **options: Unpack[SolveOptions]) -> Any: ...
    @overload
    def solve(self, boards: Boards, **options: Unpack[SolveOptions]) -> Solutions: ...
    def solve(
        self,
        boards: Boards,
        *,
        goal: Boards | None = None,
        width: int | None = None,
        metric: Metric = "single",
        moves: bool = False,
        best_moves: bool = False,
        count_solutions: bool = False,
        all_solutions: bool = False,
        max_solutions: int | None = None,
        notation: Notation = "blank",
        time_limit: float | None = None,
        accept_suboptimal: bool = False,
        algorithm: Algorithm | None = None,
        stats: bool = False,
        check: bool = True,
        progress: bool | Report = False,
        on_long_board: OnLongBoard | None = None,
    ) -> Any:
        """Solves one board and returns a `Solution`, or many and returns `Solutions`.

        `goal` is a name, one board for all, or one for each. `width` is that of flat boards that
        are not square. `time_limit` is in seconds a board. With `check`, a board that is invalid,
        reaches a limit or fails raises `UnansweredError`. `on_long_board` is given the bounds of
        each board that takes long, several times a second. `all_solutions` lists up to
        `max_solutions` of the shortest solutions, 1,000 by default, and counts them all.
        """
        given = plain(boards), plain(goal), width
        most = None if max_solutions is None else whole("max_solutions", max_solutions, 1)
        every, common = (
            (count_solutions, all_solutions, most),
            (metric, notation, time_limit, stats),
        )
        options = moves, best_moves, accept_suboptimal, algorithm, every, common
        is_one, fields, error = self._run(
            Backend.solve, progress, given, options, on_long_board=on_long_board
        )
        result = solution(*fields) if is_one else Solutions(*fields, _index=pandas_index(boards))
        return self._finish(result, error, check)

    @overload
    def verify(self, boards: MaybeOne, moves: Moves, **options: Unpack[VerifyOptions]) -> Any: ...
    @overload
    def verify(self, boards: Boards, moves: Moves, **options: Unpack[VerifyOptions]) -> Scores: ...
    def verify(
        self,
        boards: Boards,
        moves: Moves,
        *,
        goal: Boards | None = None,
        width: int | None = None,
        metric: Metric = "single",
        notation: Notation = "blank",
        time_limit: float | None = None,
        replay_only: bool = False,
        stats: bool = False,
        check: bool = True,
        progress: bool | Report = False,
    ) -> Any:
        """Replays a solution of one board and returns a `Score`, or of many and returns `Scores`.

        A solution is a string or a list of moves. Wrong, malformed or missing moves are verdicts.
        With `check`, an invalid board or a fault raises `UnansweredError`.
        """
        given, spell = (plain(boards), plain(goal), width), partial(spell_all, moves)
        options = replay_only, (metric, notation, time_limit, stats)
        is_one, fields, error = self._run(Backend.verify, progress, given, spell, options)
        if is_one:
            return self._finish(Score(VERDICTS[fields[0]], *fields[1:]), error, check)
        return self._finish(Scores(*fields, _index=pandas_index(boards)), error, check)

    def _finish(self, result: Any, error: BaseException | None, check: bool) -> Any:
        if error is not None:
            raise self._with_partial(error, result)
        if check and not isinstance(result, tuple):
            check_rows(result)
        elif check and result.detail:
            check_row(result)
        return result

    def generate(
        self,
        count: int | None = None,
        *,
        width: int,
        height: int | None = None,
        steps: int | tuple[int, int] | None = None,
        per_distance: int | None = None,
        seed: int | None = None,
        distinct: bool = False,
        goal: Boards | None = None,
        metric: Metric = "single",
        time_limit: float | None = None,
        progress: bool | Report = False,
    ) -> Generated:
        """Makes solvable boards: at random, at a proven distance, or in an inclusive range of them.

        Boards are square unless `height` is given. `per_distance`, in place of `count`, makes so
        many at each distance of `steps`, the nearest first.
        """
        wanted = _wanted(
            count, width, height, steps, per_distance, seed, distinct, goal, metric, time_limit
        )
        return self._generate(wanted, None, progress)

    def _generate(
        self,
        wanted: dict[str, Any],
        chunks: tuple[int, Callable[..., object]] | None,
        progress: bool | Report,
    ) -> Generated:
        (boards, steps), error = self._run(Backend.generate, progress, wanted, chunks)
        result = Generated(boards, steps, wanted["seed"])
        if error is not None:
            raise self._with_partial(error, result)
        return result

    async def solve_async(self, boards: Boards, **options: Unpack[SolveOptions]) -> Any:
        """`solve` for asyncio. Cancelling the task stops its work."""
        return await in_thread(self.solve, boards, **options)

    async def verify_async(
        self, boards: Boards, moves: Moves, **options: Unpack[VerifyOptions]
    ) -> Any:
        """`verify` for asyncio. Cancelling the task stops its work."""
        return await in_thread(self.verify, boards, moves, **options)

    async def generate_async(
        self, count: int | None = None, *, width: int, **options: Unpack[GenerateOptions]
    ) -> Generated:
        """`generate` for asyncio. Cancelling the task stops its work."""
        return await in_thread(self.generate, count, width=width, **options)

    def solve_chunks(
        self, boards: Boards, *, chunk_size: int = _CHUNK_SIZE, **options: Unpack[SolveOptions]
    ) -> Iterator[Solutions]:
        """`solve` for more boards than fit in memory, such as an iterator's or a mapped file's.

        It takes `chunk_size` boards at a time, and yields their results.
        """
        return _in_chunks(self.solve, [boards], chunk_size, **options)

    def verify_chunks(
        self,
        boards: Boards,
        moves: Moves,
        *,
        chunk_size: int = _CHUNK_SIZE,
        **options: Unpack[VerifyOptions],
    ) -> Iterator[Scores]:
        """`verify` for `chunk_size` boards and solutions at a time."""
        return _in_chunks(self.verify, [boards, moves], chunk_size, **options)

    def generate_chunks(
        self,
        count: int | None = None,
        *,
        width: int,
        chunk_size: int = _CHUNK_SIZE,
        **options: Unpack[GenerateOptions],
    ) -> Iterator[Generated]:
        """Yields the boards that `generate` would return, `chunk_size` at a time."""
        chunk_size = whole("chunk_size", chunk_size, 1)
        arguments: dict[str, Any] = dict(options)
        progress = arguments.pop("progress", False)
        wanted = _wanted(count, width, **arguments)

        def job(hand_over: Callable[[Generated], None], report: Report) -> None:
            def take(boards: Any, steps: Any) -> None:
                hand_over(Generated(boards, steps, wanted["seed"]))

            if rest := self._generate(wanted, (chunk_size, take), report):
                hand_over(rest)

        with reporter(progress) as report:
            yield from iterate(job, report)


def _wanted(
    count: int | None,
    width: int,
    height: int | None = None,
    steps: int | tuple[int, int] | None = None,
    per_distance: int | None = None,
    seed: int | None = None,
    distinct: bool = False,
    goal: Boards | None = None,
    metric: Metric = "single",
    time_limit: float | None = None,
) -> dict[str, Any]:
    """The arguments of `generate`, as the extension takes them."""
    if (count is None) == (per_distance is None):
        raise TypeError("generate takes either a count or per_distance")
    if isinstance(steps, range):
        raise TypeError("steps is a number or an inclusive pair, such as (10, 20)")
    least, most = steps if isinstance(steps, Sized) else (steps, steps)
    return {
        "count": 0 if count is None else whole("count", count),
        "per_distance": None if per_distance is None else whole("per_distance", per_distance, 1),
        "width": whole("width", width),
        "height": whole("height", width if height is None else height),
        "steps": None if steps is None else (whole("steps", least), whole("steps", most)),
        # Forked children would all draw the same seed from a generator in memory. 48 bits survive JSON.
        "seed": int.from_bytes(os.urandom(6)) if seed is None else whole("seed", seed),
        "distinct": bool(distinct),
        "goal": plain(goal),
        "metric": metric,
        "time_limit": time_limit,
    }


def _in_chunks(
    method: Callable[..., Any],
    columns: list[Any],
    size: int,
    *,
    goal: Any = None,
    check: bool = True,
    progress: bool | Report = False,
    on_long_board: OnLongBoard | None = None,
    **options: Any,
) -> Iterator[Any]:
    """Calls `method` on each slice of the columns, the first of which is the boards."""
    total, done = len(columns[0]) if isinstance(columns[0], Sized) else 0, 0
    is_shared = goal is None or (isinstance(goal, Sized) and is_one_board(plain(goal), None))
    sliced = [slices(column, size) for column in columns + [goal] * (not is_shared)]
    with reporter(progress, on_long_board) as report:

        @Listener
        def report_all(more: int, _: int, build: float | None, boards: Sequence[LongBoard]) -> None:
            placed = [board._replace(index=done + board.index) for board in boards]
            report(done + more, total, build, placed)

        for chunk in zip_longest(*sliced, fillvalue=[]):
            own_goal = goal if is_shared else chunk[-1]
            arguments = chunk[: len(columns)]
            result = method(*arguments, goal=own_goal, check=False, progress=report_all, **options)
            if isinstance(result, tuple):
                raise TypeError("chunks are made of many boards, and these are the tiles of one")
            if check:
                check_rows(result, done)
            done += len(result)
            yield result
