"""Values that a packed function tells apart from plain tuples and strings."""

from typing import NamedTuple

from . import _native


class Shape(tuple[int, ...]):
    """Extents."""

    __slots__ = ()


class DataType(str):
    """An element type, such as "float32"."""

    __slots__ = ()


class Device(NamedTuple):
    """In DLPack's numbering, where the CPU is 1."""

    type: int = 1
    id: int = 0


_native.use_value_classes(Shape, DataType, Device)
