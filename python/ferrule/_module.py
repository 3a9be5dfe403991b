"""Modules: tables of functions, with imports."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from . import _native
from ._registry import register_object

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

    Path = str | os.PathLike[str]
    Content = bytes | bytearray | memoryview


def as_names(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


@register_object("ffi.Module")
class Module(_native.Object):
    """`module["name"]` is a function of the module or of its imports. It pickles as a package."""

    __slots__ = ()

    @property
    def type_key(self) -> str:
        """The kind of module, such as "library"."""
        return _native.module_kind(self)

    @property
    def imports(self) -> Sequence[Module]:
        return _native.module_imports(self)

    def import_module(self, other: Module) -> None:
        _native.module_import(self, other)

    def list_functions(self) -> list[str]:
        return list(_native.module_functions(self))

    def get_function(self, name: str, query_imports: bool = False) -> _native.Function | None:
        return _native.module_function(self, name, False, query_imports)

    def __getitem__(self, name: str) -> _native.Function:
        return _native.module_function(self, name, True, True)

    def __contains__(self, name: str) -> bool:
        return self.get_function(name, query_imports=True) is not None

    def save(self, path: Path, *, cpu_features: Iterable[str] = ()) -> None:
        """Writes a .frl package, which a machine without `cpu_features` will refuse."""
        _native.save_package(self, os.fsencode(path), as_names(cpu_features))

    def to_bytes(self) -> bytes:
        """The package's content."""
        return _native.package_bytes(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return load_module, (self.to_bytes(),)

    def __repr__(self) -> str:
        return f"<ferrule.Module {self.type_key!r}>"


def load_module(source: Path | Content) -> Module:
    """The module tree in a shared library or a package, from its path or its content."""
    if isinstance(source, str | os.PathLike):
        return _native.load_module(os.fsencode(source))
    return _native.load_module_from_memory(source)


def system_lib(prefix: str = "") -> Module:
    """The generated code that has registered itself under `prefix`."""
    return _native.system_lib(prefix)
