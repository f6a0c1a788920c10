//! `wasmada migrate`

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::ValueHint;
use futures::future::join_all;
use wasmada_core::{manifest, yaml};
use wasmada_engine::customization::{self, Customization, KIND};
use wasmada_engine::plugin::Manifest;
use wasmada_inspect::customization::findings;
use wasmada_inspect::input;
use wasmada_inspect::migrate::{load, read_live, read_text, save};

use super::{control_plane, logging, sandbox, screen, verdict};

/// Turn Karmada's Lua customizations into manifests
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wasmada migrate customizations.yaml > plugins.yaml
  wasmada migrate --kubeconfig karmada.config --output-dir plugins/
  kubectl get resourceinterpretercustomizations -o yaml | wasmada migrate -

Exits with 1 if a script does not load, or may fail or answer otherwise than in Karmada, and
with 2 for bad input. Unless it exits with 0, it writes no manifest.")]
pub(super) struct Args {
    /// Customizations: files, folders to search for them, URLs, or -
    #[arg(value_name = "FILE", value_hint = ValueHint::AnyPath)]
    paths: Vec<String>,

    /// The same, as kubectl takes it
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::AnyPath)]
    filename: Vec<String>,

    /// Migrate only the customization of this name; may be repeated
    #[arg(long)]
    name: Vec<String>,

    /// Migrate this customization despite its findings, once you have checked them; may be repeated
    #[arg(long, value_name = "NAME")]
    accept: Vec<String>,

    /// Write NAME.yaml for each into this folder, and not to standard output
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    output_dir: Option<PathBuf>,

    #[command(flatten)]
    control_plane: control_plane::Args,

    #[command(flatten)]
    sandbox: sandbox::Args,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    logging::start_briefly();
    let mut all = args.read().await?;
    for name in args.name.iter().chain(&args.accept) {
        let exists = all.iter().any(|one| one.name == *name);
        ensure!(exists, "there is no customization named {name:?}");
    }
    let is_chosen = |name: &String| args.name.is_empty() || args.name.contains(name);
    let staying = Vec::from_iter(all.iter().filter(|one| !is_chosen(&one.name)).cloned());
    let mut notes = customization::merge(&mut all);
    notes.retain(|(name, _)| is_chosen(name));
    all.retain(|one| is_chosen(&one.name));
    all.sort_by(|a, b| a.name.cmp(&b.name));
    for (name, note) in &notes {
        screen::warning(format!("customization {name}: {note}"));
    }

    let loader = args.sandbox.loader()?;
    let (scripted, manifests): (Vec<_>, Vec<_>) =
        (all.iter().filter_map(|one| Some((one, one.manifest()?)))).unzip();
    ensure!(!manifests.is_empty(), "there is no script to migrate");
    let loads = join_all(manifests.iter().map(|one| load(one, &loader))).await;
    let (mut warnings, mut is_refused, mut doubted) = (notes.len(), false, Vec::new());
    for (one, load) in scripted.into_iter().zip(loads) {
        // The findings mean nothing in a script that does not parse.
        if let Err(refusal) = load {
            screen::error(refusal);
            is_refused = true;
            continue;
        }
        let (name, found) = (&one.name, findings::of(one, &staying));
        let lines = found.iter().map(|it| format!("customization {name}: {it}"));
        if args.accept.contains(name) {
            warnings += found.len();
            lines.for_each(screen::warning);
        } else if !found.is_empty() {
            lines.for_each(screen::error);
            doubted.push(format!("--accept {name}"));
        }
    }
    if !doubted.is_empty() {
        screen::note(format!(
            "no manifest is written, so keep the Lua. Change what is named above, or check that \
             it does not affect your objects and then pass {}",
            doubted.join(" ")
        ));
    }
    if is_refused || !doubted.is_empty() {
        return Ok(verdict(false));
    }

    let text = |manifest: &Manifest| yaml::write(&manifest.to_document());
    match &args.output_dir {
        Some(folder) => save(folder, manifests.iter().map(|one| (&one.name, text(one))))?,
        None => screen::data(&manifests.iter().map(text).collect::<Vec<_>>().join("---\n"))?,
    }
    screen::note(format!(
        "{}, {}. Karmada runs a customization in place of its plugin until it is deleted.",
        screen::count(manifests.len(), "manifest"),
        screen::count(warnings, "warning"),
    ));
    Ok(ExitCode::SUCCESS)
}

impl Args {
    async fn read(&self) -> Result<Vec<Customization>> {
        let places = [&self.paths[..], &self.filename].concat();
        let mut all = Vec::new();
        match self.control_plane.connect().await? {
            Some(server) => all = read_live(&server).await?,
            None => ensure!(
                !places.is_empty(),
                "give files, or a control plane with --kubeconfig"
            ),
        }
        for place in &places {
            for (file, text) in input::texts(place, true).await? {
                read_text(&file, &text, &mut all)?;
            }
        }
        ensure!(!all.is_empty(), "found no {KIND}");
        let mut names = BTreeSet::new();
        for Customization { name, .. } in &all {
            ensure!(names.insert(name), "two customizations are named {name}");
            ensure!(
                manifest::is_object_name(name),
                "the customization in {name} needs a metadata.name"
            );
        }
        Ok(all)
    }
}
