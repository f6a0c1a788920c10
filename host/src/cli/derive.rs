//! `wasmada derive`

use std::collections::BTreeSet;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};
use wasmada_derive::{Installed, Options, Version, served_versions};
use wasmada_engine::auto::{self, Rules};
use wasmada_engine::schema::crd;

use super::{control_plane, input, screen, verdict};
use crate::controller::decode;
use crate::live::definitions;
use crate::target::Target;

/// Print the rules that builtin:auto guesses from a CRD, ready to edit and apply
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wasmada derive crds.yaml
  wasmada derive --kubeconfig karmada.config certificates.cert-manager.io > certificate.yaml

Exits with 0 if each kind is derived, 1 if one cannot be, and 2 for bad input.")]
pub(super) struct Args {
    /// A file of CRDs, a folder, a URL, or - for standard input. With --kubeconfig, a kind, such
    /// as Certificate, certificates.cert-manager.io or cert-manager.io/v1/Certificate
    #[arg(value_name = "FILE|KIND", required = true, value_hint = clap::ValueHint::AnyPath)]
    places: Vec<String>,

    /// Also derive replicas, which changes what runs in members
    #[arg(long)]
    replicas: bool,

    /// Print the health rule uncommented. Guessed health can start application failover
    #[arg(long)]
    health: bool,

    #[command(flatten)]
    control_plane: control_plane::Args,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let (installed, definitions) = match args.control_plane.connect().await? {
        Some(plane) => {
            let all = plane.list(&definitions::kind(), None).await?;
            let all = all.unwrap_or_default();
            (installed(&all), chosen(&all, &args.places)?)
        }
        None => {
            let all = in_files(&args.places).await?;
            (installed(&all), all)
        }
    };
    let options = Options {
        replicas: args.replicas,
        health: args.health,
    };
    let (mut manifests, mut seen, mut failed) = (Vec::new(), BTreeSet::new(), false);
    let mut fail = |error: wasmada_derive::Error| {
        screen::error(error);
        failed = true;
    };
    for definition in &definitions {
        for version in (served_versions(definition).map_err(&mut fail)).unwrap_or_default() {
            let kind = Target::new(&version.api_version, version.kind);
            // As in a folder, the first CRD for a kind counts.
            if seen.insert(kind.clone()) {
                match manifest(&version, &kind, options, &installed) {
                    Ok(Some(manifest)) => manifests.push(manifest),
                    Ok(None) => screen::note(format!("{kind} is left to Karmada")),
                    Err(error) => fail(error),
                }
            }
        }
    }
    screen::data(&manifests.join("---\n"))?;
    Ok(verdict(!failed))
}

/// With the operations that `builtin:auto` would serve, if there are any.
fn manifest(
    version: &Version,
    kind: &Target,
    options: Options,
    installed: &Installed,
) -> Result<Option<String>, wasmada_derive::Error> {
    let derived = version.derive(options)?;
    let rules = Rules::new(&derived.config());
    let mut operations = rules.operations().to_vec();
    operations.retain(|&operation| auto::may_serve(kind, operation));
    let mut more = Map::new();
    if operations != rules.operations() {
        more.insert("operations".into(), json!(operations));
    }
    Ok((!operations.is_empty()).then(|| derived.manifest(&derived.name(), &more, installed)))
}

async fn in_files(places: &[String]) -> Result<Vec<Value>> {
    let mut all = Vec::new();
    for place in places {
        let mut documents = input::documents(place).await?;
        documents.retain(|document| document["kind"] == crd::KIND);
        all.append(&mut documents);
    }
    ensure!(
        !all.is_empty(),
        "there is no {} in {}",
        crd::KIND,
        places.join(", ")
    );
    Ok(all)
}

/// The kinds that a reference may be to. A CRD that cannot be read is reported if it is derived.
fn installed(definitions: &[Value]) -> Installed {
    let versions = definitions.iter().flat_map(served_versions).flatten();
    versions.map(|version| version.installed()).collect()
}

fn chosen(all: &[Value], kinds: &[String]) -> Result<Vec<Value>> {
    let one = |kind: &String| {
        let mut found = Vec::from_iter(all.iter().filter_map(|it| named(it, kind)));
        let names = found.iter().flat_map(|it| it["metadata"]["name"].as_str());
        ensure!(
            found.len() <= 1,
            "{kind} may be {}; name one of those",
            Vec::from_iter(names).join(" or ")
        );
        let found = found.pop();
        let found = found.with_context(|| format!("the control plane has no CRD for {kind}"))?;
        let is_whole = decode::is_whole(&found["spec"]);
        ensure!(is_whole, "cannot derive {kind}: {}", decode::TOO_DEEP);
        Ok(found)
    };
    kinds.iter().map(one).collect()
}

/// The CRD, if kubectl would know it by this name. `GROUP/VERSION/KIND` leaves it only that version.
fn named(definition: &Value, name: &str) -> Option<Value> {
    let (name, group, version) = match Vec::from_iter(name.split(['/', ' ']))[..] {
        [group, version, kind] => (kind, Some(group), Some(version)),
        _ => match name.split_once('.') {
            Some((name, group)) => (name, Some(group), None),
            None => (name, None, None),
        },
    };
    let (spec, names) = (&definition["spec"], &definition["spec"]["names"]);
    let short = names["shortNames"].as_array().into_iter().flatten();
    let all = [&names["kind"], &names["plural"], &names["singular"]];
    let mut all = all.into_iter().chain(short).filter_map(Value::as_str);
    let is_named = all.any(|own| own.eq_ignore_ascii_case(name))
        && group.is_none_or(|group| spec["group"] == group);
    let mut definition = is_named.then(|| definition.clone())?;
    let versions = definition["spec"]["versions"].as_array_mut()?;
    versions.retain(|it| it["served"] != false && version.is_none_or(|own| it["name"] == own));
    (!versions.is_empty()).then_some(definition)
}
