//! `builtin:rules` interprets a kind from a few lines of config. `docs/rules.md` is its manual.
//!
//! Each key of the config has a module, which reads its rules once, at load, and
//! refuses a mistake there. Only the hooks of the keys that are present are offered.

mod aggregate;
mod config;
mod dependencies;
mod health;
mod identity;
mod path;
mod replicas;
mod retain;

use wasmada_sdk::prelude::*;

wasmada_sdk::plugin!(configure: configure);

/// Reads one key's rules, and adds the hooks that follow them.
type Section = fn(Kind, Field) -> Result<Kind>;

const SECTIONS: [(&str, Section); 5] = [
    ("retain", retain::offer),
    ("aggregate", aggregate::offer),
    ("dependencies", dependencies::offer),
    ("replicas", replicas::offer),
    ("health", health::offer),
];

fn configure(config: &Json) -> Result<Vec<Kind>> {
    // So that errors give paths as the manifest has them.
    let spec = object! { "config" => config };
    let (config, keys) = (spec.at("config"), SECTIONS.map(|(key, _)| key));
    config::only_keys(config, &keys)?;
    if config.entries()?.next().is_none() {
        bail!("config has no rules; expected {}", config::one_of(&keys));
    }
    let mut kind = Kind::untargeted();
    for (key, offer) in SECTIONS {
        if config.key(key).exists() {
            kind = offer(kind, config.key(key))?;
        }
    }
    Ok(vec![kind])
}
