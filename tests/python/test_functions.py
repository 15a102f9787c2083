"""The functions' arguments, results and errors."""

import pickle
import re
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

import gpuscale
from pictures import assert_same, jpeg, opened, pillows, saved, scene

BYTES = {"dtype": "uint8", "layout": "NHWC"}
MEAN = (0.485, 0.456, 0.406)
STD = (0.229, 0.224, 0.225)
FILES = [jpeg(), jpeg(30, 41, 1)]


def codes(size=(8, 12)):
    return gpuscale.load(FILES, size, device="cpu", **BYTES).numpy()


def test_the_default_is_planar_floats_from_0_to_1(device):
    batch = gpuscale.load(FILES, (8, 12), device=device)
    assert (batch.shape, batch.dtype, batch.device) == ((2, 3, 8, 12), "float32", device)
    assert_same(batch, codes().transpose(0, 3, 1, 2).astype(np.float32) / 255)


@pytest.mark.parametrize("layout", ["NCHW", "NHWC"])
@pytest.mark.parametrize("size", [(8, 12), (7, 13)])
def test_normalising_gives_the_same_bits_on_each_device(device, layout, size):
    def load(dtype, where):
        return gpuscale.load(
            FILES, size, mean=MEAN, std=STD, dtype=dtype, layout=layout, device=where
        ).numpy()

    floats = load(np.float32, device)
    assert_same(floats, load("float32", "cpu"))
    assert_same(load("float16", device), floats.astype(np.float16))
    pixels = floats if layout == "NHWC" else floats.transpose(0, 2, 3, 1)
    np.testing.assert_allclose(pixels, (codes(size) / 255 - MEAN) / STD, rtol=0, atol=5e-7)


def test_each_picture_may_have_a_size(device):
    first, second = gpuscale.load(FILES, [(5, 6), (9, 2)], device=device, **BYTES)
    assert_same(first, pillows(FILES[0], (5, 6)))
    assert_same(second, pillows(FILES[1], (9, 2)))


def test_decode_jpeg_takes_one_file_or_a_list(device, tmp_path):
    path = tmp_path / "a b\udcff.jpg"
    path.write_bytes(FILES[0])
    expected = np.asarray(opened(FILES[0]))
    kinds = [path, str(path), FILES[0], bytearray(FILES[0]), np.frombuffer(FILES[0], np.uint8)]
    for file in kinds:
        assert_same(gpuscale.decode_jpeg(file, device=device), expected)
    for picture in gpuscale.decode_jpeg(kinds * 20, layout="CHW", device=device):
        assert_same(picture, expected.transpose(2, 0, 1))


def test_no_files_give_an_empty_result(device):
    assert gpuscale.load([], 4, crop=[], flip=[], device=device).numpy().shape == (0, 3, 4, 4)
    assert gpuscale.decode_jpeg([], device=device) == []
    assert gpuscale.encode_jpeg([], device=device) == []


def test_a_crop_may_be_made_from_the_sizes(device):
    def right_halves(sizes):
        return [(0, width // 2, height, width // 2) for height, width in sizes]

    batch = gpuscale.load(FILES, 9, crop=right_halves, device=device, **BYTES).numpy()
    assert_same(batch[1], pillows(FILES[1], (9, 9), crop=(0, 20, 30, 20)))


def test_read_header():
    exif = Image.Exif()
    exif[0x112] = 6
    header = gpuscale.read_header(
        jpeg(5, 9, mode="L", progressive=True, exif=exif, icc_profile=b"p")
    )
    assert header == gpuscale.Header(5, 9, "gray", True, 6, exif.tobytes()[6:], b"p")


BAD = {
    "cut": FILES[0][:-300],
    "empty": b"",
    "text": b"<html>",
    "cut png": saved(scene(40, 40), "PNG")[:200],
}


@pytest.mark.parametrize("kind", [*BAD, "missing", "folder"])
def test_a_bad_file_is_named_or_masked(device, tmp_path, kind):
    path = tmp_path / "bad.jpg"
    if kind in BAD:
        path.write_bytes(BAD[kind])
    elif kind == "folder":
        path.mkdir()
    files = [FILES[0], path, FILES[1]]
    with pytest.raises(gpuscale.BadFileError, match=re.escape(f"file 1, '{path}': ")) as caught:
        gpuscale.load(files, 8, device=device)
    assert pickle.loads(pickle.dumps(caught.value)).index == 1

    for settings in [{"mean": MEAN, "letterbox": True, "fill": 9}, {"shortest_side": 20}]:
        batch, mask = gpuscale.load(files, (8, 12), errors="mask", device=device, **settings)
        assert mask.tolist() == [True, False, True]
        assert_same(
            batch.numpy()[mask], gpuscale.load(FILES, (8, 12), device="cpu", **settings).numpy()
        )
        assert not batch.numpy()[1].any()


def test_lenient_keeps_the_start_of_a_cut_file(device):
    picture = gpuscale.decode_jpeg(BAD["cut"], lenient=True, device=device)
    assert_same(picture.numpy()[:14], np.asarray(opened(FILES[0]))[:14])


def test_other_types_go_through_pillow(device, monkeypatch):
    files = [saved(scene(20, 31, channels=4), "PNG"), FILES[0], saved(scene(9, 9), "PNG", "P")]
    batch = gpuscale.load(files, 16, device=device, **BYTES)
    assert_same(batch, np.stack([pillows(file, (16, 16)) for file in files]))
    monkeypatch.setitem(sys.modules, "PIL", None)
    with pytest.raises(gpuscale.BadFileError, match=r"file 0: .*Pillow"):
        gpuscale.load(files, 16, device=device)


def test_a_large_batch_goes_in_parts(device, monkeypatch):
    monkeypatch.setattr("gpuscale._files._MOST_DECODED_BYTES", 20000)
    batch = gpuscale.load(FILES * 5, 8, shortest_side=16, device=device)
    whole = gpuscale.load(FILES, 8, shortest_side=16, device="cpu")
    assert_same(batch, np.tile(whole, (5, 1, 1, 1)))


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"size": (0, 4)}, "height, width"),
        ({"size": (4.5, 4)}, "height, width"),
        ({"size": [(4, 4)]}, "2 files, and 1 sizes"),
        ({"crop": (0, 0, 31, 8)}, r"file 1: the crop .* within its size of \[30, 41\]"),
        ({"crop": (0.5, 0, 8, 8)}, "whole pixels"),
        ({"crop": [(0, 0, 8, 8)] * 3}, "shape"),
        ({"flip": [True] * 3}, "shape"),
        ({"interpolation": "area"}, "hamming"),
        ({"layout": "NWHC"}, "NHWC"),
        ({"dtype": "float64"}, "bfloat16"),
        ({"dtype": "uint8", "mean": MEAN}, "float"),
        ({"std": 0}, "std"),
        ({"shortest_side": 4}, "less than the size"),
        ({"letterbox": True, "fill": 256}, "fill"),
        ({"errors": "skip"}, "mask"),
        ({"device": "gpu"}, "cuda"),
        ({"match": "opencv"}, "pillow"),
        ({"out": np.zeros((2, 3, 8, 9), np.float32)}, "shape"),
        ({"out": np.zeros((2, 3, 8, 16), np.float32)[..., ::2]}, "contiguous"),
        ({"out": np.frombuffer(bytes(384), np.uint8).reshape(2, 3, 8, 8)}, "read-only"),
    ],
)
def test_a_wrong_argument_is_explained(settings, words):
    with pytest.raises((TypeError, ValueError), match=words):
        gpuscale.load(FILES, **{"size": 8, "device": "cpu", **settings})


def test_out_may_be_part_of_an_array_in_either_order():
    for order in [(0, 1, 2, 3), (0, 2, 3, 1)]:
        whole = np.full(np.take((3, 3, 10, 15), order), 7, np.uint8).transpose(np.argsort(order))
        out = whole[:0:-1, :, 1:9, 2:14]
        assert gpuscale.load(FILES, (8, 12), out=out) is out
        assert_same(out, codes().transpose(0, 3, 1, 2))
        out[...] = 7
        assert (whole == 7).all()


def test_resize_takes_batches_slices_and_either_layout(device):
    pixels = np.stack([scene(30, 40, seed) for seed in range(3)])
    for part in [
        pixels,
        pixels[:, 3:, 5:33],
        pixels[:, ::-1],
        pixels[..., ::-1],
        pixels[:, :, ::2],
    ]:
        expected = np.stack([gpuscale.resize(each.copy(), (9, 16)) for each in part])
        assert_same(gpuscale.resize(part, (9, 16), device=device), expected)
        planes = np.ascontiguousarray(part.transpose(0, 3, 1, 2))
        result = gpuscale.resize(planes, (9, 16), layout="NCHW", device=device)
        assert_same(result, expected.transpose(0, 3, 1, 2))


def test_resize_takes_pillows_own_arguments():
    image = Image.fromarray(scene(20, 30))
    for number in range(6):
        result = gpuscale.resize(image, (15, 9), interpolation=number)
        assert_same(result, np.asarray(image.resize((9, 15), number)))
    with pytest.raises(ValueError, match="mode P"):
        gpuscale.resize(image.convert("P"), 4)


def test_resize_takes_empty_and_broadcast_arrays():
    assert gpuscale.resize(np.zeros((0, 4, 4, 3), np.uint8), 2).shape == (0, 2, 2, 3)
    rows = np.broadcast_to(scene(1, 8), (6, 8, 3))
    assert_same(gpuscale.resize(rows, 3), gpuscale.resize(rows.copy(), 3).numpy())


@pytest.mark.parametrize("dtype", [np.float32, np.uint16])
def test_deeper_pictures_are_resized_too(device, dtype):
    pixels = scene(8, 12).astype(dtype) * 4
    result = gpuscale.resize(pixels, (4, 6), interpolation="box", device=device).numpy()
    assert result.dtype == dtype
    np.testing.assert_allclose(result, pixels.reshape(4, 2, 6, 2, 3).mean(axis=(1, 3)), atol=0.02)


@pytest.mark.parametrize("name", ["nv12", "p010", "yuv420p"])
def test_convert_takes_planes_or_one_array(device, name):
    luma = np.full((8, 12), 63, np.uint16)  # BT.709's red
    chroma = [np.full((4, 6), code, np.uint16) for code in (102, 240)]
    planes = [luma, *chroma] if name == "yuv420p" else [luma, np.dstack(chroma)]
    planes = [plane << 8 if name == "p010" else plane.astype(np.uint8) for plane in planes]
    whole = np.concatenate([plane.ravel() for plane in planes]).reshape(12, 12)
    for frame in (planes, whole):
        rgb = gpuscale.convert(
            frame, name, size=(6, 6), fit="pad", in_matrix="bt709", device=device
        )
        expected = np.zeros((3, 6, 6), np.float32)
        expected[0, 1:5] = 1
        np.testing.assert_allclose(rgb.numpy(), expected, atol=0.01)


def test_convert_crops_and_makes_other_formats(device):
    frame = scene(12, 10)[..., 0].copy()
    luma, u, v = gpuscale.convert(frame, "nv12", crop=(2, 4, 4, 6), format="yuv420p", device=device)
    assert_same(luma, frame[2:6, 4:10])
    assert_same(u, frame[9:11, 4::2])
    assert_same(v, frame[9:11, 5::2])


def test_convert_refuses_planes_that_do_not_suit_the_format():
    with pytest.raises(ValueError, match="no whole frame"):
        gpuscale.convert(np.zeros((10, 8), np.uint8), "nv12")
    with pytest.raises(ValueError, match="no single frame"):
        gpuscale.convert(np.zeros((6, 12, 8), np.uint8), "nv12")
    with pytest.raises(TypeError, match="not uint16"):
        gpuscale.convert(np.zeros((12, 8), np.uint16), "nv12")
    with pytest.raises(ValueError, match="rows and bytes"):
        gpuscale.convert([np.zeros((8, 8), np.uint8), np.zeros((3, 8), np.uint8)], "nv12")
    with pytest.raises(ValueError, match="sharpness"):
        gpuscale.convert(np.zeros((12, 8), np.uint8), "nv12", sharpness=1)


def test_threads_may_share_a_device(device):
    def load(side):
        return gpuscale.load(FILES * 8, side, device=device, **BYTES).numpy()[:2]

    with ThreadPoolExecutor(4) as threads:
        for side, batch in enumerate(threads.map(load, range(1, 40)), 1):
            assert_same(batch, codes(side))


def test_an_array_outlives_its_device(device):
    batch = gpuscale.load(FILES, (8, 12), device=device, **BYTES)
    gpuscale.release_memory()
    assert_same(pickle.loads(pickle.dumps(batch)), codes())


@pytest.mark.parametrize("shape", [(3, 24, 30), (2, 24, 30, 3), (24, 30, 4), (1, 24, 30)])
def test_a_packed_frame_must_have_its_formats_channels(shape):
    with pytest.raises(ValueError, match="no single frame of rgb24"):
        gpuscale.convert(np.zeros(shape, np.uint8), "rgb24", size=8)


def test_a_frame_of_one_plane_may_have_an_axis_for_its_channels():
    grey = np.arange(24, dtype=np.uint8).reshape(4, 6)
    rgb = np.dstack([grey] * 3)
    for frame, name in [
        (grey, "gray"),
        (grey[None], "gray"),
        (grey[..., None], "gray"),
        (rgb, "rgb24"),
        (rgb.reshape(4, 18), "rgb24"),
    ]:
        assert_same(gpuscale.convert(frame, name, dtype="uint8", layout="NHWC"), rgb)


def test_convert_ignores_no_argument():
    frame = np.zeros((12, 8), np.uint8)
    with pytest.raises(ValueError, match="no dtype"):
        gpuscale.convert(frame, "nv12", format="yuv420p", dtype="float16")
    with pytest.raises(TypeError, match="takes device"):
        gpuscale.convert(frame, "nv12", backend="cuda")


def test_out_may_lie_beside_the_source_but_not_on_it():
    canvas = np.zeros((8, 12, 3), np.uint8)
    canvas[:, :4] = 200
    with pytest.raises(ValueError, match="shares memory"):
        gpuscale.resize(canvas[:, :5], 8, out=canvas[:, 4:])
    gpuscale.resize(canvas[:, :4], 8, out=canvas[:, 4:])
    assert (canvas == 200).all()


def test_a_broadcast_column_is_resized():
    column = np.broadcast_to(np.uint8(7), (2, 85, 1, 1))
    assert (gpuscale.resize(column, 3).numpy() == 7).all()
