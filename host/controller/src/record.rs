//! What a [`LastGood`] says of the module that its version extends, and of signatures.
//!
//! That struct gains no field, so those are inside the JSON text of its `spec`.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wasmada_core::status::LastGood;
use wasmada_engine::plugin::{Module, Parts, Proof, Spec, source};

const KEY: &str = "pinnedBase";
const PROOFS: &str = "signatures";

/// How to get the same bytes again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pin {
    pub sha256: String,
    /// For a module from a registry, the reference that gives it again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pinned: Option<String>,
}

/// What only a host that loads modules can say of a [`LastGood`].
pub(crate) trait Record {
    fn of(generation: i64, declared: &Spec, modules: &Parts<Module>, proofs: &[Proof]) -> Self;
    /// The spec as it was declared.
    fn declared(&self) -> Result<Value>;
    /// Whether it is of this spec, in whichever generation.
    fn declares(&self, spec: &Spec) -> bool;
    /// With these, a copy of a module is verified while its source is away.
    fn proofs(&self) -> Vec<Proof>;
    fn pins(&self) -> Parts<Pin>;
}

impl Record for LastGood {
    fn of(generation: i64, declared: &Spec, modules: &Parts<Module>, proofs: &[Proof]) -> Self {
        let mut spec = json!(declared);
        // One that comes with the host is whatever each release has.
        let is_pinned = declared.base().is_some_and(|it| !source::is_shipped(it));
        if let Some(base) = modules.base.as_ref().filter(|_| is_pinned) {
            spec[KEY] = json!(Pin {
                sha256: base.digest.clone(),
                pinned: base.pinned.clone(),
            });
        }
        if !proofs.is_empty() {
            spec[PROOFS] = json!(proofs);
        }
        Self {
            generation,
            spec: spec.to_string(),
            sha256: modules.own.digest.clone(),
            pinned: modules.own.pinned.clone(),
        }
    }

    fn declared(&self) -> Result<Value> {
        let mut spec: Value = self.spec.parse()?;
        if let Some(fields) = spec.as_object_mut() {
            fields.shift_remove(KEY);
            fields.shift_remove(PROOFS);
        }
        Ok(spec)
    }

    fn declares(&self, spec: &Spec) -> bool {
        let declared = self.declared().ok();
        declared.is_some_and(|it| Spec::deserialize(it).is_ok_and(|own| own == *spec))
    }

    fn proofs(&self) -> Vec<Proof> {
        let spec = self.spec.parse::<Value>().unwrap_or_default();
        Vec::deserialize(&spec[PROOFS]).unwrap_or_default()
    }

    fn pins(&self) -> Parts<Pin> {
        let spec = self.spec.parse::<Value>().unwrap_or_default();
        Parts {
            own: Pin {
                sha256: self.sha256.clone(),
                pinned: self.pinned.clone(),
            },
            base: Pin::deserialize(&spec[KEY]).ok(),
        }
    }
}
