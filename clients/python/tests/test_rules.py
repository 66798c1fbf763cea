"""Every shortest solution, the multi-tile metric, identical tiles and free cells."""

import numpy as np
import pytest

import slidesolve

TWO_WAYS = ["0 3/2 1", "1 2/3 0", "0 3/1 2"]


def test_solutions_are_counted_and_listed(solver):
    assert solver.solve("8 6 7/2 5 4/3 0 1", count_solutions=True).solutions == 40
    result = solver.solve(TWO_WAYS, all_solutions=True)
    np.testing.assert_array_equal(result.solutions, [2, 1, np.nan])
    assert result.all_moves == [["DRULDR", "RDLURD"], [""], []]
    assert [row.all_moves for row in result] == [["DRULDR", "RDLURD"], [""], None]
    table = result.to_arrow()
    assert str(table["solutions"].type) == "int64"
    assert table["solutions"].to_pylist() == [2, 1, None]
    assert table["all_moves"].to_pylist() == [["DRULDR", "RDLURD"], [""], None]
    assert result.to_pandas()["all_moves"][0] == ["DRULDR", "RDLURD"]


def test_a_list_has_a_cap_and_a_notation(solver):
    row = solver.solve(TWO_WAYS[0], all_solutions=True, max_solutions=1, notation="number")
    assert (row.solutions, row.all_moves) == (2, ["2 1 3 2 1 3"])
    with pytest.raises(ValueError, match="max_solutions"):
        solver.solve(TWO_WAYS[0], all_solutions=True, max_solutions=0)


def test_the_columns_are_there_only_when_asked_for():
    result = slidesolve.solve(TWO_WAYS)
    assert (result.solutions, result.all_moves, result[0].solutions) == (None, None, None)
    assert not {"solutions", "all_moves"} & set(result.to_arrow().column_names)


def test_the_multi_tile_metric_applies_to_every_method(solver):
    board = "0 1 2/4 5 3/7 8 6"
    row = solver.solve(board, metric="multi", moves=True, best_moves=True)
    assert (row.steps, row.moves, row.best_moves, solver.solve(board).steps) == (2, "RRDD", "R", 4)
    score = solver.verify(board, [2, 6], metric="multi", notation="number")
    assert (score.solved, score.steps, score.optimal_steps) == (True, 2, 2)
    made = solver.generate(50, width=3, steps=12, metric="multi")
    assert set(solver.solve(made.boards, metric="multi").steps) == {12}
    with pytest.raises(ValueError, match="single and multi"):
        solver.solve(board, metric="mtm")


ROWS = [[1, 1, 1, 1], [2, 2, 2, 2], [3, 3, 3, 3], [4, 4, 4, 0]]
NEARLY = [[1, 1, 1, 1], [2, 2, 2, 0], [3, 3, 3, 2], [4, 4, 4, 3]]


@pytest.mark.parametrize(
    "form",
    [list, np.array, lambda rows: np.ravel(rows).tolist(), lambda rows: "\n".join(map(str, rows))],
)
def test_identical_tiles_are_read_in_every_form(solver, form):
    assert solver.solve(form(NEARLY), goal=form(ROWS), moves=True).moves == "DD"
    assert solver.solve([NEARLY, ROWS], goal=form(ROWS)).steps.tolist() == [2, 0]
    assert solver.verify(form(NEARLY), "DD", goal=form(ROWS)).solved
    assert "appears twice" in solver.solve(form(NEARLY), check=False).detail


@pytest.mark.parametrize("goal", ["* * */* * */6 5 4", [["*"] * 3, ["*"] * 3, [6, 5, 4]]])
def test_a_star_in_a_goal_is_a_free_cell(solver, goal):
    assert solver.solve("1 2 3/8 5 7/6 0 4", goal=goal, moves=True).moves == "U"
    made = solver.generate(20, width=3, steps=9, goal=goal)
    assert set(solver.solve(made.boards, goal=goal).steps) == {9}


def test_a_star_is_still_the_blank_where_the_boards_tiles_count_from_zero():
    assert slidesolve.solve("0 2 */3 1 4/6 7 5", goal="0 1 2/3 4 5/6 7 *").steps == 4


def test_numbers_cannot_name_identical_tiles(solver):
    with pytest.raises(ValueError, match="identical"):
        solver.solve(NEARLY, goal=ROWS, moves=True, notation="number")
