"""What the functions return."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from gpuscale import _core
from gpuscale._engine import Engine, name_of
from gpuscale._pictures import bytes_as_pictures
from gpuscale._views import (
    DLPACK_CPU,
    DLPACK_CUDA,
    DTYPES,
    LEGACY_STREAM,
    View,
    dense_strides,
    item_size,
)

_NO_ORDERING = -1  # DLPack's stream for a consumer that sees to it itself


class Array:
    """Pixels on a GPU or on the CPU, in C order, to be handed on with no copy.

    Give it to `torch.from_dlpack`, `cupy.from_dlpack`, `jax.dlpack.from_dlpack` or, on the CPU,
    `numpy.asarray`. The consumer's stream then waits for the pixels. The memory stays as long as
    any of those has it, and until the work that they have queued is done.
    """

    def __init__(self, engine: Engine, shape: tuple[int, ...], dtype: str) -> None:
        self._engine = engine
        self._shape = shape
        self._dtype = dtype
        self._buffer = engine.device.borrow(max(self.nbytes, 1))
        self._ready: _core.Event | None = None

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any] | str:
        """NumPy's, which also equals its name; or "bfloat16", which NumPy lacks."""
        return self._dtype if self._dtype == "bfloat16" else np.dtype(self._dtype)

    @property
    def device(self) -> str:
        """Either "cpu", or like "cuda:0"."""
        return name_of(self._engine.index)

    @property
    def nbytes(self) -> int:
        return math.prod(self._shape) * item_size(self._dtype)

    def __repr__(self) -> str:
        return f"gpuscale.Array(shape={self.shape}, dtype={self._dtype!r}, device={self.device!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle as a NumPy array, so that a worker process can return it."""
        return np.asarray, (self.numpy(),)

    def numpy(self) -> NDArray[Any]:
        """Return the pixels on the host. From a GPU that is a copy, and waits for them."""
        if self._dtype == "bfloat16":
            raise TypeError("NumPy has no bfloat16")
        if not self._engine.is_gpu:
            return np.from_dlpack(self)
        result = np.empty(self._shape, self._dtype)
        device = self._engine.device
        with self._engine.lend("stream", lambda: _core.Stream(device)) as stream:
            self._order(stream.handle)
            device.copy(
                bytes_as_pictures(self._buffer.address, self.nbytes, is_on_gpu=True),
                bytes_as_pictures(result.ctypes.data, self.nbytes, is_on_gpu=False),
                stream.handle,
            )
            self._engine.mark(stream.handle).wait()
        return result

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if self._engine.is_gpu and copy is False:
            raise ValueError("the array is on a GPU, so NumPy needs a copy of it")
        return np.array(self.numpy(), dtype, copy=copy)

    def __dlpack_device__(self) -> tuple[int, int]:
        return (DLPACK_CUDA, self._engine.index) if self._engine.is_gpu else (DLPACK_CPU, 0)

    def __dlpack__(
        self,
        /,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> Any:
        device = self.__dlpack_device__()
        wanted = device if dl_device is None else dl_device
        if wanted != device or copy:
            if copy is False or wanted != (DLPACK_CPU, 0):
                raise BufferError("the array can be copied only to the CPU, if copy allows it")
            return np.array(self).__dlpack__(max_version=max_version)
        if stream != _NO_ORDERING:
            self._order(stream or LEGACY_STREAM)
        exported = _core.export_array(
            self._buffer.address, self._shape, DTYPES[self._dtype], device, self._buffer
        )
        return exported.__dlpack__(max_version=max_version)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if not self._engine.is_gpu or self._dtype == "bfloat16":
            raise AttributeError("only an array on a GPU has this, and not one of bfloat16")
        # The stream that made it may be gone by now.
        self._order(LEGACY_STREAM)
        return {
            "version": 3,
            "shape": self._shape,
            "typestr": np.dtype(self._dtype).str,
            "data": (self._buffer.address if self.nbytes else 0, False),
            "strides": None,
            "stream": LEGACY_STREAM,
        }

    def _order(self, stream: int) -> None:
        if self._ready is not None:
            self._ready.queue_wait(stream)


def view_for_writing(array: Array) -> View:
    strides = dense_strides(array.shape, array._dtype)
    return View(
        array._buffer.address, array.shape, strides, array._dtype, array._engine.is_gpu, None
    )


def set_ready(array: Array, event: _core.Event) -> None:
    array._ready = event
