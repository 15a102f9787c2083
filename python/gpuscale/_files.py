"""Files by path or as bytes: their sizes, their faults, and their pixels."""

import io
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from gpuscale import _core
from gpuscale._call import Call
from gpuscale._engine import options_of, thread_option
from gpuscale._pictures import MAX_SIDE, Integers, Pictures, pictures_in, rgb_bytes
from gpuscale._views import view_of

if TYPE_CHECKING:
    from PIL import Image

File = str | os.PathLike[str] | bytes | bytearray | memoryview

# Of decoded pictures at once, unless one alone is larger.
_MOST_DECODED_BYTES = 1 << 28

_JPEG_START = b"\xff\xd8"
_OTHER_TYPES = ("PNG", "WEBP", "GIF", "BMP", "TIFF", "AVIF", "PPM")
_COLORS = ("gray", "ycbcr", "rgb", "cmyk", "ycck")


class OneFileError(ValueError):
    """A fault that concerns one of a batch's files."""

    # With only a message, as PyTorch's DataLoader makes a worker's error again, the index is -1.
    def __init__(self, reason: str, index: int = -1, path: str | None = None) -> None:
        super().__init__(reason, index, path)
        self.reason = reason
        self.index = index
        self.path = path

    def __str__(self) -> str:
        return (
            self.reason if self.index < 0 else f"{describe(self.index, self.path)}: {self.reason}"
        )


class BadFileError(OneFileError):
    """A file cannot be read or decoded.

    Attributes:
        reason: what is wrong with it.
        index: its place among the files.
        path: its path, or None if it was given as bytes.
    """


@dataclass(frozen=True)
class Header:
    """What a JPEG says of itself. The size is as it is stored, before any orientation."""

    height: int
    width: int
    color: str  #: "gray", "ycbcr", "rgb", "cmyk" or "ycck"
    progressive: bool
    orientation: int  #: EXIF's, from 1 to 8
    exif: bytes  #: from its TIFF header on; empty if there is none
    icc_profile: bytes


def describe(index: int, path: str | None) -> str:
    return f"file {index}" if path is None else f"file {index}, {path!r}"


def is_one_file(files: object) -> bool:
    if isinstance(files, str | os.PathLike | bytes | bytearray | memoryview):
        return True
    is_of_bytes = str(getattr(files, "dtype", "")).endswith("uint8")
    return is_of_bytes and getattr(files, "ndim", None) == 1


def _item_of(file: Any) -> bytes | str:
    if isinstance(file, bytes):
        return file
    if isinstance(file, str | os.PathLike):
        path = os.fsdecode(file)
        if "\0" in path:
            raise ValueError(f"the path {path!r} holds a null character")
        return path
    if not is_one_file(file):
        raise TypeError(f"a file is a path or bytes, not {type(file).__name__}")
    return np.asarray(file).tobytes()


def _open_with_pillow(content: bytes) -> "Image.Image":
    try:
        from PIL import Image, UnidentifiedImageError
    except ImportError:
        raise ValueError("it is no JPEG, and other types need Pillow to be installed") from None
    Image.init()
    types = [name for name in _OTHER_TYPES if name in Image.OPEN]
    try:
        image = Image.open(io.BytesIO(content), formats=types)
    except UnidentifiedImageError:
        raise ValueError(f"it is none of JPEG, {', '.join(types)}") from None
    if max(image.size) > MAX_SIDE:
        raise ValueError(f"a side has at most {MAX_SIDE} pixels, not {max(image.size)}")
    return image


class Batch:
    """Files that have been read. With `masks`, a bad one is only noted in `is_good`."""

    def __init__(
        self, files: Iterable[File], *, masks: bool = False, takes_others: bool = True
    ) -> None:
        self._items = tuple(map(_item_of, files))
        self._masks = masks
        self._others: dict[int, Image.Image] = {}
        self.files = _core.Files(self._items)
        self.sizes: Integers = np.frombuffer(self.files.sizes(), np.int64).reshape(-1, 2).copy()
        self.is_good = np.ones(len(self._items), np.bool_)
        for index, reason in self.files.faults().items():
            content = self.files.content(index)
            if takes_others and content and not content.startswith(_JPEG_START):
                self._open_other(index, content)
            else:
                self.fail(index, reason)

    def __len__(self) -> int:
        return len(self._items)

    def path_of(self, index: int) -> str | None:
        item = self._items[index]
        return item if isinstance(item, str) else None

    def fail(self, index: int, reason: str) -> None:
        if not self._masks:
            raise BadFileError(reason, index, self.path_of(index)) from None
        self.is_good[index] = False

    def _open_other(self, index: int, content: bytes) -> None:
        try:
            self._others[index] = _open_with_pillow(content)
            self.sizes[index] = self._others[index].size[::-1]
        except Exception as error:  # Pillow's readers raise all kinds
            self.fail(index, str(error))

    def decode(
        self, call: Call[Any], resized: Integers | None, *, lenient: bool
    ) -> Iterator[tuple[Integers, Pictures]]:
        """Yield the good files' indices and their RGB24, some at a time.

        The work has a stream of its own, so it waits for none of the caller's. `resized` are
        the sizes of any copies that the caller is going to make.
        """
        needs = rgb_bytes(self.sizes) + (0 if resized is None else rgb_bytes(resized))
        left = np.flatnonzero(self.is_good)
        while len(left) > 0:
            ends = np.cumsum(needs[left])
            count = max(int(np.searchsorted(ends, _MOST_DECODED_BYTES, side="right")), 1)
            indices, left = left[:count], left[count:]
            pictures = call.scratch(self.sizes[indices])
            self._decode_into(call, indices, pictures, lenient)
            is_good = self.is_good[indices]
            if is_good.any():
                yield indices[is_good], pictures.only(is_good)
            if len(left) > 0:
                call.settle()

    def _decode_other(self, call: Call[Any], index: int, picture: Pictures, stream: int) -> None:
        try:
            pixels = np.asarray(self._others.pop(index).convert("RGB"))
            if list(pixels.shape[:2]) != self.sizes[index].tolist():
                raise ValueError("its size is not the one in its header")
        except Exception as error:
            return self.fail(index, str(error))
        source = pictures_in(view_of(pixels, call.engine, stream), channels_first=False)
        call.device.copy(source, picture, stream)
        return call.engine.mark(stream).wait()

    def _decode_into(
        self, call: Call[Any], indices: Integers, pictures: Pictures, lenient: bool
    ) -> None:
        def make() -> tuple[_core.Decoder, _core.Stream]:
            options = options_of(("lenient", str(int(lenient))), thread_option())
            return _core.Decoder(call.device, options), _core.Stream(call.device)

        with call.engine.lend(("decoder", lenient), make) as (decoder, stream):
            if self._others:
                is_other = np.isin(indices, list(self._others))
                for row in np.flatnonzero(is_other):
                    self._decode_other(
                        call, int(indices[row]), pictures.only(np.array([row])), stream.handle
                    )
                indices, pictures = indices[~is_other], pictures.only(~is_other)
            faults = decoder.decode(self.files, indices, pictures, stream.handle)
        for index, reason in faults.items():
            self.fail(index, reason)


def read_header(file: File) -> Header:
    """Return what a JPEG says of itself, without decoding it or starting CUDA.

    Raises:
        BadFileError: if it is no JPEG that can be decoded.
    """
    files = Batch([file], takes_others=False).files
    height, width, color, progressive, orientation, exif, profile = files.header(0)
    return Header(height, width, _COLORS[color - 1], progressive, orientation, exif, profile)
