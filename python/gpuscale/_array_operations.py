"""The functions, for gpuscale.Array."""

from typing import Any

from gpuscale._array import Array, set_ready, view_for_writing
from gpuscale._call import Call
from gpuscale._engine import Engine, engine_for, index_of
from gpuscale._operations import Operations
from gpuscale._views import View, device_of, stream_handle, view_of


class _ArrayCall(Call[Array]):
    def __init__(self, engine: Engine, stream: int) -> None:
        super().__init__(engine, stream)
        self._written: list[Array] = []

    def _new(self, shape: tuple[int, ...], dtype: str) -> tuple[Array, View]:
        array = Array(self.engine, shape, dtype)
        self._written.append(array)
        self._bytes += array.nbytes
        return array, view_for_writing(array)

    def _view(self, array: Any, *, is_output: bool) -> View:
        if is_output and isinstance(array, Array):
            self._written.append(array)
        return view_of(array, self.engine, self.stream, is_output=is_output)

    def __exit__(self, *failure: object) -> None:
        if self.engine.is_gpu:
            ready = self.engine.mark(self.stream)
            for array in self._written:
                set_ready(array, ready)
        super().__exit__(*failure)


class ArrayOperations(Operations[Array]):
    _picture_layout = "HWC"

    def _call(self, device: object, stream: object, near: Any) -> Call[Array]:
        index = index_of(device)
        if index is None and near is not None:
            index = device_of(near) or 0
        return _ArrayCall(engine_for(index), stream_handle(stream))
