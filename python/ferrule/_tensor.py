"""The runtime's own tensors."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native
from ._registry import register_object
from ._values import DataType, Device, Shape

if TYPE_CHECKING:
    from collections.abc import Iterable

    from numpy.typing import DTypeLike, NDArray


@register_object("ffi.Tensor")
class Tensor(_native.Object):
    """`numpy.asarray` and any framework's `from_dlpack` share its memory."""

    __slots__ = ()

    @property
    def shape(self) -> Shape:
        return _native.tensor_shape(self)

    @property
    def dtype(self) -> DataType:
        return _native.tensor_dtype(self)

    def numpy(self) -> NDArray[Any]:
        """Shares the memory. bfloat16 and the 8-bit floats need the ml_dtypes package."""
        return _native.to_numpy(self)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.numpy(), dtype, copy=copy)

    def __dlpack_device__(self) -> Device:
        return _native.tensor_device(self)

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        if stream not in (None, -1) or dl_device not in (None, self.__dlpack_device__()):
            raise BufferError("a tensor is exported on its own device, and with no stream")
        return _native.to_capsule(self, max_version is not None and max_version[0] >= 1, bool(copy))

    def __reduce__(self) -> tuple[Any, ...]:
        return tensor, (self.numpy(),)

    def __repr__(self) -> str:
        return f"<ferrule.Tensor {self.dtype}{list(self.shape)}>"


def empty(shape: int | Iterable[int], dtype: DTypeLike = "float32") -> NDArray[Any]:
    """An uninitialised NumPy array that is aligned for kernels, and so is never copied."""
    extents = (operator.index(shape),) if isinstance(shape, int | np.integer) else shape
    needs_ml_dtypes = isinstance(dtype, str) and dtype.startswith(("bfloat", "float8"))
    return _native.empty(Shape(extents), dtype if needs_ml_dtypes else np.dtype(dtype)).numpy()


def tensor(array: object) -> Tensor:
    """An aligned, compact copy of a NumPy array, or of anything with `__dlpack__`."""
    return _native.copy_tensor(array)


def from_dlpack(array: object) -> Tensor:
    """Shares the array's memory, unless that is read-only, which gives a copy."""
    return _native.share_tensor(array)
