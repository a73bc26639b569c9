"""NumPy's .npy arrays. The header is validated before any memory is allocated."""

import io
import math
from collections.abc import Callable
from tokenize import TokenError

import numpy as np

from engine.arrays import Array, Floats
from engine.errors import InputError


def read_npy(data: bytes, check_shape: Callable[[tuple[int, ...]], None]) -> Floats:
    """Return the real array in `data`. `check_shape` may refuse it before it is loaded."""
    stream = io.BytesIO(data)
    try:
        if np.lib.format.read_magic(stream) == (1, 0):
            shape, _, dtype = np.lib.format.read_array_header_1_0(stream)
        else:
            shape, _, dtype = np.lib.format.read_array_header_2_0(stream)
    except ValueError, TokenError, SyntaxError, TypeError:
        raise InputError(
            "This is not a .npy array, and a pickle is never loaded. Write it with numpy.save."
        ) from None
    if dtype.kind not in "biuf":
        content = "pickled objects, which are never loaded" if dtype.hasobject else dtype.name
        raise InputError(f"The array holds {content}. Save it as float64.")
    check_shape(shape)
    if not 0 <= math.prod(shape) * dtype.itemsize <= len(data) - stream.tell():
        raise InputError("The file is shorter than its header says. Save it again.")
    values: Floats = np.load(io.BytesIO(data), allow_pickle=False).astype(float, copy=False)
    return values


def write_npy(values: Array) -> bytes:
    """Return `values` as a .npy file of floats."""
    stream = io.BytesIO()
    np.save(stream, values.astype(float))
    return stream.getvalue()
