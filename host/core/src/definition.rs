//! How the manifest grows.
//!
//! Programs write [`Spec`] and [`Manifest`] as struct literals, which a new field would break. So
//! those keep the fields of the first release, and each later field of `spec` goes in
//! [`Additions`], which no other crate can write as a literal. In a document they stand together.

use std::sync::LazyLock;

use anyhow::{Context, Result};
use schemars::{JsonSchema, schema_for};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::manifest::{Manifest, Spec};
use crate::yaml;

/// All that an operator declares of a plugin.
#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    pub manifest: Manifest,
    pub additions: Additions,
}

/// The fields of `spec` beyond [`Spec`]'s. Each is off by default, and is then not written.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Additions {}

impl Additions {
    /// Takes its fields out of a `spec`.
    fn take_from(spec: &mut Value) -> Result<Self> {
        static SCHEMA: LazyLock<Value> = LazyLock::new(|| schema_for!(Additions).to_value());
        let keys = SCHEMA["properties"]
            .as_object()
            .into_iter()
            .flat_map(Map::keys);
        let own = keys.filter_map(|key| spec.as_object_mut()?.shift_remove_entry(key));
        yaml::convert(&own.collect()).context("spec")
    }
}

impl Definition {
    /// Reads and validates a document.
    pub fn from_document(document: &Value) -> Result<Self> {
        let mut document = document.clone();
        let additions = document.get_mut("spec").map(Additions::take_from);
        Ok(Self {
            manifest: Manifest::from_document(&document)?,
            additions: additions.transpose()?.unwrap_or_default(),
        })
    }

    /// Reads and validates a `spec` by itself.
    pub fn from_spec(name: String, mut spec: Value) -> Result<Self> {
        let additions = Additions::take_from(&mut spec)?;
        let spec: Spec = yaml::convert(&spec).context("spec")?;
        spec.validate()?;
        let manifest = Manifest { name, spec };
        Ok(Self {
            manifest,
            additions,
        })
    }

    /// The `spec` that reads back as this.
    pub fn spec(&self) -> Value {
        #[derive(Serialize)]
        struct Both<'a> {
            #[serde(flatten)]
            spec: &'a Spec,
            #[serde(flatten)]
            additions: &'a Additions,
        }
        json!(Both {
            spec: &self.manifest.spec,
            additions: &self.additions,
        })
    }
}

impl From<Manifest> for Definition {
    fn from(manifest: Manifest) -> Self {
        Self {
            manifest,
            additions: Additions::default(),
        }
    }
}
