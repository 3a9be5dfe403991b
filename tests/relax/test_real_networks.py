"""ResNet-18 and MiniLM, against TVM's own machine and the framework that they came from."""

import subprocess
from pathlib import Path

import numpy as np
import pytest
from fixtures import run_script
from models import run_in_tvm

pytestmark = pytest.mark.peer
WITHOUT_TVM = """
    import sys
    sys.modules["tvm"] = sys.modules["tvm_ffi"] = None
    import ferrule, numpy as np
    np.save("from_python.npy", ferrule.load(sys.argv[1])(**np.load("in.npz")))
    assert "libtvm" not in open("/proc/self/maps").read()
"""


def check(ferrule, path, inputs, from_source):
    (from_tvm,) = run_in_tvm(path, inputs.values())
    np.testing.assert_allclose(from_tvm, from_source, atol=1e-3)
    np.savez("in.npz", **inputs)
    ferrule("pack", path, "-o", "m.frl")
    for model in (path, "m.frl"):
        ferrule("run", model, "--input=@in.npz", "--output=@from_command.npy")
    run_script(WITHOUT_TVM, path)
    subprocess.run(
        [ferrule.binary.with_name("count_allocations"), path, "@in.npz", "@from_cpp.npy"],
        check=True,
    )
    for name in ("command", "python", "cpp"):
        np.testing.assert_array_equal(np.load(f"from_{name}.npy"), from_tvm, strict=True)


def test_resnet(ferrule):
    import real_networks
    import torch

    image = np.random.default_rng(0).normal(size=(1, 3, 224, 224)).astype("f4")
    with torch.no_grad():
        expected = real_networks.resnet_source()(torch.from_numpy(image)).numpy()
    check(ferrule, real_networks.resnet(Path("resnet.so")), {"x": image}, expected)


def test_minilm_at_two_lengths(ferrule):
    import onnxruntime
    import real_networks

    path = real_networks.minilm(Path("minilm.so"))
    source = onnxruntime.InferenceSession(real_networks.minilm_source())
    for shape in [(1, 5), (2, 12)]:
        tokens = np.random.default_rng(0).integers(1000, 9000, shape)
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": 0 * tokens,
        }
        check(ferrule, path, inputs, source.run(None, inputs)[0])
