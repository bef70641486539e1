"""Python's values as the core takes them: the command line's text, vectors and tables."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Set
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from ._core import InvalidInput
from ._tables import Table, column_names, row_labels, table_of, table_of_pair

if TYPE_CHECKING:
    from ._fields import Array

_TABLE_OPTIONS = ("data", "covariance", "last", "average")
_COLUMN_OPTIONS = ("target", "features", "ignore")
_VECTOR_OPTIONS = ("spectrum", "optimum", "noise_growth", "start")


def _word(value: object) -> str:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    return repr(float(value)) if isinstance(value, np.floating) else str(value)


def _list(option: str, values: Any) -> list[str] | Array:
    _require_positions(option, values)
    if option in _VECTOR_OPTIONS:
        with suppress(TypeError, ValueError):
            array = np.asanyarray(values)
            if array.ndim == 1 and array.dtype.kind in "iuf":
                return np.ascontiguousarray(np.ma.filled(array.astype(float), np.nan))
    return [_word(item) for item in values]


def _setting(option: str, value: Any) -> str | list[str] | Array:
    if isinstance(value, str) or not isinstance(value, Iterable) or getattr(value, "ndim", 1) == 0:
        return _word(value) if option in _COLUMN_OPTIONS else os.path.expanduser(_word(value))
    items = _list(option, value)
    if len(items) == 0 and option != "ignore":
        raise InvalidInput(f"{option} is an empty list; give a value, or leave it out")
    return items


def _require_positions(option: str, values: object) -> None:
    """A list is read by position, so labels that say otherwise would be lost."""
    is_vector = option in _VECTOR_OPTIONS
    if column_names(values) is not None or (is_vector and isinstance(values, Set)):
        raise InvalidInput(f"{option} cannot be a {type(values).__name__}; give a list or an array")
    index = row_labels(values) if is_vector else None
    if index is not None and not (index.dtype.kind in "iu" and index.is_monotonic_increasing):
        raise InvalidInput(
            f"{option} is read by position, not by its labels; put it in the order of the "
            "features, and give its .to_numpy()"
        )


class Inputs:
    """A call's keywords, sorted into `settings`, `tables` and `config`."""

    def __init__(self, keywords: Mapping[str, Any]) -> None:
        self.settings: dict[str, str | list[str] | Array] = {}
        self.tables: dict[str, Table] = {}
        self.config: str | None = None
        for name, value in keywords.items():
            if value is None:
                continue
            if name == "config":
                self.config = os.path.expanduser(value)
            elif name not in _TABLE_OPTIONS or isinstance(value, str | os.PathLike):
                self.settings[name] = _setting(name, value)
            elif name == "data" and isinstance(value, tuple):
                self.tables[name] = table_of_pair(value)
                if keywords.get("target") is not None:
                    raise InvalidInput("target does not go with data=(X, y); leave it out")
                self.settings["target"] = self.tables[name].names[-1]
            else:
                self.tables[name] = table_of(name, value)
