//! How the manifest grows.
//!
//! Programs write [`Spec`] and [`Manifest`] as struct literals, which a new field would break. So
//! those keep the fields of the first release, and each later field of `spec` goes in
//! [`Additions`], which no other crate can write as a literal. In a document they stand together.

use std::sync::LazyLock;

use anyhow::{Context, Result, bail, ensure};
use schemars::{JsonSchema, schema_for};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::manifest::{CrossNamespace, Manifest, Spec};
use crate::yaml;

/// The field of `spec` that has a value beyond [`Spec`]'s, and that value.
pub const GRANT: (&str, &str) = ("crossNamespaceDependencies", "Grant");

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
pub struct Additions {
    /// A module that answers first, and to whose answers this plugin adds: `builtin:kubernetes`,
    /// `catalog:NAME`, or any other that `module` could name. `none` says that the plugin is meant
    /// to displace Karmada's own interpreter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub extends: Option<String>,
    /// With `OnChange`, the controller makes Karmada ask again about the existing objects
    /// whenever the plugin has changed. The default is `Never`.
    #[serde(default, skip_serializing_if = "Reinterpret::is_never")]
    pub reinterpret: Reinterpret,
    /// Load a module from `oci://` or `https://` only if cosign has signed it with one of some keys.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub verify: Option<Verify>,
    /// Whether `crossNamespaceDependencies` is `Grant`. Programs match on its released values, so
    /// [`Spec`] then has the default.
    #[serde(skip)]
    pub delivers: bool,
}

/// Load a module from `oci://` or `https://` only if cosign has signed it with one of some keys.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
#[non_exhaustive]
pub struct Verify {
    /// Each in PEM, as in `cosign.pub`.
    #[schemars(length(min = 1))]
    pub public_keys: Vec<String>,
}

/// When Karmada is made to ask again about the objects that exist.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub enum Reinterpret {
    OnChange,
    #[default]
    Never,
}

impl Reinterpret {
    fn is_never(&self) -> bool {
        *self == Self::Never
    }
}

impl Additions {
    /// The `extends` of a plugin that is meant to stand alone.
    pub const NO_BASE: &str = "none";

    /// Those of a plugin that is meant to displace whatever Karmada knows of its kinds.
    pub fn replacing() -> Self {
        Self {
            extends: Some(Self::NO_BASE.into()),
            ..Self::default()
        }
    }

    /// Whether it says so.
    pub fn replaces(&self) -> bool {
        self.extends.as_deref() == Some(Self::NO_BASE)
    }

    /// The module that the plugin extends.
    pub fn base(&self) -> Option<&str> {
        self.extends.as_deref().filter(|_| !self.replaces())
    }

    /// Takes its fields out of a `spec`.
    fn take_from(spec: &mut Value) -> Result<Self> {
        static SCHEMA: LazyLock<Value> = LazyLock::new(|| schema_for!(Additions).to_value());
        ensure!(
            !spec.get("verify").is_some_and(Value::is_null),
            "spec.verify is empty; give it publicKeys, or leave it out"
        );
        let keys = SCHEMA["properties"]
            .as_object()
            .into_iter()
            .flat_map(Map::keys);
        let own = keys.filter_map(|key| spec.as_object_mut()?.shift_remove_entry(key));
        let mut additions: Self = yaml::convert(&own.collect()).context("spec")?;
        let (field, grant) = GRANT;
        match spec[field].as_str() {
            Some(value) if value == grant => {
                additions.delivers = true;
                spec[field] = json!(CrossNamespace::default());
            }
            None | Some("Refuse" | "Drop") => {}
            Some(other) => bail!(
                "spec.{field}: unknown variant `{other}`, expected `Refuse`, `Drop` or `{grant}`"
            ),
        }
        ensure!(
            additions.base() != Some(""),
            "spec.extends is empty; name a module, or write `none`"
        );
        Ok(additions)
    }
}

impl Definition {
    /// Reads and validates a document.
    pub fn from_document(document: &Value) -> Result<Self> {
        let mut document = document.clone();
        let additions = document.get_mut("spec").map(Additions::take_from);
        Ok(Self {
            additions: additions.transpose()?.unwrap_or_default(),
            manifest: Manifest::from_document(&document)?,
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
        let mut spec = json!(Both {
            spec: &self.manifest.spec,
            additions: &self.additions,
        });
        if self.additions.delivers {
            spec[GRANT.0] = GRANT.1.into();
        }
        spec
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
