use wasmada_sdk::prelude::*;

use crate::training::Training;

pub fn kind() -> Kind {
    Training::new("PaddleJob", "spec.paddleReplicaSpecs").hooks()
}
