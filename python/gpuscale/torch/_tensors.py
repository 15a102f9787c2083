"""The functions, for torch.Tensor."""

from typing import Any

import torch

from gpuscale._call import Call
from gpuscale._engine import Engine, engine_for, index_of
from gpuscale._operations import Operations
from gpuscale._views import DTYPES, View, device_of, dtype_name, stream_handle, view_of

_TYPES = {name: getattr(torch, name) for name in DTYPES}
_NAMES = {dtype: name for name, dtype in _TYPES.items()} | {torch.int16: "int16"}


def engine_for_torch(device: object, near: Any = None) -> Engine:
    """Choose as PyTorch would: a bare "cuda", and the default, are its current GPU."""
    if device is None and near is not None:
        return engine_for(device_of(near) or 0)
    if device is None:
        can_use_gpu = torch.cuda.is_available() and not torch.cuda._is_in_bad_fork()
        device = "cuda" if can_use_gpu else "cpu"
    if str(device) == "cuda" and torch.cuda.is_initialized():
        return engine_for(torch.cuda.current_device())
    return engine_for(index_of(device))


def _view_of_tensor(tensor: torch.Tensor, owner: object) -> View:
    size = tensor.element_size()
    strides = tuple([stride * size for stride in tensor.stride()])
    dtype = _NAMES.get(tensor.dtype) or dtype_name(tensor.dtype)
    return View(tensor.data_ptr(), tuple(tensor.shape), strides, dtype, tensor.is_cuda, owner)


class _TensorCall(Call[torch.Tensor]):
    def __init__(self, engine: Engine, stream: object) -> None:
        self._other_stream: torch.cuda.Stream | None = None
        handle = current = 0
        if engine.is_gpu:
            # As PyTorch's compiled code asks for it. Making a Stream takes as long as a launch.
            torch.cuda.init()
            handle = current = torch._C._cuda_getCurrentRawStream(engine.index)
        if engine.is_gpu and stream is not None:
            handle = stream_handle(stream)
        if handle != current:
            self._other_stream = (
                torch.cuda.ExternalStream(handle, engine.index)
                if handle != 0
                else torch.cuda.default_stream(engine.index)
            )
        super().__init__(engine, handle)

    def _new(self, shape: tuple[int, ...], dtype: str) -> tuple[torch.Tensor, View]:
        place = self.engine.index if self.engine.is_gpu else "cpu"
        if self._other_stream is None:
            tensor = torch.empty(shape, dtype=_TYPES[dtype], device=place)
        else:
            with torch.cuda.stream(self._other_stream):
                tensor = torch.empty(shape, dtype=_TYPES[dtype], device=place)
        return tensor, _view_of_tensor(tensor, None)

    def _view(self, array: Any, *, is_output: bool) -> View:
        if not isinstance(array, torch.Tensor):
            return view_of(array, self.engine, self.stream, is_output=is_output)
        # On the current stream, a tensor's memory is safe for as long as for PyTorch's own work.
        if self._other_stream is None:
            return _view_of_tensor(array, None)
        self._other_stream.wait_stream(torch.cuda.current_stream(self.engine.index))
        return _view_of_tensor(array, array)


class _TensorOperations(Operations[torch.Tensor]):
    _picture_layout = "CHW"

    def _call(self, device: object, stream: object, near: Any) -> Call[torch.Tensor]:
        return _TensorCall(engine_for_torch(device, near), stream)


operations = _TensorOperations()
