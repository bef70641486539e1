"""Times `sgdsim inspect` on tables of a million rows.

Reading alone is timed on a file whose last cell is a word, which ends the program once it has
parsed all the others. Every other time covers the whole command, with the factorisation and the
problem's constants.
"""

import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from figures import PROGRAM, Figure, calling, median, peak_megabytes, ratio, report, whole_command

ROWS = 1_000_000


def read_until_refused(path: Path) -> None:
    command = [str(PROGRAM), "inspect", "--data", str(path)]
    message = subprocess.run(command, check=False, capture_output=True, text=True).stderr
    if f"line {ROWS + 1}," not in message:
        raise RuntimeError(f"expected a refusal of the last line, not: {message}")


def tenfold_cost(whole: Path, tenth: Path) -> float:
    return ratio(whole_command(f"inspect --data {whole}"), whole_command(f"inspect --data {tenth}"))


def csv() -> Iterator[Figure]:
    normals = np.random.default_rng(0).normal(size=(ROWS // 10, 17))
    with tempfile.TemporaryDirectory() as folder:
        tenth, whole, spoiled = (Path(folder, f"{name}.csv") for name in ("a", "b", "c"))
        for name, form in {"17 digits": "%.17g", "4 decimals": "%.4f", "integers": "%d"}.items():
            np.savetxt(tenth, 5 * normals, fmt=form, delimiter=",")
            whole.write_bytes(10 * tenth.read_bytes())
            spoiled.write_bytes(whole.read_bytes() + 16 * b"0," + b"end")
            ours = calling(partial(read_until_refused, spoiled))
            pandas = calling(partial(pd.read_csv, whole, header=None))
            yield Figure(f"17 columns of {name}: pandas' time over ours", ratio(pandas, ours), 1)
            yield Figure("  inspect, over a tenth's time", tenfold_cost(whole, tenth), at_most=12)


def libsvm() -> Iterator[Figure]:
    normals = np.random.default_rng(0).normal(size=(ROWS // 10, 4))
    forms = {"svm": "%.5f 1:%.5f 2:%.5f 3:%.5f", "csv": "%.5f,%.5f,%.5f,%.5f"}
    with tempfile.TemporaryDirectory() as folder:
        for name, form in forms.items():
            path = Path(folder, name)
            np.savetxt(path, normals, fmt=form)
            path.write_bytes(10 * path.read_bytes())
        ours, text = (whole_command(f"inspect --data {folder}/{name}") for name in forms)
        yield Figure(
            "LIBSVM of 3 features: inspect, over CSV's time", ratio(ours, text), at_most=1.5
        )


def npy() -> Iterator[Figure]:
    table = np.random.default_rng(0).normal(size=(ROWS, 65))
    with tempfile.TemporaryDirectory() as folder:
        tenth, whole = Path(folder, "a.npy"), Path(folder, "b.npy")
        np.save(whole, table)
        np.save(tenth, table[: ROWS // 10])
        inspect = f"inspect --data {whole}"
        yield Figure(".npy of 64 features: seconds", median(whole_command(inspect), 3), at_most=10)
        yield Figure("  over a tenth's time", tenfold_cost(whole, tenth), at_most=12)
        memory = peak_megabytes(inspect) * 1e6 / table.nbytes
        yield Figure("  peak memory over the table's size", memory, at_most=2.5)


if __name__ == "__main__":
    report(__doc__, csv, libsvm, npy)
