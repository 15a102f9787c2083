"""Other libraries' arrays, by DLPack or by the CUDA array interface."""

import math
from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpuscale import _core
from gpuscale._engine import CPU, Engine

# DLPack's type code, and the bits.
DTYPES = {
    "uint8": (1, 8),
    "uint16": (1, 16),
    "float16": (2, 16),
    "float32": (2, 32),
    "bfloat16": (4, 16),
}
_NAMES = {code: name for name, code in DTYPES.items()} | {(0, 16): "int16"}

DLPACK_CPU = 1
DLPACK_CUDA = 2
_DLPACK_PINNED = 3
_DLPACK_MANAGED = 13

LEGACY_STREAM = 1  # what both protocols call the default stream


class View(NamedTuple):
    address: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]  # in bytes
    dtype: str
    is_on_gpu: bool
    owner: object


def item_size(dtype: str) -> int:
    return 2 if dtype == "int16" else DTYPES[dtype][1] // 8


def dtype_name(dtype: Any) -> str:
    """Read a name, or a type of NumPy, PyTorch or JAX."""
    name: str = getattr(dtype, "__name__", None) or str(dtype).removeprefix("torch.")
    if name not in DTYPES:
        raise TypeError(f"the type must be one of {', '.join(DTYPES)}, not {name}")
    return name


def dense_strides(shape: tuple[int, ...], dtype: str) -> tuple[int, ...]:
    size = item_size(dtype)
    return tuple(size * math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def overlap(first: View, second: View) -> bool:
    """NumPy goes by the addresses alone, so they may be on a GPU."""

    def outline(view: View) -> NDArray[Any]:
        interface = {
            "version": 3,
            "data": (view.address, True),
            "shape": view.shape,
            "strides": view.strides,
            "typestr": f"|V{item_size(view.dtype)}",
        }
        return np.asarray(SimpleNamespace(__array_interface__=interface))

    is_comparable = first.is_on_gpu == second.is_on_gpu and 0 not in first.shape + second.shape
    return is_comparable and np.shares_memory(outline(first), outline(second))


def stream_handle(stream: Any) -> int:
    """Read a handle, or a stream of PyTorch, CuPy or any library with `__cuda_stream__`."""
    if stream is None or isinstance(stream, int):
        return stream or 0
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    for name in ("cuda_stream", "ptr"):
        if hasattr(stream, name):
            return int(getattr(stream, name))
    raise TypeError(f"stream must be a CUDA stream or its handle, not {type(stream).__name__}")


def device_of(array: Any) -> int | None:
    """Return None for a GPU that the array does not name."""
    if getattr(array, "is_cuda", False) is True:  # far quicker than PyTorch's __dlpack_device__
        return int(array.get_device())
    if not hasattr(array, "__dlpack_device__"):
        return None if hasattr(array, "__cuda_array_interface__") else CPU
    kind, index = array.__dlpack_device__()
    if kind in (DLPACK_CPU, _DLPACK_PINNED):
        return CPU
    if kind in (DLPACK_CUDA, _DLPACK_MANAGED):
        return int(index)
    raise ValueError("the array is neither on the CPU nor on a CUDA device")


def _by_dlpack(array: Any, stream: int, is_output: bool) -> View:
    is_on_gpu = device_of(array) != CPU
    request = {"stream": stream or LEGACY_STREAM} if is_on_gpu else {}
    try:
        capsule = array.__dlpack__(max_version=(1, 0), **request)
    except TypeError:  # from before DLPack 1.0
        capsule = array.__dlpack__(**request)
    try:
        imported = (_core.import_writable if is_output else _core.import_readable)(capsule)
    except TypeError:
        raise ValueError("the array is read-only, or of no known kind") from None
    address, shape, strides, code, owner = imported
    name = _NAMES.get(code) or dtype_name(getattr(array, "dtype", code))
    return View(address, shape, strides, name, is_on_gpu, owner)


def _by_interface(array: Any, engine: Engine, stream: int, is_output: bool) -> View:
    interface = array.__cuda_array_interface__
    address, is_read_only = interface["data"]
    if is_output and is_read_only:
        raise ValueError("the array is read-only")
    dtype = np.dtype(interface["typestr"])
    name = "int16" if dtype == np.int16 else dtype_name(dtype)
    shape = tuple(interface["shape"])
    if interface.get("stream") not in (None, stream):
        engine.mark(interface["stream"]).queue_wait(stream)
    strides = tuple(interface.get("strides") or dense_strides(shape, name))
    return View(address, shape, strides, name, True, array)


def view_of(array: Any, engine: Engine, stream: int, *, is_output: bool = False) -> View:
    """Find an array's memory, and make `stream` wait for whatever is still filling it."""
    if hasattr(array, "__dlpack__"):
        return _by_dlpack(array, stream, is_output)
    if hasattr(array, "__cuda_array_interface__"):
        return _by_interface(array, engine, stream, is_output)
    if is_output:
        raise TypeError(f"out must be an array, not {type(array).__name__}")
    return _by_dlpack(np.asarray(array), stream, is_output)
