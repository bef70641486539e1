"""Tables in memory. The core chooses their columns, and only those are looked at."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ._core import InvalidInput

if TYPE_CHECKING:
    from numpy.typing import NDArray

_MOST_LISTED = 24


def row_labels(values: object) -> Any:
    """The index of a pandas object, or None."""
    index = getattr(values, "index", None)
    return index if hasattr(index, "equals") else None


def column_names(table: Any) -> list[Any] | None:
    """Of a mapping, a structured array or any library's data frame."""
    if isinstance(table, Mapping):
        return list(table)
    names = getattr(getattr(table, "dtype", None), "names", None)
    names = getattr(table, "column_names", getattr(table, "columns", names))
    return None if names is None else list(names)


def _require_one_order(whose: str, parts: Iterable[object]) -> None:
    """Rows are matched by position, which pairs them wrongly if one part was shuffled."""
    indexes = [index for index in map(row_labels, parts) if index is not None]
    if any(not index.equals(indexes[0]) and set(index) == set(indexes[0]) for index in indexes[1:]):
        raise InvalidInput(
            f"{whose} have the same row labels in different orders; align them with reindex(), "
            "or give .to_numpy() to match rows by position"
        )


def _numbers(values: Any) -> NDArray[Any] | None:
    """Not copied if they are plain numbers. None for text, dates and complex numbers."""
    try:
        array = np.asanyarray(values)
        if array.dtype.kind in "biuf" and not np.ma.is_masked(array):
            return np.asarray(array)
        if array.dtype.kind in "cmM":
            return None
        if array.dtype.kind == "O" and (pandas := sys.modules.get("pandas")):
            array = array.copy()
            array[pandas.isna(array)] = np.nan
        doubles: NDArray[Any] = np.ma.filled(array.astype(float), np.nan)
    except (TypeError, ValueError):
        return None
    return doubles


@dataclass(frozen=True)
class Table:
    names: list[str]
    rows: int
    columns: int
    column: Callable[[int], Any]

    def numbers(self, chosen: Sequence[int]) -> list[NDArray[Any]]:
        """A flat array for each of these columns. The core reads `rows` cells from each."""
        arrays, refused = [], []
        for place in chosen:
            array = _numbers(self.column(place))
            name = f"'{self.names[place]}'" if self.names else f"column {place + 1}"
            if array is None:
                refused.append(name)
            elif array.shape == (self.rows,):
                arrays.append(array)
            else:
                raise InvalidInput(f"{name} has the shape {array.shape}; give flat columns")
        if refused:
            listed = ", ".join(refused[:_MOST_LISTED] + ["..."] * (len(refused) > _MOST_LISTED))
            raise InvalidInput(f"not numbers: {listed}; encode each such column, or ignore it")
        return arrays


def _from_array(option: str, table: Any) -> Table:
    try:
        array = table if np.ma.isMaskedArray(table) else np.asarray(table)
    except (TypeError, ValueError):
        array = None
    if array is None or array.ndim not in (1, 2):
        raise InvalidInput(
            f"{option} is not a table of real numbers; give a path, a DataFrame or a dense array "
            "with two axes"
        )
    cells = array if array.ndim == 2 else array[:, None]
    return Table([], cells.shape[0], cells.shape[1], lambda place: cells[:, place])


def table_of(option: str, table: Any) -> Table:
    keys = column_names(table)
    if keys is None:
        return _from_array(option, table)
    names = [str(key) for key in keys]
    if hasattr(table, "iloc"):  # pandas allows a name twice.
        return Table(names, len(table), len(names), lambda place: table.iloc[:, place])
    columns = [table[key] for key in keys]
    try:
        (rows,) = {len(column) for column in columns}
    except (TypeError, ValueError):
        raise InvalidInput(f"{option} needs one or more flat columns, all of one length") from None
    _require_one_order(f"the columns of {option}", columns)
    return Table(names, rows, len(names), columns.__getitem__)


def table_of_pair(pair: tuple[Any, ...]) -> Table:
    """(X, y) as one table, with y last and under a name of its own."""
    if len(pair) != 2:
        raise InvalidInput(f"data is a tuple of {len(pair)}; give (X, y), or rows as a list")
    x, y = table_of("X", pair[0]), table_of("y", pair[1])
    if (y.rows, y.columns) != (x.rows, 1):
        raise InvalidInput(
            f"X has {x.rows:,} rows and y has the shape {np.shape(pair[1])}; give one y for "
            "each row"
        )
    x_parts = pair[0].values() if isinstance(pair[0], Mapping) else [pair[0]]
    _require_one_order("X and y", [pair[1], *x_parts])
    names = x.names or [f"x{number}" for number in range(1, x.columns + 1)]
    label = str(getattr(pair[1], "name", None) or "y")
    while label in names:
        label += "_"

    def column(place: int) -> Any:
        return x.column(place) if place < x.columns else y.column(0)

    return Table([*names, label], x.rows, x.columns + 1, column)
