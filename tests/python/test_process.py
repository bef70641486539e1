"""What the package does to the process that imports it."""

import os
import platform
import shutil

import pytest

CASE_1 = """
    import sgdsim
    options = dict(data=[[1, 0]], start=1, step_size=0.5, steps=2, tail_start=0, chains=4)
    result = sgdsim.run(**options)
    assert result.points[0].simulated.average.mean.tolist() == [0.75]
"""


@pytest.mark.parametrize("progress", [False, True])
def test_ctrl_c_stops_an_endless_run_and_the_next_call_works(python, progress):
    process = python(f"""
        import os, signal, threading
        import sgdsim
        signal.signal(signal.SIGINT, signal.default_int_handler)
        table = [[1, 0, 1], [0, 1, 2], [1, 1, 6]]
        threading.Timer(1.5, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            sgdsim.run(data=table, step_size=0.25, steps=1e12, tail_start=0, progress={progress})
        except KeyboardInterrupt:
            print(sgdsim.run(data=table, step_size=0.25, steps=20).points[0].verdict)
    """)
    assert process.stdout == "pass\n"
    assert ("%|" in process.stderr) == progress


def test_without_a_gpu_it_runs_on_the_cpu_and_says_why(python):
    checks = """
    assert (result.timing.backend, bool(result.timing.backend_reason)) == ("cpu", True)
    assert [device.backend for device in sgdsim.devices().available] == ["cpu"]
    try:
        sgdsim.run(**options, backend="cuda")
    except sgdsim.ResourceFailure:
        print("refused")
    """
    assert python(CASE_1 + checks, CUDA_VISIBLE_DEVICES="").stdout == "refused\n"


@pytest.mark.skipif(platform.machine() != "x86_64", reason="emulates older x86-64 processors")
@pytest.mark.parametrize("processor", ["Nehalem", "SandyBridge"])
def test_it_runs_on_a_processor_without_avx2(python, processor):
    if not shutil.which("qemu-x86_64"):
        pytest.skip("needs qemu-user")
    code = CASE_1 + "    print(result.timing.architecture)"
    # OPENBLAS_CORETYPE, where it is set, names kernels for the real processor.
    qemu = ["qemu-x86_64", "-U", "OPENBLAS_CORETYPE", "-cpu", processor]
    assert "AVX" not in python(code, prefix=qemu).stdout


def test_importing_loads_no_heavy_library(python):
    loaded = python("import sys, sgdsim; print(*sys.modules)").stdout.split()
    assert not {"matplotlib", "pandas", "tqdm"} & set(loaded)


def test_plots_is_there_after_a_plain_import(python):
    python("import sgdsim; assert sgdsim.plots.plot and not hasattr(sgdsim, 'plot')")


def test_a_notebook_without_widgets_gets_a_bar_and_no_warning(python):
    process = python("""
        import sys, types
        shell = types.SimpleNamespace(config={"IPKernelApp": {}})
        sys.modules["IPython"] = types.SimpleNamespace(get_ipython=lambda: shell)
        sys.modules["ipykernel.zmqshell"] = types.SimpleNamespace()
        sys.modules["ipywidgets"] = None
        from sgdsim import _progress
        _progress._QUIET_SECONDS = 0
        _progress.ProgressBar(True).update("simulating", 0.5)
    """)
    assert "50%|" in process.stderr
    assert "Warning" not in process.stderr


def test_forked_workers_can_run_after_their_parent_has(python):
    process = python("""
        import multiprocessing
        import sgdsim
        def simulate(seed):
            return sgdsim.run(dim=4, steps=200, threads=2, seed=seed)
        ours = simulate(1).points[0].simulated.last.risk
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.apply_async(simulate, [1]).get(60).points[0].simulated.last.risk == ours)
    """)
    assert process.stdout == "True\n"


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it needs two processors")
def test_openmp_s_binding_does_not_hold_a_run_to_one_thread(python):
    code = """
        import os
        import sgdsim
        pinned, threads = os.sched_getaffinity(0), len(os.listdir("/proc/self/task"))
        sgdsim.run(dim=4, steps=200, threads=2, backend="cpu")
        assert len(os.listdir("/proc/self/task")) > threads
        assert os.sched_getaffinity(0) == pinned
    """
    python(code, OMP_PROC_BIND="true")
