"""Sends the standard streams to the host's log.

Python's own would buffer what is printed until after the instance has gone, and would keep a
WASI handle, which rules out a snapshot.
"""

import io
import sys

from wit_world.imports import host


class _Stream(io.TextIOBase):
    def __init__(self, level: host.Level) -> None:
        self.level = level
        self.pending = ""

    def write(self, text: str) -> int:
        self.pending += text
        return len(text)


_streams = (_Stream(host.Level.INFO), _Stream(host.Level.WARN))
sys.stdout, sys.stderr = _streams


def drain() -> None:
    """Logs what has been written. There is no host during the build, so lines wait for this."""
    for stream in _streams:
        for line in stream.pending.splitlines():
            host.log(stream.level, encodable(line))
        stream.pending = ""


def encodable(text: str) -> str:
    """Without lone surrogates, on which the runtime traps."""
    return text.encode(errors="replace").decode()
