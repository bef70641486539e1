import gzip
import json
import threading

import numpy as np
import pandas as pd
import pytest

import sgdsim

D = np.array([[1, 0, 1], [0, 1, 2], [1, 1, 6]])


def test_python_and_the_program_give_the_same_result(root, program):
    path = root / "examples/randhie.csv"
    theirs = program(
        *("run", "--data", path, "--target", "mdvis", "--standardize", "--intercept"),
        *("--step-size", "0.1/R2,50%", "--steps", "1e2", "--seed", 2**64 - 1),
    )
    options = {"target": "mdvis", "standardize": True, "intercept": True, "seed": 2**64 - 1}
    for data in (path, pd.read_csv(path)):
        ours = sgdsim.run(data=data, step_size=["0.1/R2", "50%"], steps=1e2, **options)
        assert json.loads(ours.to_json())["points"] == theirs["points"]


@pytest.mark.parametrize(
    "data",
    [
        D,
        D.tolist(),
        np.asfortranarray(D, ">f4"),
        np.repeat(D, 2, axis=1)[:, ::2],
        (D[:, :2], D[:, 2]),
        (D[:, :2].tolist(), D[:, 2:]),
        (pd.DataFrame(D[:, :2], columns=["y", "b"]), pd.Series(D[:, 2])),
        {"y": D[:, 2], "a": D[:, 0], "b": D[:, 1]},
        np.rec.fromarrays(D.T[[2, 0, 1]], names="y,a,b"),
        pd.DataFrame({"y": [1, 2, 6], "a": [True, False, True], "b": pd.array([0, 1, 1], "Int8")}),
    ],
)
def test_every_form_of_a_table_gives_one_optimum(data):
    np.testing.assert_allclose(sgdsim.inspect(data=data).problem.optimum, [2, 3], rtol=1e-14)


@pytest.mark.parametrize(
    "data",
    [
        np.vstack([D, [1, np.nan, 9]]),
        np.array([*D, [1, pd.NA, 9]], object),
        np.ma.masked_equal(np.vstack([D, [1, -99, 9]]), -99),
        pd.DataFrame(
            {"a": pd.array([1, 0, 1, None], "boolean"), "b": [0, 1, 1, 1], "y": [1, 2, 6, 9]}
        ),
        pd.DataFrame(
            {"a": [1, 0, 1, 1], "b": pd.array([0, 1, 1, None], "Int64"), "y": [1, 2, 6, 9]}
        ),
    ],
)
def test_a_missing_cell_is_refused_or_dropped(data):
    with pytest.raises(ValueError, match=r"row 4.* is missing.* drop_missing"):
        sgdsim.inspect(data=data)
    problem = sgdsim.inspect(data=data, drop_missing=True).problem
    assert problem.data.dropped_rows == 1
    np.testing.assert_allclose(problem.optimum, [2, 3], rtol=1e-14)


@pytest.mark.parametrize("column", [["1", "2", "x"], pd.date_range("2020", periods=3), [1j, 2, 3]])
def test_a_column_that_is_not_numbers_matters_only_if_it_is_used(column):
    frame = pd.DataFrame(D, columns=["a", "b", "y"]).assign(note=column)
    assert sgdsim.inspect(data=frame, ignore="note").problem.features == ["a", "b"]
    for drop_missing in (False, True):
        with pytest.raises(sgdsim.InvalidInput, match="not numbers: 'note'"):
            sgdsim.inspect(data=frame, drop_missing=drop_missing)


@pytest.mark.parametrize("choice", [{"ignore": "g"}, {"ignore": 4}, {"features": ["a", "b"]}])
def test_an_unused_column_of_text_is_not_blamed(choice):
    frame = pd.DataFrame(D, columns=["a", "b", "y"]).assign(g="u", b=np.nan)
    with pytest.raises(sgdsim.InvalidInput, match=r"^every row"):
        sgdsim.inspect(data=frame, drop_missing=True, **choice)


def test_only_the_columns_that_the_core_chose_are_looked_at(tmp_path):
    class Untouchable(list):
        def __array__(self, *_, **__):
            raise RuntimeError("looked at")

    table = {"g": Untouchable("uvw"), "A": D[:, 0], "b": D[:, 1].tolist(), "y": D[:, 2]}
    (tmp_path / "study.toml").write_text('features = ["b", "a"]')
    problem = sgdsim.inspect(data=table, config=tmp_path / "study.toml").problem
    np.testing.assert_allclose(problem.optimum, [3, 2], rtol=1e-14)
    assert problem.data.left_out == ["g"]
    with pytest.raises(RuntimeError, match="looked at"):
        sgdsim.inspect(data=table)


@pytest.mark.parametrize("dtype", ["f2", "f4", ">f8", np.longdouble, "i1", ">u4", "i8", "O", "U"])
def test_a_table_of_any_type_and_stride_is_read_in_place(dtype):
    cells = np.random.default_rng(0).integers(100, size=(37, 4))
    expected = sgdsim.inspect(data=cells.astype(float)).problem.optimum.tolist()
    backwards = cells[::-1, ::-1].astype(dtype)[::-1, ::-1]
    packed = np.rec.fromarrays([cells[:, 0] > 0, *backwards.T], names="odd,a,b,c,y")
    assert sgdsim.inspect(data=backwards).problem.optimum.tolist() == expected
    assert sgdsim.inspect(data=packed, ignore="odd").problem.optimum.tolist() == expected


def test_rows_whose_labels_disagree_with_their_order_are_refused():
    x, y = pd.DataFrame(D[:, :2], columns=["a", "b"]), pd.Series(D[:, 2])
    for data in ((x, y[::-1]), (dict(x), y[::-1]), {**x, "y": y[::-1]}):
        with pytest.raises(sgdsim.InvalidInput, match="same row labels in different orders"):
            sgdsim.inspect(data=data)
    for data in ((x[::-1], y[::-1]), (x.set_axis([7, 8, 9]), y)):
        np.testing.assert_allclose(sgdsim.inspect(data=data).problem.optimum, [2, 3], rtol=1e-14)


@pytest.mark.parametrize("form", [np.array, list, iter, pd.Series, lambda v: np.repeat(v, 2)[::2]])
def test_a_long_vector_is_taken_exactly(form):
    vector = (1 / np.arange(1, 5001)).tolist()
    result = sgdsim.inspect(spectrum=form(vector))
    assert result.settings.spectrum == vector
    assert result.problem.mu == 1 / 5000


def test_a_series_is_taken_where_its_labels_say_nothing():
    steps = pd.Series({"long": 20, "short": 10})
    settings = sgdsim.predict(dim=2, start=pd.Series([3, 4]), steps=steps).settings
    assert (settings.start, settings.steps) == ([3, 4], [20, 10])


def test_a_tilde_is_the_home_folder_in_paths_only(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "table.csv").write_text("a,~\n1,2\n2,4\n")
    (tmp_path / "study.toml").write_text("steps = 7")
    result = sgdsim.predict(data="~/table.csv", target="~", config="~/study.toml", out="~/out")
    result.save("~/saved")
    assert sgdsim.load("~/out").points[0].steps == sgdsim.load("~/saved").points[0].steps == 7
    assert not (tmp_path / "~").exists()


def test_a_result_as_baseline_is_refused_with_the_way_out(results):
    with pytest.raises(sgdsim.InvalidInput, match=r"save\(\) it"):
        sgdsim.bench(dim=3, baseline=results["bench"])


def test_help_speaks_of_exceptions():
    assert "require_pass: Raise NoPass" in sgdsim.run.__doc__


def test_numpy_values_are_taken_exactly():
    step = np.float32(0.1)
    result = sgdsim.predict(
        covariance=np.diag([1, 0.5]),
        optimum=np.array([1 / 3, -2]),
        start=np.array(7),
        step_size=step,
        steps=np.logspace(1, 3, 3),
        batch=np.int64(2),
        tail_start=None,
    )
    assert [(p.step_size, p.steps, p.batch) for p in result.points] == [
        (float(step), steps, 2) for steps in (10, 100, 1000)
    ]
    assert result.problem.optimum.tolist() == [1 / 3, -2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dim": 2, "stepsize": 1}, "did you mean 'step_size'"),
        ({"dim": 2, "step_size": -1}, "^step_size cannot be '-1'"),
        ({"dim": 2, "steps": 2.5}, "whole number"),
        ({"dim": 2, "chains": 5}, "predict does not take chains"),
        ({"dim": 2, "last": D}, "predict does not take last"),
        ({"dim": 1e9}, "limit"),
        ({"dim": 2, "data": D}, "dim does not go with data"),
        ({"dim": 2, "steps": []}, "empty"),
        ({"dim": 2, "start": np.ones(0)}, "empty"),
        ({"dim": 2, "start": np.ones(1)}, "start has 1 value"),
        ({"dim": 2, "start": np.array([1, np.inf])}, "^start cannot hold 'inf'"),
        ({"dim": 2, "start": np.ma.masked_equal([1, 2], 2)}, "^start cannot hold 'nan'"),
        ({"dim": 2, "start": [[1, 2], [3]]}, "^start cannot hold"),
        ({"data": {"a": [[1], [2]], "y": [1, 2]}}, "'a' has the shape"),
        ({"data": [[1, "u"], [2, "v"]]}, "not numbers: column 2"),
        ({"dim": 2, "start": {1: 5, 2: 6}}, "start cannot be a dict"),
        ({"dim": 2, "start": {5, 6}}, "start cannot be a set"),
        ({"dim": 2, "steps": pd.DataFrame({1: [5], 2: [6]})}, "steps cannot be a DataFrame"),
        ({"dim": 2, "start": pd.Series({"x2": 5, "x1": 6})}, "by position"),
        ({"dim": 2, "optimum": pd.Series([5, 6])[::-1]}, "by position"),
        ({"data": "absent--file.csv"}, "absent--file.csv"),
        ({"data": np.ones((2, 2, 2))}, "two axes"),
        ({"data": [[1, 2], [3]]}, "two axes"),
        ({"data": np.ones((0, 2))}, "empty"),
        ({"data": {"a": [1], "y": [1, 2]}}, "one length"),
        ({"data": (D, [1, 2])}, "one y for each row"),
        ({"data": (D, D[:, 0]), "target": 1}, "leave it out"),
    ],
)
def test_bad_input_is_a_value_error_in_pythons_words(options, message):
    with pytest.raises(ValueError, match=message):
        sgdsim.predict(**options)


def test_a_failed_write_is_an_os_error(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(OSError, match="cannot write"):
        sgdsim.predict(dim=2, out=tmp_path / "file/out")


def test_only_a_shell_command_keeps_its_flags(results, tmp_path):
    (tmp_path / "table.gz").write_bytes(gzip.compress(b"1,2"))
    with pytest.raises(ValueError, match=r"zcat FILE \| sgdsim inspect --data -$"):
        sgdsim.inspect(data=tmp_path / "table.gz")
    with pytest.raises(OSError, match="give out a writable folder"):
        results["run"].save(tmp_path / "table.gz/out")


def test_keywords_win_over_a_config_file(root):
    config = root / "examples/stationary-covariance.toml"
    settings = sgdsim.run(config=config, samples=20, stationary=False, curve=None).settings
    assert (settings.dim, settings.samples, settings.stationary) == (8, [20], False)


def test_require_pass_raises_with_the_result():
    assert sgdsim.run(dim=4, steps=20, require_pass=True).points[0].verdict == "pass"
    with pytest.raises(AssertionError, match=r"^unstable") as caught:
        sgdsim.run(dim=4, steps=20, step_size="200%", require_pass=True)
    assert not caught.value.result.points[0].stable


def test_check_takes_the_chains_that_run_saved(tmp_path):
    options = {"dim": 3, "steps": 20, "step_size": 0.1}
    ran = sgdsim.run(**options, out=tmp_path, save_chains=True).points[0]
    last, average = np.load(tmp_path / "last.npy"), tmp_path / "average.npy"
    checked = sgdsim.check(**options, last=last, average=average).points[0]
    assert checked.verdict == "pass"
    assert checked.simulated.average.risk == pytest.approx(ran.simulated.average.risk, rel=1e-12)


def test_other_threads_run_meanwhile():
    worker = threading.Thread(target=sgdsim.run, kwargs={"dim": 2, "steps": 99, "max_seconds": 0.5})
    worker.start()
    turns = 0
    while worker.is_alive():
        worker.join(0.001)
        turns += 1
    # With the GIL held, this thread would get its turns only before and after the run.
    assert turns > 20
