"""One call's device and stream, and the memory that it uses."""

import math
from abc import ABC, abstractmethod
from typing import Any, Generic, TypeVar

import numpy as np

from gpuscale._engine import CPU, Engine, name_of
from gpuscale._pictures import Integers, Pictures, format_of, lay_out_rgb
from gpuscale._views import View, device_of, item_size, overlap

Result = TypeVar("Result")

_PILLOWS_MODES = ("L", "LA", "RGB", "RGBA", "F", "I;16")


class Call(ABC, Generic[Result]):
    """A subclass makes the results, and knows the other arrays, of one library."""

    def __init__(self, engine: Engine, stream: int) -> None:
        self.engine = engine
        self.device = engine.device
        self.stream = stream
        self._owners: list[object] = []
        self._bytes = 0
        self._sources: list[View] = []

    @abstractmethod
    def _new(self, shape: tuple[int, ...], dtype: str) -> tuple[Result, View]: ...

    @abstractmethod
    def _view(self, array: Any, *, is_output: bool) -> View: ...

    def _count(self, view: View) -> View:
        if view.owner is not None:
            self._owners.append(view.owner)
            self._bytes += math.prod(view.shape) * item_size(view.dtype)
        return view

    def _check_device(self, array: Any, role: str, allowed: tuple[int, ...]) -> None:
        own = device_of(array)
        if own not in allowed and not (own is None and self.engine.is_gpu):
            where = "a GPU" if own is None else name_of(own)
            raise ValueError(f"{role} is on {where}, and the work on {name_of(self.engine.index)}")

    def source(self, array: Any) -> View:
        self._check_device(array, "the source", (self.engine.index, CPU))
        self._sources.append(self._count(self._view(array, is_output=False)))
        return self._sources[-1]

    def source_picture(self, array: Any, channels_first: bool) -> View:
        """Like source(), but copies an array on the host if its strides are unusual."""
        if (mode := getattr(array, "mode", "L")) not in _PILLOWS_MODES and isinstance(mode, str):
            raise ValueError(f"a picture in Pillow's mode {mode} needs converting to RGB first")
        if getattr(array, "requires_grad", False):
            raise ValueError("there is no gradient through this, so detach the tensor first")
        view = self.source(array)
        if not view.is_on_gpu and format_of(view, channels_first) is None:
            return self.source(np.ascontiguousarray(array))
        return view

    def output(
        self, out: Any, shape: tuple[int, ...], dtype: str | None, usual: str
    ) -> tuple[Result, View]:
        """Return `out`, or else a new array. `usual` is its type if `dtype` is None."""
        if out is None:
            return self._new(shape, dtype or usual)
        self._check_device(out, "out", (self.engine.index,))
        view = self._count(self._view(out, is_output=True))
        if view.shape != shape or dtype not in (None, view.dtype):
            raise ValueError(
                f"out must be {dtype or view.dtype} of the shape {shape}, not {view.dtype} of "
                f"{view.shape}"
            )
        if any(overlap(view, source) for source in self._sources):
            raise ValueError("out shares memory with the source")
        return out, view

    def scratch(self, sizes: Integers) -> Pictures:
        """Return RGB24 pictures, for work that is queued before the next settle()."""
        table, size = lay_out_rgb(sizes)
        scratch = self.engine.take_scratch(size)
        table[:, 0] += scratch.buffer.address
        self._owners.append(scratch)
        self._bytes += size
        return Pictures("rgb24", table, self.engine.is_gpu)

    def settle(self) -> None:
        """Call this after queuing work, and between the parts of a large job."""
        if self._owners or self._bytes:
            self.engine.keep_until(self.engine.mark(self.stream), self._owners, self._bytes)
            self._owners, self._bytes = [], 0

    def __enter__(self) -> "Call[Result]":
        return self

    def __exit__(self, *failure: object) -> None:
        self.settle()
