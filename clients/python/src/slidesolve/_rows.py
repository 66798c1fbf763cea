"""The result for one board. A number that it lacks is None."""

from __future__ import annotations

from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Code(IntEnum):
    """A number in a column, which prints as the command line writes it."""

    def __str__(self) -> str:
        return self.name.lower()

    def __format__(self, spec: str) -> str:
        return format(str(self), spec)


class Outcome(Code):
    """What became of a board."""

    OPTIMAL = 1
    FEASIBLE = 2
    UNSOLVABLE = 3
    INVALID = 4
    LIMIT_REACHED = 5
    INTERNAL_ERROR = 6


class Verdict(Code):
    """What a solution's moves did."""

    SOLVED = 1
    NOT_SOLVED = 2
    ILLEGAL_MOVE = 3
    MALFORMED_MOVES = 4
    INVALID_BOARD = 5
    INTERNAL_ERROR = 6


# Calling an enum takes as long as solving a small board.
OUTCOMES = {outcome.value: outcome for outcome in Outcome}
VERDICTS = {verdict.value: verdict for verdict in Verdict}


class Solution(NamedTuple):
    """One board's row of `Solutions`."""

    steps: int | None
    outcome: Outcome
    lower_bound: int | None
    moves: str | None
    """None unless it was asked for and found. A board at its goal has the empty string."""
    best_moves: str | None
    """Likewise."""
    detail: str | None
    nodes: int | None
    search_time_us: int | None
    solutions: int | None
    all_moves: list[str] | None


def solution(
    steps: int | None,
    outcome: int,
    lower_bound: int | None,
    moves: str | None,
    best_moves: str | None,
    detail: str | None,
    nodes: int | None,
    search_time_us: int | None,
    solutions: int | None,
    all_moves: list[str] | None,
    _best_move_bits: object = None,
) -> Solution:
    """The row with these values of the columns, where missing moves are empty strings."""
    if steps != 0:
        moves, best_moves = moves or None, best_moves or None
    row = (steps, OUTCOMES[outcome], lower_bound, moves, best_moves, detail, nodes, search_time_us)
    return tuple.__new__(Solution, (*row, solutions, all_moves or None))


class LongBoard(NamedTuple):
    """A board that is taking long to solve, and what its searches know so far."""

    index: int  # type: ignore[assignment]  # It hides the tuple's method.
    """Its place among the call's boards."""
    lower_bound: int
    steps: int | None
    """The length of the shortest solution so far."""
    moves: str | None
    """That solution, if moves were asked for."""
    nodes: int
    search_time: float
    """In seconds."""
    time_left: float | None
    """The estimated further seconds of search until the proof ends. The limit may come first."""
    summary: str
    """The figures in words."""

    def __str__(self) -> str:
        return f"board {self.index}: {self.summary}"


class Score(NamedTuple):
    """One solution's row of `Scores`."""

    verdict: Verdict
    steps: int | None
    first_illegal_move: int | None
    optimal_steps: int | None
    remaining_steps: int | None
    optimal_lower_bound: int | None
    remaining_lower_bound: int | None
    detail: str | None
    nodes: int | None
    search_time_us: int | None

    @property
    def solved(self) -> bool:
        """Whether the moves reach the goal."""
        return self.verdict is Verdict.SOLVED


class GeneratedBoard(NamedTuple):
    """One row of `Generated`."""

    board: NDArray[np.uint8]
    steps: int | None
