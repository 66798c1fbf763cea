"""The types of arguments."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict

from ._progress import OnLongBoard, Report

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike

Algorithm = Literal["bidirectional-bfs", "bfs", "bisection"]
Metric = Literal["single", "multi"]
Notation = Literal["blank", "tile", "number"]

Boards: TypeAlias = "ArrayLike | Iterable[Any]"
"""One board or many, in any form."""

MaybeOne: TypeAlias = (
    "str | Sequence[int | None] | Sequence[Sequence[int | None]]"
    " | np.ndarray[tuple[int] | tuple[int, int], Any]"
)
"""The forms that may be one board, whose result is then a row."""

Moves: TypeAlias = Iterable[Any] | None
"""A solution for each board, or the solution of one. Each is a string or a list of moves."""


class CommonOptions(TypedDict, total=False):
    goal: Boards | None
    metric: Metric
    time_limit: float | None
    progress: bool | Report


class SolveOptions(CommonOptions, total=False):
    width: int | None
    moves: bool
    best_moves: bool
    count_solutions: bool
    all_solutions: bool
    max_solutions: int | None
    notation: Notation
    accept_suboptimal: bool
    algorithm: Algorithm | None
    on_long_board: OnLongBoard | None
    stats: bool
    check: bool


class VerifyOptions(CommonOptions, total=False):
    width: int | None
    notation: Notation
    replay_only: bool
    stats: bool
    check: bool


class GenerateOptions(CommonOptions, total=False):
    height: int | None
    steps: int | tuple[int, int] | None
    per_distance: int | None
    seed: int | None
    distinct: bool
