"""Packing in Python and unpacking in the page's script agree."""

import base64

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import assets
from report.expressions import Packed
from report.render.packing import pack

COLUMNS = st.lists(st.floats(-1e12, 1e12) | st.just(0.0), max_size=30).map(np.array)


@pytest.fixture(scope="module")
def round_trip(browser):
    page = browser.new_page()
    page.add_script_tag(path=assets.ROOT / "script/parts.js")
    return lambda part, exact: page.evaluate(
        "(text) => unpack(fromBase64(text))", base64.b64encode(pack(part, exact=exact)).decode()
    )


@given(st.lists(st.tuples(COLUMNS, st.floats(0, 10)), max_size=4), st.text(), st.booleans())
def test_values_return_within_half_a_step_and_zero_stays_zero(round_trip, columns, label, exact):
    found = round_trip({"label": label, "columns": [Packed(*column) for column in columns]}, exact)
    assert found["label"] == label
    for (values, step), back in zip(columns, found["columns"], strict=True):
        finest = max(np.ptp(values) / 2**30, np.abs(values).max() / 2**50, 1e-299) if len(values) else 0
        assert back == pytest.approx(values.tolist(), abs=max(0 if exact else step, finest) * 0.501, rel=1e-15)
        assert not np.array(back)[values == 0].any()


def test_values_that_are_not_finite_become_gaps(round_trip):
    assert round_trip([np.array([1.5, np.nan]), float("inf")], False) == [[1.5, None], None]
