"""Reading an object's fields, with errors that say where."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, cast, overload

Object = dict[str, Any]
"""A parsed JSON object."""

Path = str | Sequence[str]
"""Keys joined by dots, or a list of keys where one has dots of its own."""

T = TypeVar("T")

_NAMES: dict[type, str] = {
    str: "a string",
    bool: "a boolean",
    int: "a whole number",
    float: "a number",
    list: "a list",
    dict: "a map",
    type(None): "None",
}


class Failure(Exception):
    """Fails the call with just this message. Other exceptions add their type and line."""


@dataclass
class Member:
    """What Karmada knows of an object in one member cluster.

    There is no `status` before the first report, or while an apply fails.
    `health` is "Healthy", "Unhealthy", "Unknown" or empty.
    """

    cluster: str
    status: Object | None
    applied: bool = True
    applied_message: str = ""
    health: str = ""


@overload
def read(obj: object, path: Path) -> Any: ...
@overload
def read(obj: object, path: Path, wanted: type[T]) -> T | None: ...
def read(obj: object, path: Path, wanted: type[Any] = object) -> Any:
    """The value at a path, or None if it is missing or null.

    A value of another type, here or on the way here, raises a Failure that names the path but
    never the value, which could be a secret. `float` stands for any number.
    """
    place = ""
    for key in _keys(path):
        if obj is None:
            return None
        obj = expect(obj, dict, place or "the value").get(key)
        place = _below(place, key)
    return None if obj is None else expect(obj, wanted, place)


def copy(target: Object, source: Object, *paths: Path) -> None:
    """Takes the value at each path from `source`, where it has one. Makes the maps on the way."""
    for path in paths:
        value = read(source, path)
        if value is None:
            continue
        *way, last = _keys(path)
        parent, place = target, ""
        for key in way:
            place = _below(place, key)
            if parent.get(key) is None:
                parent[key] = {}
            parent = expect(parent[key], dict, place)
        parent[last] = value


def total(members: Iterable[Member], path: Path) -> float:
    """The sum of a field of the members' statuses, which is exact for whole numbers."""
    result: float = 0
    for member in members:
        try:
            number = read(member.status, path, float) or 0
        except Failure as failure:
            raise Failure(f"{member.cluster}: {failure}") from None
        # Adding 2.0 would round a large sum.
        result += int(number) if number % 1 == 0 else number
    if not -(2**63) <= result < 2**63:
        raise Failure(f"the sum of {'.'.join(_keys(path))} is too large")
    return result


def expect(value: object, wanted: type[T], place: str) -> T:
    """The value, if it has that type as JSON sees it: True is no number, and 2.0 is whole."""
    if wanted is int and isinstance(value, float) and value.is_integer():
        value = int(value)
    if wanted in (int, float):
        fits = isinstance(value, (int, wanted)) and not isinstance(value, bool)
    else:
        fits = isinstance(value, wanted)
    if not fits:
        found = float if type(value) is int else type(value)
        raise Failure(f"{place} is {_name(found)}, not {_name(wanted)}")
    return cast(T, value)


def _name(kind: type) -> str:
    return _NAMES.get(kind, f"a {kind.__name__}")


def _keys(path: Path) -> Sequence[str]:
    return path.split(".") if isinstance(path, str) else path


def _below(place: str, key: str) -> str:
    if "." in key:
        return f'{place}["{key}"]'
    return f"{place}.{key}" if place else key
