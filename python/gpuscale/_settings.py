"""Turns the functions' arguments into the library's options."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from gpuscale._pictures import MAX_SIDE

Pairs = tuple[tuple[str, str], ...]
Numbers = float | Sequence[float]

# In the order of Pillow's numbers.
_INTERPOLATIONS = ("nearest", "lanczos", "bilinear", "bicubic", "box", "hamming")


def checked_size(size: Any) -> tuple[int, int]:
    try:
        height, width = (size, size) if isinstance(size, (int, np.integer)) else size
        is_valid = height == int(height) and width == int(width)
        is_valid = is_valid and 1 <= height <= MAX_SIDE and 1 <= width <= MAX_SIDE
    except (TypeError, ValueError, OverflowError):
        is_valid = False
    if not is_valid:
        raise ValueError(f"a size is (height, width), each from 1 to {MAX_SIDE}, not {size!r}")
    return int(height), int(width)


def resampling(interpolation: object, match: str | None, source_dtype: str) -> Pairs:
    """Take a name, or a member of Pillow's or torchvision's enumeration."""
    if isinstance(interpolation, int) and interpolation in range(len(_INTERPOLATIONS)):
        interpolation = _INTERPOLATIONS[interpolation]
    name = str(getattr(interpolation, "name", interpolation)).lower().removesuffix("_exact")
    match = match or ("pillow" if source_dtype == "uint8" else "none")
    if match == "none":
        return (("kernel", "area" if name == "box" else name),)
    if name not in _INTERPOLATIONS:
        raise ValueError(
            f"interpolation must be one of {', '.join(_INTERPOLATIONS)}, not {interpolation!r}"
        )
    return ("kernel", name), ("match", match)


def normalising(mean: Numbers | None, std: Numbers | None, dtype: str) -> Pairs:
    if mean is None and std is None:
        return ()
    if dtype.startswith("uint"):
        raise ValueError(f"mean and std need a float type, not {dtype}")
    means = np.asarray(0 if mean is None else mean, np.float64).ravel()
    deviations = np.asarray(1 if std is None else std, np.float64).ravel()
    if not deviations.all():
        raise ValueError("std must not be 0")
    return (
        ("channel_scale", as_text((1 / deviations).tolist())),
        ("channel_offset", as_text((-means / deviations).tolist())),
    )


def letterboxing(fill: int | Sequence[int]) -> Pairs:
    codes = np.ravel(fill).tolist() * (3 if np.ndim(fill) == 0 else 1)
    if len(codes) != 3 or not all(isinstance(code, int) and 0 <= code <= 255 for code in codes):
        raise ValueError(f"fill is one code from 0 to 255, or three, not {fill!r}")
    return ("fit", "pad"), ("pad_color", f"#{bytes(codes).hex()}")


def as_text(value: Any) -> str:
    if isinstance(value, bool):
        return str(int(value))
    if isinstance(value, list | tuple):
        return ",".join(map(as_text, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)
