"""The answers that have a fixed shape. Selectors and tolerations are as Kubernetes writes them."""

from collections.abc import Mapping
from dataclasses import dataclass

from .fields import Object


@dataclass
class Dependency:
    """Objects that must be present wherever their owner is.

    It needs a name or a selector. A name needs a namespace unless the kind is cluster-scoped,
    and a selector without one selects in the owner's.
    """

    api_version: str
    kind: str
    name: str | None = None
    namespace: str | None = None
    label_selector: Object | None = None


@dataclass
class Requirements:
    """What one replica needs of a cluster. Of `node_affinity`'s terms, any one must hold."""

    resource_request: Mapping[str, str | int | float] | None = None
    node_selector: Mapping[str, str] | None = None
    node_affinity: list[Object] | None = None
    tolerations: list[Object] | None = None
    namespace: str | None = None
    priority_class_name: str | None = None


@dataclass
class Replicas:
    """A number of like pods."""

    count: int
    requirements: Requirements | None = None


@dataclass
class Component:
    """One of the sets of pods that make up a workload."""

    name: str
    count: int
    requirements: Requirements | None = None
