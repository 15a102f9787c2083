"""Pictures for the tests, and what Pillow makes of them."""

import io

import numpy as np
import PIL
from PIL import Image

FILTERS = ["nearest", "box", "bilinear", "hamming", "bicubic", "lanczos"]
MATCH = "pillow" if int(PIL.__version__.split(".")[0]) < 13 else "pillow13"


def scene(height, width, seed=0, channels=3):
    """Gradients, hard edges that make kernels overshoot, and noise."""
    random = np.random.default_rng(seed)
    y, x, channel = np.ogrid[:height, :width, :channels]
    waves = 128 + 170 * np.sin(x / (3 + channel) + seed) * np.cos(y / 5 + channel)
    edges = 255 * ((x // 7 + y // 5 + channel) % 2)
    noise = random.normal(0, 12, (height, width, channels))
    return np.clip(np.where(x % 40 < 25, waves, edges) + noise, 0, 255).astype(np.uint8)


def saved(pixels, kind="JPEG", mode=None, **settings):
    image = Image.fromarray(pixels)
    file = io.BytesIO()
    (image.convert(mode) if mode else image).save(file, kind, **settings)
    return file.getvalue()


def jpeg(height=48, width=64, seed=0, **settings):
    return saved(scene(height, width, seed), **settings)


def opened(file):
    return Image.open(io.BytesIO(file)).convert("RGB")


def resized(image, size, name="bilinear"):
    return np.asarray(image.resize(size[::-1], Image.Resampling[name.upper()]))


def pillows(file, size, name="bilinear", crop=None, flip=False):
    image = opened(file)
    if crop is not None:
        top, left, height, width = map(int, crop)
        image = image.crop((left, top, left + width, top + height))
    pixels = resized(image, size, name)
    return pixels[:, ::-1] if flip else pixels


def assert_same(actual, expected):
    np.testing.assert_array_equal(np.asarray(actual), expected, strict=True)
