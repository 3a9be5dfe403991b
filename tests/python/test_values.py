"""Every kind of value goes into a packed function and comes back."""

import ctypes
import pickle
from collections.abc import Mapping, Sequence

import ferrule
import ml_dtypes
import numpy as np
import pytest
from fixtures import kernel, library
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

pytestmark = pytest.mark.release_build
# Each call crosses the boundary four times.
echo = ferrule.convert(lambda value: value)

int64s = st.integers(-(2**63), 2**63 - 1)
keys = int64s | st.text() | st.binary()
scalars = (
    st.none()
    | st.booleans()
    | keys
    | st.floats(allow_nan=False)
    | st.builds(ferrule.Shape, st.lists(int64s))
    | st.builds(ferrule.Device, st.integers(0, 2**31 - 1), st.integers(0, 2**31 - 1))
    | st.sampled_from(["bool", "int4", "float32x4", "bfloat16"]).map(ferrule.DataType)
)


@given(scalars)
def test_a_scalar_keeps_its_value_and_its_type(value):
    assert (echo(value), type(echo(value))) == (value, type(value))


@given(st.recursive(scalars, lambda items: st.lists(items) | st.dictionaries(keys, items)))
def test_containers_nest(value):
    assert echo(value) == value


@given(
    arrays.arrays(
        arrays.boolean_dtypes()
        | arrays.integer_dtypes()
        | arrays.unsigned_integer_dtypes()
        | arrays.floating_dtypes()
        | arrays.complex_number_dtypes(),
        arrays.array_shapes(min_dims=0, max_dims=10, min_side=0, max_side=3),
    ),
    st.data(),
)
def test_a_tensor_of_any_type_and_layout_keeps_its_values(array, data):
    view = array[(*(data.draw(st.slices(side)) for side in array.shape), ...)].T
    view.flags.writeable = data.draw(st.booleans())
    for result in (np.asarray(echo(view)), np.from_dlpack(echo(view))):
        assert result.dtype == view.dtype.newbyteorder("=")
        np.testing.assert_array_equal(result, view)
        assert result.shape == view.shape


def test_the_other_values():
    assert np.isnan(echo(float("nan")))
    assert echo("a\udcff") == "a\udcff"
    assert echo(ctypes.c_void_p(64)).value == 64
    assert [echo(v) for v in (np.int8(3), np.float32(0.5), np.True_)] == [3, 0.5, True]
    assert echo(np.dtype("uint8")) == "uint8"
    assert echo(bytearray(b"a")) == b"a"
    assert echo(lambda x: x + 1)(1) == 2
    module = ferrule.load_module(library("kernels"))
    assert echo(module) == module


@pytest.mark.parametrize("dtype", [ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, np.float16, bool])
def test_narrow_types(dtype):
    array = np.array([0, 1, 1], dtype)
    result = echo(array)
    assert result.dtype == np.dtype(dtype).name
    assert np.shares_memory(result.numpy(), array)
    assert pickle.loads(pickle.dumps(result)).numpy().tobytes() == array.tobytes()
    assert ferrule.empty(2, dtype).dtype == dtype


def test_what_cannot_pass_is_named():
    endless = []
    endless.append(endless)
    for value, error, cause in [
        (2**63, OverflowError, "too"),
        (object(), TypeError, "'object'"),
        (np.array(["a"]), TypeError, "NumPy type"),
        (np.ma.array([1]), TypeError, "mask"),
        (endless, ValueError, "nest"),
    ]:
        with pytest.raises(error, match=cause):
            echo(value)
    with pytest.raises(TypeError, match="keyword"):
        kernel("version")(x=1)


def test_containers_act_as_sequences_and_mappings():
    array, mapping = echo([1, "b", 3]), echo({"k": [2], 5: None})
    assert isinstance(array, Sequence)
    assert (array[-1], array[:2], len(array), "b" in array) == (3, [1, "b"], 3, True)
    assert isinstance(mapping, Mapping)
    assert (list(mapping), mapping["k"][0], mapping.get("no")) == (["k", 5], 2, None)
    assert repr(mapping) == "{'k': [2], 5: None}"
    with pytest.raises(IndexError):
        array[3]


def test_fields_are_attributes_and_a_class_can_be_attached():
    meta = ferrule.load(library("digits")).metadata
    assert meta.inputs[0].shape == (8, 8)
    assert "mod_name" in dir(meta)
    assert meta.type_key == "metadata.Metadata"
    meta.constant_pools[0].data.numpy()[...] = 0
    with pytest.raises(AttributeError):
        _ = meta.nothing
    with pytest.raises(TypeError):
        ferrule.Object()

    @ferrule.register_object("metadata.TensorInfo")
    class Info(ferrule.Object):
        def rank(self):
            return len(self.shape)

    try:
        assert meta.inputs[0].rank() == 2
    finally:
        ferrule.register_object("metadata.TensorInfo")(ferrule.Object)
