"""From JPEGs in host memory to a float tensor on the GPU, beside the peers that are installed."""

import argparse
import io
import multiprocessing
import os
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import product
from multiprocessing.pool import Pool
from typing import Any

import numpy as np
import torch
import torch.utils.dlpack
import torchvision
from numpy.typing import NDArray
from PIL import Image

import gpuscale.torch

BATCH = 256
SIDE = 224

# Makes the next batch, of N x 3 x H x W floats from 0 to 1.
Step = Callable[[], torch.Tensor]


def make_file(paths: list[str], is_progressive: bool, seed: int) -> bytes:
    """Cut a picture near 500x375 from one of the photographs."""
    random = np.random.default_rng(seed)
    with Image.open(paths[seed % len(paths)]) as photograph:
        photograph.draft("RGB", (1000, 750))
        size = random.integers((440, 330), (560, 420))
        part = size * random.uniform(0.6, 1) * min(np.divide(photograph.size, size))
        corner = random.uniform(0, 1, 2) * (photograph.size - part)
        left, top, right, bottom = np.append(corner, corner + part).tolist()
        picture = photograph.convert("RGB").resize(size.tolist(), box=(left, top, right, bottom))
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=90, progressive=is_progressive)
    return file.getvalue()


def with_pillow(file: bytes) -> NDArray[np.uint8]:
    picture = Image.open(io.BytesIO(file)).convert("RGB")
    return np.asarray(picture.resize((SIDE, SIDE), Image.Resampling.BILINEAR))


def pillow_step(pool: Pool, files: list[bytes]) -> torch.Tensor:
    codes = torch.from_numpy(np.stack(pool.map(with_pillow, files)))
    return codes.cuda().permute(0, 3, 1, 2) / 255


def torchvision_step(files: list[torch.Tensor]) -> torch.Tensor:
    resize = partial(torchvision.transforms.functional.resize, size=[SIDE, SIDE])
    pictures = torchvision.io.decode_jpeg(files, device="cuda")
    return torch.stack([resize(picture) for picture in pictures]) / 255


def dali_step(files: list[bytes], threads: int, on_engines: float, depth: int) -> Step:
    from nvidia import dali

    encoded = [np.frombuffer(file, np.uint8) for file in files]
    pipeline = dali.Pipeline(BATCH, threads, 0, prefetch_queue_depth=depth, exec_dynamic=True)
    with pipeline:
        # With nothing to prefetch, it does one batch at a time.
        source = dali.fn.external_source(
            (lambda: encoded) if depth > 1 else None, name="files", no_copy=True
        )
        pictures = dali.fn.decoders.image(source, device="mixed", hw_decoder_load=on_engines)
        pictures = dali.fn.resize(pictures, size=[SIDE, SIDE], interp_type=dali.types.INTERP_LINEAR)
        pipeline.set_outputs(dali.fn.crop_mirror_normalize(pictures, std=255.0))
    pipeline.build()
    given = {} if depth > 1 else {"files": encoded}
    return lambda: torch.utils.dlpack.from_dlpack(pipeline.run(**given)[0].as_tensor())


def loader_step(files: list[bytes]) -> Step:
    batches = iter(gpuscale.torch.Loader(files * 4000, size=SIDE, batch_size=BATCH))
    return lambda: next(batches)[0]


def images_a_second(step: Step, seconds: float) -> float:
    """Count each batch once its pixels are there."""
    for _ in range(2):
        step()
    count, start = 0, time.perf_counter()
    while (spent := time.perf_counter() - start) < seconds:
        step()
        torch.cuda.current_stream().synchronize()
        count += BATCH
    return count / spent


def contenders(pool: Pool, files: list[bytes]) -> Iterator[tuple[str, Step]]:
    yield f"Pillow on {os.cpu_count()} processes", partial(pillow_step, pool, files)
    tensors = [torch.frombuffer(bytearray(file), dtype=torch.uint8) for file in files]
    yield "torchvision on CUDA", partial(torchvision_step, tensors)
    with suppress(ImportError):
        for threads, on_engines in product((4, 16), (0.65, 1.0)):
            yield "DALI, one batch at a time", dali_step(files, threads, on_engines, 1)
        for threads, on_engines in product((4, 16), (0.0, 0.65, 0.9, 1.0)):
            yield "DALI, batches overlapped", dali_step(files, threads, on_engines, 3)
    yield "`load`, one batch at a time", partial(gpuscale.torch.load, files, SIDE)
    yield "`Loader`, batches overlapped", loader_step(files)


def time_loading(pool: Pool, files: list[bytes], seconds: float) -> None:
    expected = torch.from_numpy(np.stack(pool.map(with_pillow, files))).cuda().permute(0, 3, 1, 2)
    results: dict[str, list[tuple[float, float, float]]] = {}
    for name, step in contenders(pool, files):
        differences = ((step() * 255).round() - expected).abs()
        rate = images_a_second(step, seconds)
        results.setdefault(name, []).append(
            (rate, differences.mean().item(), differences.max().item())
        )
    print("| Loader | Images a second | Mean and largest difference |\n| --- | --- | --- |")
    for name, rows in results.items():
        rate, mean, largest = max(rows)
        print(f"| {name} | {rate:,.0f} | {mean:.2g}, {largest:.0f} |", flush=True)


def microseconds_each(resize: Callable[[Any], object], frames: list[Any]) -> float:
    rounds = []
    for _ in range(7):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for frame in frames * 10:
            resize(frame)
        torch.cuda.synchronize()
        rounds.append((time.perf_counter() - start) * 1e6 / (10 * len(frames)))
    return statistics.median(rounds)


def time_resizing() -> None:
    frames = list(torch.randint(256, (24, 2160, 3840, 3), dtype=torch.uint8, device="cuda"))
    resize = partial(
        gpuscale.torch.resize, size=(1080, 1920), interpolation="lanczos", layout="HWC"
    )
    expected = Image.fromarray(frames[0].cpu().numpy()).resize(
        (1920, 1080), Image.Resampling.LANCZOS
    )

    def report(
        name: str, call: Callable[[Any], object], sources: list[Any], first: torch.Tensor
    ) -> None:
        largest = np.abs(first.cpu().numpy().astype(int) - np.asarray(expected)).max()
        print(f"| {name} | {microseconds_each(call, sources):.1f} | {largest} |", flush=True)

    print("\n| RGB, 4K to 1080p | Microseconds | Largest difference |\n| --- | --- | --- |")
    report("`resize`", resize, frames, resize(frames[0]))
    with suppress(ImportError):
        import cvcuda

        def theirs(frame: Any) -> Any:
            return cvcuda.pillowresize(
                frame, (1, 1080, 1920, 3), cvcuda.Format.RGB8, cvcuda.Interp.LANCZOS
            )

        wrapped = [cvcuda.as_tensor(frame[None], "NHWC") for frame in frames]
        first = torch.as_tensor(theirs(wrapped[0]).cuda(), device="cuda")
        report("CV-CUDA's `pillowresize`", theirs, wrapped, first)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photographs", nargs="+")
    parser.add_argument("--seconds", type=float, default=0.5, help="for each setting")
    arguments = parser.parse_args()
    with multiprocessing.get_context("fork").Pool() as pool:  # before CUDA starts
        for is_progressive in (False, True):
            files = pool.map(
                partial(make_file, arguments.photographs, is_progressive), range(BATCH)
            )
            kind = "Progressive" if is_progressive else "Sequential"
            print(f"\n{kind} files of {sum(map(len, files)) / BATCH / 1000:.0f} kB\n")
            time_loading(pool, files, arguments.seconds)
    time_resizing()


if __name__ == "__main__":
    main()
