"""Arrays go to other libraries and come from them, with no copy and in their streams' order."""

import gc

import numpy as np
import pytest

import gpuscale
from pictures import assert_same, jpeg, scene

FILES = [jpeg(), jpeg(30, 41, 1)]
PIXELS = scene(64, 96)


def load(device, **settings):
    return gpuscale.load(FILES, (8, 12), device=device, **settings)


def test_numpy_shares_the_memory_and_keeps_it():
    batch = load("cpu")
    first, second = np.from_dlpack(batch), np.asarray(batch)
    assert first.ctypes.data == second.ctypes.data
    assert np.from_dlpack(batch, copy=True).ctypes.data != first.ctypes.data
    expected = first.copy()
    del batch, second
    gc.collect()
    load("cpu", flip=True)
    assert_same(first, expected)


def test_numpy_may_ask_for_a_copy_on_the_host(device):
    assert_same(np.from_dlpack(load(device), device="cpu"), load("cpu").numpy())


@pytest.mark.parametrize("dtype", ["uint8", "float32", "float16", "bfloat16"])
def test_pytorch(device, dtype):
    torch = pytest.importorskip("torch")
    if device != "cpu" and not torch.cuda.is_available():
        pytest.skip("This PyTorch has no CUDA")
    batch = load(device, dtype=dtype)
    tensor = torch.from_dlpack(batch)
    assert (str(tensor.device), tensor.data_ptr()) == (device, torch.from_dlpack(batch).data_ptr())
    expected = torch.from_dlpack(load("cpu", dtype="uint8" if dtype == "uint8" else "float32"))
    assert torch.equal(tensor.cpu(), expected.to(getattr(torch, dtype)))

    result = gpuscale.resize(torch.from_numpy(PIXELS).to(device)[3:, 5:], (9, 7))
    assert result.device == device
    assert_same(result, gpuscale.resize(PIXELS[3:, 5:], (9, 7)).numpy())


def test_jax(device, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    if device != "cpu" and jax.default_backend() != "gpu":
        pytest.skip("This JAX has no CUDA")
    place = jax.devices("cpu" if device == "cpu" else "gpu")[0]
    array = jax.dlpack.from_dlpack(load(device))
    assert array.device == place
    assert_same(array, load("cpu").numpy())
    assert_same(jax.numpy.asarray(load("cpu")), load("cpu").numpy())
    result = gpuscale.resize(jax.device_put(PIXELS, place), (9, 7))
    assert result.device == device
    assert_same(result, gpuscale.resize(PIXELS, (9, 7)).numpy())


class OnlyInterface:
    def __init__(self, array):
        self.array = array
        self.__cuda_array_interface__ = array.__cuda_array_interface__


@pytest.fixture
def cupy(gpu):
    return pytest.importorskip("cupy")


@pytest.fixture
def stall(cupy):
    """Keeps the current stream busy for some tenths of a second."""
    code = (
        'extern "C" __global__ void stall() { for (long t = clock64(); clock64() - t < 5e8;) {} }'
    )
    kernel = cupy.RawKernel(code, "stall")
    return lambda: kernel((1,), (1,), ())


@pytest.mark.parametrize("wrap", [lambda array: array, OnlyInterface])
def test_each_side_waits_for_the_others_stream(cupy, stall, wrap):
    producer, ours, consumer = (cupy.cuda.Stream(non_blocking=True) for _ in range(3))
    take = cupy.asarray if wrap is OnlyInterface else cupy.from_dlpack
    pixels, source, copy = (
        cupy.asarray(PIXELS),
        cupy.zeros(PIXELS.shape, "u1"),
        cupy.zeros((9, 7, 3), "u1"),
    )
    gpuscale.resize(source, (9, 7)).numpy()
    with producer:
        stall()
        source[...] = pixels
        result = gpuscale.resize(wrap(source), (9, 7), stream=ours)
    assert not producer.done
    with consumer:
        copy[...] = take(wrap(result))
    consumer.synchronize()
    assert_same(copy.get(), gpuscale.resize(PIXELS, (9, 7)).numpy())


def test_memory_is_not_used_again_while_a_consumers_work_is_queued(cupy, stall):
    size = (1024, 1024)
    expected = gpuscale.load(FILES, size, device="cpu").numpy()
    copy = cupy.zeros(expected.shape, "f4")
    with cupy.cuda.Stream(non_blocking=True) as consumer:
        borrowed = cupy.from_dlpack(gpuscale.load(FILES, size))
        stall()
        copy[...] = borrowed
    del borrowed
    for _ in range(5):
        gpuscale.load(FILES, size, flip=True)
    consumer.synchronize()
    assert_same(copy.get(), expected)


def test_loading_does_not_wait_for_its_stream(cupy, stall):
    with cupy.cuda.Stream(non_blocking=True) as stream:
        load("cuda", stream=stream).numpy()
        stall()
        batch = load("cuda", stream=stream)
        assert not stream.done
    assert_same(batch, load("cpu").numpy())


def test_the_gpus_memory_is_bounded(cupy):
    def used_after(calls):
        for call in range(calls):
            gpuscale.load(FILES * 8, 400 + call % 7)
        cupy.cuda.runtime.deviceSynchronize()
        return -cupy.cuda.runtime.memGetInfo()[0]

    assert -used_after(100) + used_after(1000) < 1 << 30  # all would be 30 times that


def test_arrays_on_the_wrong_device_are_refused(cupy):
    with pytest.raises(ValueError, match="on cuda:0, and the work on cpu"):
        gpuscale.resize(cupy.asarray(PIXELS), 4, device="cpu")
    with pytest.raises(ValueError, match="out is on cpu"):
        load("cuda", out=np.zeros((2, 3, 8, 12), np.float32))
