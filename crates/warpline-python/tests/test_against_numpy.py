"""Each function gives NumPy's answer, on each library's arrays."""

import itertools
import math

import numpy as np
import pytest
import warpline as wl
from hypothesis import assume, given
from hypothesis import strategies as st
from strategies import FLOATS, INTEGERS, arrays, assert_bits, assert_equal, awkward, axis_of, dtypes, shapes, vectors

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def order_of(x, axis=-1, descending=False):
    """NumPy's own stable sort is asked only about exact copies, with one kind of NaN."""
    keys = np.where(np.isnan(x), np.nan, x.astype(float)) if x.dtype.kind == "f" else x
    return np.argsort((-keys if x.dtype.kind == "f" else ~keys) if descending else keys, axis=axis, kind="stable")


@given(st.data(), st.booleans())
def test_sorts(library, data, descending):
    x = data.draw(arrays(dtypes(library)))
    options = {"axis": data.draw(axis_of(x)), "descending": descending}
    order = order_of(x, **options)
    expected = np.take_along_axis(x.ravel() if options["axis"] is None else x, order, options["axis"] or 0)
    assert_equal(library.call(wl.argsort, x, **options), order)
    assert_bits(library.call(wl.sort, x, **options), expected)
    assert_equal(library.call(wl.sort, x, stable=False, **options), expected)


@pytest.mark.parametrize("length", [1022, 1023, 1024])
@pytest.mark.parametrize("descending", [False, True])
def test_ties_at_the_end_of_the_longest_line_whose_places_fit_a_half(library, length, descending):
    if library.name == "array_api_strict":
        pytest.skip("it has no float16")
    pool = awkward(np.dtype("f2"))
    x = pool[np.random.default_rng(length).integers(0, len(pool), (len(pool), length))]
    x[:, -1] = pool
    expected = np.take_along_axis(x, order_of(x, axis=1, descending=descending), 1)
    assert_bits(library.call(wl.sort, x, descending=descending), expected)


@given(st.data(), st.sampled_from(["largest", "smallest"]))
def test_top_k(library, data, mode):
    x = data.draw(arrays(dtypes(library)))
    axis = data.draw(axis_of(x))
    lines, along = (x.ravel(), 0) if axis is None else (x, axis)
    k = data.draw(st.integers(0, lines.shape[along]))
    order = order_of(lines, along, mode == "largest").take(range(k), along)
    values, indices = library.call(wl.top_k, x, k, axis=axis, mode=mode)
    assert_equal(indices, order)
    assert_bits(values, np.take_along_axis(lines, order, along))


@given(st.data(), st.integers(1, 3), shapes())
def test_lexsort(library, data, count, shape):
    keys = tuple(data.draw(arrays(dtypes(library), st.just(shape))) for _ in range(count))
    axis = data.draw(st.integers(-len(shape), len(shape) - 1))
    assert_equal(library.call(wl.lexsort, keys, axis=axis), np.lexsort(keys, axis))
    stacked = data.draw(arrays(dtypes(library), st.just((count, *shape))))
    assert_equal(library.call(wl.lexsort, stacked, axis=axis), np.lexsort(stacked, axis))


@given(st.data(), st.booleans(), st.sampled_from(["i4", "u2", "i8"]))
def test_segments(library, data, descending, kind):
    x = data.draw(vectors(dtypes(library)))
    offsets = [0, *sorted(data.draw(st.lists(st.integers(0, len(x))))), len(x)]
    order = np.concatenate([a + order_of(x[a:b], 0, descending) for a, b in itertools.pairwise(offsets)])
    assert_equal(library.call(wl.segmented_argsort, x, np.array(offsets, kind), descending=descending), order)
    assert_bits(library.call(wl.segmented_sort, x, np.array(offsets, kind), descending=descending), x[order])


@given(st.data())
def test_unique(library, data):
    x = data.draw(arrays(dtypes(library), shapes(0)))
    values, indices, inverse, counts = np.unique(x, True, True, True, equal_nan=False)
    for function, expected in [
        (wl.unique_all, (values, indices, inverse, counts)),
        (wl.unique_counts, (values, counts)),
        (wl.unique_inverse, (values, inverse)),
    ]:
        for ours, theirs in zip(library.call(function, x), expected, strict=True):
            assert_equal(ours, np.asarray(theirs))
    assert_equal(library.call(wl.unique_values, x), values)


def comparable_pair(library, data, shape):
    first = data.draw(dtypes(library))
    second = data.draw(st.one_of(st.just(first), dtypes(library)))
    assume({first.kind, second.kind} != {"i", "u"} or np.dtype("u8") not in (first, second))
    return data.draw(vectors(first)), data.draw(arrays(second, shape))


@given(st.data(), st.sampled_from(["left", "right"]))
def test_searchsorted(library, data, side):
    x, queries = comparable_pair(library, data, shapes(0))
    order = order_of(x)
    expected = np.asarray(np.searchsorted(x[order], queries, side))
    assert_equal(library.call(wl.searchsorted, x[order], queries, side=side), expected)
    assert_equal(library.call(wl.searchsorted, x, queries, side=side, sorter=order), expected)


@given(st.data(), st.booleans())
def test_isin(library, data, invert):
    among, x = comparable_pair(library, data, shapes(0))
    expected = np.asarray((x[..., None] == among).any(-1) != invert)
    assert_equal(library.call(wl.isin, x, among, invert=invert), expected)


@given(st.data())
def test_join(library, data):
    left, right = comparable_pair(library, data, st.integers(0, 200).map(lambda n: (n,)))
    pairs = np.stack(library.call(wl.join, left, right))
    assert_equal(pairs[:, np.lexsort(pairs[::-1])], np.stack(np.nonzero(left[:, None] == right)))


@given(st.data())
def test_selections(library, data):
    x = data.draw(arrays(dtypes(library)))
    for ours, theirs in zip(library.call(wl.nonzero, x), np.nonzero(x), strict=True):
        assert_equal(ours, theirs)
    mask = data.draw(arrays(np.dtype(bool), st.just(x.shape[: data.draw(st.integers(0, x.ndim))])))
    assert_bits(library.call(wl.masked_select, x, mask), x[mask])


@given(st.data(), st.booleans())
def test_cumulative_sum_of_integers(library, data, include_initial):
    x = data.draw(arrays(dtypes(library, [np.dtype(bool), *INTEGERS]), shapes(0)))
    axis = data.draw(st.integers(-x.ndim, x.ndim - 1)) if x.ndim else None
    options = {"axis": axis, "dtype": data.draw(st.sampled_from([None, *INTEGERS])), "include_initial": include_initial}
    assert_equal(library.call(wl.cumulative_sum, x, **options), np.cumulative_sum(x, **options))


@given(st.data(), shapes())
def test_cumulative_sum_of_floats(library, data, shape):
    """Small whole numbers add exactly in any order."""
    x = (data.draw(arrays(np.dtype("i1"), st.just(shape))) // 16).astype(data.draw(dtypes(library, FLOATS)))
    dtype = data.draw(st.one_of(st.none(), dtypes(library, [*FLOATS, np.dtype("i2")])))
    axis = data.draw(st.integers(0, x.ndim - 1))
    expected = np.cumulative_sum(x, axis=axis, dtype=float).astype(dtype or x.dtype)
    assert_equal(library.call(wl.cumulative_sum, x, axis=axis, dtype=dtype), expected)


@given(st.data(), st.integers(0, 200))
def test_bincount(library, data, minlength):
    x = data.draw(vectors(np.dtype("u1"))) // 2
    own = x.astype(data.draw(dtypes(library, INTEGERS)))
    assert_equal(library.call(wl.bincount, own, minlength=minlength), np.bincount(x, minlength=minlength))
    weights = data.draw(vectors(np.dtype("i2"), len(x))).astype("f4")
    assert_equal(library.call(wl.bincount, own, weights, minlength), np.bincount(x, weights, minlength).astype(float))


@given(st.data())
def test_reductions_by_key(library, data):
    keys = data.draw(vectors(dtypes(library)))
    values = data.draw(vectors(dtypes(library), len(keys)))
    distinct, inverse = np.unique(keys, return_inverse=True)
    groups = [values[inverse == at] for at in range(len(distinct))]
    for function, reduce in [(wl.min_by_key, np.min), (wl.max_by_key, np.max), (wl.sum_by_key, np.sum)]:
        if reduce is not np.sum or values.dtype.kind != "f":
            ours = library.call(function, keys, values)
            assert_equal(ours[0], distinct)
            dtype = reduce(np.zeros(1, values.dtype)).dtype
            assert_equal(ours[1], np.array([reduce(group) for group in groups], dtype))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_sums_of_floats_by_key(library, dtype):
    random = np.random.default_rng(1)
    keys, values = random.integers(0, 5, 50_000), random.normal(1, 100, 50_000).astype(dtype)
    exact = np.array([math.fsum(values[keys == key]) for key in range(5)], dtype)
    np.testing.assert_allclose(library.call(wl.sum_by_key, keys, values)[1], exact, 2000 * np.finfo(dtype).eps)
    for order in [np.arange(50_000), random.permutation(50_000)]:
        assert_bits(library.call(wl.sum_by_key, keys[order], values[order], reproducible=True)[1], exact)


@pytest.mark.parametrize("dtype", ["i8", "f4", "u2"])
def test_long_arrays(library, dtype):
    x = (np.random.default_rng(2).normal(0, 3000, 300_007)).astype("i4").astype(dtype)
    order = order_of(x)
    assert_equal(library.call(wl.argsort, x), order)
    assert_equal(library.call(wl.sort, x), x[order])
    assert_equal(library.call(wl.unique_values, x), np.unique(x))
    assert_equal(library.call(wl.top_k, x, 50, mode="smallest")[1], order[:50])
    assert_equal(library.call(wl.searchsorted, x[order], x), np.searchsorted(x[order], x))
