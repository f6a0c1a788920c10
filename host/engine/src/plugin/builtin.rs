//! The plugins inside the binary. `./x builtins` builds them from `plugins/builtin`.

use std::sync::OnceLock;

use anyhow::{Context, Result};
use serde_json::Value;
use wasmada_core::operation::Operation::{self, *};
use wasmada_fetch::source::{self, Module, Source};

use super::stand_in::{KUBERNETES, KUBERNETES_WASM};
use crate::auto;

/// A module that `builtin:NAME` refers to.
pub struct Builtin {
    pub name: &'static str,
    pub wasm: &'static [u8],
    /// Whether a key of its config may turn an operation on.
    turns_on: fn(&str, Operation) -> bool,
    /// What it offers without any key.
    always: &'static [Operation],
}

static RULES: &[u8] = include_bytes!("../../../builtin/rules.wasm");

/// All of them, by name.
pub const ALL: &[Builtin] = &[
    Builtin {
        name: "auto",
        wasm: RULES,
        turns_on: |_, _| false,
        always: &auto::OPERATIONS,
    },
    Builtin {
        name: "kubernetes",
        wasm: KUBERNETES_WASM,
        turns_on: |_, _| false,
        always: &[
            AggregateStatus,
            Retain,
            InterpretDependency,
            InterpretHealth,
            InterpretStatus,
            InterpretReplica,
            ReviseReplica,
        ],
    },
    Builtin {
        name: "lua",
        wasm: include_bytes!("../../../builtin/lua.wasm"),
        turns_on: |key, operation| Operation::of_lua_key(key).is_none_or(|own| own == operation),
        always: &[],
    },
    Builtin {
        name: "noop",
        wasm: include_bytes!("../../../builtin/noop.wasm"),
        turns_on: |_, _| false,
        always: &[AggregateStatus],
    },
    Builtin {
        name: "rules",
        wasm: RULES,
        turns_on: |key, operation| match key {
            "retain" => operation == Retain,
            "dependencies" => operation == InterpretDependency,
            "aggregate" => matches!(operation, AggregateStatus | InterpretStatus),
            "health" => operation == InterpretHealth,
            "status" => operation == InterpretStatus,
            "replicas" => matches!(operation, InterpretReplica | ReviseReplica),
            "components" => operation == InterpretComponent,
            _ => true,
        },
        always: &[],
    },
];

impl Builtin {
    /// Its module, which is hashed once however many manifests name it.
    pub(super) fn module(&self) -> Module {
        static MODULES: [OnceLock<Module>; ALL.len()] = [const { OnceLock::new() }; ALL.len()];
        let index = ALL.iter().position(|known| known.name == self.name);
        let module = &MODULES[index.expect("there are no others")];
        module.get_or_init(|| Module::new(self.wasm)).clone()
    }

    /// Whether a config, however broken, may be meant to make it offer an operation. A key that
    /// it does not know may be a misspelling of any, and a config that is missing may have had any.
    pub(super) fn may_offer(&self, config: &Value, operation: Operation) -> bool {
        let turns_on = |key: &str| (self.turns_on)(key, operation);
        self.always.contains(&operation)
            || match config.as_object() {
                Some(config) => config.keys().any(|key| turns_on(key)),
                None => turns_on(""),
            }
    }
}

/// Whether a module takes the place of what would have answered, although its manifest names no base.
pub(super) fn displaces(module: &str) -> bool {
    // Lua displaces in Karmada too, and a no-op that aggregated would be none.
    [
        "builtin:lua",
        "builtin:noop",
        KUBERNETES.reference,
        auto::MODULE,
    ]
    .contains(&module)
        || module.starts_with(source::CATALOG)
}

/// Refuses a source that is a built-in plugin which this release lacks.
pub fn check(source: &Source) -> Result<()> {
    match source {
        Source::Builtin(name) => find(name).map(drop),
        _ => Ok(()),
    }
}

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
