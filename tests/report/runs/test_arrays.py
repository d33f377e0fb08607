import io
import resource
import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from report.runs.arrays import read_arrays, write_arrays
from report.runs.errors import ReadoutError
from tests.support import command, model_arrays, refused, saved

ARRAYS = {"state": np.arange(60.0).reshape(20, 3), "label": np.array(["a", "雪"])}


def npz_bytes():
    out = io.BytesIO()
    write_arrays(out, ARRAYS)
    return out.getvalue()


def claiming(path, shape):
    """A file whose header promises an array that is not there."""
    with zipfile.ZipFile(path, "w") as archive, archive.open("state.npy", "w") as member:
        np.lib.format.write_array_header_1_0(member, {"descr": "<f8", "fortran_order": False, "shape": shape})
    return path


@given(st.data())
def test_a_damaged_file_loads_correctly_or_is_refused(tmp_path, data):
    content = bytearray(npz_bytes())
    for _ in range(data.draw(st.integers(0, 3))):
        content[data.draw(st.integers(0, len(content) - 1))] = data.draw(st.integers(0, 255))
    path = tmp_path / "damaged.npz"
    path.write_bytes(content[: data.draw(st.none() | st.integers(0, len(content)))])
    try:
        found = read_arrays(path)
    except ReadoutError as error:
        assert str(path) in str(error)
    else:
        assert all(np.array_equal(array, ARRAYS[name]) for name, array in found.items())


def test_pickles_are_refused(tmp_path):
    with pytest.raises(ReadoutError, match="state holds pickled Python objects"):
        read_arrays(saved(tmp_path / "a.npz", state=np.array([{}, None])))


def test_a_header_that_promises_more_than_the_file_holds_is_refused(tmp_path):
    with pytest.raises(ReadoutError, match="cut short"):
        read_arrays(claiming(tmp_path / "a.npz", (1000, 1000)))


@pytest.mark.parametrize(("shape", "cause"), [((10**9, 2), "the limit is 50,000,000"), ((10**7, 10**4), "16 GiB")])
def test_limits_are_enforced_from_the_header_under_a_memory_cap(tmp_path, shape, cause):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

    assert (
        command("report", "leaderboard", saved(tmp_path / "ok.npz", **model_arrays()), preexec_fn=cap).returncode == 0
    )
    message = refused(command("report", "leaderboard", claiming(tmp_path / "huge.npz", shape), preexec_fn=cap))
    assert "huge.npz" in message
    assert cause in message
