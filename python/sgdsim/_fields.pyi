"""The fields of a result, as in its JSON: None for null, and absent if not asked for."""

from collections import UserList
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Verdict: TypeAlias = Literal["pass", "fail", "inconclusive", "unstable"]

class Data:
    name: str
    target: str
    left_out: list[str]
    dropped_rows: int
    has_intercept: bool

class Problem:
    dim: int
    rank: int
    rows: int | None
    features: list[str]
    optimum: Array
    trace_h: float
    mu: float
    lambda_max: float
    r2: float
    sigma2_mle: float
    rho_misspec: float | None
    max_step_size: float
    data: Data | None

class Coefficient:
    name: str
    optimum: float
    bias: float
    sgd_sd: float
    sandwich_se: float
    data_se: float | None

class _Spread:
    risk: float
    covariance: Array
    covariance_diagonal: Array

class ExactEstimate(_Spread):
    bias: float
    variance: float
    cross: float
    mean: Array

class ExactStationary(_Spread):
    trace: float

class Exact:
    last: ExactEstimate
    average: ExactEstimate
    stationary: ExactStationary | None

class SimulatedEstimate(_Spread):
    risk_se: float
    bias: float
    bias_se: float
    variance: float
    variance_se: float
    mean: Array

class SimulatedStationary(_Spread):
    risk_se: float
    trace: float
    trace_se: float

class SimulatedMle:
    risk: float
    risk_se: float
    singular_chains: int

class Simulated:
    chains: int
    diverged_chains: int
    last: SimulatedEstimate
    average: SimulatedEstimate
    stationary: SimulatedStationary
    mle: SimulatedMle

class Point:
    step_size: float
    steps: int
    samples: int
    tail_start: int
    batch: int
    stable: bool
    max_step_size: float
    coefficients: UserList[Coefficient]
    theorem1: float | None
    minimax_rate: float
    exact: Exact
    simulated: Simulated
    verdict: Verdict
    reason: str

class Timing:
    backend: str
    device: str
    architecture: str
    backend_reason: str
    precision: str
    threads: int
    ranks: int
    seconds: float
    chain_steps_per_second: float
    stopped_by: str

class Statement:
    name: str
    claim: str
    value: float | None
    bound: float | None
    simulated: float | None
    simulated_se: float | None
    holds: bool | None

class Recipe:
    step_size: float
    steps: int
    tail_start: int
    batch: int
    samples: int
    risk: float

class Plan(Recipe):
    safe: Recipe | None
    paper: Recipe | None
    theorem1_samples: int | None
    recommend_safe: bool
    reached: bool
    reason: str

class BenchCell:
    name: str
    precision: str
    dim: int
    rows: int | None
    chains: int
    steps: int
    chain_steps_per_second: float | None
    spread: float | None
    normals_per_second: float | None
    bytes_per_second: float | None
    share_of_ceiling: float | None
    ratio_to_baseline: float | None
    verdict: Verdict

class Bench:
    backend: str
    device: str
    architecture: str
    build: str
    threads: int
    cells: list[BenchCell]

class Device:
    backend: str
    index: int
    name: str
    architecture: str
    threads: int
    memory_bytes: int

class Devices:
    format: int
    version: str
    command: str
    available: list[Device]
    why_no_cuda: str
