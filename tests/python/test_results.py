import copy
import gc
import json
import pickle
from collections import UserList

import numpy as np
import pandas as pd
import pytest

import sgdsim


def contents(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return {path.relative_to(folder): path.read_bytes() for path in files}


def test_fields_are_attributes_with_numpy_arrays(results):
    point = results["run"].points[0]
    written = json.loads(results["run"].to_json())["points"][0]
    assert point.exact.average.risk == written["exact"]["average"]["risk"]
    assert point.simulated.last.covariance.tolist() == written["simulated"]["last"]["covariance"]
    assert point.exact.last.mean.shape == (2,)
    assert results["sweep"].points[2].theorem1 is None


def as_json(value):
    if isinstance(value, np.ndarray):
        return np.where(np.isnan(value), None, value).tolist()
    if isinstance(value, UserList):
        return list(value)
    fields = {name: field for name, field in vars(value).items() if name[0] != "_"}
    if "covariance_diagonal" in fields:
        fields.pop("covariance", None)
    return fields


def test_the_attributes_are_the_json_exactly(results, tmp_path):
    diverged = sgdsim.predict(dim=2, step_size=9, steps=10**4)
    for result in [*results.values(), diverged]:
        text = result.to_json()
        (tmp_path / "alone.json").write_text(text)
        for one in (result, sgdsim.load(tmp_path / "alone.json")):
            assert json.dumps(one, default=as_json) == json.dumps(json.loads(text))


def test_coefficients_serve_as_a_list_and_outlive_their_result():
    coefficients = sgdsim.predict(dim=3, optimum=[4, 5, 6]).points[0].coefficients
    gc.collect()
    assert copy.copy(coefficients) == pickle.loads(pickle.dumps(coefficients)) == coefficients
    assert [one.optimum for one in coefficients[1:] + coefficients[:1]] == [5, 6, 4]
    assert pd.DataFrame(map(vars, coefficients)).name.tolist() == ["x1", "x2", "x3"]
    kept = coefficients.copy()
    coefficients.clear()
    assert len(kept) == 3


def test_a_stored_result_keeps_its_version(root):
    stored = root / "tests/output/format-1.json"
    text = json.dumps({**json.loads(stored.read_text()), "version": "0.0.1"})
    # How a pickle opens.
    assert sgdsim._result._restore(text, {}).version == "0.0.1"


def test_a_matrix_too_large_for_the_json_is_there_and_outlives_its_result():
    stationary = sgdsim.predict(dim=200, spectrum=1, step_size=0.001).points[0].exact.stationary
    gc.collect()
    sgdsim.predict(dim=200)
    np.testing.assert_allclose(stationary.covariance, np.eye(200) / 1798, rtol=1e-12)


def test_repr_is_the_report(results):
    assert results["run"].points[0].reason[:30] in repr(results["run"])


def test_every_result_survives_saving_and_pickling(results, tmp_path):
    for name, result in results.items():
        result.save(tmp_path / name)
        for twin in (sgdsim.load(tmp_path / name), pickle.loads(pickle.dumps(result))):
            twin.save(tmp_path / "again")
            assert contents(tmp_path / "again") == contents(tmp_path / name), name
            pd.testing.assert_frame_equal(twin.to_frame(), result.to_frame())
    assert repr(sgdsim.load(tmp_path / "run")) == repr(results["run"])


def test_load_opens_what_the_program_saved(program, tmp_path):
    printed = program("predict", "--dim", 70, "--out", tmp_path / "out")
    (tmp_path / "printed.json").write_text(json.dumps(printed))
    diagonal = sgdsim.load(tmp_path / "printed.json").points[0].exact.last.covariance_diagonal
    for path in (tmp_path / "out", tmp_path / "out/result.json"):
        matrix = sgdsim.load(path).points[0].exact.last.covariance
        np.testing.assert_array_equal(matrix.diagonal(), diagonal)


@pytest.mark.parametrize("text", [b"", b"\xff\xfe", b"[1]", b'{"format": 1}', b'{"format": 2}'])
def test_load_refuses_other_files(tmp_path, text):
    (tmp_path / "other.json").write_bytes(text)
    with pytest.raises(sgdsim.InvalidInput, match=r"other\.json is not a result"):
        sgdsim.load(tmp_path / "other.json")


def test_frames_have_a_row_for_each_item(results):
    curve = results["curve"]
    assert curve.to_frame().exact_last_risk.tolist() == [p.exact.last.risk for p in curve.points]
    assert results["bounds"].to_frame().holds["lemma4"]
    assert results["plan"].to_frame().samples["paper"] == results["plan"].plan.paper.samples
    assert results["inspect"].to_frame().feature.tolist() == ["$a^$", "b"]
    assert results["bench"].to_frame().dim.tolist() == [3]


def test_a_frame_of_features_that_were_left_out_is_refused():
    with pytest.raises(sgdsim.InvalidInput, match="since risks_only was given or is implied"):
        sgdsim.inspect(dim=10**5).to_frame()
