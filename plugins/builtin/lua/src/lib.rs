//! `builtin:lua`: the scripts of a Karmada `ResourceInterpreterCustomization`, unchanged.
//!
//! The VM is rilua, a standard Lua 5.1. Karmada's is gopher-lua, which is not quite that,
//! so [`vm`] and [`library`] give rilua its tables, numbers and functions. A [`script`] is
//! compiled once, into the snapshot; [`hooks`] calls it, and [`results`] reads what it returns.

mod hooks;
mod library;
mod results;
mod script;
mod vm;

use wasmada_sdk::prelude::*;

use hooks::HOOKS;
use script::Script;

wasmada_sdk::plugin!(configure: configure);

fn configure(config: &Json) -> Result<Vec<Kind>> {
    // A call runs one script in a fresh instance, so scripts that share a VM share no globals.
    let lua = script::new_vm();

    let (mut kind, mut scripts) = (Kind::untargeted(), 0);
    for (key, entry) in config.at("").entries()? {
        let Some(hook) = HOOKS.iter().find(|hook| hook.key == key) else {
            bail!("{key:?} is not a customization; use {}", known_keys());
        };
        let mut fields = entry.entries()?.map(|(field, _)| field);
        if let Some(field) = fields.find(|field| !matches!(*field, "luaScript" | "customization")) {
            bail!("{key} has the unknown field {field:?}; its script goes in luaScript");
        }
        let script = entry.at("luaScript");
        if script.name()?.is_some()
            && let Some(Json::String(source)) = script.get()
        {
            let customization = entry.at("customization").name()?;
            let script = Script::compile(&lua, hook.key, hook.function, customization, source)?;
            kind = (hook.offer)(kind, script);
            scripts += 1;
        }
    }
    if scripts == 0 {
        bail!(
            "the config has no script; give a luaScript to {}",
            known_keys()
        );
    }
    Ok(vec![kind])
}

fn known_keys() -> String {
    format!("one of {}", HOOKS.map(|hook| hook.key).join(", "))
}
