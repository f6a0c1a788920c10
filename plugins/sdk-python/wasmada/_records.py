"""From what a hook returns to the WIT's records. The runtime traps on a wrong type, so each is
checked here."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from wit_world.imports import types as wit

from .answers import Component, Dependency, Replicas, Requirements
from .fields import Failure, Object, expect, read

T = TypeVar("T")
Lower = Callable[[Any, str], T]


def each(lower: Lower[T], items: object, place: str) -> list[T]:
    return [lower(item, f"{place}[{at}]") for at, item in enumerate(expect(items, list, place))]


def dependency(owner: Object, value: object, place: str) -> wit.Dependency:
    own = expect(value, Dependency, place)
    namespace = _optional(_text, own.namespace, f"{place}.namespace")
    if own.label_selector is not None and not own.name and not namespace:
        # Karmada would search every namespace.
        namespace = read(owner, "metadata.namespace", str)
    return wit.Dependency(
        _text(own.api_version, f"{place}.api_version"),
        _text(own.kind, f"{place}.kind"),
        namespace,
        _optional(_text, own.name, f"{place}.name"),
        _optional(_label_selector, own.label_selector, f"{place}.label_selector"),
    )


def replicas(value: object, place: str) -> wit.Replicas:
    own = expect(value, Replicas, place)
    return wit.Replicas(
        _integer(own.count, f"{place}.count", bits=32),
        _optional(_requirements, own.requirements, f"{place}.requirements"),
    )


def component(value: object, place: str) -> wit.Component:
    own = expect(value, Component, place)
    pods = replicas(Replicas(own.count, own.requirements), place)
    return wit.Component(_text(own.name, f"{place}.name"), pods)


def _requirements(value: object, place: str) -> wit.Requirements:
    own = expect(value, Requirements, place)
    terms = own.node_affinity
    return wit.Requirements(
        _pairs(_quantity, own.resource_request, f"{place}.resource_request"),
        _pairs(_text, own.node_selector, f"{place}.node_selector"),
        None if terms is None else each(_term, terms, f"{place}.node_affinity"),
        _list(_toleration, own.tolerations, f"{place}.tolerations"),
        _optional(_text, own.namespace, f"{place}.namespace"),
        _optional(_text, own.priority_class_name, f"{place}.priority_class_name"),
    )


def _label_selector(value: object, place: str) -> wit.LabelSelector:
    own = _only(value, place, "matchLabels", "matchExpressions")
    return wit.LabelSelector(
        _pairs(_text, own.get("matchLabels"), f"{place}.matchLabels"),
        _list(_expression, own.get("matchExpressions"), f"{place}.matchExpressions"),
    )


def _term(value: object, place: str) -> wit.NodeSelectorTerm:
    keys = ("matchExpressions", "matchFields")
    own = _only(value, place, *keys)
    return wit.NodeSelectorTerm(*(_list(_expression, own.get(k), f"{place}.{k}") for k in keys))


def _expression(value: object, place: str) -> wit.Expression:
    own = _only(value, place, "key", "operator", "values")
    return wit.Expression(
        _text(own.get("key"), f"{place}.key"),
        _text(own.get("operator"), f"{place}.operator"),
        _list(_text, own.get("values"), f"{place}.values"),
    )


def _toleration(value: object, place: str) -> wit.Toleration:
    texts = ("key", "operator", "value", "effect")
    own = _only(value, place, *texts, "tolerationSeconds")
    key, operator, text, effect = (
        _optional(_text, own.get(k), f"{place}.{k}") or "" for k in texts
    )
    seconds = _optional(_integer, own.get("tolerationSeconds"), f"{place}.tolerationSeconds")
    return wit.Toleration(key, operator, text, effect, seconds)


def _only(value: object, place: str, *known: str) -> Object:
    """A misspelt key must not be lost: an empty selector selects everything."""
    own: Object = expect(value, dict, place)
    for key in own:
        if key not in known:
            raise Failure(f'{place} has "{key}", which is not one of {", ".join(known)}')
    return own


def _text(value: object, place: str) -> str:
    return expect(value, str, place)


def _quantity(value: object, place: str) -> str:
    return str(value) if type(value) in (int, float) else _text(value, place)


def _integer(value: object, place: str, bits: int = 64) -> int:
    whole = expect(value, int, place)
    if not -(1 << bits - 1) <= whole < 1 << bits - 1:
        raise Failure(f"{place} is not a whole number of {bits} bits")
    return whole


def _optional(lower: Lower[T], value: object, place: str) -> T | None:
    return None if value is None else lower(value, place)


def _list(lower: Lower[T], items: object, place: str) -> list[T]:
    return [] if items is None else each(lower, items, place)


def _pairs(lower: Lower[T], value: object, place: str) -> list[tuple[str, T]]:
    if value is None:
        return []
    entries = value if isinstance(value, Mapping) else expect(value, dict, place)
    return [
        (_text(key, f"a key of {place}"), lower(item, f"{place}.{key}"))
        for key, item in entries.items()
    ]
