"""A call waits for its device only where a result's shape needs it. This takes a wheel with the feature `detour`."""

import os

import numpy as np
import pytest
import warpline as wl
from strategies import assert_equal

X = np.random.default_rng(0).integers(0, 200, (6, 40), "u1")


@pytest.fixture
def device():
    if "opencl" not in os.environ.get("WARPLINE_REQUIRE", "").split(",") and not hasattr(wl._native, "detour"):
        pytest.skip("the wheel lacks the feature `detour`")
    yield "opencl"
    wl._native.detour(os.environ.get("WARPLINE_TEST_DETOUR"))


@pytest.mark.parametrize(
    ("call", "waits"),
    [
        (lambda: wl.sort(X, axis=0), False),
        (lambda: wl.sort(X.astype("f4")), False),
        (lambda: wl.argsort(X[::-1, ::2]), False),
        (lambda: wl.lexsort((X[:, :9], X[:, -9:])), False),
        (lambda: wl.top_k(X, 3).values, False),
        (lambda: wl.top_k(X, 3, axis=None).indices, False),
        (lambda: wl.searchsorted(np.sort(X, axis=None), 5), False),
        (lambda: wl.isin(X, X[0]), False),
        (lambda: wl.cumulative_sum(X, axis=1, dtype="float32", include_initial=True), False),
        (lambda: wl.masked_select(X, X > 100), True),
    ],
)
def test_waits(device, call, waits):
    expected = call()
    wl._native.detour(device)
    result = call()
    assert (wl._native.detour(None) > 0) == waits
    assert_equal(result, expected)
