import io
import struct
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as npst

DTYPES = st.one_of(
    npst.boolean_dtypes(),
    npst.integer_dtypes(),
    npst.unsigned_integer_dtypes(),
    npst.floating_dtypes(),
    npst.complex_number_dtypes(),
)
ARRAYS = npst.arrays(DTYPES, npst.array_shapes(min_dims=0, max_dims=4, min_side=0, max_side=4))


def assert_same(actual, expected):
    expected = expected.astype(expected.dtype.newbyteorder("="))
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()


def write_with_header(header, data=b"", version=1):
    size = struct.pack("<H" if version == 1 else "<I", len(header))
    Path("x.npy").write_bytes(b"\x93NUMPY" + bytes([version, 0]) + size + header.encode() + data)


@given(array=ARRAYS, order=st.sampled_from("CF"), version=st.sampled_from([1, 2, 3]))
def test_numpy_and_ferrule_read_each_others_files(ferrule, array, order, version):
    with open("in.npy", "wb") as file:
        np.lib.format.write_array(file, np.asarray(array, order=order), (version, 0))
    ferrule(*ferrule.demo("tensor"), "@in.npy", "--output=@out.npy")
    assert_same(np.load("out.npy"), array)


@given(array=ARRAYS, save=st.sampled_from([np.savez, np.savez_compressed]))
def test_archives_go_both_ways(ferrule, array, save):
    save("in.npz", array)
    ferrule(*ferrule.demo("tensor"), "@in.npz", "--output=@out.npz")
    with np.load("out.npz") as archive:
        assert_same(archive["arr_0"], array)


def test_bfloat16(ferrule):
    array = np.array([1.5, -2], ml_dtypes.bfloat16)
    np.save("in.npy", array)
    assert ferrule(*ferrule.demo("tensor"), "@in.npy") == "result[0]: 2xbf16=1.5 -2\n"
    ferrule(*ferrule.demo("tensor"), "@in.npy", "--output=@out.npy")
    assert np.load("out.npy").view(ml_dtypes.bfloat16).tolist() == [1.5, -2]


def test_archive_members_go_by_name(ferrule, model):
    a, b = np.full(4, 5, np.float32), np.ones(4, np.float32)
    np.savez("in.npz", b=b, a_0=a)
    ferrule("run", model, "--input=@in.npz", "--output=@out.npz")
    assert np.load("out.npz")["output2"].tolist() == [[4, 4], [4, 4]]
    ferrule("run", model, "--input=b=@in.npz", "--input=5", "--expected_output=@out.npz")
    np.savez("typo.npz", a_0=a, bee=b)
    assert "has a member 'bee'" in ferrule.error("run", model, "--input=@typo.npz")


def test_another_dtype_says_how_to_convert(ferrule, model):
    np.save("x.npy", np.ones(4))
    assert "array.astype('float32')" in ferrule.error("run", model, "--input=@x.npy", "--input=1")


def test_a_pipe_can_be_read(ferrule):
    stream = io.BytesIO()
    np.save(stream, np.array([65, 66], np.int8))
    done = ferrule.run(
        *ferrule.demo("tensor"),
        "@/dev/stdin",
        input=stream.getvalue().decode("latin-1"),
        encoding="latin-1",
    )
    assert done.stdout == "result[0]: 2xi8=65 66\n"


def test_a_header_needs_no_last_comma_or_padding(ferrule):
    write_with_header('{"shape":(2L,),"descr":"|u1","fortran_order":False}', b"\1\2")
    assert ferrule(*ferrule.demo("tensor"), "@x.npy") == "result[0]: 2xui8=1 2\n"


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("{'descr': '|u1', 'fortran_order': False}", "has no 'shape'"),
        ("{'descr': '|O', 'fortran_order': False, 'shape': ()}", "pickled"),
        (
            "{'descr': '<U3', 'fortran_order': False, 'shape': ()}",
            "'<U3', is not a tensor element type",
        ),
        ("{'descr': [('a', '<i4')], 'fortran_order': False, 'shape': ()}", "structured"),
        ("{'descr': '|u1', 'fortran_order': False, 'shape': (-1,)}", "expected a dimension"),
        ("{'descr': '|u1', 'fortran_order': False, 'shape': (9999999999999,)}", "truncated"),
        ("{'descr': '|u1', 'fortran_order': False, 'shape': (" + "1," * 129 + ")}", "limit of 128"),
        (" " * 65536, "limit of 65535"),
    ],
    ids=lambda text: text[:40],
)
def test_bad_headers(ferrule, header, cause):
    write_with_header(header, version=2)
    assert cause in ferrule.error(*ferrule.demo("tensor"), "@x.npy")
