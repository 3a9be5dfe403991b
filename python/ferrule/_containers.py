"""The runtime's containers, as read-only sequences and mappings."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeVar, overload

from . import _native
from ._registry import register_object

K = TypeVar("K")
T = TypeVar("T")


@register_object("ffi.Array")
@register_object("metadata.MetadataArray")
class Array(_native.Object, Sequence[T]):
    """It equals a list or tuple of the same items."""

    __slots__ = ()

    def __len__(self) -> int:
        return _native.length(self)

    @overload
    def __getitem__(self, index: int) -> T: ...
    @overload
    def __getitem__(self, index: slice) -> list[T]: ...
    def __getitem__(self, index: int | slice) -> Any:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [_native.item(self, i) for i in chosen]
        return _native.item(self, chosen)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Array | list | tuple) and list(self) == list(other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(tuple(self))

    def __repr__(self) -> str:
        return repr(list(self))


@register_object("ffi.Map")
class Map(Mapping[K, T], _native.Object):
    """In the order of insertion."""

    __slots__ = ()

    def __len__(self) -> int:
        return _native.length(self)

    def __getitem__(self, key: K) -> T:
        value: T = _native.map_value(self, key)
        return value

    def __iter__(self) -> Iterator[K]:
        return (_native.map_key(self, i) for i in range(len(self)))

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __repr__(self) -> str:
        return "{" + ", ".join(f"{key!r}: {value!r}" for key, value in self.items()) + "}"
