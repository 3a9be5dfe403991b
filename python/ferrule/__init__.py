"""Loads and runs ahead-of-time compiled ML models."""

from ._containers import Array, Map
from ._model import Model, load
from ._module import Module, load_module, system_lib
from ._native import (
    Executor,
    Function,
    Object,
    __version__,
    convert,
    num_threads,
    set_num_threads,
)
from ._registry import (
    get_global_func,
    list_global_func_names,
    register_func,
    register_object,
    remove_global_func,
)
from ._tensor import Tensor, empty, from_dlpack, tensor
from ._values import DataType, Device, Shape

__all__ = [
    "Array",
    "DataType",
    "Device",
    "Executor",
    "Function",
    "Map",
    "Model",
    "Module",
    "Object",
    "Shape",
    "Tensor",
    "__version__",
    "convert",
    "empty",
    "from_dlpack",
    "get_global_func",
    "list_global_func_names",
    "load",
    "load_module",
    "num_threads",
    "register_func",
    "register_object",
    "remove_global_func",
    "set_num_threads",
    "system_lib",
    "tensor",
]
