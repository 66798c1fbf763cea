"""The bounds of boards that take long."""

import asyncio
import pickle
import re
import signal

import numpy as np
import pytest
from boards import FOUR, slide

# No limit is long enough to prove it, and no table is built for its size.
ENDLESS = np.array([0, *range(35, 0, -1)]).reshape(6, 6)
ROUGHLY = {"accept_suboptimal": True, "time_limit": 0.8}


@pytest.mark.parametrize("notation, letters", [("blank", "UDLR"), ("tile", "DURL")])
def test_a_long_boards_bounds_close_in_on_its_result(solver, notation, letters):
    seen = []
    options = {"moves": True, "notation": notation, "on_long_board": seen.append, **ROUGHLY}
    result = solver.solve([FOUR, FOUR, ENDLESS], **options)[2]
    assert {board.index for board in seen} == {2} and len(set(seen)) == len(seen)
    bounds = [board.lower_bound for board in seen] + [result.lower_bound]
    steps = [board.steps for board in seen if board.steps] + [result.steps]
    assert bounds == sorted(bounds) and steps == sorted(steps, reverse=True)
    last, tiles = seen[-1], tuple(ENDLESS.flat)
    assert last.nodes > 0 and 0 < last.search_time < 2 and len(last.moves) == last.steps
    for move in last.moves:
        tiles = slide(tiles, "UDLR"[letters.index(move)], width=6)
    assert tiles == (*range(1, 36), 0)


def test_chunks_and_awaited_calls_place_a_long_board_among_all_of_the_boards(solver):
    boards, seen = [FOUR] * 5 + [ENDLESS], []
    list(solver.solve_chunks(boards, chunk_size=2, on_long_board=seen.append, **ROUGHLY))
    assert {(board.index, board.moves) for board in seen} == {(5, None)}
    seen.clear()
    asyncio.run(solver.solve_async(boards, on_long_board=seen.append, **ROUGHLY))
    assert {board.index for board in seen} == {5}


def test_ctrl_c_gives_the_bounds_reached(solver):
    # A shell starts a background job with this signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    seen = []

    def interrupt(board):
        seen.append(board)
        signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt) as caught:
        solver.solve([FOUR, ENDLESS], time_limit=3600, on_long_board=interrupt)
    (reached,) = pickle.loads(pickle.dumps(caught.value.long_boards))
    assert (reached.index, reached.steps) == (1, None)
    assert reached.lower_bound >= seen[0].lower_bound > 100
    assert caught.value.partial.steps.tolist() == [4]


def test_a_bar_shows_the_bounds(solver, capsys):
    solver.solve(ENDLESS, progress=True, **ROUGHLY)
    assert re.search(r"board 0: \d+ to \d+ steps, [\d.]+\w? nodes", capsys.readouterr().err)
