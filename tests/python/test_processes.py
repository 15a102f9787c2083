"""Imports, threads and forks, each in a new interpreter."""

import subprocess
import sys
from pathlib import Path

PREAMBLE = """
import multiprocessing, sys, threading, time
import numpy as np
import gpuscale
from pictures import jpeg

files = [jpeg(400, 500)] * 4

def load(device):
    try:
        batch = gpuscale.load(files, 300, device=device)
        return batch.device, batch
    except RuntimeError as error:
        return str(error), None

def in_child(device):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        return pool.apply(load, [device])
"""


def run(code):
    folder = Path(__file__).parent
    code = f"import sys; sys.path.append({str(folder)!r})\n{PREAMBLE}{code}"
    subprocess.run([sys.executable, "-c", code], check=True, timeout=100)


def test_importing_starts_no_cuda_and_needs_no_framework():
    run("""
gpuscale.read_header(files[0])
load("cpu")
assert "libcuda" not in open("/proc/self/maps").read()
assert not {"torch", "cupy", "jax"} & sys.modules.keys()
""")


def test_a_forked_worker_works_on_the_cpu():
    run("""
expected = load("cpu")[1].numpy()
assert np.array_equal(in_child("cpu")[1], expected)
""")


def test_a_forked_worker_says_why_it_has_no_gpu(gpu):
    run("""
expected = load("cuda")[1].numpy()
assert "forked" in in_child("cuda")[0]
device, pixels = in_child(None)
assert device == "cpu" and np.array_equal(pixels, expected)
""")


def test_other_threads_run_during_a_call():
    run("""
sys.setswitchinterval(1000)  # so only a call that releases the GIL lets them
pixels = np.zeros((3000, 3000, 3), np.uint8)
large = gpuscale.encode_jpeg(pixels)
turns = 0

def count():
    global turns
    while True:
        time.sleep(0.0002)
        turns += 1

threading.Thread(target=count, daemon=True).start()
for call in (
    lambda: gpuscale.load([large] * 4, 8, interpolation="nearest", device="cpu"),
    lambda: gpuscale.resize(pixels, 2000, interpolation="lanczos"),
    lambda: gpuscale.encode_jpeg([pixels] * 4),
):
    before = turns
    call()
    assert turns > before
""")
