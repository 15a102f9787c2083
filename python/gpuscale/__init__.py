"""JPEGs to tensors with Pillow's exact pixels, on an NVIDIA GPU or on the CPU.

    batch = gpuscale.load(files, (224, 224), mean=mean, std=std, dtype="float16")
    x = torch.from_dlpack(batch)

Sizes are (height, width), and crops are (top, left, height, width). `gpuscale.torch` has the same
functions for PyTorch's tensors, and a loader.
"""

from gpuscale import _core
from gpuscale._array import Array
from gpuscale._array_operations import ArrayOperations
from gpuscale._engine import release_memory
from gpuscale._files import BadFileError, Header, read_header

__all__ = [
    "Array",
    "BadFileError",
    "Header",
    "convert",
    "decode_jpeg",
    "encode_jpeg",
    "load",
    "read_header",
    "release_memory",
    "resize",
]
__version__ = _core.version()

_operations = ArrayOperations()
convert = _operations.convert
decode_jpeg = _operations.decode_jpeg
encode_jpeg = _operations.encode_jpeg
load = _operations.load
resize = _operations.resize
