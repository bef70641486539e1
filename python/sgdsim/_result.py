"""Results: the JSON's fields as attributes, with NumPy arrays."""

from __future__ import annotations

import csv
import json
import os
from collections import UserList
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _core
from ._messages import errors_in_keywords

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from . import _fields, _options
    from .plots import Kind

    Matrices = Mapping[tuple[int, str], _fields.Array]


class Record(SimpleNamespace):
    """One object of the JSON. vars() gives its fields as a dict."""


class _Deferred(UserList[Any]):
    """A list, or a function that makes the list when it is first used."""

    def __init__(self, items: Iterable[Any] | Callable[[], Iterable[Any]] = ()) -> None:
        self._items = items if callable(items) else list(items)

    @cached_property
    def data(self) -> list[Any]:  # type: ignore[override]
        return list(self._items() if callable(self._items) else self._items)

    def __copy__(self) -> list[Any]:  # type: ignore[override]
        return list(self.data)

    def __reduce__(self) -> tuple[type[list[Any]], tuple[list[Any]]]:
        return list, (self.data,)


def _cell(column: str, text: str) -> object:
    """A cell of points.csv, exactly: older pandas would read its last digit wrongly."""
    return text if column == "verdict" else json.loads(text or "NaN")


class Result:
    """What a command found. Its attributes are the fields of the program's JSON."""

    format: int
    version: str
    command: str
    problem: _fields.Problem
    settings: Record
    warnings: list[str]
    points: list[_fields.Point]
    timing: _fields.Timing
    statements: list[_fields.Statement]
    plan: _fields.Plan
    bench: _fields.Bench

    def __init__(self, native: _core.Result, text: str | None = None) -> None:
        self._native = native
        self._json = text
        vars(self).update(vars(native.fields(Record)))
        for number, one in enumerate(getattr(self, "points", [])):
            one.coefficients = _Deferred(partial(native.coefficients, Record, number))
        for (point, name), matrix in native.matrices().items():
            witness, estimate, field = name.split("_")
            owner = getattr(getattr(self.points[point], witness), estimate)
            vars(owner).setdefault(field, matrix)

    def __repr__(self) -> str:
        return self._native.report().rstrip()

    def __reduce__(self) -> tuple[Callable[..., Result], tuple[str, Matrices]]:
        return _restore, (self.to_json(), self._native.matrices())

    def to_json(self) -> str:
        """The text that --json prints."""
        return self._json or self._native.to_json()

    def to_frame(self) -> pd.DataFrame:
        """A row for each point; or each statement, plan, benchmark or (from inspect) feature."""
        import pandas as pd

        if self.command == "inspect":
            if not self.problem.features:
                raise _core.InvalidInput(
                    "this result has no row for each feature, since risks_only was given or is "
                    "implied by so many features; its constants are in vars(result.problem)"
                )
            optimum = getattr(self.problem, "optimum", None)
            return pd.DataFrame({"feature": self.problem.features, "optimum": optimum})
        if self.command == "plan":
            recipes = {"best": self.plan, "safe": self.plan.safe, "paper": self.plan.paper}
            rows = {name: vars(recipe) for name, recipe in recipes.items() if recipe}
            columns = ["step_size", "steps", "tail_start", "batch", "samples", "risk"]
            return pd.DataFrame.from_dict(rows, orient="index")[columns]
        if self.command == "bounds":
            return pd.DataFrame(map(vars, self.statements)).set_index("name")
        if self.command == "bench":
            return pd.DataFrame(map(vars, self.bench.cells))
        table = csv.DictReader(self._native.points_csv().splitlines())
        return pd.DataFrame({key: _cell(key, text) for key, text in row.items()} for row in table)

    def save(self, folder: _options.Path) -> None:
        """Writes the folder that `out` does: result.json, points.csv and every matrix."""
        with errors_in_keywords():
            self._native.save(os.path.expanduser(folder))

    def plot(self, kind: Kind | None = None, *, estimate: str | None = None) -> Figure:
        """A Matplotlib figure, by default of the kind that fits. See sgdsim.plots.plot."""
        from .plots import plot

        return plot(self, kind, estimate=estimate)


def _restore(text: str, matrices: Matrices) -> Result:
    """Stored pickles call this by name."""
    native, version = _core.restore(text, matrices)
    result = Result(native, text)
    result.version = version
    return result


def load(path: _options.Path) -> Result:
    """Opens what save(), --out or --json wrote: a folder, or a JSON file."""
    path = Path(os.path.expanduser(path))
    file = path / "result.json" if path.is_dir() else path
    try:
        saved = file.parent.glob("points/*/*_covariance.npy") if file.name == "result.json" else []
        matrices = {(int(npy.parent.name), npy.stem): np.load(npy, mmap_mode="r") for npy in saved}
        return _restore(file.read_text(encoding="utf-8-sig"), matrices)
    except (ValueError, EOFError) as error:
        raise _core.InvalidInput(
            f"{file} is not a result of sgdsim: {error}; give what save(), --out or --json wrote"
        ) from None
