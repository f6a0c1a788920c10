"""A Wasmada plugin. Import modules up here: those imported later are left out of the build."""

from wasmada import Kind, Member, Object, read, total

# The other hooks are retain, dependencies, status, replicas, components and revise.
kind = Kind("{{apiVersion}}", "{{kind}}")


@kind.aggregate
def aggregate(status: Object, members: list[Member], template: Object) -> None:
    """Folds the members' statuses into the template's."""
    status["readyReplicas"] = total(members, "readyReplicas")


@kind.health
def health(obj: Object) -> bool:
    """Judges a member's copy."""
    wanted = read(obj, "spec.replicas", int) or 0
    ready = read(obj, "status.readyReplicas", int) or 0
    return ready >= wanted
