"""A missing number never looks like a number, wherever it is taken."""

import datasets
import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from boards import FOUR, HARD, INVALID, SOLVED, UNSOLVABLE

import slidesolve


def test_a_column_is_integers_unless_a_number_is_missing(solver):
    whole, holed = solver.solve([FOUR, HARD]), solver.solve([FOUR, UNSOLVABLE, HARD])
    assert type(whole.steps) is type(holed.steps) is np.ndarray
    assert (whole.steps.dtype, holed.steps.dtype) == (np.int32, np.float64)
    np.testing.assert_array_equal(holed.lower_bounds, [4, np.nan, 26])
    assert (holed.steps <= 20).tolist() == [True, False, False]
    assert (holed.steps > 20).tolist() == [False, False, True]


def test_malformed_or_missing_moves_earn_no_reward(solver):
    scores = solver.verify([FOUR] * 6, ["LDRD", "LD", "garbage", None, np.nan, pd.NA])
    reward = np.asarray(1 - scores.remaining_steps / scores.optimal_steps)
    np.testing.assert_array_equal(reward, [1, 0.5] + [np.nan] * 4)


def test_numpy_and_datasets_store_no_label_for_an_unsolvable_board(tmp_path):
    steps = np.concatenate([slidesolve.solve([board]).steps for board in (FOUR, UNSOLVABLE)])
    np.save(tmp_path / "one.npy", steps)
    np.savez(tmp_path / "all.npz", steps=steps)
    stored = list(datasets.Dataset.from_dict({"steps": steps})["steps"])
    for copy in [np.load(tmp_path / "one.npy"), np.load(tmp_path / "all.npz")["steps"], stored]:
        np.testing.assert_array_equal(copy, [4, np.nan])


def test_tables_have_nulls_and_agree_with_the_rows(solver):
    boards = [FOUR, SOLVED, UNSOLVABLE, INVALID]
    result = solver.solve(
        boards, moves=True, best_moves=True, all_solutions=True, stats=True, check=False
    )
    scores = solver.verify(boards, ["LU", "", "?", ""], stats=True, check=False)
    for each, name in [(result, "outcome"), (scores, "verdict")]:
        rows = [row._asdict() | {name: str(getattr(row, name))} for row in each]
        frame = each.to_pandas().drop(columns="solved", errors="ignore").astype(object)
        assert frame.where(frame.notna(), None).to_dict("records") == rows
        assert each.to_arrow().select(list(rows[0])).to_pylist() == rows
    assert result.to_arrow()["steps"].to_pylist() == [4, 0, None, None]
    assert scores.to_pandas()["solved"].tolist() == [False, True, False, False]


def test_a_table_has_one_schema_whatever_is_missing():
    results = [slidesolve.solve(boards, moves=True) for boards in ([FOUR], [UNSOLVABLE], [])]
    assert len({result.to_arrow().schema for result in results}) == 1
    assert len({tuple(result.to_pandas().dtypes) for result in results}) == 1
    assert results[0].to_arrow().column_names == [
        "outcome",
        "steps",
        "lower_bound",
        "moves",
        "detail",
    ]


def test_generated_boards_keep_their_shape_through_parquet(tmp_path):
    made, path = slidesolve.generate(50, width=4, height=2, steps=(3, 9)), tmp_path / "made"
    for write in [
        lambda: pq.write_table(made.to_arrow(), path),
        lambda: made.to_pandas().to_parquet(path),
    ]:
        write()
        for table in [pq.read_table(path), pd.read_parquet(path)]:
            assert slidesolve.solve(table["tiles"]).steps.tolist() == made.steps.tolist()
