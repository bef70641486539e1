"""The stubs name exactly the options that the core takes, and the fields that it gives."""

import ast
import inspect
import re
from collections import UserList, defaultdict
from types import SimpleNamespace

import pytest

import sgdsim


def declared(path):
    """For each class in a file, the annotation of each field, inherited ones included."""
    classes = {}
    for node in ast.parse(path.read_text()).body:
        if isinstance(node, ast.ClassDef):
            fields = classes[node.name] = {}
            for base in node.bases:
                fields.update(classes.get(ast.unparse(base), {}))
            for line in node.body:
                if isinstance(line, ast.AnnAssign):
                    fields[line.target.id] = ast.unparse(line.annotation)
    return classes


@pytest.mark.parametrize("command", [command.name for command in sgdsim._core.Command])
def test_options(root, command):
    stub = declared(root / "python/sgdsim/_options.pyi")[f"{command.title()}Options"]
    assert set(stub) == set(inspect.signature(getattr(sgdsim, command)).parameters)


def test_fields(root, results):
    package = root / "python/sgdsim"
    classes = declared(package / "_fields.pyi") | declared(package / "_result.py")
    seen = defaultdict(set)

    def visit(value, annotation):
        kind = next((word for word in re.findall(r"\w+", annotation) if classes.get(word)), None)
        for item in value if isinstance(value, list | UserList) else [value]:
            if kind and isinstance(item, SimpleNamespace | sgdsim.Result):
                for name in [name for name in vars(item) if not name.startswith("_")]:
                    seen[kind].add(name)
                    visit(getattr(item, name), classes[kind].get(name, ""))

    visit([*results.values(), sgdsim.run(dim=70, steps=20, chains=8, stationary=True)], "Result")
    visit(sgdsim.devices(), "Devices")
    public = {name: set(fields) for name, fields in classes.items() if fields and name[0] != "_"}
    assert seen == public


def test_mixed_lists_and_numpy_scalars_type_check(root, python, tmp_path):
    (tmp_path / "use.py").write_text(
        "import numpy as np, sgdsim\n"
        "sgdsim.run(step_size=['0.1/R2', 0.2], steps=np.arange(1, 3), batch=range(1, 3))\n"
        "sgdsim.run(chains=np.int64(3), threads=np.int32(1), noise=np.float32(1))\n"
        "sgdsim.run(noise='loud')  # type: ignore[arg-type]\n"
    )
    code = (
        "from mypy.main import main; main(args=['--strict', '--follow-imports=silent', 'use.py'])"
    )
    python(code, cwd=tmp_path, MYPYPATH=str(root / "python"), PYTHONPATH="")


def test_version(root):
    assert f'\nversion = "{sgdsim.__version__}"\n' in (root / "pyproject.toml").read_text()
