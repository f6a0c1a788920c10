//! Karmada's eight questions.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One of Karmada's questions, by the name that it has on the wire.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[repr(u8)]
pub enum Operation {
    AggregateStatus,
    Retain,
    InterpretDependency,
    InterpretHealth,
    InterpretStatus,
    InterpretReplica,
    InterpretComponent,
    ReviseReplica,
}

impl Operation {
    /// In the order of their discriminants.
    pub const ALL: [Self; 8] = [
        Self::AggregateStatus,
        Self::Retain,
        Self::InterpretDependency,
        Self::InterpretHealth,
        Self::InterpretStatus,
        Self::InterpretReplica,
        Self::InterpretComponent,
        Self::ReviseReplica,
    ];

    /// Karmada's name for it.
    pub fn name(self) -> &'static str {
        self.names().0
    }

    /// The name of its WIT interface, and of the function in that.
    pub fn hook(self) -> &'static str {
        self.names().1
    }

    /// Whether every matching plugin takes part, rather than the best one.
    pub fn composes(self) -> bool {
        matches!(self, Self::Retain | Self::InterpretDependency)
    }

    /// The key of its script, in a Lua customization and in the config of `builtin:lua`.
    pub fn lua_key(self) -> &'static str {
        self.names().2
    }

    /// The operation whose script has this key.
    pub fn of_lua_key(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|known| known.lua_key() == key)
    }

    #[rustfmt::skip]
    fn names(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::AggregateStatus => ("AggregateStatus", "aggregate-status", "statusAggregation"),
            Self::Retain => ("Retain", "retain", "retention"),
            Self::InterpretDependency => ("InterpretDependency", "interpret-dependency", "dependencyInterpretation"),
            Self::InterpretHealth => ("InterpretHealth", "interpret-health", "healthInterpretation"),
            Self::InterpretStatus => ("InterpretStatus", "interpret-status", "statusReflection"),
            Self::InterpretReplica => ("InterpretReplica", "interpret-replica", "replicaResource"),
            Self::InterpretComponent => ("InterpretComponent", "interpret-component", "componentResource"),
            Self::ReviseReplica => ("ReviseReplica", "revise-replica", "replicaRevision"),
        }
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Accepts any letter case, as `karmadactl` does.
impl FromStr for Operation {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let mut all = Self::ALL.into_iter();
        all.find(|known| known.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| {
                let known = Self::ALL.map(Self::name).join(", ");
                format!("the operation {name:.64} is not one of {known}")
            })
    }
}
