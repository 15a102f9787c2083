"""Trains a ResNet-50 on a folder that has a folder of pictures for each class."""

import argparse
import time

import torch
import torchvision

from gpuscale.torch import Loader, RandomResizedCrop


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--batch-size", type=int, default=256)
    parser.add_argument("--size", type=int, default=224)
    parser.add_argument("--epochs", type=int, default=3)
    arguments = parser.parse_args()

    device = "cuda" if torch.cuda.is_available() else "cpu"
    dataset = torchvision.datasets.ImageFolder(arguments.folder)  # only to list the files
    loader = Loader(
        [path for path, _ in dataset.samples],
        dataset.targets,
        size=arguments.size,
        batch_size=arguments.batch_size,
        shuffle=True,
        drop_last=True,
        random_crop=RandomResizedCrop(),
        random_flip=True,
        mean=(0.485, 0.456, 0.406),
        std=(0.229, 0.224, 0.225),
        dtype=torch.bfloat16,
        layout="NHWC",
    )
    if len(loader) == 0:
        parser.error("the folder has fewer pictures than one batch")
    model = torchvision.models.resnet50(num_classes=len(dataset.classes))
    model.to(device, memory_format=torch.channels_last)
    optimiser = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)

    def step(pictures: torch.Tensor, labels: torch.Tensor) -> torch.Tensor:
        with torch.autocast(device, torch.bfloat16):
            loss = torch.nn.functional.cross_entropy(model(pictures.permute(0, 3, 1, 2)), labels)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        return loss.detach()

    def report(name: str, start: float, loss: torch.Tensor) -> None:
        value = loss.item()  # which waits for the GPU
        rate = len(loader) * arguments.batch_size / (time.perf_counter() - start)
        print(f"{name}: loss {value:.3f}, {rate:.0f} pictures a second")

    for epoch in range(arguments.epochs):
        start = time.perf_counter()
        for batch in loader:
            loss = step(*batch)
        report(f"epoch {epoch}", start, loss)

    # If this is no faster, the GPU was not kept waiting for data.
    start = time.perf_counter()
    for _ in range(len(loader)):
        loss = step(*batch)
    report("one batch, again and again", start, loss)


if __name__ == "__main__":
    main()
