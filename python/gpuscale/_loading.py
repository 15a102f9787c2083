"""Takes a batch of files to its outputs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gpuscale import _core
from gpuscale._call import Call
from gpuscale._engine import options_of
from gpuscale._files import Batch, OneFileError
from gpuscale._pictures import MAX_SIDE, Integers, Pictures
from gpuscale._settings import Pairs

Crop = ArrayLike | Callable[[Integers], ArrayLike]

# A row for each picture: top, left, height, width, and 1 to mirror it.
Framings = NDArray[np.float64]


def _for_each(values: ArrayLike, shape: tuple[int, ...], what: str) -> NDArray[np.float64]:
    given = np.asarray(values, np.float64)
    if given.shape not in (shape, shape[1:]) and not (shape[0] == 0 == given.size):
        raise ValueError(f"{what} must have the shape {shape} or {shape[1:]}, not {given.shape}")
    return np.broadcast_to(given, shape) if given.size else np.zeros(shape)


def frame(
    batch: Batch, crop: Crop | None, flip: ArrayLike | None, *, needs_whole: bool
) -> Framings:
    framings = np.zeros((len(batch), 5))
    if flip is not None:
        framings[:, 4] = _for_each(flip, (len(batch),), "flip") != 0
    if crop is None:
        framings[:, 2:4] = batch.sizes
        return framings
    if callable(crop):
        crop = crop(np.maximum(batch.sizes, 1))
    boxes = framings[:, :4] = _for_each(crop, (len(batch), 4), "crop")
    corners, sides = boxes[:, :2], boxes[:, 2:]
    fits = ((corners >= 0) & (sides >= 1) & (corners + sides <= batch.sizes)).all(axis=1)
    if needs_whole:
        fits &= (boxes == np.floor(boxes)).all(axis=1)
    for index in np.flatnonzero(batch.is_good & ~fits)[:1].tolist():
        raise OneFileError(
            f"the crop {boxes[index].tolist()} is not {'whole pixels ' * needs_whole}within its "
            f"size of {batch.sizes[index].tolist()}",
            index,
            batch.path_of(index),
        )
    return framings


def sizes_by_shortest_side(batch: Batch, framings: Framings, side: int) -> Integers:
    """As torchvision's Resize gives them."""
    sizes = np.maximum(np.nan_to_num(framings[:, 2:4]), 1)
    resized: Integers = np.floor(side * sizes / sizes.min(axis=1, keepdims=True)).astype(np.int64)
    for index in np.flatnonzero(batch.is_good & (resized.max(axis=1) > MAX_SIDE)).tolist():
        batch.fail(index, f"with a shortest side of {side}, its other is over {MAX_SIDE} pixels")
    return resized


@dataclass
class Outputs:
    """They may be of several formats, if the caller gave them."""

    groups: list[tuple[Pictures, Integers]]  # each with its rows' indices in the batch
    sizes: Integers

    def select(self, indices: Integers) -> Iterable[tuple[Integers, Pictures]]:
        """Yield places in `indices`, and their outputs."""
        if len(self.groups) == 1:
            yield np.arange(len(indices)), self.groups[0][0].only(indices)
            return
        for pictures, own in self.groups:
            _, places, rows = np.intersect1d(indices, own, return_indices=True)
            yield places, pictures.only(rows)


def gather(each: list[Pictures], sizes: Integers) -> Outputs:
    groups = []
    for name in {pictures.format for pictures in each}:
        indices = [index for index, pictures in enumerate(each) if pictures.format == name]
        table = np.concatenate([each[index].absolute_table() for index in indices])
        groups.append((each[indices[0]]._replace(table=table, origin=0), np.array(indices)))
    return Outputs(groups, sizes)


@dataclass
class Loading:
    call: Call[Any]
    outputs: Outputs
    resampling: Pairs
    finishing: Pairs

    def run(
        self, batch: Batch, framings: Framings, resized: Integers | None, *, lenient: bool
    ) -> None:
        """With `resized`, the pictures first get those sizes, and the outputs are their middles."""
        for indices, decoded in batch.decode(self.call, resized, lenient=lenient):
            if resized is None:
                self._write(indices, decoded, framings[indices], self.resampling + self.finishing)
            else:
                self._write_middles(indices, decoded, framings[indices], resized[indices])
        if not batch.is_good.all():
            self._clear(np.flatnonzero(~batch.is_good))

    def _write(
        self, indices: Integers, sources: Pictures, framings: Framings, pairs: Pairs
    ) -> None:
        for places, outputs in self.outputs.select(indices):
            self.call.device.convert_batch(
                sources.only(places),
                outputs,
                framings[places],
                options_of(*pairs),
                self.call.stream,
            )

    def _write_middles(
        self, indices: Integers, decoded: Pictures, framings: Framings, sizes: Integers
    ) -> None:
        call = self.call
        resized = call.scratch(sizes)
        flips = framings[:, 4].copy()
        framings[:, 4] = 0
        call.device.convert_batch(
            decoded, resized, framings, options_of(*self.resampling), call.stream
        )
        wanted = self.outputs.sizes[indices]
        # Halves round to even, as in torchvision's CenterCrop.
        middles = np.column_stack([np.round((sizes - wanted) / 2), wanted, flips])
        self._write(indices, resized, middles, self.resampling + self.finishing)

    def _clear(self, indices: Integers) -> None:
        """Make each sample 0, by enlarging a black pixel."""
        call = self.call
        black = call.scratch(np.ones((1, 2), np.int64))
        zeros = np.zeros(4, np.uint8)
        on_host = Pictures(black.format, black.table.copy(), is_on_gpu=False)
        on_host.table[0, 0] = zeros.ctypes.data
        with call.engine.lend("stream", lambda: _core.Stream(call.device)) as stream:
            call.device.copy(on_host, black, stream.handle)
            call.engine.mark(stream.handle).wait()
        pairs = ("kernel", "nearest"), ("match", "pillow")
        self._write(indices, black.only(np.zeros_like(indices)), np.zeros((len(indices), 5)), pairs)
