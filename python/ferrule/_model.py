"""Models."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import _native
from ._module import Module, as_names

if TYPE_CHECKING:
    from collections.abc import Iterable

    from ._module import Content, Path


class Model(_native.Model):
    """A compiled model. Call it with arrays, by position or by name, from any number of threads.

    The result is one array, or a tuple of several. With `out`, an array or a sequence or dict of
    them, the results are written there instead. It pickles by content, as a package.
    """

    def __init__(
        self,
        source: Path | Content | Mapping[str, Content] | Module,
        *,
        max_threads: int = 0,
        entry: str = "",
        output_names: Iterable[str] = (),
    ) -> None:
        if isinstance(source, str | os.PathLike):
            opened: object = os.fsencode(source)
        else:
            opened = dict(source) if isinstance(source, Mapping) else source
        is_path = isinstance(source, str | os.PathLike)
        super().__init__(opened, is_path, max_threads, entry, as_names(output_names))
        self._max_threads = max_threads

    def save(self, path: Path, *, cpu_features: Iterable[str] = ()) -> None:
        """Writes a .frl package, which a machine without `cpu_features` will refuse."""
        self.module.save(path, cpu_features=cpu_features)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self.module.to_bytes(), self._max_threads)

    def __repr__(self) -> str:
        inputs, outputs = (
            ", ".join(map(_native.describe_tensor, side)) for side in (self.inputs, self.outputs)
        )
        return f"<ferrule.Model ({inputs}) -> ({outputs})>"


def load(
    source: Path | Content | Mapping[str, Content] | Module,
    *,
    max_threads: int = 0,
    entry: str = "",
    output_names: Iterable[str] = (),
) -> Model:
    """Loads a model from its file or folder, one file's content, a folder's files, or a module.

    `max_threads` limits one run; `entry` chooses a Glow or Relax function; `output_names` are a
    Glow bundle's outputs.
    """
    return Model(source, max_threads=max_threads, entry=entry, output_names=output_names)


def _unpickle(package: bytes, max_threads: int) -> Model:
    return Model(package, max_threads=max_threads)
