use wasmada_sdk::prelude::*;

use crate::common::{Counters, conditions};

const COUNTERS: Counters = Counters {
    required: &["desiredReplicas"],
    optional: &["currentReplicas"],
};

pub fn kind() -> Kind {
    Kind::new("autoscaling/v2", "HorizontalPodAutoscaler")
        .status(|scaler| COUNTERS.report(scaler, &["conditions", "lastScaleTime"]))
        .aggregate(aggregate)
}

fn aggregate(status: &mut Aggregation) -> Result<()> {
    conditions::merge_afresh(status, &[])?;
    COUNTERS.add_up(status)?;
    status.put("lastScaleTime", status.latest("lastScaleTime")?)?;
    // Averages over different pods do not add up, and would rewrite the template at each sample.
    status.set("currentMetrics", Json::Null)
}
