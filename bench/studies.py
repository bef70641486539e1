"""Times the exact theory, and what sweeps, curves and --decompose add to one run."""

import tempfile
from collections.abc import Callable, Iterator

import numpy as np

from figures import RAND, Figure, median, ratio, report, simulating, whole_command
from tables import standard_table


def theory() -> Iterator[Figure]:
    def seconds(name: str, arguments: str, at_most: float) -> Figure:
        return Figure(f"{name}: seconds", median(whole_command(arguments), 3), at_most=at_most)

    far = "predict --steps 1e9"
    yield seconds("predict, d = 1,000, T = 1e9", f"{far} --dim 1000 --risks-only", 0.1)
    yield seconds("predict, d = 1e6, T = 1e9", f"{far} --dim 1e6", 10)
    yield seconds("plan --samples 1e6, d = 1e6", "plan --samples 1e6 --dim 1e6", 10)
    with tempfile.NamedTemporaryFile(suffix=".npy") as table:
        np.save(table.name, standard_table(2000, 64))
        yield seconds("predict, 2,000 × 64 table, T = 1e9", f"{far} --data {table.name}", 3)
    yield seconds("predict, RAND table", f"predict {RAND}", 0.3)
    yield seconds("plan --samples 1e5, RAND table", f"plan {RAND} --samples 1e5", 5)
    yield seconds("plan --risk 0.01, RAND table", f"plan {RAND} --risk 0.01", 5)


def one_pass() -> Iterator[Figure]:
    def cost(dim: int, steps: int, options: str) -> float:
        run = f"--dim {dim} --steps {steps} --chains {2**32 // (dim * steps)}"
        return ratio(simulating(f"{run} {options}"), simulating(run))

    sweep = "--step-size " + ",".join(f"{share}%" for share in range(2, 34, 2))
    for dim in (16, 64):
        yield Figure(
            f"d = {dim}, in single runs: 16 step sizes", cost(dim, 10**4, sweep), at_most=5
        )
        yield Figure("  50 horizons up to 1e5", cost(dim, 10**5, "--curve 50"), at_most=1.3)
        yield Figure("  --decompose", cost(dim, 10**4, "--decompose"), at_most=1.5)
        yield Figure("  --decompose, where the bias needs f64", cost(dim, 10**5, "--decompose"))


def long_curves() -> Iterator[Figure]:
    def curve(horizons: int) -> Callable[[], float]:
        return simulating(f"--dim 16 --steps 1e5 --chains 1024 --curve {horizons}")

    yield Figure("10,000 horizons over 2,500", ratio(curve(10_000), curve(2500)), at_most=4)


if __name__ == "__main__":
    report(__doc__, theory, one_pass, long_curves)
