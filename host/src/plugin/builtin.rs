//! The plugins inside the binary. `./x builtins` builds them from `plugins/builtin`.

use anyhow::{Context, Result};

use crate::operation::Operation;

/// A module that `builtin:NAME` refers to.
pub struct Builtin {
    pub name: &'static str,
    pub wasm: &'static [u8],
    /// Each key of its config, with the composing operation that the key turns on, if any.
    pub(super) keys: &'static [(&'static str, Option<Operation>)],
}

/// All of them, by name.
pub const ALL: &[Builtin] = &[
    Builtin {
        name: "lua",
        wasm: include_bytes!("../../builtin/lua.wasm"),
        keys: &[
            ("retention", Some(Operation::Retain)),
            (
                "dependencyInterpretation",
                Some(Operation::InterpretDependency),
            ),
            ("replicaResource", None),
            ("componentResource", None),
            ("replicaRevision", None),
            ("statusReflection", None),
            ("statusAggregation", None),
            ("healthInterpretation", None),
        ],
    },
    Builtin {
        name: "noop",
        wasm: include_bytes!("../../builtin/noop.wasm"),
        keys: &[],
    },
    Builtin {
        name: "rules",
        wasm: include_bytes!("../../builtin/rules.wasm"),
        keys: &[
            ("retain", Some(Operation::Retain)),
            ("dependencies", Some(Operation::InterpretDependency)),
            ("aggregate", None),
            ("status", None),
            ("replicas", None),
            ("components", None),
            ("health", None),
        ],
    },
];

/// The built-in plugin of this name.
pub fn find(name: &str) -> Result<&'static Builtin> {
    ALL.iter()
        .find(|known| known.name == name)
        .with_context(|| {
            let known: Vec<_> = ALL.iter().map(|known| known.name).collect();
            format!(
                "there is no built-in plugin {name:?}, only {}",
                known.join(", ")
            )
        })
}
