"""Batches for a training loop, made ahead of it."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
import torch
import torch.distributed
from numpy.typing import ArrayLike, NDArray

from gpuscale._engine import name_of
from gpuscale._files import File, OneFileError
from gpuscale._operations import LoadArguments, Size
from gpuscale._pictures import Integers
from gpuscale.torch._tensors import engine_for_torch, operations

_LOAD_ARGUMENTS = (LoadArguments.__optional_keys__ | {"errors"}) - {"out", "stream"}

_MOST_STEPS_AHEAD = 4

_Made = tuple[tuple[torch.Tensor, ...], "torch.cuda.Event | None"]


@dataclass(frozen=True)
class RandomResizedCrop:
    """Draws crops from the same distribution as torchvision's transform of that name.

    Attributes:
        scale: the least and the most of a picture's area.
        ratio: the least and the most width over height.
    """

    scale: tuple[float, float] = (0.08, 1.0)
    ratio: tuple[float, float] = (3 / 4, 4 / 3)

    def __call__(self, sizes: Integers, random: np.random.Generator) -> Integers:
        """Return (top, left, height, width) for each (height, width)."""
        shape = (len(sizes), 10)  # so many tries
        areas = sizes.prod(axis=1, keepdims=True) * random.uniform(*self.scale, shape)
        ratios = np.exp(random.uniform(math.log(self.ratio[0]), math.log(self.ratio[1]), shape))
        tries = np.sqrt(np.stack([areas / ratios, areas * ratios], axis=2)).round()
        fits = ((tries >= 1) & (tries <= sizes[:, None])).all(axis=2)
        has_fit = fits.any(axis=1, keepdims=True)

        # Otherwise the largest crop with such a ratio, from the middle.
        largest = np.clip((sizes[:, ::-1] * (1 / self.ratio[0], self.ratio[1])).round(), 1, sizes)
        sides = np.where(has_fit, tries[np.arange(len(sizes)), fits.argmax(axis=1)], largest)
        spare = sizes - sides.astype(np.int64)
        corners = np.where(has_fit, random.integers(spare + 1), spare // 2)
        return np.column_stack([corners, sizes - spare])


def _rank_and_world(rank: int | None, world_size: int | None) -> tuple[int, int]:
    in_group = torch.distributed.is_available() and torch.distributed.is_initialized()
    if rank is None:
        rank = torch.distributed.get_rank() if in_group else 0
    if world_size is None:
        world_size = torch.distributed.get_world_size() if in_group else 1
    if not 0 <= rank < world_size:
        raise ValueError(f"the rank {rank} is not one of {world_size}")
    return rank, world_size


def _given_by_file(arguments: dict[str, Any], count: int) -> dict[str, NDArray[Any]]:
    """Find the crops and flips that are each file's own."""
    found = {}
    for name, axes in (("crop", 2), ("flip", 1)):
        if (values := np.asarray(arguments.get(name))).ndim == axes:
            if len(values) != count:
                raise ValueError(f"there are {count} files, and {len(values)} values of {name}")
            found[name] = values
    return found


class _Workers:
    """Threads belong to one process, so a forked or unpickled loader makes its own."""

    def __init__(self, count: int) -> None:
        self.process = os.getpid()
        self.threads = ThreadPoolExecutor(count, "gpuscale")
        self.of_thread = threading.local()
        self._count = count

    def __reduce__(self) -> tuple[Any, ...]:
        return _Workers, (self._count,)


class Loader:
    """Yields `(pictures, labels)` on the device, or `(pictures, labels, mask)` with errors="mask".

        loader = Loader(paths, labels, size=224, batch_size=256, shuffle=True,
                        random_crop=RandomResizedCrop(), random_flip=True, mean=mean, std=std)
        for pictures, labels in loader: ...

    Each pass over it is the next epoch. The order, the crops and the flips depend only on the seed,
    the epoch, the rank and the batch size. It is its own pool of workers, and needs no DataLoader.

    Args:
        files: paths or bytes. Any sequence will do, such as one that reads from an archive; it is
            asked from several threads.
        labels: numbers, or a row of them for each file. By default each file's index.
        size: (height, width).
        batch_size: for this rank.
        shuffle: whether each epoch has a new order.
        random_crop: a RandomResizedCrop, or any function of the sizes and a NumPy generator.
        random_flip: whether to mirror half of the pictures.
        seed: the same on every rank.
        drop_last: leave out a last batch that is not full.
        rank: by default that of torch.distributed. The ranks share the files, and get as many
            batches each; the first few files are repeated to make that so.
        world_size: likewise.
        prefetch: how many batches are made at once, each on a thread and a stream of its own.
        device: by default PyTorch's current GPU, or else the CPU.
        **arguments: for `load`, such as mean, std, dtype, shortest_side or errors. A list for
            `crop` or `flip` has a value for each file.
    """

    def __init__(
        self,
        files: Sequence[File],
        labels: ArrayLike | None = None,
        *,
        size: Size,
        batch_size: int,
        shuffle: bool = False,
        random_crop: Callable[[Integers, np.random.Generator], ArrayLike] | None = None,
        random_flip: bool = False,
        seed: int = 0,
        drop_last: bool = False,
        rank: int | None = None,
        world_size: int | None = None,
        prefetch: int = 3,
        device: object = None,
        **arguments: Any,
    ) -> None:
        self._labels = np.arange(len(files)) if labels is None else np.asarray(labels)
        if len(self._labels) != len(files):
            raise ValueError(f"there are {len(files)} files, and {len(self._labels)} labels")
        if batch_size < 1 or prefetch < 1:
            raise ValueError("batch_size and prefetch must be at least 1")
        if self._labels.dtype.kind not in "biuf":
            raise TypeError("the labels must be numbers")
        if unknown := sorted(arguments.keys() - _LOAD_ARGUMENTS):
            raise TypeError(f"a loader takes no argument {unknown[0]}")
        for name, is_random in (("crop", random_crop is not None), ("flip", random_flip)):
            if is_random and arguments.get(name) is not None:
                raise ValueError(f"give random_{name} or {name}, and not both")
        # By position, as the labels are. A pandas column would otherwise go by its index.
        self._files = getattr(files, "iloc", files)
        self._size = size
        self._batch_size = batch_size
        self._shuffle = shuffle
        self._random_crop = random_crop
        self._random_flip = random_flip
        self._seed = seed
        self._drop_last = drop_last
        self._rank, self._world_size = _rank_and_world(rank, world_size)
        self._prefetch = prefetch
        self._arguments = arguments
        self._by_file = _given_by_file(arguments, len(files))
        self._device = torch.device(name_of(engine_for_torch(device).index))
        self._epoch = 0
        self._workers = _Workers(prefetch)

    def set_epoch(self, epoch: int) -> None:
        """Choose the next pass's epoch, as after a restart."""
        self._epoch = epoch

    def __len__(self) -> int:
        share = math.ceil(len(self._labels) / self._world_size)
        return share // self._batch_size if self._drop_last else math.ceil(share / self._batch_size)

    def __iter__(self) -> Iterator[tuple[torch.Tensor, ...]]:
        self._epoch += 1
        return self._batches(self._epoch - 1)

    def _own_share(self, epoch: int) -> Integers:
        count = len(self._labels)
        order = np.arange(count)
        if self._shuffle:
            np.random.default_rng([self._seed, epoch]).shuffle(order)
        filled = np.resize(order, math.ceil(count / self._world_size) * self._world_size)
        return filled[self._rank :: self._world_size]

    def _batches(self, epoch: int) -> Iterator[tuple[torch.Tensor, ...]]:
        if self._workers.process != os.getpid():
            self._workers = _Workers(self._prefetch)
        share = self._own_share(epoch)
        step = self._batch_size
        futures = (
            self._workers.threads.submit(
                self._make,
                share[number * step : (number + 1) * step],
                np.random.default_rng([self._seed, epoch, self._rank, number + 1]),
            )
            for number in range(len(self))
        )
        pending: deque[Future[_Made]] = deque(islice(futures, self._prefetch))
        handed_over: deque[torch.cuda.Event] = deque()
        try:
            while pending:
                tensors, ready = pending.popleft().result()
                if ready is not None:
                    self._hand_over(tensors, ready, handed_over)
                pending.extend(islice(futures, 1))
                yield tensors
        finally:
            for future in pending:
                future.cancel()

    def _hand_over(
        self,
        tensors: Sequence[torch.Tensor],
        ready: torch.cuda.Event,
        earlier: deque[torch.cuda.Event],
    ) -> None:
        """Also keep the loop from getting far ahead of the GPU, which would take memory."""
        current = torch.cuda.current_stream(self._device)
        current.wait_event(ready)
        for tensor in tensors:
            tensor.record_stream(current)
        earlier.append(current.record_event(torch.cuda.Event(blocking=True)))
        if len(earlier) > _MOST_STEPS_AHEAD:
            earlier.popleft().synchronize()

    def _make(self, indices: Integers, random: np.random.Generator) -> _Made:
        if self._device.type == "cpu":
            return self._load(indices, random), None
        own = self._workers.of_thread
        if not hasattr(own, "stream"):
            torch.cuda.set_device(self._device)
            own.stream = torch.cuda.Stream(self._device)
        with torch.cuda.stream(own.stream):
            return self._load(indices, random), own.stream.record_event()

    def _load(self, indices: Integers, random: np.random.Generator) -> tuple[torch.Tensor, ...]:
        arguments = dict(self._arguments)
        arguments.update({name: each[indices] for name, each in self._by_file.items()})
        if self._random_flip:
            arguments["flip"] = random.random(len(indices)) < 0.5
        if self._random_crop is not None:
            arguments["crop"] = lambda sizes, draw=self._random_crop: draw(sizes, random)
        # First, while the stream is idle, because a copy from ordinary memory waits for it.
        labels = torch.from_numpy(self._labels[indices]).to(self._device)
        files = [self._files[index] for index in indices.tolist()]
        try:
            made = operations.load(files, self._size, device=self._device, **arguments)
        except OneFileError as error:
            raise type(error)(error.reason, int(indices[error.index]), error.path) from None
        if isinstance(made, tuple):
            return made[0], labels, torch.from_numpy(made[1]).to(self._device)
        return made, labels
