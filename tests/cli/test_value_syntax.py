"""The grammar, and one test for each way in which IREE's tools misread it."""

from pathlib import Path

import examples
import numpy as np
import pytest


@pytest.fixture
def show(ferrule):
    return lambda text, *flags, kind="tensor": ferrule(
        *ferrule.demo(kind), text, "--output=-", *flags
    ).rstrip("\n")


@pytest.fixture
def refuse(ferrule):
    return lambda *texts: ferrule.error(*ferrule.demo("list"), *texts)


@pytest.fixture
def items(ferrule):
    return lambda *texts: [
        line.split(": ")[1] for line in ferrule(*ferrule.demo("list"), *texts).splitlines()[1:]
    ]


def save_all(path, *arrays):
    with open(path, "wb") as file:
        for array in arrays:
            np.save(file, np.array(array, np.float32))


@pytest.mark.parametrize(("text", "printed"), examples.SAME_AS_IREE + examples.MORE_DIGITS)
def test_examples(show, text, printed):
    assert show(text) == printed


@pytest.mark.parametrize(("text", "limit", "printed"), examples.ELIDED)
def test_elision(show, text, limit, printed):
    assert show(text, f"--output_max_element_count={limit}") == printed


@pytest.mark.parametrize("text", ["1000000x2xi8=1", "1000000000000x0xi8", "1000000000x1000x0xi8"])
def test_elision_bounds_the_text(show, text):
    assert len(show(text)) < 5000


@pytest.mark.parametrize(("text", "cause"), examples.REFUSED)
def test_refused_examples(refuse, text, cause):
    assert cause in refuse(text)


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("1e-3", "f64=0.001"),
        ("0x10", "i64=16"),
        ("inf", "f64=INF"),
        ("-inf", "f64=-INF"),
        ("nan", "f64=NAN"),
        ("-9223372036854775807", "i64=-9223372036854775807"),
        ("0.12345678901234566", "f64=0.12345678901234566"),
        ("+5", "i64=5"),
        ("i8=65", "i64=65"),
    ],
)
def test_scalars_keep_their_meaning(show, text, printed):
    assert show(text, kind="echo") == printed


@pytest.mark.parametrize(
    ("text", "printed"),
    [
        ("1xi32=010", "1xi32=10"),
        ("010xi1", "10xi1=" + " ".join(["00"] * 10)),
        ("2xf32=1e99 1e-99", "2xf32=INF 0"),
        ("2xf64=-1e999 1e-999", "2xf64=-INF 0"),
        ("f32=0." + "3" * 60, "f32=0.33333334"),
        ("2xi1=1 0", "2xi1=01 00"),
        ("i1=true", "i1=01"),
        ("f32=+1", "f32=1"),
        ("2xf32=+1 +2", "2xf32=1 2"),
        ("2X1XF32=1", "2x1xf32=[1][1]"),
    ],
)
def test_tensors_keep_their_meaning(show, text, printed):
    assert show(text) == printed


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2xi32=1 1.9", "item 1, '1.9', is not an integer"),
        ("2xi32=7up 1", "item 0, '7up', is not an integer"),
        ("2xf32junk=1", "'2xf32junk' is not a shape and type"),
        ("i32=4294967297", "out of range"),
        ("si8=-200", "out of range"),
        ("ui32=-1", "out of range"),
        ("f8E4M3FN=1000", "out of range"),
        ("9223372036854775808", "out of range"),
        ("2x*16=ZZZZ", "hex digits"),
        ("3xi32=]4[[5,,6", "closes nothing"),
        ("3xi32=[4 5 6", "never closed"),
        ("1x" * 129 + "f32", "limit of 128"),
        ("1073741825xf32", "limit of 1073741824 elements"),
        ("99999999999x99999999999xf32", "past the limit"),
    ],
)
def test_misreadings_are_errors(refuse, text, cause):
    assert cause in refuse(text)


def test_an_error_gives_flag_position_and_token(ferrule, model):
    message = ferrule.error("run", model, "--input=1", "--input=1 2 x 4")
    assert "--input[1] '1 2 x 4': item 2, 'x', is not a number" in message


def test_a_printed_scalar_reads_back_as_the_parameters_type(ferrule):
    assert ferrule(*ferrule.demo("add"), "i32=12", "i64=-20") == "result[0]: i64=-8\n"
    assert ferrule(*ferrule.demo("tensor"), "i32=12") == "result[0]: i32=12\n"
    assert "argument 0 must be int8 but is int 300" in ferrule.error(
        *ferrule.demo("add"), "300", "1"
    )


def test_an_expected_scalar_is_compared_with_tolerance(ferrule):
    for expected, status in [("1.5", 0), ("f32=1.50001", 0), ("1.6", 1), ("(ignored)", 0)]:
        ferrule(*ferrule.demo("half"), "3", f"--expected_output={expected}", status=status)
    ferrule(*ferrule.demo("add"), "1", "2", "--expected_output=i32=3")


def test_an_int32_file_matches_an_i32_result(ferrule):
    np.save("x.npy", np.array([1, 2], np.int32))
    for expected in ["@x.npy", "2xsi32=1 2"]:
        ferrule(*ferrule.demo("tensor"), "2xi32=1 2", f"--expected_output={expected}")


def test_array_files_have_a_cursor(items, refuse):
    save_all("f.npy", [1], [2], [3])
    assert items("@f.npy", "+f.npy", "@f.npy", "*f.npy", "*f.npy") == [
        f"1xf32={n}" for n in (1, 2, 1, 2, 3)
    ]
    assert "holds no more" in refuse("*f.npy", "+f.npy")


def test_a_file_with_the_wrong_count_shifts_nothing(ferrule, model):
    save_all("empty.npy")
    save_all("two.npy", [5] * 4, [1] * 4)
    save_all("three.npy", [5] * 4, [1] * 4, [1] * 4)
    assert "4xf32=6 6 6 6" in ferrule("run", model, "--input=@two.npy")
    assert "holds 0 arrays" in ferrule.error("run", model, "--input=@empty.npy", "--input=1")
    assert "holds 2 arrays but only 1 is used" in ferrule.error(
        "run", model, "--input=@two.npy", "--input=1"
    )
    assert "holds 3 arrays, but there must be 2 inputs" in ferrule.error(
        "run", model, "--input=@three.npy"
    )


def test_raw_files_must_fit_exactly(items, refuse):
    Path("raw.bin").write_bytes(bytes([1, 2, 3]))
    np.save("a.npy", np.zeros(2, np.float32))
    assert items("2xi8=@raw.bin", "1xui8=+raw.bin") == ["2xi8=1 2", "1xui8=3"]
    assert "has 3 bytes but only 2 are used" in refuse("2xi8=@raw.bin")
    assert "needs 4 bytes but the file has 3" in refuse("1xf32=@raw.bin")
    assert "header would be read as data" in refuse("2xf32=@a.npy")
    assert "not a .npy or .npz file" in refuse("@raw.bin")
