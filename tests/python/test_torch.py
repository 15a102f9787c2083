"""gpuscale.torch, beside torchvision."""

import multiprocessing
import pickle
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from pictures import MATCH, assert_same, jpeg, opened, pillows, saved, scene

torch = pytest.importorskip("torch")
transforms = pytest.importorskip("torchvision.transforms")

import gpuscale.torch  # noqa: E402
from gpuscale.torch import Loader, RandomResizedCrop  # noqa: E402

MEAN = (0.485, 0.456, 0.406)
STD = (0.229, 0.224, 0.225)
FILES = [jpeg(40 + 3 * index, 90 - 2 * index, index) for index in range(23)]


@pytest.fixture
def gpu(gpu):
    return gpu if torch.cuda.is_available() else pytest.skip("This PyTorch has no CUDA")


def test_the_evaluation_recipe_is_torchvisions(device):
    recipe = transforms.Compose(
        [transforms.Resize(32), transforms.CenterCrop(27), transforms.ToTensor()]
    )
    expected = torch.stack([recipe(opened(file)) for file in FILES])
    settings = {"shortest_side": 32, "interpolation": transforms.InterpolationMode.BILINEAR}
    settings |= {"match": MATCH, "device": torch.device(device)}
    assert torch.equal(gpuscale.torch.load(FILES, 27, **settings).cpu(), expected)
    normalised = gpuscale.torch.load(FILES, 27, mean=MEAN, std=STD, **settings)
    torch.testing.assert_close(
        normalised.cpu(), transforms.Normalize(MEAN, STD)(expected), rtol=0, atol=1e-6
    )


def test_pictures_have_their_channels_first(device):
    picture = gpuscale.torch.decode_jpeg(FILES[0], device=device)
    assert (picture.shape, picture.dtype, str(picture.device)) == ((3, 40, 90), torch.uint8, device)
    assert gpuscale.torch.encode_jpeg(picture) == saved(np.asarray(opened(FILES[0])))
    small = gpuscale.torch.resize(picture, (20, 30), match=MATCH)
    assert_same(small.cpu().permute(1, 2, 0), pillows(FILES[0], (20, 30)))


def test_out_may_have_its_channels_last(device):
    out = torch.empty(
        (23, 3, 8, 12), dtype=torch.bfloat16, device=device, memory_format=torch.channels_last
    )
    assert gpuscale.torch.load(FILES, (8, 12), out=out) is out
    assert torch.equal(out.cpu(), gpuscale.torch.load(FILES, (8, 12), device="cpu").bfloat16())


def test_the_work_follows_the_current_stream_and_takes_pytorchs_memory(gpu):
    pixels = torch.from_numpy(scene(64, 96)).permute(2, 0, 1)
    ready, source = pixels.cuda(), torch.zeros_like(pixels, device=gpu)
    gpuscale.torch.resize(source, 256)
    torch.cuda.synchronize()
    before = torch.cuda.memory_allocated()
    with torch.cuda.stream(stream := torch.cuda.Stream()):
        torch.cuda._sleep(200_000_000)
        result = gpuscale.torch.resize(source.copy_(ready), 256)
        assert torch.cuda.memory_allocated() == before + result.nbytes
        other = gpuscale.torch.resize(source, 256, stream=torch.cuda.Stream())
    assert not stream.query()
    torch.cuda.synchronize()
    assert torch.equal(result.cpu(), gpuscale.torch.resize(pixels, 256))
    assert torch.equal(result, other)


def test_a_loader_gives_each_file_with_its_label(device):
    loader = Loader(FILES, 10 * np.arange(23), size=8, batch_size=5, shuffle=True, device=device)
    batches = list(loader)
    assert [len(labels) for _, labels in batches] == [5, 5, 5, 5, 3]
    assert len(loader) == 5
    pictures, labels = (torch.cat(part) for part in zip(*batches, strict=True))
    assert (str(pictures.device), str(labels.device)) == (device, device)
    assert labels.tolist() != sorted(labels.tolist()) == list(range(0, 230, 10))
    assert torch.equal(
        pictures[labels.argsort()].cpu(), gpuscale.torch.load(FILES, 8, device="cpu")
    )


def test_a_column_of_pandas_is_read_by_position():
    class Reversed(list):  # as a shuffled table's column
        @property
        def iloc(self):
            return list(iter(self))

        def __getitem__(self, label):
            return self.iloc[-1 - label]

    pictures, _ = next(iter(Loader(Reversed(FILES), size=8, batch_size=23, device="cpu")))
    assert torch.equal(pictures, gpuscale.torch.load(FILES, 8, device="cpu"))


def test_an_epoch_depends_only_on_its_seed_and_number(device):
    def make(**settings):
        return Loader(
            FILES,
            size=8,
            batch_size=4,
            random_crop=RandomResizedCrop(),
            random_flip=True,
            shuffle=True,
            **{"device": device, **settings},
        )

    def epoch_of(loader):
        return torch.cat([pictures.cpu() for pictures, _ in loader])

    loader, resumed = make(), make(prefetch=1, device="cpu")
    first, second = epoch_of(loader), epoch_of(loader)
    resumed.set_epoch(1)
    assert torch.equal(epoch_of(resumed), second)
    assert not torch.equal(first, second)
    assert not torch.equal(first, epoch_of(make(seed=1)))


@pytest.mark.parametrize(("drop_last", "each"), [(False, 6), (True, 4)])
def test_ranks_share_the_files_evenly(drop_last, each):
    settings = {
        "size": 4,
        "batch_size": 4,
        "shuffle": True,
        "drop_last": drop_last,
        "device": "cpu",
    }
    shares = [
        [
            index
            for _, labels in Loader(FILES, rank=rank, world_size=4, **settings)
            for index in labels.tolist()
        ]
        for rank in range(4)
    ]
    assert [len(share) for share in shares] == [each] * 4
    assert len(set().union(*shares)) == min(4 * each, 23)


def test_a_loader_raises_for_a_bad_file_or_masks_it(device):
    files = [*FILES[:4], b"", *FILES[:2]]
    with pytest.raises(gpuscale.BadFileError, match="file 4"):
        list(Loader(files, size=4, batch_size=3, device=device))
    loader = Loader(
        files, size=4, batch_size=3, errors="mask", random_crop=RandomResizedCrop(), device=device
    )
    assert torch.cat([mask for _, _, mask in loader]).tolist() == [True] * 4 + [False, True, True]


@pytest.mark.parametrize("size", [(375, 500), (20, 900), (900, 20), (1, 1)])
def test_random_crops_are_spread_as_torchvisions(size):
    count = 4000
    torch.manual_seed(0)
    picture = torch.empty(1, *size)
    crop = RandomResizedCrop()
    theirs = np.array(
        [
            transforms.RandomResizedCrop.get_params(picture, crop.scale, crop.ratio)
            for _ in range(count)
        ]
    )
    ours = crop(np.tile(size, (count, 1)), np.random.default_rng(0))
    assert (ours[:, :2] + ours[:, 2:] <= size).all()
    shares = (0.1, 0.5, 0.9)
    difference = np.quantile(ours, shares, axis=0) - np.quantile(theirs, shares, axis=0)
    assert (abs(difference) <= 0.03 * np.tile(size, 2)).all()


def test_the_training_sample_runs(tmp_path):
    sample = Path(__file__).parents[2] / "samples/train_resnet.py"
    if not sample.exists():
        pytest.skip("The samples are not beside the tests")
    for index, file in enumerate(FILES[:8]):
        (tmp_path / str(index % 2)).mkdir(exist_ok=True)
        (tmp_path / f"{index % 2}/{index}.jpg").write_bytes(file)
    command = [sys.executable, sample, tmp_path, "--batch-size=4", "--size=32", "--epochs=1"]
    assert "loss" in subprocess.run(command, check=True, capture_output=True, text=True).stdout


def test_a_loaders_own_crops_and_flips_go_with_their_files():
    own = {
        "crop": [(index % 5, 2, 30, 20) for index in range(23)],
        "flip": [index % 3 == 0 for index in range(23)],
        "device": "cpu",
    }
    loader = Loader(FILES, size=8, batch_size=5, shuffle=True, **own)
    pictures, labels = (torch.cat(part) for part in zip(*loader, strict=True))
    assert torch.equal(pictures[labels.argsort()], gpuscale.torch.load(FILES, 8, **own))
    with pytest.raises(ValueError, match="3 files, and 23 values of crop"):
        Loader(FILES[:3], size=8, batch_size=3, **own)
    with pytest.raises(ValueError, match="not both"):
        Loader(FILES, size=8, batch_size=3, random_flip=True, **own)
    with pytest.raises(ValueError, match="file 21: the crop"):
        list(Loader(FILES, size=8, batch_size=5, crop=(0, 0, 40, 49), device="cpu"))


def test_a_used_loader_works_in_another_process():
    loader = Loader(FILES, size=8, batch_size=5, device="cpu")
    assert len(list(loader)) == len(list(pickle.loads(pickle.dumps(loader)))) == 5
    child = multiprocessing.get_context("fork").Process(target=list, args=[loader], daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_a_bad_file_keeps_its_type_through_a_dataloader():
    load = partial(gpuscale.torch.load, size=4, device="cpu")
    with pytest.raises(gpuscale.BadFileError, match="file 0"):
        list(torch.utils.data.DataLoader([b""], num_workers=1, collate_fn=load))
