"""Seeded properties against the real Pillow."""

import os
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import gpuscale
from pictures import FILTERS, MATCH, assert_same, jpeg, opened, pillows, resized, saved, scene

BYTES = {"dtype": "uint8", "layout": "NHWC", "match": MATCH}


def any_side(random, most):
    return int(np.exp(random.uniform(0, np.log(most))))


@pytest.mark.parametrize("name", FILTERS)
def test_resize_equals_pillows_at_any_size(device, name):
    random = np.random.default_rng(FILTERS.index(name))
    for seed in range(150):
        height, width, *size = (any_side(random, 300) for _ in range(4))
        pixels = scene(height, width, seed, channels=random.choice([1, 2, 3, 3, 4]))
        pixels = pixels[..., 0] if pixels.shape[2] == 1 else pixels
        result = gpuscale.resize(pixels, size, interpolation=name, match=MATCH, device=device)
        assert_same(result, resized(Image.fromarray(pixels), size, name))


@pytest.mark.parametrize("name", FILTERS)
@pytest.mark.parametrize(
    ("shape", "size"),
    [
        ((505, 5), (40, 9)),  # so tall that the rows are filtered first
        ((500, 5), (40, 9)),
        ((3, 20000), (2, 1)),
        ((2, 3), (3, 20000)),
        ((540, 960), (270, 480)),
        ((60, 90), (60, 30)),
    ],
)
def test_resize_equals_pillows_at_extreme_and_round_ratios(device, name, shape, size):
    pixels = scene(*shape)
    result = gpuscale.resize(pixels, size, interpolation=name, match=MATCH, device=device)
    assert_same(result, resized(Image.fromarray(pixels), size, name))


@pytest.mark.parametrize("name", FILTERS)
def test_load_equals_pillows_with_crops_and_flips(device, name):
    random = np.random.default_rng(7)
    sizes = random.integers(1, 200, (70, 2))
    kinds = [{}, {"progressive": True}, {"subsampling": 0}, {"subsampling": 1, "quality": 98}]
    kinds += [{"mode": "L"}, {"mode": "CMYK"}, {"keep_rgb": True}]
    files = [jpeg(*size, seed, **kinds[seed % len(kinds)]) for seed, size in enumerate(sizes)]
    sides = random.integers(1, sizes + 1)
    crops = np.hstack([random.integers(0, sizes - sides + 1), sides])
    flips = random.random(len(files)) < 0.5
    for size in [(32, 48), (37, 21)]:
        batch = gpuscale.load(
            files, size, interpolation=name, crop=crops, flip=flips, device=device, **BYTES
        )
        expected = [
            pillows(file, size, name, *rest)
            for file, *rest in zip(files, crops, flips, strict=True)
        ]
        assert_same(batch, np.stack(expected))


def test_the_evaluation_recipe_resizes_and_then_keeps_the_middle(device):
    shapes = [(75, 100), (101, 64), (40, 40), (20, 33), (47, 100)]
    files = [jpeg(*shape) for shape in shapes]
    batch = gpuscale.load(files, (28, 30), shortest_side=32, flip=True, device=device, **BYTES)
    for picture, file, shape in zip(batch.numpy(), files, shapes, strict=True):
        height, width = (int(32 * side / min(shape)) for side in shape)
        top, left = round((height - 28) / 2), round((width - 30) / 2)
        assert_same(
            picture, pillows(file, (height, width))[top : top + 28, left : left + 30][:, ::-1]
        )


def test_a_letterbox_has_pillows_pixels_between_its_bars(device):
    files = [jpeg(30, 100), jpeg(100, 45)]
    batch = gpuscale.load(files, 50, letterbox=True, fill=(1, 2, 114), device=device, **BYTES)
    expected = np.tile(np.uint8([1, 2, 114]), (2, 50, 50, 1))
    expected[0, 17:32] = pillows(files[0], (15, 50))
    expected[1, :, 13:36] = pillows(files[1], (50, 23))
    assert_same(batch, expected)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"quality": 100},
        {"quality": 3, "optimize": True},
        {"subsampling": "4:4:4", "progressive": True},
        {"subsampling": 1, "icc_profile": b"abc" * 30000},
        {"exif": b"Exif\0\0II*\0\x08\0\0\0\0\0\0\0\0\0"},
    ],
)
def test_encode_jpeg_gives_pillows_bytes(device, settings):
    pictures = [scene(33, 47), scene(1, 1), scene(130, 64, 2)]
    if "subsampling" not in settings:
        pictures.append(scene(40, 21)[..., 0])
    files = gpuscale.encode_jpeg(pictures, device=device, **settings)
    assert files == [saved(picture, **settings) for picture in pictures]


def test_encode_jpeg_makes_room_for_noise(device):
    noise = np.random.default_rng(1).integers(0, 256, (2, 3, 99, 120), np.uint8)
    files = gpuscale.encode_jpeg(noise, quality=100, subsampling=0, layout="NCHW", device=device)
    assert files == [saved(each.transpose(1, 2, 0), quality=100, subsampling=0) for each in noise]


def test_real_files_equal_pillows(device):
    corpus = os.environ.get("GPUSCALE_CORPUS") or pytest.skip("GPUSCALE_CORPUS is not set")
    paths = sorted(Path(corpus).rglob("*.jpg"))
    batch, is_good = gpuscale.load(paths, 224, errors="mask", device=device, **BYTES)
    assert is_good.any()
    for picture, path in zip(batch.numpy()[is_good], np.array(paths)[is_good], strict=True):
        try:
            image = opened(path.read_bytes())
        except OSError:  # we open a few that Pillow does not
            continue
        assert np.array_equal(picture, resized(image, (224, 224))), path
