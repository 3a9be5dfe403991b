"""Global functions, and the classes that stand for object types."""

from collections.abc import Callable
from typing import Any, Literal, TypeVar, overload

from . import _native
from ._native import Function, Object

F = TypeVar("F", bound=Callable[..., Any])
C = TypeVar("C", bound=type[Object])


@overload
def get_global_func(name: str, allow_missing: Literal[False] = False) -> Function: ...
@overload
def get_global_func(name: str, allow_missing: bool) -> Function | None: ...
def get_global_func(name: str, allow_missing: bool = False) -> Function | None:
    """A miss is a KeyError that suggests near names, or None with `allow_missing`."""
    return _native.find_global(name, not allow_missing)


@overload
def register_func(
    name: str, function: None = None, *, override: bool = False
) -> Callable[[F], F]: ...
@overload
def register_func(name: str, function: F, *, override: bool = False) -> F: ...
@overload
def register_func(name: F) -> F: ...
def register_func(name: Any, function: Any = None, *, override: bool = False) -> Any:
    """Registers a global function, and returns it. It is also a decorator, with a name or bare."""
    if callable(name):
        return register_func(name.__name__, name, override=override)
    if function is None:
        return lambda decorated: register_func(name, decorated, override=override)
    if not callable(function):
        raise TypeError(f"cannot register {function!r} as {name!r}: it is not callable")
    _native.register_global(name, function, override)
    return function


def remove_global_func(name: str) -> bool:
    """Returns whether the name was registered."""
    return _native.remove_global(name)


def list_global_func_names() -> list[str]:
    """In sorted order."""
    return list(_native.list_globals())


def register_object(type_key: str) -> Callable[[C], C]:
    """Makes objects of this type, and of derived ones, instances of the decorated class."""

    def attach(cls: C) -> C:
        _native.attach_class(type_key, cls)
        return cls

    return attach
