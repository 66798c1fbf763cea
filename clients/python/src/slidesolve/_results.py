"""The results for many boards: a column for each field, in the order of the boards.

A column of numbers holds integers if every board has one, and floats with NaN if one does not.
"""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, SupportsIndex, TypeVar

from ._rows import VERDICTS, GeneratedBoard, Outcome, Score, Solution, Verdict, solution

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd
    import pyarrow as pa
    from numpy.typing import NDArray

    from ._tables import Columns

Row = TypeVar("Row")


@dataclass(frozen=True, eq=False, repr=False)
class Result(ABC, Generic[Row]):
    """Columns that can also be read a row at a time, or as a table."""

    _index: pd.Index[Any] | None = field(default=None, kw_only=True)
    """The labels of the boards, if they came from pandas. A partial result has fewer rows."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def _row(self, index: int) -> Row: ...

    @abstractmethod
    def _columns(self) -> Columns: ...

    def __getitem__(self, index: SupportsIndex) -> Row:
        if isinstance(index, slice):
            raise TypeError("a result takes one index: slice its columns, or use to_pandas()")
        return self._row(range(len(self))[index])

    def __iter__(self) -> Iterator[Row]:
        return map(self._row, range(len(self)))

    def __repr__(self) -> str:
        rows = [repr(self._row(index)) for index in range(min(len(self), 3))]
        shown = "".join(f"\n  {row}" for row in rows + ["..."] * (len(self) > len(rows)))
        return f"{type(self).__name__} of {len(self):,} boards{shown}"

    def to_arrow(self) -> pa.Table:
        """A table with a row for each board, and nulls for what is missing. It needs PyArrow."""
        from ._tables import to_arrow

        return to_arrow(self._columns())

    def to_pandas(self) -> pd.DataFrame:
        """A frame with a row for each board, and `pd.NA` for what is missing. It needs pandas.

        Boards that came from pandas keep their index, so the frame lines up with its source.
        """
        from ._tables import to_pandas

        return to_pandas(self._columns(), None if self._index is None else self._index[: len(self)])


def _number(column: NDArray[Any] | None, index: int) -> int | None:
    return None if column is None or math.isnan(column[index]) else int(column[index])


def _text(column: list[str] | None, index: int) -> str | None:
    return None if column is None else column[index]


@dataclass(frozen=True, eq=False, repr=False)
class Solutions(Result[Solution]):
    """The results of `solve`."""

    steps: NDArray[Any]
    """Each board's length, where its outcome is optimal or feasible."""
    outcomes: NDArray[np.uint8]
    """Each board's `Outcome`."""
    _lower_bounds: NDArray[Any] | None
    """None if they all equal `steps`."""
    moves: list[str] | None
    """If asked for: a solution of each board, which is empty where there is none."""
    best_moves: list[str] | None
    """If asked for: every first move of a shortest solution."""
    details: dict[int, str]
    """The causes of outcomes, by the board's index."""
    nodes: NDArray[np.int64] | None
    """With `stats`: the boards that each search generated. A look-up generates none."""
    search_time_us: NDArray[np.int64] | None
    """With `stats`: the microseconds that each search took."""
    solutions: NDArray[Any] | None
    """If asked for: how many solutions are shortest."""
    all_moves: list[list[str]] | None
    """If asked for: the first of those in the order `UDLR`. It is empty where there are none."""
    _best_move_bits: NDArray[np.uint8] | None

    @cached_property
    def lower_bounds(self) -> NDArray[Any]:
        """No solution is shorter than this. An unsolvable or invalid board has none."""
        return self.steps.copy() if self._lower_bounds is None else self._lower_bounds

    @cached_property
    def outcome_names(self) -> NDArray[np.str_]:
        """Each board's outcome as a word, such as `optimal`."""
        from ._tables import Names

        return Names(self.outcomes, Outcome).to_numpy()

    @cached_property
    def best_moves_mask(self) -> NDArray[np.bool_]:
        """The best moves as an array of shape (n, 4): up, down, left and right.

        They are the tile's directions with `notation="tile"`, and otherwise the blank's.
        """
        import numpy as np

        if self._best_move_bits is None:
            raise ValueError("best_moves_mask needs solve(..., best_moves=True)")
        bits = self._best_move_bits[:, np.newaxis]
        return np.unpackbits(bits, axis=1, count=4, bitorder="little").view(np.bool_)

    def __len__(self) -> int:
        return len(self.outcomes)

    def _row(self, index: int) -> Solution:
        return solution(
            _number(self.steps, index),
            int(self.outcomes[index]),
            _number(self.lower_bounds, index),
            _text(self.moves, index),
            _text(self.best_moves, index),
            self.details.get(index),
            _number(self.nodes, index),
            _number(self.search_time_us, index),
            _number(self.solutions, index),
            None if self.all_moves is None else self.all_moves[index],
        )

    def _columns(self) -> Columns:
        from ._tables import Lists, Names, Numbers, Texts, numbers

        columns: Columns = {"outcome": Names(self.outcomes, Outcome)}
        columns |= numbers(steps=self.steps, lower_bound=self.lower_bounds)
        for name, moves in [("moves", self.moves), ("best_moves", self.best_moves)]:
            if moves is not None:
                columns[name] = Texts.of_moves(moves, self.steps)
        if self.solutions is not None:
            columns["solutions"] = Numbers(self.solutions, "int64")
        if self.all_moves is not None:
            columns["all_moves"] = Lists([moves or None for moves in self.all_moves])
        columns |= numbers(nodes=self.nodes, search_time_us=self.search_time_us)
        return columns | {"detail": Texts.of_details(self.details, len(self))}


@dataclass(frozen=True, eq=False, repr=False)
class Scores(Result[Score]):
    """The results of `verify`."""

    verdicts: NDArray[np.uint8]
    """Each solution's `Verdict`."""
    steps: NDArray[Any]
    """How many steps the moves make."""
    first_illegal_move: NDArray[Any]
    """Counted from 0."""
    optimal_steps: NDArray[Any]
    """The board's shortest length, where it was proven in time."""
    remaining_steps: NDArray[Any]
    """The distance left after the last legal move, where it was proven in time."""
    optimal_lower_bounds: NDArray[Any]
    """What was proven of `optimal_steps`: it is no less."""
    remaining_lower_bounds: NDArray[Any]
    """What was proven of `remaining_steps`: it is no less."""
    details: dict[int, str]
    """The causes of verdicts, by the board's index."""
    nodes: NDArray[np.int64] | None
    """With `stats`: the boards that both searches generated."""
    search_time_us: NDArray[np.int64] | None
    """With `stats`: the microseconds that both searches took."""

    @property
    def solved(self) -> NDArray[np.bool_]:
        """Whether each solution reaches the goal."""
        solved: NDArray[np.bool_] = self.verdicts == Verdict.SOLVED.value
        return solved

    @cached_property
    def verdict_names(self) -> NDArray[np.str_]:
        """Each solution's verdict as a word, such as `illegal_move`."""
        from ._tables import Names

        return Names(self.verdicts, Verdict).to_numpy()

    def __len__(self) -> int:
        return len(self.verdicts)

    def _row(self, index: int) -> Score:
        return Score(
            VERDICTS[int(self.verdicts[index])],
            _number(self.steps, index),
            _number(self.first_illegal_move, index),
            _number(self.optimal_steps, index),
            _number(self.remaining_steps, index),
            _number(self.optimal_lower_bounds, index),
            _number(self.remaining_lower_bounds, index),
            self.details.get(index),
            _number(self.nodes, index),
            _number(self.search_time_us, index),
        )

    def _columns(self) -> Columns:
        from ._tables import Names, Texts, numbers

        counts = numbers(
            solved=self.solved,
            steps=self.steps,
            first_illegal_move=self.first_illegal_move,
            optimal_steps=self.optimal_steps,
            remaining_steps=self.remaining_steps,
            optimal_lower_bound=self.optimal_lower_bounds,
            remaining_lower_bound=self.remaining_lower_bounds,
            nodes=self.nodes,
            search_time_us=self.search_time_us,
        )
        details = Texts.of_details(self.details, len(self))
        return {"verdict": Names(self.verdicts, Verdict), **counts, "detail": details}


@dataclass(frozen=True, eq=False, repr=False)
class Generated(Result[GeneratedBoard]):
    """The results of `generate`."""

    boards: np.ndarray[tuple[int, int, int], np.dtype[np.uint8]]
    """An array of shape (n, height, width)."""
    steps: NDArray[np.int32] | None
    """Each board's proven distance, if one was asked for."""
    seed: int
    """With the same request, it gives these boards again."""

    def __len__(self) -> int:
        return len(self.boards)

    def __repr__(self) -> str:
        count, height, width = self.boards.shape
        return f"Generated {count:,} boards of {width}x{height} with seed={self.seed}"

    def _row(self, index: int) -> GeneratedBoard:
        return GeneratedBoard(self.boards[index], _number(self.steps, index))

    def _columns(self) -> Columns:
        from ._tables import Grids, numbers

        return {"tiles": Grids(self.boards), **numbers(steps=self.steps)}
