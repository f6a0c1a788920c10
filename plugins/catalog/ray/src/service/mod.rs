use wasmada_sdk::prelude::*;

use crate::groups;

const CLUSTER: &str = "spec.rayClusterConfig";
const GROUPS: &str = "spec.rayClusterConfig.workerGroupSpecs";
const APPLICATIONS: &str = "activeServiceStatus.applicationStatuses";
const BEST_TO_WORST: [&str; 6] = [
    "RUNNING",
    "NOT_STARTED",
    "DEPLOYING",
    "DELETING",
    "UNHEALTHY",
    "DEPLOY_FAILED",
];

pub fn kind() -> Kind {
    Kind::new("ray.io/v1", "RayService")
        .replicas(replicas)
        .revise(revise)
        .dependencies(|service| groups::references(service.at(CLUSTER))?.beside(service))
        .aggregate(status::mirror_or(aggregate))
        .health(|service| status::holds(service.at("status"), "Ready"))
}

/// Every pod counts as the head does, with the most CPU and memory that any of them needs.
fn replicas(service: &Json) -> Result<Replicas> {
    let head = service.at(CLUSTER).at("headGroupSpec.template");
    if head.value()?.is_none() {
        return Ok(Replicas::default());
    }
    let mut all = Replicas::of(1, head)?;
    for group in service.at(GROUPS).items()? {
        let workers = groups::workers(group)?;
        let too_many = || group.error("has too many replicas");
        all.count = all.count.checked_add(workers.count).ok_or_else(too_many)?;
        if let (Some(most), Some(own)) = (&mut all.requirements, workers.requirements) {
            raise(&mut most.resource_request, own.resource_request);
        }
    }
    Ok(all)
}

fn raise(most: &mut Vec<(String, Quantity)>, own: Vec<(String, Quantity)>) {
    for (resource, amount) in own {
        match most.iter_mut().find(|(known, _)| *known == resource) {
            _ if resource != "cpu" && resource != "memory" => {}
            Some((_, known)) => *known = amount.max(*known),
            None => most.push((resource, amount)),
        }
    }
}

/// One replica is the head. The groups share the rest as they do now, or evenly if all are empty.
fn revise(service: &mut Json, count: i32) -> Result<()> {
    let sizes = service
        .at(GROUPS)
        .items()?
        .map(|group| group.key("replicas").count_or(0));
    let sizes = sizes.collect::<Result<Vec<_>>>()?;
    let total: f64 = sizes.iter().copied().map(f64::from).sum();
    let (workers, parts) = (count.max(1) - 1, sizes.len() as i32);

    let mut left = workers;
    let groups = service.get_mut(GROUPS).and_then(Json::as_array_mut);
    for ((number, size), group) in (1..).zip(sizes).zip(groups.into_iter().flatten()) {
        let share = if number == parts {
            left
        } else if total == 0.0 {
            workers / parts + i32::from(number <= workers % parts)
        } else {
            // Rounding several shares up can use more than there is.
            left.min((f64::from(workers) * (f64::from(size) / total) + 0.5) as i32)
        };
        group.set("replicas", share)?;
        left -= share;
    }
    Ok(())
}

fn aggregate(status: &mut Aggregation) -> Result<()> {
    status.tally(&["numServeEndpoints"])?;
    status.merge_conditions("conditions")?;
    status.put("lastUpdateTime", status.latest("lastUpdateTime")?)?;
    status.set("observedGeneration", status.greatest("observedGeneration")?)?;
    let starting = status
        .members
        .iter()
        .any(|member| member.at("serviceStatus") != "Running");
    status.set("serviceStatus", if starting { "" } else { "Running" })?;

    if let Some(pending) = status.first("pendingServiceStatus") {
        status.put("pendingServiceStatus", pending)?;
    }
    if let Some(active) = status.first("activeServiceStatus") {
        status.put("activeServiceStatus", active)?;
        status.put(
            APPLICATIONS,
            status::merge_maps(status.reported(APPLICATIONS)?, worst_copy)?,
        )?;
    }
    Ok(())
}

fn worst_copy(application: Vec<Field>) -> Result<Json> {
    let rank = |copy: &Field| {
        BEST_TO_WORST
            .iter()
            .position(|state| copy.key("status") == *state)
    };
    Ok(status::highest(application, |copy| rank(copy).unwrap_or(0)).into())
}
