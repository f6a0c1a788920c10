use wasmada_sdk::prelude::*;

pub fn kind() -> Kind {
    Kind::new("apps.kruise.io/v1alpha1", "AdvancedCronJob")
        .dependencies(dependencies)
        .aggregate(aggregate)
}

fn dependencies(cron: &Json) -> Result<Vec<Dependency>> {
    let job = match cron.at("spec.template.broadcastJobTemplate") {
        broadcast if broadcast.exists() => broadcast,
        _ => cron.at("spec.template.jobTemplate"),
    };
    pod::dependencies(cron, job.at("spec.template"))
}

fn aggregate(status: &mut Aggregation) -> Result<()> {
    if status.members.is_empty() {
        return Ok(());
    }
    status.put("active", status.items("active")?)?;
    status.set("type", status.last("type").map_or("".into(), Json::clone))?;
    status.put("lastScheduleTime", status.last("lastScheduleTime"))
}
