use wasmada_sdk::prelude::*;

use crate::common::{whole_status, workload};

pub fn kind() -> Kind {
    Kind::new("batch/v1", "CronJob")
        .dependencies(|job| workload::named_by(job, "spec.jobTemplate.spec.template.spec"))
        .status(whole_status)
        .aggregate(aggregate)
}

fn aggregate(status: &mut Aggregation) -> Result<()> {
    status.put("active", status.items("active")?)?;
    status.put("lastScheduleTime", status.latest("lastScheduleTime")?)?;
    status.put("lastSuccessfulTime", status.latest("lastSuccessfulTime")?)
}
