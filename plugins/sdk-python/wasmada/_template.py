"""Spares an aggregation the parsing of a template that its hook never reads."""

import dis
import json
from types import FunctionType

from .fields import Object

_REFLECTION = {"locals", "vars", "eval", "exec", "f_locals"}


def is_ignored_by(hook: object) -> bool:
    """Whether a hook is a plain function whose code does not mention its third parameter."""
    if not isinstance(hook, FunctionType) or hook.__code__.co_argcount != 3:
        return False
    code = hook.__code__
    mentioned: list[object] = []
    for step in dis.get_instructions(code):
        mentioned += step.argval if isinstance(step.argval, tuple) else [step.argval]
    return code.co_varnames[2] not in mentioned and _REFLECTION.isdisjoint(code.co_names)


def with_status_alone(text: str) -> Object:
    """Go writes keys in order, so the status is the end of the text as a rule."""
    at = text.rfind(',"status":{')
    try:
        # This parses only if the key is one of the object's own.
        return dict(json.loads("{" + text[at + 1 :] if at > 0 else text))
    except ValueError:
        return dict(json.loads(text))
