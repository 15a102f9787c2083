"""The public functions, as methods, so that each kind of result has the same ones."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any, Generic, Literal, TypedDict, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gpuscale import _core, _loading, _settings
from gpuscale._call import Call, Result
from gpuscale._engine import options_of, thread_option
from gpuscale._files import Batch, File, is_one_file
from gpuscale._loading import Crop, Loading, Outputs
from gpuscale._pictures import (
    Integers,
    Pictures,
    as_nhwc,
    frame_in,
    has_channels_first,
    pictures_in,
    shape_for,
    size_of,
)
from gpuscale._settings import Numbers, Pairs, checked_size
from gpuscale._views import dtype_name, item_size

Size = int | tuple[int, int]
Sizes = Sequence[tuple[int, int]] | None
Mask = NDArray[np.bool_]

_SAMPLINGS = {"4:2:0": 0, "4:2:2": 1, "4:4:4": 2, 2: 0, 1: 1, 0: 2}  # the numbers are Pillow's


class DecodeArguments(TypedDict, total=False):
    layout: str | None
    lenient: bool
    device: object
    stream: object
    out: Any


class LoadArguments(DecodeArguments, total=False):
    interpolation: object
    crop: Crop | None
    flip: ArrayLike | None
    shortest_side: int | None
    letterbox: bool
    fill: int | Sequence[int]
    mean: Numbers | None
    std: Numbers | None
    dtype: object
    match: str


class EncodeArguments(TypedDict, total=False):
    quality: int
    subsampling: str | int
    optimize: bool
    progressive: bool
    exif: Any
    icc_profile: bytes | None
    layout: str | None
    device: object
    stream: object


def _first(arrays: Any) -> Any:
    return next(iter(arrays), None) if isinstance(arrays, list | tuple) else arrays


def _one_for_each(out: Any, count: int) -> Sequence[Any]:
    if out is None:
        return [None] * count
    if not isinstance(out, list | tuple) or len(out) != count:
        raise ValueError(f"out must be a list of {count} arrays")
    return out


def _sizes_for(size: Any, framings: NDArray[np.float64], batch: Batch) -> tuple[Integers, bool]:
    """Return each output's size, and whether they make one array."""
    count = len(batch)
    if size is None:
        own = np.where(batch.is_good[:, None], np.round(framings[:, 2:4]), 1)
        return own.astype(np.int64), False
    if not hasattr(size, "__len__") or (len(size) > 0 and np.ndim(size[0]) == 0):
        return np.tile(np.array(checked_size(size), np.int64), (count, 1)), True
    if len(size) != count:
        raise ValueError(f"there are {count} files, and {len(size)} sizes")
    return np.array([checked_size(each) for each in size], np.int64).reshape(-1, 2), False


class Operations(ABC, Generic[Result]):
    _picture_layout: str  # the default, except for load()

    @abstractmethod
    def _call(self, device: object, stream: object, near: Any) -> Call[Result]:
        """Start a call. With no device it works where the array `near` is, if there is one."""

    @overload
    def load(
        self,
        files: Iterable[File],
        size: Size,
        *,
        errors: Literal["raise"] = ...,
        **arguments: Unpack[LoadArguments],
    ) -> Result: ...
    @overload
    def load(
        self,
        files: Iterable[File],
        size: Size,
        *,
        errors: Literal["mask"],
        **arguments: Unpack[LoadArguments],
    ) -> tuple[Result, Mask]: ...
    @overload
    def load(
        self,
        files: Iterable[File],
        size: Sizes,
        *,
        errors: Literal["raise"] = ...,
        **arguments: Unpack[LoadArguments],
    ) -> list[Result]: ...
    @overload
    def load(
        self,
        files: Iterable[File],
        size: Sizes,
        *,
        errors: Literal["mask"],
        **arguments: Unpack[LoadArguments],
    ) -> tuple[list[Result], Mask]: ...
    def load(
        self,
        files: Iterable[File],
        size: Size | Sizes,
        *,
        interpolation: object = "bilinear",
        crop: Crop | None = None,
        flip: ArrayLike | None = None,
        shortest_side: int | None = None,
        letterbox: bool = False,
        fill: int | Sequence[int] = 0,
        mean: Numbers | None = None,
        std: Numbers | None = None,
        dtype: object = None,
        layout: str | None = None,
        match: str = "pillow",
        errors: str = "raise",
        lenient: bool = False,
        device: object = None,
        stream: object = None,
        out: Any = None,
    ) -> Any:
        """Decode, crop, resize, mirror and normalise a batch of files.

        The codes are those of `Image.open(file).convert("RGB").crop(box).resize(size, filter)`.

        Args:
            files: paths or bytes. Those that are no JPEGs go through Pillow, if it is installed.
            size: (height, width), for one array of the batch. A list of sizes gives a list of
                arrays, and so does None, which keeps each size.
            interpolation: "nearest", "box", "bilinear", "hamming", "bicubic" or "lanczos".
            crop: (top, left, height, width), for each file or for all; or a function that makes
                those from an array of the files' sizes.
            flip: whether to mirror left and right afterwards, for each file or for all.
            shortest_side: resize so that the shorter side has this length, and keep the middle,
                as torchvision's Resize and CenterCrop do.
            letterbox: keep the shape, between bars of the colour `fill`.
            fill: a code from 0 to 255, or one for each of R, G and B.
            mean: taken off each channel, whose values are from 0 to 1.
            std: what each is then divided by.
            dtype: "float32" by default, "float16", "bfloat16" or "uint8".
            layout: "NCHW" by default, or "NHWC".
            match: "pillow" for its release 12, "pillow13", or "none" for the library's own
                arithmetic, which rounds only once.
            errors: "raise", or "mask" to return the result and a NumPy array that is True for the
                good files. A bad one's pixels are 0.
            lenient: keep what can be decoded of a damaged JPEG.
            device: "cpu", "cuda" or like "cuda:1". By default a GPU, if there is one.
            stream: the CUDA stream that fills the result, or its handle.
            out: an array to fill and return, or a list of them.

        Raises:
            BadFileError: for a file that cannot be read or decoded.
        """
        if errors not in ("raise", "mask"):
            raise ValueError(f"errors must be 'raise' or 'mask', not {errors!r}")
        if is_one_file(files):
            raise TypeError("load takes a list of files")
        if shortest_side is not None and (letterbox or size is None):
            raise ValueError("shortest_side needs a size, and no letterbox")
        channels_first = has_channels_first(layout or "NCHW")
        resampling = _settings.resampling(interpolation, match, "uint8")
        asked = None if dtype is None else dtype_name(dtype)
        batch = Batch(files, masks=errors == "mask")
        framings = _loading.frame(batch, crop, flip, needs_whole=match != "none")
        sizes, is_one_array = _sizes_for(size, framings, batch)
        resized = None
        if shortest_side is not None:
            side = checked_size(shortest_side)[0]
            if (sizes > side).any():
                raise ValueError(f"a shortest side of {side} is less than the size")
            resized = _loading.sizes_by_shortest_side(batch, framings, side)

        with self._call(device, stream, _first(out)) as call:
            result: Any
            if is_one_array:
                shape = (len(batch), *shape_for(checked_size(size), 3, channels_first))
                result, view = call.output(out, shape, asked, "float32")
                views = [view]
                outputs = Outputs(
                    [(pictures_in(view, channels_first), np.arange(len(batch)))], sizes
                )
            else:
                made = [
                    call.output(own, shape_for(tuple(each), 3, channels_first), asked, "float32")
                    for own, each in zip(
                        _one_for_each(out, len(batch)), sizes.tolist(), strict=True
                    )
                ]
                result, views = [array for array, _ in made], [view for _, view in made]
                outputs = _loading.gather(
                    [pictures_in(view, channels_first) for view in views], sizes
                )
            finishing = _settings.normalising(mean, std, views[0].dtype) if views else ()
            finishing += _settings.letterboxing(fill) if letterbox else ()
            Loading(call, outputs, resampling, finishing).run(
                batch, framings, resized, lenient=lenient
            )
        return (result, batch.is_good) if errors == "mask" else result

    @overload
    def decode_jpeg(  # type: ignore[overload-overlap]
        self, files: File, *, errors: Literal["raise"] = ..., **arguments: Unpack[DecodeArguments]
    ) -> Result: ...
    @overload
    def decode_jpeg(
        self,
        files: Iterable[File],
        *,
        errors: Literal["raise"] = ...,
        **arguments: Unpack[DecodeArguments],
    ) -> list[Result]: ...
    @overload
    def decode_jpeg(
        self,
        files: Iterable[File],
        *,
        errors: Literal["mask"],
        **arguments: Unpack[DecodeArguments],
    ) -> tuple[list[Result], Mask]: ...
    def decode_jpeg(
        self,
        files: Any,
        *,
        layout: str | None = None,
        errors: Any = "raise",
        lenient: bool = False,
        device: object = None,
        stream: object = None,
        out: Any = None,
    ) -> Any:
        """Decode a file, or a list of them, to uint8 RGB as Pillow's `convert("RGB")` gives it.

        `layout` is "HWC" by default, and "CHW" in `gpuscale.torch`. The rest is as for `load`.
        """
        is_one = is_one_file(files)
        if is_one and errors != "raise":
            raise ValueError("errors='mask' needs a list of files")
        result = self.load(
            [files] if is_one else files,
            None,
            dtype="uint8",
            layout=layout or self._picture_layout,
            errors=errors,
            lenient=lenient,
            device=device,
            stream=stream,
            out=[out] if is_one and out is not None else out,
        )
        return result[0] if is_one else result

    def resize(
        self,
        pictures: Any,
        size: Size,
        *,
        interpolation: object = "bilinear",
        mean: Numbers | None = None,
        std: Numbers | None = None,
        dtype: object = None,
        layout: str | None = None,
        match: str | None = None,
        device: object = None,
        stream: object = None,
        out: Any = None,
    ) -> Result:
        """Resize a picture or a batch, of uint8, uint16 or float32.

        Args:
            pictures: an array of any library. It is grey or RGB, and may have alpha, which weights
                the colours. To crop, give a slice of a NumPy array or a tensor.
            size: (height, width).
            dtype: the result's. By default the source's.
            layout: of both: "NHWC" by default, and "NCHW" in `gpuscale.torch`. A picture leaves out
                the first axis, and a grey one may leave out the channels too.
            match: by default "pillow" for uint8, and otherwise "none".
            device: by default where the array is.

        The rest is as for `load`.
        """
        channels_first = has_channels_first(layout or self._picture_layout)
        size = checked_size(size)
        with self._call(device, stream, pictures if out is None else out) as call:
            source = call.source_picture(pictures, channels_first)
            sources = pictures_in(source, channels_first)
            channels = as_nhwc(source.shape, channels_first, 1)[3]
            shape = source.shape[:-3] + shape_for(size, channels, channels_first)
            result, view = call.output(
                out,
                size if len(source.shape) == 2 else shape,
                None if dtype is None else dtype_name(dtype),
                source.dtype,
            )
            outputs = pictures_in(view, channels_first)
            pairs = _settings.resampling(interpolation, match, source.dtype)
            options = options_of(*pairs, *_settings.normalising(mean, std, view.dtype))
            if len(sources.table) > 1 and "match" in dict(pairs):
                call.device.convert_batch(sources, outputs, None, options, call.stream)
            else:
                call.device.convert(sources, outputs, options, call.stream)
        return result

    def convert(
        self,
        frame: Any,
        source_format: str,
        *,
        size: Size | None = None,
        crop: Sequence[float] | None = None,
        mean: Numbers | None = None,
        std: Numbers | None = None,
        dtype: object = None,
        layout: str = "NCHW",
        device: object = None,
        stream: object = None,
        out: Any = None,
        **options: object,
    ) -> Any:
        """Turn a video frame into an RGB picture, with the options of the FFmpeg filters.

            rgb = gpuscale.convert(frame, "nv12", size=(640, 640), fit="pad", dtype="float16")

        Args:
            frame: a list of its planes, or one array that has them one below another.
            source_format: FFmpeg's name, such as "nv12", "p010" or "yuv420p".
            size: (height, width). One of them may be -1, which keeps the shape.
            crop: (top, left, height, width).
            device: by default where the frame is.
            **options: such as kernel, fit, in_matrix, in_transfer or tonemap. With `format`, the
                result is a list of that format's planes.

        The rest is as for `load`.
        """
        if "backend" in options:
            raise TypeError("convert takes device, in place of the filters' backend")
        if "format" in options and dtype is not None:
            raise ValueError("format settles the type, so give it no dtype")
        pairs: Pairs = tuple((name, _settings.as_text(value)) for name, value in options.items())
        if size is not None:
            height, width = np.broadcast_to(size, 2).tolist()
            pairs += (("size", f"{width}x{height}"),)
        if crop is not None:
            top, left, down, across = crop
            pairs += (("crop", f"{across}x{down}+{left}+{top}"),)
        lut = dict(pairs).get("lut")
        version = None if lut is None else os.stat(lut).st_mtime_ns

        with self._call(device, stream, _first(frame if out is None else out)) as call:
            planes = frame if isinstance(frame, list | tuple) else [frame]
            source = frame_in([call.source(plane) for plane in planes], source_format)
            asked = options_of(("format", "rgb24"), *pairs, version=version)
            name, width, height = _core.derive_output(source_format, *size_of(source)[::-1], asked)
            result: Any
            if "format" in options:
                result, output, dtype = _planes_for(call, name, height, width, out)
            else:
                channels_first = has_channels_first(layout)
                shape = shape_for((height, width), 3, channels_first)
                result, view = call.output(
                    out, shape, None if dtype is None else dtype_name(dtype), "float32"
                )
                output, dtype = pictures_in(view, channels_first), view.dtype
                pairs += (("format", output.format),)
            pairs += _settings.normalising(mean, std, dtype)
            call.device.convert(source, output, options_of(*pairs, version=version), call.stream)
        return result

    @overload
    def encode_jpeg(
        self, pictures: list[Any] | tuple[Any, ...], **arguments: Unpack[EncodeArguments]
    ) -> list[bytes]: ...
    @overload
    def encode_jpeg(self, pictures: Any, **arguments: Unpack[EncodeArguments]) -> Any: ...
    def encode_jpeg(
        self,
        pictures: Any,
        *,
        quality: int = 75,
        subsampling: str | int = "4:2:0",
        optimize: bool = False,
        progressive: bool = False,
        exif: Any = b"",
        icc_profile: bytes | None = None,
        layout: str | None = None,
        device: object = None,
        stream: object = None,
    ) -> Any:
        """Return the bytes that Pillow's `save` would write, with the same arguments.

        Args:
            pictures: a uint8 array, RGB or grey. A batch or a list gives a list of files.
            quality: from 1 to 100.
            subsampling: "4:2:0", "4:2:2" or "4:4:4". A grey picture's file is as with none given.
            exif: bytes, or Pillow's Image.Exif.
            layout: "HWC" by default, and "CHW" in `gpuscale.torch`.
            device: by default where the pictures are.
            stream: the work follows what is on it, and the call waits for both.
        """
        if subsampling not in _SAMPLINGS:
            raise ValueError(f"subsampling is '4:2:0', '4:2:2' or '4:4:4', not {subsampling!r}")
        if not 1 <= quality <= 100:
            raise ValueError(f"quality is from 1 to 100, not {quality!r}")
        channels_first = has_channels_first(layout or self._picture_layout)
        is_list = isinstance(pictures, list | tuple)
        with self._call(device, stream, _first(pictures)) as call:
            views = [
                call.source_picture(each, channels_first)
                for each in (pictures if is_list else [pictures])
            ]
            packed = [_packed(call, pictures_in(view, channels_first)) for view in views]
            with call.engine.lend(
                "encoder", lambda: _core.Encoder(call.device, options_of(thread_option()))
            ) as encoder:
                files = encoder.encode(
                    packed,
                    quality,
                    _SAMPLINGS[subsampling],
                    2 if progressive else int(optimize),
                    (exif if isinstance(exif, bytes) else exif.tobytes()).removeprefix(b"Exif\0\0"),
                    icc_profile or b"",
                    call.stream,
                )
        return files if is_list or len(views[0].shape) == 4 else files[0]


def _planes_for(
    call: Call[Result], name: str, height: int, width: int, out: Any
) -> tuple[list[Result], Pictures, str]:
    kind, depth = _core.describe_format(name)
    dtype = ("uint8" if depth <= 8 else "uint16", f"float{depth}", "bfloat16")[kind]
    sizes = _core.plane_sizes(name, width, height)
    made = [
        call.output(own, (rows, row_bytes // item_size(dtype)), dtype, dtype)
        for own, (rows, row_bytes) in zip(_one_for_each(out, len(sizes)), sizes, strict=True)
    ]
    return [plane for plane, _ in made], frame_in([view for _, view in made], name), dtype


def _packed(call: Call[Any], pictures: Pictures) -> Pictures:
    """Return them in a format that the encoder takes."""
    if pictures.format in ("rgb24", "gray") or len(pictures.table) == 0:
        return pictures
    if pictures.format != "gbrp":
        raise ValueError("a JPEG is made from uint8, with 1 channel or 3")
    packed = call.scratch(np.tile(size_of(pictures), (len(pictures.table), 1)))
    call.device.convert_batch(pictures, packed, None, options_of(("match", "pillow")), call.stream)
    return packed
