import os

import numpy as np
import pytest

import gpuscale


def why_no_gpu():
    try:
        gpuscale.resize(np.zeros((1, 1), np.uint8), 1, device="cuda")
    except RuntimeError as error:
        return str(error)
    return None


@pytest.fixture(scope="session")
def gpu():
    if reason := why_no_gpu():
        assert os.environ.get("GPUSCALE_REQUIRE_GPU") != "1", reason
        pytest.skip(f"No GPU: {reason}")
    return "cuda:0"


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    return "cpu" if request.param == "cpu" else request.getfixturevalue("gpu")
