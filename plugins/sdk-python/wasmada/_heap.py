"""Readies the heap for the snapshot. A call pays for each page that it writes to."""

import gc
import sys

# Python's allocator has a class for every 16 bytes up to this size, and pools of 16 KiB.
_LARGEST, _STEP = 512, 16
_ballast: list[bytes] = []


def settle() -> None:
    # A collection would write to every object that was imported.
    gc.collect()
    gc.freeze()
    # Imports leave holes all over the heap. With those filled, a call's objects lie together.
    for size in range(2 * _STEP, _LARGEST + 1, _STEP):
        length, run, last = size - sys.getsizeof(b""), 0, 0
        while run < 8192 // size and len(_ballast) < 200_000:
            _ballast.append(bytes(length))
            run = run + 1 if id(_ballast[-1]) == last + size else 0
            last = id(_ballast[-1])
