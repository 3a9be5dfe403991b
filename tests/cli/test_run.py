import os
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest

INPUTS = ["--input=5 6 7 8", "--input=1"]
PRINTED = "result[0]: 4xf32=6 7 8 9\nresult[1]: 2x2xf32=[4 5][6 7]\nresult[2]: 2x2xf32=[4 5][6 7]\n"


def test_the_example_reads_a_seven(ferrule, request):
    flags = request.config.rootpath / "apps/examples/digits/seven.flags"
    assert ferrule("run", ferrule.library("digits"), f"--flagfile={flags}").startswith(
        "result[0]: i32=7\n"
    )


@pytest.mark.parametrize(
    "flags",
    [
        INPUTS,
        ["--input", "[5, 6, 7, 8]", "--input", "4xf32=1"],
        ["--input=b=1", "--input=a:0=4xf32=5 6 7 8"],
        ["--input=b=1", "--input=5 6 7 8", "--function=main"],
        ["--output_max-element_count", "4", *INPUTS],
    ],
)
def test_ways_to_say_the_same(ferrule, model, flags):
    assert ferrule("run", model, *flags) == PRINTED
    assert ferrule("run", *flags, f"--module={model}") == PRINTED


def test_values_may_start_with_a_dash(ferrule, model):
    assert "4xf32=-3 -3 -3 -3" in ferrule("run", model, "--input", "-1", "--input", "-2")


@pytest.mark.parametrize(
    "text",
    [
        "--input=5 6 7 8\n--input=1\n",
        "\ufeff# Inputs\r\n\r\n  --input=5 6 7 8  \r\n// The last\r\n--input 1",
        '--input = "5 6 7 8"\r--flagfile=inner.txt\r',
    ],
)
def test_flag_files(ferrule, model, text):
    Path("flags.txt").write_bytes(text.encode())
    Path("inner.txt").write_text("--input=1")
    assert ferrule("run", model, "--flagfile", "flags.txt") == PRINTED


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\ninput=1", "'flags.txt' line 2: expected --name=value"),
        ("--flagfile=flags.txt", "nest past the limit"),
        ("--input", "needs a value"),
    ],
)
def test_bad_flag_files(ferrule, model, text, cause):
    Path("flags.txt").write_text(text)
    assert cause in ferrule.error("run", model, "--flagfile=flags.txt")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--input=1"], "'b' is missing"),
        ([*INPUTS, "--input=1"], "gives 3 values, but there must be 2 inputs"),
        (["--input=c=1", "--input=1"], "nor one of the model's names"),
        (["--input=b=1", "--input=b=1"], "'b' is given twice"),
        (["--input=2x2xf32=1", "--input=1"], "wrong shape: expected 4xf32"),
        (["--input=4xi32=1", "--input=1"], "wrong dtype: expected 4xf32"),
        (["--input=(null)", "--input=1"], "must be a tensor"),
        (["--input=", "--input=1"], "the value is empty"),
        ([*INPUTS, "--output=@a.npy"], "give one for each"),
        ([*INPUTS, "--output=a.npy"], "expected @FILE"),
        (
            [*INPUTS, "--output=@a.npy", "--output=@./a.npy", "--output="],
            "overwrite an earlier result",
        ),
        ([*INPUTS, "--inputs=1"], "unknown flag '--inputs'"),
        ([*INPUTS, "--threads=-1"], "--threads: '-1' is not a whole number"),
        ([*INPUTS, "--expected_rtol=nan"], "is not a number"),
    ],
)
def test_bad_usage(ferrule, model, flags, cause):
    assert cause in ferrule.error("run", model, *flags)


def test_outputs_are_written_appended_printed_or_dropped(ferrule, model):
    assert (
        ferrule("run", model, *INPUTS, "--output=-", "--output=", "--output=@raw")
        == "4xf32=6 7 8 9\n"
    )
    assert np.fromfile("raw", np.float32).tolist() == [4, 5, 6, 7]
    ferrule("run", model, *INPUTS, "--output=output1=@all.npy")
    ferrule("run", model, *INPUTS, "--output=+all.npy", "--output=+all.npy", "--output=@/dev/null")
    with open("all.npy", "rb") as file:
        assert [np.load(file).shape for _ in range(3)] == [(2, 2), (4,), (2, 2)]


def test_a_replaced_file_keeps_its_mode_and_links(ferrule, model):
    Path("real.npy").touch(mode=0o640)
    os.symlink("real.npy", "link.npy")
    np.save("real.npy", np.ones(4, np.float32))
    ferrule("run", model, "--input=@link.npy", "--input=1", "--output=output0=@link.npy")
    assert np.load("real.npy").tolist() == [2] * 4
    assert Path("link.npy").is_symlink()
    assert Path("real.npy").stat().st_mode & 0o777 == 0o640


def limit_file_size():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (130, 130))


def test_a_failure_leaves_every_output_untouched(ferrule, model):
    Path("old.npy").write_text("precious")
    ferrule.error("run", model, "--input=x", "--input=1", "--output=output0=@old.npy")
    ferrule.error(
        "run", model, *INPUTS, "--output=+old.npy", "--output=", "--output=@no/folder.npy"
    )
    ferrule.run(
        "run", model, *INPUTS, "--output=output0=@old.npy", status=2, preexec_fn=limit_file_size
    )
    assert os.listdir() == ["old.npy"]
    assert Path("old.npy").read_text() == "precious"


def test_a_full_standard_output_is_an_error(ferrule, model):
    with open("/dev/full", "w") as full:
        assert (
            subprocess.run(
                [ferrule.binary, "run", model, *INPUTS], stdout=full, check=False
            ).returncode
            == 2
        )


def test_a_mismatch_is_reported_and_outputs_are_still_written(ferrule, model):
    expect = "--expected_output=output0=6 7.5 8 19"
    report = ferrule("run", model, *INPUTS, expect, "--output=output0=@y.npy", status=1)
    assert (
        "[FAILED] result[0]: 2 of 4 elements differ; first at index 1 (expected 7.5, actual 7); "
        "worst at index 3 (expected 19, actual 9)"
    ) in report
    assert np.load("y.npy").tolist() == [6, 7, 8, 9]
    assert ferrule("run", model, *INPUTS, expect, "--expected_f32_threshold=10").startswith(
        "[SUCCESS]"
    )


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        (["--expected_output=output0=6.00001 7 8 9"], 0),
        (["--expected_output=output0=6.00001 7 8 9", "--equality_mode=exact"], 1),
        (["--expected_output=output0=6 7 8 9.5", "--expected_rtol=0.1"], 0),
        (["--expected_output=output0=6 7 8 nan"], 1),
        (["--expected_output=output0=6 7 8 inf", "--expected_rtol=1"], 1),
        (["--expected_output=output0=2x2xf32=6 7 8 9"], 1),
        (["--expected_output=6 7 8 9"], 1),
        (
            [
                "--expected_output=6 7 8 9",
                "--expected_output=(ignored)",
                "--expected_output=4 5 6 7",
            ],
            0,
        ),
    ],
)
def test_expectations(ferrule, model, flags, status):
    ferrule("run", model, *INPUTS, *flags, status=status)


def test_one_function_of_a_kernel_library(ferrule):
    kernels = ferrule.library("kernels")
    assert (
        ferrule("run", kernels, "--function=add_one", "--input=2xf32=1 2", "--input=&2xf32")
        == "result[0]: 2xf32=2 3\n"
    )
    assert "did you mean 'add_one'" in ferrule.error("run", kernels, "--function=addone")
    assert "run --function" in ferrule.error("run", kernels)


def test_a_kernel_that_writes_to_a_file_input_leaves_the_file_alone(ferrule):
    np.save("y.npy", np.zeros(2, np.float32))
    ferrule(
        "run", ferrule.library("kernels"), "--function=add_one", "--input=2xf32=1", "--input=@y.npy"
    )
    assert np.load("y.npy").tolist() == [0, 0]


def test_call(ferrule):
    assert "runtime.SystemLib\n" in ferrule("call")
    assert ferrule("call", "runtime.NumThreads", "--threads=3") == "result[0]: i64=3\n"
    assert (
        ferrule("call", f"--module={ferrule.library('registers_global')}", "test.answer")
        == "result[0]: i64=42\n"
    )
    assert ferrule(*ferrule.demo("echo"), "--", "str=--x") == 'result[0]: str="--x"\n'
    assert "did you mean 'demo.add'" in ferrule.error(*ferrule.demo("ad"))


def test_help_and_version(ferrule):
    assert ferrule("--version").startswith("ferrule 0.")
    for command in [[], ["run"], ["inspect"], ["call"], ["bench"], ["compare"], ["plan"]]:
        assert "Examples:" in ferrule(*command, "--help")
    assert "a command is needed" in ferrule.error()
    assert "unknown command 'walk'" in ferrule.error("walk")
