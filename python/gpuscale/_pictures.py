"""Arrays as the library takes them: a pixel format, and where each picture's planes are."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gpuscale import _core
from gpuscale._views import View, item_size

Integers = NDArray[np.int64]
Axes = tuple[int, ...]

MAX_SIDE = 65535

# The columns of a table, after the four planes' addresses.
_PITCH = 4
_WIDTH = 8
_HEIGHT = 9
_IS_ADDRESS = (np.arange(_HEIGHT + 1) < _PITCH).astype(np.int64)

# By the number of channels: grey, with alpha, RGB and with alpha.
_PACKED = {
    "uint8": ("gray", "ya8", "rgb24", "rgba"),
    "uint16": ("gray16", None, "rgb48", "rgba64"),
    "float32": ("grayf32", None, "rgbf32", "rgbaf32"),
    "float16": ("grayf16", None, "rgbf16", "rgbaf16"),
    "bfloat16": ("graybf16", None, "rgbbf16", "rgbabf16"),
}
_CHANNEL_IN_PLANE = (1, 2, 0, 3)  # G, B, R, alpha


class Pictures(NamedTuple):
    format: str
    table: Integers  # a row for each: addresses, pitches, width and height
    is_on_gpu: bool
    origin: int = 0  # is added to the addresses, so that a table can be used again

    def absolute_table(self) -> Integers:
        return self.table + self.origin * _IS_ADDRESS

    def only(self, rows: Integers | NDArray[np.bool_]) -> "Pictures":
        return self._replace(table=self.table[rows])


def has_channels_first(layout: str) -> bool:
    if layout not in ("NCHW", "CHW", "NHWC", "HWC"):
        raise ValueError(f"layout must be 'NCHW' or 'NHWC', not {layout!r}")
    return layout.endswith("CHW")


def shape_for(size: tuple[int, ...], channels: int, channels_first: bool) -> tuple[int, ...]:
    return (channels, *size) if channels_first else (*size, channels)


def as_nhwc(values: tuple[int, ...], channels_first: bool, absent: int) -> tuple[int, ...]:
    """Put a shape, or strides, of two to four axes into one order."""
    if not 2 <= len(values) <= 4:
        raise ValueError(f"a picture has 2 or 3 axes and a batch 4, not {len(values)}")
    if len(values) == 2:
        return absent, *values, absent
    count, *rest = values if len(values) == 4 else (absent, *values)
    return (count, rest[1], rest[2], rest[0]) if channels_first else (count, *rest)


def format_of(view: View, channels_first: bool) -> str | None:
    """Return None if its strides are those of no format."""
    return _format_of(view.shape, view.strides, view.dtype, channels_first)


# What does not depend on an address is cached: a resize takes the GPU only tens of microseconds.
@lru_cache(maxsize=256)
def _format_of(shape: Axes, strides: Axes, dtype: str, channels_first: bool) -> str | None:
    count, height, width, channels = as_nhwc(shape, channels_first, 1)
    _, pitch, pixel_step, channel_step = as_nhwc(strides, channels_first, 0)
    if dtype not in _PACKED:
        raise TypeError(f"pictures of {dtype} are not supported")
    names = _PACKED[dtype]
    if not 1 <= channels <= len(names) or names[channels - 1] is None:
        raise ValueError(
            f"a picture has 1, 3 or 4 channels, or 2 of uint8, and the shape {shape} has "
            f"{channels} in the layout {'NCHW' if channels_first else 'NHWC'}"
        )
    if count == 0:
        return names[channels - 1]
    size = item_size(dtype)
    room = (
        math.inf if height == 1 else abs(pitch) / max(width * size, 1)
    )  # in samples for each pixel
    is_packed = (channels == 1 or channel_step == size) and (
        width == 1 or pixel_step == channels * size
    )
    if is_packed and room >= channels:
        return names[channels - 1]
    if channels >= 3 and (width == 1 or pixel_step == size) and room >= 1:
        return f"{'gbrp' if channels == 3 else 'gbrap'}{str(names[0]).removeprefix('gray')}"
    return None


@lru_cache(maxsize=256)
def _relative_table(
    shape: Axes, strides: Axes, dtype: str, channels_first: bool
) -> tuple[str, Integers]:
    name = _format_of(shape, strides, dtype, channels_first)
    if name is None:
        raise ValueError(
            f"a row's samples must lie side by side, and the strides {strides} of the shape "
            f"{shape} do not: make the array contiguous"
        )
    count, height, width, channels = as_nhwc(shape, channels_first, 1)
    picture_step, pitch, pixel_step, channel_step = as_nhwc(strides, channels_first, 0)
    if max(height, width) > MAX_SIDE:
        raise ValueError(f"a side has at most {MAX_SIDE} pixels, not {max(height, width)}")
    if height == 1:  # a library may give any stride then
        pitch = width * max(pixel_step, channels * item_size(dtype))
    is_planar = name.startswith("gbr")
    planes = [(is_planar * channel) * channel_step for channel in _CHANNEL_IN_PLANE]
    row = np.array([*planes, pitch, pitch, pitch, pitch, width, height], np.int64)
    return name, row + np.arange(count)[:, None] * picture_step * _IS_ADDRESS


def pictures_in(view: View, channels_first: bool) -> Pictures:
    name, table = _relative_table(view.shape, view.strides, view.dtype, channels_first)
    return Pictures(name, table, view.is_on_gpu, view.address)


def _rgb_pitches(sizes: Integers) -> Integers:
    return (3 * sizes[:, 1] + 15) // 16 * 16


def rgb_bytes(sizes: Integers) -> Integers:
    return _rgb_pitches(sizes) * sizes[:, 0]


def lay_out_rgb(sizes: Integers) -> tuple[Integers, int]:
    """Return a table for RGB24 pictures that follow each other from address 0, and their bytes."""
    table = np.zeros((len(sizes), _HEIGHT + 1), np.int64)
    table[:, _PITCH] = _rgb_pitches(sizes)
    table[:, _HEIGHT], table[:, _WIDTH] = sizes.T
    ends = np.cumsum(rgb_bytes(sizes))
    table[1:, 0] = ends[:-1]
    return table, int(ends[-1])


def bytes_as_pictures(address: int, size: int, *, is_on_gpu: bool) -> Pictures:
    """Cut a block of memory into grey pictures, which can be copied."""
    rows = []
    while size > 0:
        width = min(size, 1 << 15)
        height = min(size // width, MAX_SIDE)
        rows.append([address, 0, 0, 0, width, 0, 0, 0, width, height])
        address += width * height
        size -= width * height
    return Pictures("gray", np.array(rows, np.int64).reshape(-1, _HEIGHT + 1), is_on_gpu)


def _rows_of(plane: View) -> tuple[int, int, int]:
    """Return a plane's rows, their bytes and its pitch."""
    size = item_size(plane.dtype)
    row_bytes = size
    for length, stride in zip(plane.shape[:0:-1], plane.strides[:0:-1], strict=True):
        if length != 1 and stride != row_bytes:
            raise ValueError("a row's samples must lie side by side: make the plane contiguous")
        row_bytes *= length
    if len(plane.shape) < 2:
        raise ValueError("a plane needs an axis for its rows, and one or two more")
    return plane.shape[0], row_bytes, plane.strides[0] if plane.shape[0] > 1 else row_bytes


def _sample_bytes(format_name: str) -> int:
    return (_core.describe_format(format_name)[1] + 7) // 8


def _split(whole: View, format_name: str) -> list[View]:
    """Find the planes that lie one below another, as decoders leave them."""
    unit = _core.plane_sizes(format_name, 4, 4)
    last_bytes = whole.shape[2] * item_size(whole.dtype) if len(whole.shape) == 3 else 0
    if len(unit) == 1 and (len(whole.shape) < 3 or 4 * last_bytes == unit[0][1]):
        return [whole]
    is_planar = len(set(unit)) == 1 and unit[0][1] == 4 * _sample_bytes(format_name)
    if len(whole.shape) == 3 and whole.shape[0] == len(unit) and is_planar:
        return [
            whole._replace(
                address=whole.address + index * whole.strides[0],
                shape=whole.shape[1:],
                strides=whole.strides[1:],
            )
            for index in range(len(unit))
        ]
    if len(unit) == 1 or math.prod(whole.shape[2:]) != 1:
        raise ValueError(f"the shape {whole.shape} is that of no single frame of {format_name}")
    rows, row_bytes, pitch = _rows_of(whole)
    first_bytes = unit[0][1]
    height, rest = divmod(4 * rows * first_bytes, sum(down * across for down, across in unit))
    sizes = [(height * down // 4, row_bytes * across // first_bytes) for down, across in unit]
    if rest != 0 or sum(down * across for down, across in sizes) != rows * row_bytes:
        raise ValueError(f"the shape {whole.shape} is that of no whole frame of {format_name}")
    planes = []
    address = whole.address
    for down, across in sizes:
        own_pitch = pitch * across // row_bytes
        if across != row_bytes and pitch != row_bytes:
            raise ValueError(f"one array of {format_name} must be contiguous, or give its planes")
        planes.append(View(address, (down, across), (own_pitch, 1), "uint8", whole.is_on_gpu, None))
        address += down * own_pitch
    return planes


def frame_in(planes: list[View], format_name: str) -> Pictures:
    """Describe a frame of any format, from its planes or from one array that has them all."""
    for plane in planes:
        if item_size(plane.dtype) not in (1, _sample_bytes(format_name)):
            raise TypeError(f"the samples of {format_name} are not {plane.dtype}")
    if len(planes) == 1:
        planes = _split(planes[0], format_name)
    extents = [_rows_of(plane) for plane in planes]
    height, first_bytes, _ = extents[0]
    width = 4 * first_bytes // _core.plane_sizes(format_name, 4, 4)[0][1]
    if max(height, width) > MAX_SIDE:
        raise ValueError(f"a side has at most {MAX_SIDE} pixels, not {max(height, width)}")
    needed = _core.plane_sizes(format_name, width, height)
    given = [(rows, row_bytes) for rows, row_bytes, _ in extents]
    if given != needed:
        raise ValueError(
            f"the planes of {format_name} at {height}x{width} have the rows and bytes {needed}, "
            f"not {given}"
        )
    if len({plane.is_on_gpu for plane in planes}) > 1:
        raise ValueError("the planes must all be on one device")
    unused = [0] * (_PITCH - len(planes))
    row = [*(p.address for p in planes), *unused, *(e[2] for e in extents), *unused, width, height]
    return Pictures(format_name, np.array([row], np.int64), planes[0].is_on_gpu)


def size_of(pictures: Pictures) -> tuple[int, int]:
    """Return the first one's height and width."""
    return int(pictures.table[0, _HEIGHT]), int(pictures.table[0, _WIDTH])
