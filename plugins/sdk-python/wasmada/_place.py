"""Where in the author's source a call is."""

import sys
from types import FrameType
from typing import Any

from wit_world.imports import trace


def _authored(frame: FrameType) -> str | None:
    """A frame's file, if it is in the project's folder, which is that of plugin.py."""
    folder = getattr(sys.modules.get("plugin"), "__file__", "").removesuffix("plugin.py")
    file = frame.f_code.co_filename
    return file.removeprefix(folder) if folder and file.startswith(folder) else None


def site_of(error: BaseException) -> str:
    """The author's innermost line in an error's traceback, in parentheses, or nothing."""
    place, step = "", error.__traceback__
    while step:
        if file := _authored(step.tb_frame):
            place = f" ({file}:{step.tb_lineno}, in {step.tb_frame.f_code.co_name})"
        step = step.tb_next
    return place


def start_tracing() -> None:
    """Has the host told of each of the author's lines, if it asks for that."""

    def tell(frame: FrameType, _event: str, _value: object) -> Any:
        file = _authored(frame)
        if file:
            trace.at(f"{file}:{frame.f_lineno}")
        return file and tell

    if trace.wanted():
        sys.settrace(tell)
