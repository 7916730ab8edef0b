import json
import os
import pickle
import zipfile

import pytest
import skops.io
from sklearn.preprocessing import FunctionTransformer

from classlab import UserError
from classlab.store.model_file import FORMAT, read_model


def archive(path, steps, version=FORMAT):
    with zipfile.ZipFile(path, "w") as file:
        file.writestr("model.json", json.dumps({"format": version}))
        file.writestr("steps.skops", steps)
    return path


@pytest.mark.parametrize("function", [os.system, eval, pickle.loads])
def test_a_model_that_names_a_function_is_not_loaded(tmp_path, function):
    with pytest.raises(UserError, match="neither data nor an estimator"):
        read_model(archive(tmp_path / "a.model", skops.io.dumps([FunctionTransformer(function)])))


def test_a_pickle_is_not_unpickled(tmp_path):
    class Leaves:
        def __reduce__(self):
            return os.mkdir, (tmp_path / "trace",)

    (tmp_path / "a.model").write_bytes(content := pickle.dumps(Leaves()))
    for path in (tmp_path / "a.model", archive(tmp_path / "b.model", content)):
        with pytest.raises(UserError, match="not a model file"):
            read_model(path)
    assert not (tmp_path / "trace").exists()


def test_a_newer_format_is_refused(tmp_path):
    with pytest.raises(UserError, match="Upgrade classlab"):
        read_model(archive(tmp_path / "a.model", b"", FORMAT + 1))
