"""The devices that are open, and what each keeps between calls."""

import os
import re
import threading
import warnings
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from gpuscale import _core

CPU = -1  # in place of a GPU's index

# A caller that gets further ahead of its stream than this has to wait, which bounds the memory.
_MOST_PENDING_CALLS = 32
_MOST_PENDING_BYTES = 2 << 30

_MOST_SPARE_BUFFERS = 8

_Tool = TypeVar("_Tool")


@lru_cache(maxsize=256)
def options_of(*pairs: tuple[str, str], version: object = None) -> _core.Options:
    """Parse options once. `version` tells apart those whose files have changed."""
    options = _core.Options()
    for name, value in pairs:
        options.set(name, value)
    return options


class Scratch(NamedTuple):
    buffer: _core.Buffer
    size: int


class Engine:
    """One device. Threads may share it."""

    def __init__(self, device: _core.Device, index: int) -> None:
        self.device = device
        self.index = index
        self.is_gpu = index != CPU
        self._idle: defaultdict[object, list[Any]] = defaultdict(list)
        self._pending: deque[tuple[_core.Event, list[object], int]] = deque()
        self._pending_bytes = 0
        self._spares: list[Scratch] = []
        self._lock = threading.Lock()

    @contextmanager
    def lend(self, kind: object, make: Callable[[], _Tool]) -> Iterator[_Tool]:
        """Give one thread a tool of that kind, and keep it afterwards for the next."""
        with self._lock:
            idle = self._idle[kind]
            tool: _Tool | None = idle.pop() if idle else None
        if tool is None:
            tool = make()
        try:
            yield tool
        finally:
            idle.append(tool)

    def mark(self, stream: int) -> _core.Event:
        event = _core.Event(self.device)
        event.record(stream)
        return event

    def take_scratch(self, size: int) -> Scratch:
        """Return memory for one stream's work, to be given to keep_until()."""
        self._retire()
        with self._lock:
            for place, spare in enumerate(self._spares):
                if spare.size >= size:
                    return self._spares.pop(place)
            del self._spares[-1:]  # the new one takes its place
        size += size // 8  # the next batch may be a little larger
        return Scratch(self.device.borrow(size), size)

    def keep_until(self, done: _core.Event, owners: list[object], size: int) -> None:
        """Hold on to memory while work that uses it is queued. `size` counts the results too."""
        with self._lock:
            self._pending.append((done, owners, size))
            self._pending_bytes += size
        self._retire()

    def _retire(self) -> None:
        while oldest := self._take_oldest():
            done, owners, _ = oldest
            done.wait()
            with self._lock:
                self._spares += [owner for owner in owners if isinstance(owner, Scratch)]
                self._spares.sort(key=lambda spare: spare.size)
                del self._spares[:-_MOST_SPARE_BUFFERS]

    def _take_oldest(self) -> tuple[_core.Event, list[object], int] | None:
        with self._lock:
            count = len(self._pending)
            is_too_much = count > _MOST_PENDING_CALLS or (
                count > 1 and self._pending_bytes > _MOST_PENDING_BYTES
            )
            if not (is_too_much or (count > 0 and self._pending[0][0].is_done())):
                return None
            self._pending_bytes -= self._pending[0][2]
            return self._pending.popleft()

    def drain(self) -> None:
        for done, _, _ in list(self._pending):
            done.wait()


class _Process:
    def __init__(self, parent: "_Process | None" = None) -> None:
        self.parent = parent  # its CUDA objects must not be destroyed here
        self.inherited_cuda: bool = parent is not None and (
            parent.inherited_cuda or parent.started_cuda
        )
        self.started_cuda: bool = False
        self.engines: dict[int, Engine] = {}
        self.default: int | None = None
        self.lock = threading.RLock()

    def open(self, index: int) -> Engine:
        if index == CPU:
            return Engine(_core.Device(options_of(("backend", "cpu"), thread_option())), CPU)
        advice = (
            "CUDA does not work in a process that was forked after its parent had started CUDA: "
            "give device='cpu' there, or start workers with the method 'spawn'"
        )
        if self.inherited_cuda:
            raise RuntimeError(advice)
        try:
            device = _core.Device(options_of(("backend", "cuda"), ("device", str(index))))
        except RuntimeError as error:
            if self.parent is None:
                raise
            raise RuntimeError(f"{error}. {advice}") from None
        self.started_cuda = True
        return Engine(device, index)

    def choose(self) -> int:
        if self.inherited_cuda:
            return CPU
        device = _core.Device(options_of(thread_option()))
        index = 0 if device.is_gpu else CPU
        if index == CPU and _has_gpu():
            warnings.warn(f"gpuscale works on the CPU: {device.fallback_reason}", stacklevel=2)
        self.started_cuda |= device.is_gpu
        self.engines.setdefault(index, Engine(device, index))
        return index


_process = _Process()


def _enter_child() -> None:
    global _process
    _process = _Process(_process)


os.register_at_fork(after_in_child=_enter_child)


def _has_gpu() -> bool:
    try:
        return _core.count_gpus() > 0
    except RuntimeError:
        return False


def thread_option() -> tuple[str, str]:
    """Take every core, except in a forked worker, whose siblings need theirs."""
    return "threads", "0" if _process.parent is None else "1"


def engine_for(index: int | None) -> Engine:
    """Open a device at its first use. None is the first GPU, or else the CPU."""
    process = _process
    if index is not None and (engine := process.engines.get(index)):
        return engine
    with process.lock:
        if index is None:
            if process.default is None:
                process.default = process.choose()
            index = process.default
        if index not in process.engines:
            process.engines[index] = process.open(index)
        return process.engines[index]


def index_of(device: object) -> int | None:
    """Read "cpu", "cuda:1", a GPU's index or a torch.device. A bare "cuda" is the first GPU."""
    if device is None:
        return None
    name = f"cuda:{device}" if isinstance(device, int) else str(device)
    if name == "cpu":
        return CPU
    if match := re.fullmatch(r"cuda(?::([0-9]+))?", name):
        return int(match[1] or 0)
    raise ValueError(f"device must be 'cpu', 'cuda' or like 'cuda:1', not {device!r}")


def name_of(index: int) -> str:
    return "cpu" if index == CPU else f"cuda:{index}"


def release_memory() -> None:
    """Close the devices, and give back what they keep for reuse. This waits for the GPU.

    A device's memory goes with the last of its arrays. The next call opens it again.
    """
    with _process.lock:
        for engine in _process.engines.values():
            engine.drain()
        _process.engines.clear()
