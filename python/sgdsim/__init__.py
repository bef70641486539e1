"""SGD on least squares: simulated, solved exactly, and each checked against the other.

Each command of the sgdsim program is a function here, with its options as keywords:

    result = sgdsim.run(data=frame, target="mdvis", standardize=True, intercept=True)
    result.points[0].exact.average.risk
"""

import importlib
import os
from typing import TYPE_CHECKING

from . import _core
from ._commands import NoPass, bench, bounds, check, devices, inspect, plan, predict, run
from ._core import InvalidInput, ResourceFailure
from ._result import Result, load

__all__ = [
    "InvalidInput",
    "NoPass",
    "ResourceFailure",
    "Result",
    "bench",
    "bounds",
    "check",
    "devices",
    "inspect",
    "load",
    "plan",
    "predict",
    "run",
]
__version__ = _core.version()

if TYPE_CHECKING:
    from . import plots as plots
else:

    def __getattr__(name: str) -> object:
        """Imports `plots` on first use, since Matplotlib is slow to load."""
        if name != "plots":
            raise AttributeError(f"module 'sgdsim' has no attribute '{name}'")
        return importlib.import_module(".plots", __name__)


# A forked child has none of the pool's threads, and would not know to start its own.
os.register_at_fork(before=_core.release_threads)
