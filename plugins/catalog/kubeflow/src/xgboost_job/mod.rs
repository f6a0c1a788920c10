use wasmada_sdk::prelude::*;

use crate::training::Training;

pub fn kind() -> Kind {
    Training::new("XGBoostJob", "spec.xgbReplicaSpecs").hooks()
}
