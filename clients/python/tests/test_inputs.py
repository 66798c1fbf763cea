"""The forms in which users hold boards and goals."""

import json
import random

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from boards import FOUR, HARD, HOPELESS, SOLVED, distances

import slidesolve
from slidesolve import Solution, Solutions, UnansweredError

FLAT = [1, 3, 0, 4, 2, 5, 7, 8, 6]
FIFTEEN = [5, 1, 2, 4, 9, 6, 3, 8, 13, 10, 7, 11, 0, 14, 15, 12]

FORMS_OF_FOUR = [
    FOUR,
    FLAT,
    tuple(FLAT),
    np.array(FOUR),
    np.array(FLAT, np.float32),
    list(np.array(FOUR)),
    list(np.array(FLAT, np.int8)),
    pd.Series(FLAT),
    [[1, 3, None], [4, 2, 5], [7, 8, 6]],
    [1, 3, -1, 4, 2, 5, 7, 8, 6],
    [0, 2, -1, 3, 1, 4, 6, 7, 5],
    "1 3 0/4 2 5/7 8 6",
    "130425786",
    "1,3,,4,2,5,7,8,6",
    "1 3 9 4 2 5 7 8 6",
    "3\n1 3 _\n4 2 5\n7 8 6\n",
    "easy: 130425786  # four moves",
    str(np.array(FOUR)),
    json.dumps({"id": "a", "tiles": FOUR}),
]


@pytest.mark.parametrize("board", FORMS_OF_FOUR, ids=repr)
def test_each_form_is_the_same_board_alone_and_in_a_list(board):
    assert slidesolve.solve(board, moves=True).moves == "LDRD"
    assert slidesolve.solve([board, board], moves=True).moves == ["LDRD"] * 2
    assert slidesolve.solve([board]).steps.tolist() == [4]


def test_sizes_and_forms_may_be_mixed_and_a_bad_record_fails_alone(solver):
    boards = [
        FIFTEEN,
        "junk",
        FOUR,
        None,
        "4 1 2/5 0 3",
        [[1, 2], [3]],
        [1, 2, 3, 4, 5, 0],
        "",
        FLAT,
    ]
    result = solver.solve(boards, check=False)
    assert [row.steps for row in result] == [9, None, 4, None, 5, None, None, None, 4]
    assert "missing" in result.details[3] and "width" in result.details[6]
    scores = solver.verify(boards, [""] * 8 + ["LDRD"], check=False)
    assert [row.optimal_steps for row in scores] == [row.steps for row in result]
    assert scores.solved.tolist() == [False] * 8 + [True]


def test_a_text_of_several_boards_is_read_like_a_file():
    text = "id,board,goal\na,130425786,standard\nb,130425786,130425786\n"
    assert slidesolve.solve(text).steps.tolist() == [4, 0]
    with pytest.raises(UnansweredError, match="several boards"):
        slidesolve.solve([text])


@pytest.mark.parametrize("side", [2, 3, 4])
def test_rows_are_one_board_or_flat_boards_by_their_tiles(side):
    cells, shuffle = side * side, random.Random(side).sample
    options = {"replay_only": True}
    for count in range(2, 17):
        flat = [shuffle(range(cells), cells) for _ in range(count)]
        grid = np.reshape(shuffle(range(count * cells), count * cells), (count, cells))
        for form in [list, np.array]:
            assert len(slidesolve.verify(form(flat), [""] * count, **options)) == count
            assert slidesolve.verify(form(grid), "", **options).steps == 0


def test_a_wrong_tile_does_not_change_the_reading():
    assert isinstance(slidesolve.solve([[1, 2, 3, 0], [1, 2, 99, 0]], check=False), Solutions)
    assert isinstance(slidesolve.solve([[1, 2, 3, 4], [5, 6, 6, 0]], check=False), Solution)


def test_flat_boards_that_are_not_square_need_their_width():
    boards = np.array([[4, 1, 2, 5, 0, 3]] * 20)
    assert slidesolve.solve(boards, width=3).steps.tolist() == [5] * 20
    assert slidesolve.solve(["4 1 2 5 0 3"], width=3).steps.tolist() == [5]
    with pytest.raises(ValueError, match="width"):
        slidesolve.solve(boards)


@pytest.mark.parametrize("dtype", ["u1", "i1", "i2", "i4", "i8", "u8", "f2", "f8", ">i4", "O"])
def test_an_array_of_any_type_and_layout_is_read(dtype):
    boards = slidesolve.generate(100, width=3, seed=2).boards
    expected = [distances()[tuple(board.flat)] for board in boards]
    array = boards.astype(dtype)
    for form in [
        array,
        np.asfortranarray(array),
        array.repeat(2, axis=0)[::2],
        array.reshape(-1, 9),
    ]:
        assert slidesolve.solve(form).steps.tolist() == expected
    if dtype[0] != "u":
        for marked in [np.where(boards == 0, -1, array), array - 1]:
            assert slidesolve.solve(marked).steps.tolist() == expected


def test_an_array_of_bytes_is_not_copied():
    # The first board holds up the call, which reads only some thousands of boards ahead.
    boards = np.tile(np.array([*range(1, 25), 0], np.uint8), (200_000, 1))
    boards[0] = HOPELESS.ravel()

    def swap_two_tiles_of_the_last(*_):
        boards[-1, :2] = 2, 1

    options = {"algorithm": "bisection", "time_limit": 0.3, "check": False}
    with slidesolve.Solver(workers=1) as solver:
        result = solver.solve(boards, progress=swap_two_tiles_of_the_last, **options)
    assert result.outcome_names[-2:].tolist() == ["optimal", "unsolvable"]


@pytest.mark.parametrize(
    "column",
    [
        [FOUR, HARD, SOLVED],
        [np.ravel(board).tolist() for board in (FOUR, HARD, SOLVED)],
        [[tile or None for tile in np.ravel(board).tolist()] for board in (FOUR, HARD, SOLVED)],
        [[[tile or None for tile in row] for row in board] for board in (FOUR, HARD, SOLVED)],
        ["130425786", "8 7 0/6 5 4/3 2 1", "123456780"],
        [130425786, 870654321, 123456780],
    ],
)
@pytest.mark.parametrize("gap", [[], [None]])
def test_a_column_read_back_from_parquet_is_read(tmp_path, column, gap):
    path = tmp_path / "boards.parquet"
    moves = ["LDRD", None, "", *gap]
    pq.write_table(pa.table({"tiles": column + gap, "moves": moves}), path, row_group_size=2)
    frames = [pd.read_parquet(path), pd.read_parquet(path, dtype_backend="pyarrow")]
    for table in [pq.read_table(path), *frames]:
        result = slidesolve.solve(table["tiles"], check=False)
        assert [row.steps for row in result] == [4, 26, 0, *gap]
        scores = slidesolve.verify(table["tiles"], table["moves"], check=False)
        assert scores.verdict_names[:3].tolist() == ["solved", "malformed_moves", "solved"]


def test_a_frame_of_tiles_and_an_iterator_are_read():
    assert slidesolve.solve(pd.DataFrame([FLAT] * 3).convert_dtypes()).steps.tolist() == [4] * 3
    assert slidesolve.solve(board for board in [FOUR, HARD]).steps.tolist() == [4, 26]
    assert slidesolve.solve([range(9)], goal=range(9), moves=1).moves == [""]
    assert len(slidesolve.solve([])) == len(slidesolve.solve(np.empty((0, 3, 3)))) == 0


def test_a_goal_is_a_name_a_board_or_one_for_each(solver):
    assert solver.solve([[1, 0, 2, 3], "1 0 2/3 4 5"], goal="blank-first").steps.tolist() == [1, 1]
    assert solver.solve("1 2 3/8 0 4/7 6 5", goal="snail").steps == 0
    for goal in [HARD, np.array(HARD), np.ravel(HARD), "870654321"]:
        assert solver.solve([HARD] * 3, goal=goal).steps.tolist() == [0] * 3
    for goals in [[FOUR, HARD], np.array([FOUR, HARD]), np.reshape([FOUR, HARD], (2, 9))]:
        assert solver.solve([FOUR, HARD], goal=goals).steps.tolist() == [0, 0]
    mixed = solver.solve(["junk", FIFTEEN, FOUR], goal=[FOUR, FIFTEEN, "standard"], check=False)
    assert [row.steps for row in mixed] == [None, 0, 4]


@pytest.mark.parametrize(
    "goal, cause",
    [
        (FIFTEEN, "does not fit"),
        ([FOUR] * 3, "3 goals for 2 boards"),
        ("spiral", "not standard"),
        (np.zeros((2, 4, 4)), "do not fit"),
    ],
)
def test_a_goal_that_does_not_fit_is_refused(goal, cause):
    with pytest.raises(ValueError, match=cause):
        slidesolve.solve([FOUR, HARD], goal=goal)


@pytest.mark.parametrize("value", [256, 262, -2, 6.5, np.inf, 2**70, "6"])
def test_a_value_that_is_not_a_tile_is_never_wrapped(value):
    board = [[1, 3, 0], [4, 2, 5], [7, 8, value]]
    for boards in [board, [board], np.array([board])]:
        with pytest.raises((ValueError, TypeError), match="0 to 255"):
            slidesolve.solve(boards)
    with pytest.raises((ValueError, TypeError), match="0 to 255"):
        slidesolve.solve([FOUR], goal=board)


@pytest.mark.parametrize(
    "boards",
    [None, 7, {"tiles": FOUR}, {"130425786"}, [{"tiles": FOUR}], pd.DataFrame({"tiles": [FOUR]})],
)
def test_what_holds_no_boards_in_order_is_refused(boards):
    with pytest.raises(TypeError):
        slidesolve.solve(boards)


@pytest.mark.parametrize(
    "hold", [list, lambda rows: np.array(rows), lambda rows: [str(row) for row in rows]]
)
def test_tiles_that_count_from_zero_are_moved_by_their_own_numbers(solver, hold):
    boards = hold([[0, 2, -1, 3, 1, 4, 6, 7, 5]] * 2)
    result = solver.solve(boards, moves=True, best_moves=True, notation="number")
    assert (result.moves[1], result.best_moves[1]) == ("2 1 4 5", "2")
    scores = solver.verify(boards, [[2, 1, 4, 5], [3, 2, 5, 6]], notation="number")
    assert list(scores.verdict_names) == ["solved", "illegal_move"]
