use wasmada_sdk::prelude::*;

// The other hooks are retain, dependencies, status, replicas, components and revise.
wasmada_sdk::plugin!([Kind::new("{{apiVersion}}", "{{kind}}")
    .aggregate(aggregate)
    .health(health)]);

/// Folds the members' statuses into the template's.
fn aggregate(status: &mut Aggregation) -> Result<()> {
    status.sum(["readyReplicas"])
}

/// Judges a member's copy.
fn health(object: &Json) -> Result<bool> {
    let wanted = object.at("spec.replicas").int()?.unwrap_or(0);
    let ready = object.at("status.readyReplicas").int()?.unwrap_or(0);
    Ok(ready >= wanted)
}

#[test]
fn the_members_ready_replicas_are_summed() {
    let members = [("east", 2), ("west", 3)]
        .map(|(name, ready)| Member::new(name, object! { "readyReplicas" => ready }));
    let template = object! {};
    let mut status = Aggregation::new(&template, &members);
    aggregate(&mut status).unwrap();
    assert_eq!(status.finish(), Some(object! { "readyReplicas" => 5 }));
}
