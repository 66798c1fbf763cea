"""Results as Arrow tables and pandas frames, with nulls for whatever is missing.

A column's type never depends on its values, so that the chunks of a job have one schema.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa
    from numpy.typing import NDArray

    from ._rows import Code


class Numbers(NamedTuple):
    """Integers or booleans, or floats that stand for integers with NaN for none."""

    values: NDArray[Any]
    integers: str = "int32"

    def _split(self) -> tuple[NDArray[Any], NDArray[np.bool_]]:
        if self.values.dtype.kind != "f":
            return self.values, np.zeros(len(self.values), np.bool_)
        return np.nan_to_num(self.values).astype(self.integers), np.isnan(self.values)

    def to_arrow(self) -> Any:
        import pyarrow as pa

        values, missing = self._split()
        return pa.array(values, mask=missing)

    def to_pandas(self) -> Any:
        import pandas as pd

        is_boolean = self.values.dtype == np.bool_
        return self.values if is_boolean else pd.arrays.IntegerArray(*self._split())


class Names(NamedTuple):
    """Outcomes or verdicts."""

    codes: NDArray[np.uint8]
    kind: type[Code]

    def _split(self) -> tuple[NDArray[np.int8], list[str]]:
        return self.codes.astype(np.int8) - 1, [str(code) for code in self.kind]

    def to_numpy(self) -> NDArray[np.str_]:
        indexes, names = self._split()
        return np.array(names)[indexes]

    def to_arrow(self) -> Any:
        import pyarrow as pa

        indexes, names = self._split()
        return pa.array(names).take(indexes)

    def to_pandas(self) -> Any:
        import pandas as pd

        indexes, names = self._split()
        return pd.Categorical.from_codes(indexes, pd.Index(names))


class Texts(NamedTuple):
    """Strings, with None for none."""

    values: list[str | None]

    @staticmethod
    def of_moves(moves: list[str], steps: NDArray[Any]) -> Texts:
        """Only a board at its goal has no moves. Any other empty string is a missing one."""
        values: list[str | None] = [text or None for text in moves]
        for index in np.flatnonzero(steps == 0):
            values[index] = ""
        return Texts(values)

    @staticmethod
    def of_details(details: dict[int, str], count: int) -> Texts:
        values: list[str | None] = [None] * count
        for index, detail in details.items():
            values[index] = detail
        return Texts(values)

    def to_arrow(self) -> Any:
        import pyarrow as pa

        return pa.array(self.values, pa.string())

    def to_pandas(self) -> Any:
        import pandas as pd

        return pd.array(self.values, "string")


class Lists(NamedTuple):
    """Lists of strings, with None for none."""

    values: list[list[str] | None]

    def to_arrow(self) -> Any:
        import pyarrow as pa

        return pa.array(self.values, pa.list_(pa.string()))

    def to_pandas(self) -> Any:
        return self.values


class Grids(NamedTuple):
    """Boards of shape (n, height, width), each as a list of its rows."""

    boards: NDArray[np.uint8]

    def to_arrow(self) -> Any:
        import pyarrow as pa

        _, height, width = self.boards.shape
        rows = pa.FixedSizeListArray.from_arrays(pa.array(self.boards.ravel()), width)
        return pa.FixedSizeListArray.from_arrays(rows, height)

    def to_pandas(self) -> Any:
        return self.boards.tolist()


Columns = dict[str, Numbers | Names | Texts | Lists | Grids]


def numbers(**columns: NDArray[Any] | None) -> Columns:
    """Those of the columns that were asked for."""
    return {name: Numbers(values) for name, values in columns.items() if values is not None}


def to_arrow(columns: Columns) -> pa.Table:
    import pyarrow as pa

    return pa.table({name: column.to_arrow() for name, column in columns.items()})


def to_pandas(columns: Columns, index: pd.Index[Any] | None) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame({name: column.to_pandas() for name, column in columns.items()}, index)
