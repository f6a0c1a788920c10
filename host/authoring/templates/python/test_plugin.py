from plugin import aggregate
from wasmada import Member


def test_the_members_ready_replicas_are_summed():
    status = {}
    members = [Member("east", {"readyReplicas": 2}), Member("west", {"readyReplicas": 3})]
    aggregate(status, members, {})
    assert status == {"readyReplicas": 5}
