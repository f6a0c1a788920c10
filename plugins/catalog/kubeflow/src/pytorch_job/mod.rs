use wasmada_sdk::prelude::*;

use crate::training::Training;

pub fn kind() -> Kind {
    Training::new("PyTorchJob", "spec.pytorchReplicaSpecs").hooks()
}
