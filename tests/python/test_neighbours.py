"""Living with other libraries, other processes and the end of the interpreter."""

import subprocess
import sys
from pathlib import Path

import ferrule
import pytest
from conftest import ROOT
from fixtures import kernel, library, run_script

pytestmark = pytest.mark.release_build


def test_importing_brings_in_no_framework_and_exports_no_tvm_name():
    script = """
        import ctypes, sys, ferrule
        print({"tvm", "tvm_ffi", "torch", "jax", "ml_dtypes"} & set(sys.modules))
        print(hasattr(ctypes.CDLL(ferrule._native.__file__), "TVMFuncCall"))
    """
    assert run_script(script) == "set()\nFalse\n"


def test_the_package_is_the_installed_one_with_its_command_and_types():
    folder = Path(ferrule.__file__).parent
    assert folder.parent.name == "site-packages"
    assert {"py.typed", "_native.pyi"} <= {path.name for path in folder.iterdir()}
    command = [Path(sys.executable).with_name("ferrule"), "--version"]
    assert subprocess.check_output(command, text=True) == f"ferrule {ferrule.__version__}\n"


def test_python_exits_cleanly_with_threads_at_work():
    script = """
        import sys, threading, time, ferrule, numpy as np
        kernels, model = ferrule.load_module(sys.argv[1]), ferrule.load(sys.argv[2])
        ferrule.register_func("test.hook", lambda: time.sleep(0.001))

        def repeat(function, *args):
            while True:
                function(*args)

        for args in (kernels["call_hook_in_parallel"],), (model, np.zeros((8, 8), np.uint8)):
            for _ in range(2):
                threading.Thread(target=repeat, args=args, daemon=True).start()
        time.sleep(0.05)
    """
    for _ in range(5):
        assert run_script(script, library("kernels"), library("digits")) == ""


def test_a_forked_child_runs_parallel_kernels():
    script = """
        import os, sys, threading, ferrule, numpy as np
        ferrule.set_num_threads(3)
        add_one = ferrule.load_module(sys.argv[1])["add_one"]

        def repeat(x=ferrule.empty(64)):
            while True:
                add_one(x, x)

        threading.Thread(target=repeat, daemon=True).start()
        for _ in range(30):
            if os.fork() == 0:
                x = np.zeros(64, np.float32)
                add_one(x, x)
                sys.exit(int(x.sum()))
            assert os.waitstatus_to_exitcode(os.wait()[1]) == 64
    """
    run_script(script, library("kernels"))


@pytest.mark.peer
def test_pytorch_tensors_go_in_and_results_go_back():
    import torch

    x, y = torch.arange(6.0), torch.zeros(6, 2)
    kernel("add_one")(x, y[:, 1])
    kernel("add_one")(x, x)
    assert y[:, 1].tolist() == x.tolist() == [1, 2, 3, 4, 5, 6]
    for dtype in (torch.bool, torch.float16, torch.bfloat16):
        original = torch.ones(3, dtype=dtype)
        result = torch.from_dlpack(kernel("identity")(ferrule.from_dlpack(original)))
        assert (result.dtype, result.tolist()) == (dtype, original.tolist())
        assert torch.from_dlpack(ferrule.from_dlpack(original)).data_ptr() == original.data_ptr()
    with pytest.raises((BufferError, RuntimeError), match="conjugate"):
        ferrule.tensor(torch.ones(2, dtype=torch.complex64).conj())


@pytest.mark.peer
@pytest.mark.parametrize("order", ["torch, ferrule", "ferrule, torch"])
def test_pytorch_is_imported_before_or_after(order):
    script = f"import sys, {order}; print(ferrule.load(sys.argv[1])(*torch.ones(2, 4))[0].sum())"
    assert run_script(script, library("aot_model")) == "8.0\n"


@pytest.mark.peer
def test_jax_arrays_go_in_and_are_never_written():
    script = """
        import sys, ferrule, jax, numpy as np
        add_one = ferrule.load_module(sys.argv[1])["add_one"]
        x, y = jax.numpy.arange(3.0), np.zeros(3, np.float32)
        add_one(x, y)
        try:
            add_one(y, x)
        except ValueError:
            print(x, jax.numpy.from_dlpack(ferrule.tensor(y)))
    """
    assert run_script(script, library("kernels")) == "[0. 1. 2.] [1. 2. 3.]\n"


@pytest.mark.peer
def test_the_ray_example_runs_with_only_loopback():
    """Ray may probe a cloud's metadata service, so it gets a network that leads nowhere."""
    script = 'ip link set lo up && exec "$@"'
    isolated = ["unshare", "--map-root-user", "--net", "sh", "-c", script, "-"]
    if subprocess.run([*isolated, "true"], check=False).returncode != 0:
        pytest.skip("there are no network namespaces here")
    example = ROOT / "apps/examples/ray/classify_batches.py"
    command = [*isolated, sys.executable, example, library("digits")]
    assert "1000 of 1000 images are a 7" in subprocess.check_output(command, text=True, timeout=600)


@pytest.mark.peer
def test_pip_installs_from_git_into_a_clean_environment():
    subprocess.run([sys.executable, "-m", "venv", "clean"], check=True)
    subprocess.run(["clean/bin/pip", "install", "--quiet", f"git+file://{ROOT}"], check=True)
    script = "import sys, ferrule; print(len(ferrule.load(sys.argv[1]).outputs))"
    assert run_script(script, library("digits"), python="clean/bin/python") == "2\n"
    assert b"tvm-aot" in subprocess.check_output(
        ["clean/bin/ferrule", "inspect", library("digits")]
    )
