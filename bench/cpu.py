"""Measures the CPU back end away from the grid: every size, instruction sets, threads, start-up."""

import subprocess
from collections.abc import Callable, Iterator
from functools import partial

from figures import RAND, Figure, median, ratio, report, sgdsim, simulating, whole_command

GRID = (4, 16, 64, 256)


def coordinates_per_second(dim: int, problem: str) -> float:
    # Long enough that the d x d reduction at the end takes a small part.
    steps = max(2_000_000 // dim, 16 * dim)
    result = sgdsim(f"bench --dim {dim} {problem} --chains 256 --steps {steps}")
    return dim * float(result["bench"]["cells"][0]["chain_steps_per_second"])


def worst_size(name: str, problem: str, *large: int) -> Iterator[Figure]:
    rate = partial(coordinates_per_second, problem=problem)
    on_grid = {dim: median(partial(rate, dim)) for dim in GRID}

    def share(dim: int) -> float:
        return rate(dim) / on_grid[min(GRID, key=lambda size: abs(size - dim))]

    # One short run may have been disturbed, so the worst few are measured again.
    suspects = sorted(range(4, 301), key=share)[:8]
    least, dim = min((median(partial(share, dim)), dim) for dim in suspects)
    yield Figure(f"{name}, d = 4 to 300: worst share of the grid's rate (d = {dim})", least, 0.6)
    for dim in large:
        yield Figure(f"  d = {dim:,}", share(dim), at_least=0.6)


def gaussian_sizes() -> Iterator[Figure]:
    return worst_size("gaussian", "", 1000, 4096)


def table_sizes() -> Iterator[Figure]:
    return worst_size("4,096 rows", "--rows 4096", 1000)


def rate(arguments: str, launcher: str = "") -> Callable[[], float]:
    return lambda: float(
        sgdsim(f"bench {arguments}", launcher)["bench"]["cells"][0]["chain_steps_per_second"]
    )


def hardware() -> Iterator[Figure]:
    for name, problem in {"gaussian": "--dim 16", "table": "--dim 64 --rows 4096"}.items():
        job = f"{problem} --chains 4096 --steps 2e4"
        avx2, avx512 = (rate(job, f"env SGDSIM_CPU_ISA={isa}") for isa in ("AVX2", "AVX-512"))
        yield Figure(f"{name}: AVX2's rate over AVX-512's", ratio(avx2, avx512), at_least=0.4)
        two, one = (rate(f"{job} --threads {threads}") for threads in (2, 1))
        yield Figure(f"{name}: two threads over one", ratio(two, one), at_least=1.8)


def small_jobs() -> Iterator[Figure]:
    long_chains = simulating("--dim 16 --chains 5000 --steps 1e5")
    short_chains = simulating("--dim 16 --chains 1e7 --steps 50")
    share = ratio(long_chains, short_chains)
    yield Figure("1e7 chains of 50 steps: share of the long chains' rate", share, at_least=0.5)
    small = median(whole_command("run --dim 8 --steps 100"), 21)
    yield Figure("a small run, from start to exit, in ms", 1000 * small, at_most=50)


def sharing() -> Iterator[Figure]:
    curve = f"{RAND} --curve 300"
    two, one = (simulating(f"{curve} --threads {n}", "taskset -c 0,1") for n in (2, 1))
    with subprocess.Popen(["taskset", "-c", "0,1", "sh", "-c", "while :; do :; done"]) as busy:
        try:
            share = ratio(two, one)
        finally:
            busy.kill()
    yield Figure("beside a busy loop: two threads' time over one's", share, at_most=1.2)


if __name__ == "__main__":
    report(__doc__, gaussian_sizes, table_sizes, hardware, small_jobs, sharing)
