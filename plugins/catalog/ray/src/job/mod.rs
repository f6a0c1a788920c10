use wasmada_sdk::prelude::*;

use crate::groups;

pub fn kind() -> Kind {
    Kind::new("ray.io/v1", "RayJob")
        .components(|job| groups::components(job.at("spec.rayClusterSpec")))
        .dependencies(dependencies)
        .aggregate(status::mirror_or(aggregate))
        .health(health)
}

fn dependencies(job: &Json) -> Result<Vec<Dependency>> {
    let mut found = groups::references(job.at("spec.rayClusterSpec"))?;
    found.pod(job.at("spec.submitterPodTemplate.spec"))?;
    found.beside(job)
}

/// The member that has gone furthest speaks for all, and a failure is furthest.
fn aggregate(status: &mut Aggregation) -> Result<()> {
    let furthest = status.worst("jobDeploymentStatus", |deployment| match deployment {
        "Initializing" => 1,
        "Waiting" => 2,
        "Suspending" | "Suspended" => 3,
        "Retrying" => 4,
        "Running" => 5,
        "Complete" => 6,
        "ValidationFailed" => 7,
        "Failed" => 8,
        _ => 0,
    })?;
    for field in ["jobDeploymentStatus", "reason", "message"] {
        status.put(field, furthest.map(|member| member.at(field)))?;
    }

    let furthest = status.worst("jobStatus", |job| match job {
        "" => 0,
        "PENDING" => 2,
        "RUNNING" => 3,
        "SUCCEEDED" => 4,
        "STOPPED" => 5,
        "FAILED" => 6,
        _ => 1,
    })?;
    let job = furthest.map(|member| member.at("jobStatus"));
    status.put("jobStatus", job.filter(|job| *job != ""))
}

fn health(job: &Json) -> Result<bool> {
    let deployment = job.at("status.jobDeploymentStatus");
    Ok(deployment == "Running"
        || deployment == "Complete" && job.at("status.jobStatus") == "SUCCEEDED")
}
