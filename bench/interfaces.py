"""Times the same commands through the program, C++ and Python, on inputs of every size.

This needs the package on the path: PYTHONPATH=build/python.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

import sgdsim
from figures import ROOT, Figure, calling, median, ratio, report, whole_command


def arguments(command: str, options: dict[str, Any]) -> str:
    flags = (f"--{name.replace('_', '-')}={value}" for name, value in options.items())
    return " ".join([command, *flags])


def in_cpp(command: str, options: dict[str, Any]) -> Callable[[], float]:
    words = [str(ROOT / "build/bench/time_command"), *arguments(command, options).split()]
    return lambda: float(subprocess.check_output(words))


def in_python(command: str, options: dict[str, Any]) -> Callable[[], float]:
    return calling(partial(getattr(sgdsim, command), **options))


def overhead() -> Iterator[Figure]:
    def python(code: str) -> float:
        return median(calling(partial(subprocess.run, [sys.executable, "-c", code], check=True)))

    def cost(command: str, **options: Any) -> float:
        return ratio(in_python(command, options), in_cpp(command, options))

    yield Figure("import sgdsim: seconds", python("import sgdsim") - python(""), at_most=0.3)
    run = cost("run", dim=16, steps=100_000)
    yield Figure("a run of about a second: Python's time over C++'s", run, at_most=1.05)
    curve = cost("predict", dim=1000, steps=10**6, curve=1000)
    yield Figure("  a result with a million coefficients", curve, at_most=1.3)

    frame = pd.DataFrame(np.random.default_rng(0).random((500_000, 200), np.float32))
    frame = frame.add_prefix("x")
    chosen = ["x3", "x50", "x199"]
    every = in_python("inspect", {"data": frame, "features": chosen[:2], "target": chosen[2]})
    few = in_python("inspect", {"data": frame[chosen], "target": chosen[2]})
    yield Figure("3 of a frame's 200 columns, over those alone", ratio(every, few), at_most=1.5)


def problems(folder: str) -> Iterator[tuple[str, dict[str, Any]]]:
    random = np.random.default_rng(0)
    for rows, dim in ((50, 3), (200_000, 37), (3000, 150)):
        mixing = np.eye(dim + 1) + random.normal(size=(dim + 1, dim + 1)) / dim
        np.save(f"{folder}/table.npy", random.standard_t(8, (rows, dim + 1)) @ mixing)
        yield f"{rows:,} × {dim}", {"data": f"{folder}/table.npy"}
    for dim in (3, 700):
        yield f"d = {dim}", {"dim": dim, "spectrum": "power:1.5"}


def commands() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        for name, problem in problems(folder):
            short: dict[str, Any] = {"step_size": "0.5/R2", "steps": 20}
            sgdsim.run(**problem, **short, save_chains=True, out=f"{folder}/short")
            own: dict[str, dict[str, Any]] = {
                "inspect": {},
                "predict": {},
                "bounds": {},
                "plan": {"samples": 10**6},
                "run": {},
                "check": {**short, "last": f"{folder}/short/last.npy"},
            }
            for command, more in own.items():
                options = {**problem, **more}
                program = median(whole_command(arguments(command, options)), 3)
                cpp = median(in_cpp(command, options), 3)
                label = f"{command}, {name}: program {program:.3g} s, C++ {cpp:.3g} s, Python"
                yield Figure(label, median(in_python(command, options), 3))


if __name__ == "__main__":
    report(__doc__, overhead, commands)
