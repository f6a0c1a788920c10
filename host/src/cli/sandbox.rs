//! The flags of every command that runs plugins.

use std::env;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use wasmada_core::yaml;
use wasmada_engine::plugin::{Keys, Loader};
use wasmada_fetch::{self as remote, Remote};
use wasmada_sandbox::{Sandbox, SandboxOptions};
use wasmada_values::Quantity;

const REMOTE: &str = "Remote modules";

#[derive(clap::Args)]
#[command(next_help_heading = "Sandbox")]
#[group(id = "sandbox")]
pub(super) struct Args {
    /// A folder of modules for catalog:NAME, before those that the binary carries
    #[arg(long, value_name = "DIR", env = "WASMADA_CATALOG", value_hint = clap::ValueHint::DirPath)]
    catalog: Option<PathBuf>,

    /// Where to keep compiled code and downloaded modules
    /// [default: $XDG_CACHE_HOME/wasmada, or ~/.cache/wasmada]
    #[arg(long, value_name = "DIR", env = "WASMADA_CACHE_DIR")]
    cache_dir: Option<PathBuf>,

    /// The size to which that folder is held; 0 turns it off
    #[arg(long, value_name = "SIZE", default_value = "1Gi", value_parser = bytes)]
    cache_size: u64,

    /// The memory that all running calls may share, beyond 4Mi each
    #[arg(long, value_name = "SIZE", default_value = "1Gi", value_parser = bytes)]
    guest_memory: u64,

    /// A PEM file of CAs to trust for https:// and oci://, besides the system's; may be repeated
    #[arg(long, value_name = "FILE", help_heading = REMOTE)]
    module_ca: Vec<PathBuf>,

    /// A registry that may do without TLS, as those on loopback may; may be repeated
    #[arg(long, value_name = "HOST[:PORT]", help_heading = REMOTE)]
    plain_http_registry: Vec<String>,

    /// A PEM file of cosign public keys, one of which must have signed each module from https://
    /// or oci://; may be repeated
    #[arg(long, value_name = "FILE", help_heading = REMOTE)]
    require_signature: Vec<PathBuf>,

    /// How long one module's download may take
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = humantime::parse_duration, help_heading = REMOTE)]
    download_timeout: Duration,
}

impl Args {
    pub(crate) fn cache_dir(&self) -> Option<PathBuf> {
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

    pub(crate) fn loader(&self) -> Result<Loader> {
        self.loader_into(self.sandbox()?)
    }

    /// One whose plugins' faults name their lines.
    pub(crate) fn authors_loader(&self) -> Result<Loader> {
        self.loader_into(Sandbox::for_authors(self.options())?)
    }

    fn loader_into(&self, sandbox: Arc<Sandbox>) -> Result<Loader> {
        let loader = Loader::new(sandbox).with_remote(self.remote()?);
        let read = |file: &PathBuf| {
            let keys = yaml::read_file(file).and_then(|text| Keys::parse(&text));
            keys.with_context(|| format!("--require-signature {}", file.display()))
        };
        let keys = self
            .require_signature
            .iter()
            .map(read)
            .collect::<Result<_>>()?;
        let required = (!self.require_signature.is_empty()).then_some(keys);
        Ok(loader
            .with_catalog(self.catalog.clone())
            .requiring(required))
    }

    pub(crate) fn sandbox(&self) -> Result<Arc<Sandbox>> {
        Sandbox::new(self.options())
    }

    fn options(&self) -> SandboxOptions {
        SandboxOptions {
            cache_dir: self.cache_dir(),
            cache_size: self.cache_size - self.module_cache_size(),
            guest_memory: self.guest_memory as usize,
        }
    }

    pub(crate) fn remote(&self) -> Result<Remote> {
        Remote::new(remote::PullOptions {
            authorities: self.module_ca.clone(),
            plain_http: self.plain_http_registry.clone(),
            timeout: self.download_timeout,
            cache_dir: self.cache_dir().map(|folder| folder.join("modules")),
            cache_size: self.module_cache_size(),
        })
    }

    /// Compiled code gets the rest, since it is several times the size of its module.
    fn module_cache_size(&self) -> u64 {
        self.cache_size / 4
    }
}

fn bytes(text: &str) -> Result<u64> {
    let bytes = text.parse::<Quantity>()?.units()?;
    ensure!(bytes >= 0, "a size cannot be negative");
    Ok(bytes as u64)
}
