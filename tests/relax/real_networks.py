"""Compiles two public networks with apache-tvm, for the slow tests and the benchmarks."""

import sys
from pathlib import Path

import tvm
from tvm import relax

TARGET = tvm.target.Target({"kind": "llvm", "mcpu": tvm.target.codegen.llvm_get_system_cpu()})


def in_parallel(module):
    """Untuned TVM gives serial loops; this spreads each outer loop over the pool."""
    for name, function in list(module.functions_items()):
        if not isinstance(function, tvm.tirx.PrimFunc):
            continue
        schedule = tvm.s_tir.Schedule(function)
        for block in schedule.get_child_blocks(schedule.get_sblock("root")):
            kinds = [variable.iter_type for variable in schedule.get(block).iter_vars]
            spatial = next((i for i, kind in enumerate(kinds) if kind != 0), len(kinds))
            if 0 < spatial < len(kinds):
                schedule.parallel(schedule.fuse(*schedule.get_loops(block)[: min(spatial, 2)]))
        module[name] = schedule.mod["main"].without_attr("global_symbol")
    return module


def export(module, path):
    module = relax.transform.DecomposeOpsForInference()(module)
    tvm.compile(in_parallel(relax.get_pipeline("zero")(module)), TARGET).export_library(str(path))
    return path


def resnet_source():
    import timm

    return timm.create_model("hf_hub:timm/resnet18.a1_in1k", pretrained=True).eval()


def resnet(path):
    import torch
    from tvm.relax.frontend.torch import from_exported_program

    with torch.no_grad():
        program = torch.export.export(resnet_source(), (torch.zeros(1, 3, 224, 224),))
        return export(from_exported_program(program, unwrap_unit_return_tuple=True), path)


def minilm_source():
    from huggingface_hub import hf_hub_download

    return hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")


def minilm(path):
    import onnx
    from tvm.relax.frontend.onnx import from_onnx

    return export(from_onnx(onnx.load(minilm_source())), path)


if __name__ == "__main__":
    {"resnet": resnet, "minilm": minilm}[sys.argv[1]](Path(sys.argv[2]))
