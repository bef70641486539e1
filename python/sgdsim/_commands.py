"""The program's commands, as functions."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from inspect import Parameter, Signature, cleandoc
from typing import TYPE_CHECKING, Any, TypeVar

from . import _core
from ._inputs import Inputs
from ._messages import as_keywords, errors_in_keywords
from ._progress import ProgressBar
from ._result import Record, Result

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from . import _options
    from ._fields import Devices

    Function = TypeVar("Function", bound=Callable[..., Result])

_OWN_OPTIONS = [
    ("config", "", "The same options from a TOML file; keywords win"),
    ("progress", "", "Whether a long run shows a bar; else only on a terminal or in a notebook"),
]
_OWN_HELP = {"require_pass": "Raise NoPass on any verdict but pass"}


class NoPass(AssertionError):
    """With require_pass=True, a verdict was not `pass`. Its `result` has the details."""

    result: Result


def _require_pass(result: Result) -> None:
    judged = result.bench.cells if result.command == "bench" else result.points
    for item in judged:
        if item.verdict != "pass":
            error = NoPass(as_keywords(f"{item.verdict}: {getattr(item, 'reason', item)}"))
            error.result = result
            raise error


def _call(command: _core.Command, options: Mapping[str, Any]) -> Result:
    keywords = dict(options)
    bar = ProgressBar(keywords.pop("progress", None))
    inputs = Inputs(keywords)
    try:
        with errors_in_keywords():
            native = _core.call(command, inputs.settings, inputs.tables, inputs.config, bar.update)
    finally:
        bar.close()
    result = Result(native)
    if getattr(result.settings, "require_pass", False):
        _require_pass(result)
    return result


def _documented(function: Function) -> Function:
    """Lists the command's options in its signature and help, for completion in a notebook."""
    options = _core.options_taken_by(_core.Command[function.__name__]) + _OWN_OPTIONS
    keywords = [Parameter(name, Parameter.KEYWORD_ONLY, default=None) for name, _, _ in options]
    vars(function)["__signature__"] = Signature(keywords, return_annotation=Result)
    lines = [
        f"{name}: {_OWN_HELP.get(name) or as_keywords(text)}"
        + (f" (default {default})" if default else "")
        for name, default, text in options
    ]
    function.__doc__ = "\n".join([cleandoc(function.__doc__ or ""), "", *lines])
    return function


@_documented
def run(**options: Unpack[_options.RunOptions]) -> Result:
    """Simulates the chains, solves the theory, and checks one against the other."""
    return _call(_core.Command.run, options)


@_documented
def predict(**options: Unpack[_options.PredictOptions]) -> Result:
    """The figures of `run`, from the exact theory alone."""
    return _call(_core.Command.predict, options)


@_documented
def inspect(**options: Unpack[_options.InspectOptions]) -> Result:
    """The problem's constants and its stability limit."""
    return _call(_core.Command.inspect, options)


@_documented
def bounds(**options: Unpack[_options.BoundsOptions]) -> Result:
    """Each statement of the paper beside its exact value."""
    return _call(_core.Command.bounds, options)


@_documented
def plan(**options: Unpack[_options.PlanOptions]) -> Result:
    """The best step and window for `samples`, or the fewest samples that reach `risk`."""
    return _call(_core.Command.plan, options)


@_documented
def check(**options: Unpack[_options.CheckOptions]) -> Result:
    """The verdict on your own SGD code's weights: `last`, `average` or both, a row for each run."""
    return _call(_core.Command.check, options)


@_documented
def bench(**options: Unpack[_options.BenchOptions]) -> Result:
    """Times the standard grid, or the one problem given."""
    if isinstance(options.get("baseline"), Result):
        raise _core.InvalidInput(
            "baseline cannot be a Result; save() it, and give the path of its result.json"
        )
    return _call(_core.Command.bench, options)


def devices() -> Devices:
    """What can run on this machine."""
    return _core.devices(Record)
