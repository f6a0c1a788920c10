"""The Widget plugin in Python."""

from wasmada import Dependency, Kind, Member, Object, copy, read, total

widget = Kind("example.io/v1", "Widget")


@widget.aggregate
def aggregate(status: Object, members: list[Member], template: Object) -> None:
    status["readyReplicas"] = total(members, "readyReplicas")


@widget.retain
def retain(desired: Object, observed: Object) -> None:
    copy(desired, observed, "spec.paused")


@widget.dependencies
def dependencies(obj: Object) -> list[Dependency]:
    name = read(obj, "spec.configMap", str)
    namespace = read(obj, "metadata.namespace", str) or "default"
    return [Dependency("v1", "ConfigMap", name, namespace)] if name else []
