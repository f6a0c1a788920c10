//! `wasmada push`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use tracing::level_filters::LevelFilter;
use wasmada_engine::plugin::{Manifest, Module, source};
use wasmada_fetch::{self as remote, Reference};
use wasmada_sandbox::Limits;

use super::{logging, sandbox};

/// How the sandbox reports that `configure` ran and returned an error.
const REFUSAL: &str = "the plugin refused its config";

/// Publish a module to an OCI registry, and print a manifest that pins it
///
/// It logs in with the credentials that `docker login` or `oras login` stored.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wasmada push widget.wasm oci://registry.example/plugins/widget:1.0 > widget.yaml
  wasmada push widget.wasm localhost:5000/widget:dev | kubectl apply -f -")]
pub(super) struct Args {
    /// The module, as `wasmada build` made it
    file: PathBuf,

    /// Where to publish it: [oci://]REGISTRY/REPOSITORY[:TAG]
    reference: String,

    #[command(flatten)]
    sandbox: sandbox::Args,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    logging::start(logging::Format::Text, LevelFilter::WARN);
    let (file, text) = (args.file.display(), &args.reference);
    let reference = source::reference(text.strip_prefix("oci://").unwrap_or(text))
        .with_context(|| format!("cannot push to {text}; the file comes first, then the place"))?;
    ensure!(
        reference.digest().is_none(),
        "cannot push to a digest, which follows from what is pushed; name a tag"
    );
    let remote = args.sandbox.remote()?;
    let module = Module::read(&args.file).with_context(|| format!("cannot read {file}"))?;
    let name = plugin_name(&reference);
    let lack = check(&args.sandbox, &name, &module).await;
    let lack = lack.with_context(|| format!("{file} is not a plugin, so nothing was pushed"))?;

    let title = args.file.file_name().unwrap_or_default().to_string_lossy();
    let digest = remote.push(&reference, &module, &title).await?;

    let mut manifest = Manifest::bare(&name, &remote::pinned(&reference, &digest));
    manifest.spec.sha256 = Some(module.digest);
    let unfolded = serde_saphyr::ser_options! { prefer_block_scalars: false };
    let text = serde_saphyr::to_string_with_options(&manifest.to_document(), unfolded)?;
    anstream::eprintln!("pushed oci://{reference}");
    anstream::println!("# digest: {digest}");
    anstream::print!("{text}");
    if let Some(lack) = lack {
        anstream::eprintln!("note: before you apply the manifest, add {lack}");
    }
    Ok(ExitCode::SUCCESS)
}

/// Loads the module as a host would. Returns what its manifest will have to add, if anything.
async fn check(sandbox: &sandbox::Args, name: &str, module: &Module) -> Result<Option<String>> {
    let (sandbox, bytes) = (sandbox.sandbox()?, module.bytes.clone());
    let guest = match (sandbox.load(name, bytes, "{}".into(), Limits::default())).await {
        Ok(guest) => guest,
        Err(error) if error.to_string().starts_with(REFUSAL) => {
            return Ok(Some(format!("spec.config; without it, {error}")));
        }
        Err(error) => return Err(error),
    };
    let offers = || guest.offers.iter();
    Ok(if offers().all(|offer| offer.hooks.is_empty()) {
        Some("spec.config; without it, the module offers no hook".into())
    } else if offers().all(|offer| offer.targets.is_empty()) {
        Some("spec.targets; the module has none of its own".into())
    } else {
        None
    })
}

/// The last part of the repository's name, as a name that Kubernetes takes.
fn plugin_name(reference: &Reference) -> String {
    let last = reference.repository().rsplit('/').next();
    last.unwrap_or_default().replace('_', "-")
}
