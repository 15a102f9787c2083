"""gpuscale's functions for PyTorch, and a loader.

The results are tensors from PyTorch's allocator, and the work goes on its current stream. Pictures
have their channels first, as in torchvision.
"""

from gpuscale.torch._loader import Loader, RandomResizedCrop
from gpuscale.torch._tensors import operations as _operations

__all__ = ["Loader", "RandomResizedCrop", "convert", "decode_jpeg", "encode_jpeg", "load", "resize"]

convert = _operations.convert
decode_jpeg = _operations.decode_jpeg
encode_jpeg = _operations.encode_jpeg
load = _operations.load
resize = _operations.resize
