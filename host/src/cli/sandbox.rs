//! The flags of every command that runs plugins.

use std::env;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use wasmada_values::Quantity;

use crate::plugin::Loader;
use crate::sandbox::{Options, Sandbox};

#[derive(clap::Args)]
#[command(next_help_heading = "Sandbox")]
#[group(id = "sandbox")]
pub(super) struct Args {
    /// Where to keep compiled code [default: $XDG_CACHE_HOME/wasmada, or ~/.cache/wasmada]
    #[arg(long, value_name = "DIR", env = "WASMADA_CACHE_DIR")]
    cache_dir: Option<PathBuf>,

    /// The size to which that folder is held; 0 turns it off
    #[arg(long, value_name = "SIZE", default_value = "1Gi", value_parser = bytes)]
    cache_size: u64,

    /// The memory that all running calls may share, beyond 4Mi each
    #[arg(long, value_name = "SIZE", default_value = "1Gi", value_parser = bytes)]
    guest_memory: u64,
}

impl Args {
    pub fn cache_dir(&self) -> Option<PathBuf> {
        let base = env::var_os("XDG_CACHE_HOME")
            .map(PathBuf::from)
            .filter(|base| base.is_absolute());
        let default = || {
            Some(
                base.or_else(|| Some(env::home_dir()?.join(".cache")))?
                    .join("wasmada"),
            )
        };
        self.cache_dir
            .clone()
            .or_else(default)
            .filter(|_| self.cache_size > 0)
    }

    pub fn loader(&self) -> Result<Loader> {
        Ok(Loader::new(Sandbox::new(Options {
            cache_dir: self.cache_dir(),
            cache_size: self.cache_size,
            guest_memory: self.guest_memory as usize,
        })?))
    }
}

fn bytes(text: &str) -> Result<u64> {
    let bytes = text.parse::<Quantity>()?.units()?;
    ensure!(bytes >= 0, "a size cannot be negative");
    Ok(bytes as u64)
}
