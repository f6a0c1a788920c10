use wasmada_sdk::jvm::Size;
use wasmada_sdk::prelude::*;

const ATTEMPTS: &[&str] = &["executionAttempts", "submissionAttempts"];
const TIMES: &[&str] = &["lastSubmissionAttemptTime", "terminationTime"];
const DETAILS: &[&str] = &[
    "applicationState",
    "executorState",
    "driverInfo",
    "sparkApplicationId",
    "submissionID",
];
const DEFAULT_HEAP: Size = Size {
    amount: 1.0,
    unit: 3,
};
const LEAST_OVERHEAD: Size = Size::mebibytes(384.0);

pub fn kind() -> Kind {
    Kind::new("sparkoperator.k8s.io/v1beta2", "SparkApplication")
        .components(components)
        .status(|app| status::summary(app, &[ATTEMPTS, TIMES, DETAILS]))
        .aggregate(status::mirror_or(aggregate))
        .health(health)
}

fn components(app: &Json) -> Result<Vec<Component>> {
    let spec = app.at("spec");
    let component = |role, count| {
        let requirements = Some(needs(spec.key(role), overhead_factor(spec)?)?);
        Ok(Replicas {
            count,
            requirements,
        }
        .named(role))
    };
    Ok(vec![
        component("driver", 1)?,
        component("executor", executors(spec)?)?,
    ])
}

/// As many as Spark starts with.
fn executors(spec: Field) -> Result<i32> {
    let count = |path| spec.at(path).if_numeric().count_or(1);
    let instances = count("executor.instances")?;
    if spec.at("dynamicAllocation.enabled").bool()? != Some(true) {
        return Ok(instances);
    }
    let initial = count("dynamicAllocation.initialExecutors")?;
    Ok(instances
        .max(initial)
        .max(count("dynamicAllocation.minExecutors")?))
}

/// Python and R keep their data outside the heap, so Spark allows them more.
fn overhead_factor(spec: Field) -> Result<f64> {
    let language = spec
        .key("type")
        .str()?
        .unwrap_or_default()
        .to_ascii_lowercase();
    let usual = if matches!(&*language, "java" | "scala") {
        0.1
    } else {
        0.4
    };
    Ok(spec
        .key("memoryOverheadFactor")
        .numeral()
        .map_or(usual, |factor| factor.as_f64()))
}

fn needs(pod: Field, overhead_factor: f64) -> Result<Requirements> {
    let mut resource_request = vec![
        (
            "cpu".into(),
            pod.key("cores").quantity()?.unwrap_or(1.into()),
        ),
        ("memory".into(), memory(pod, overhead_factor)?),
    ];
    let gpus = pod
        .at("gpu.quantity")
        .if_numeric()
        .quantity()?
        .filter(|gpus| gpus.nanos() > 0);
    resource_request.extend(pod.at("gpu.name").name()?.map(String::from).zip(gpus));
    Ok(Requirements {
        resource_request,
        priority_class_name: pod.key("priorityClassName").name()?.map(String::from),
        ..Requirements::placement(pod)?
    })
}

/// The heap and the overhead, in the finer of their units.
fn memory(pod: Field, overhead_factor: f64) -> Result<Quantity> {
    let heap = Size::read(pod.key("memory"))?.unwrap_or(DEFAULT_HEAP);
    let stated = Size::read(pod.key("memoryOverhead"))?;
    let unit = heap.unit.min(stated.unwrap_or(LEAST_OVERHEAD).unit);
    let heap = heap.amount_in(unit);
    let overhead = match stated {
        Some(overhead) => overhead.amount_in(unit),
        None => (heap * overhead_factor).max(LEAST_OVERHEAD.amount_in(unit)),
    };
    Size {
        amount: heap + overhead,
        unit,
    }
    .quantity()
}

fn aggregate(status: &mut Aggregation) -> Result<()> {
    let worst = status.worst("applicationState.state", |state| match state {
        "SUBMITTED" | "PENDING_RERUN" => 1,
        "COMPLETED" => 2,
        "SUSPENDING" | "SUSPENDED" => 3,
        "RUNNING" | "RESUMING" | "SUCCEEDING" => 4,
        "INVALIDATING" => 5,
        "FAILING" | "FAILED" | "SUBMISSION_FAILED" => 6,
        _ => 0,
    })?;
    status.put(
        "applicationState",
        worst.map(|member| member.at("applicationState")),
    )?;
    let executors = status::merge_maps(status.reported("executorState")?, status::last_wins)?;
    status.put("executorState", executors)?;
    for time in TIMES {
        status.set(time, status.latest(time)?.unwrap_or_default())?;
    }
    status.tally(ATTEMPTS)
}

fn health(app: &Json) -> Result<bool> {
    let state = app.at("status.applicationState.state");
    Ok(state.exists() && state != "FAILED")
}
