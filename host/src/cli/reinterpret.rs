//! `wasmada reinterpret`

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use kube::config::Kubeconfig;
use wasmada_controller::reinterpret::{self, Kinds, RATE, Scope, Sweep, Touch};

use super::{control_plane, screen, verdict};
use crate::operation::Operation;
use crate::registration::Pair;

const PROGRESS: Duration = Duration::from_secs(5);

/// Make Karmada ask again about the existing objects of a kind
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wasmada reinterpret rollouts.argoproj.io --kubeconfig karmada.config --dry-run
  wasmada reinterpret pvc -n shop --operation AggregateStatus --kubeconfig karmada.config
  wasmada reinterpret deployments --unknown-health --kubeconfig karmada.config

Exits with 1 if an object was refused, and with 2 if the pass could not be finished.")]
#[command(group = clap::ArgGroup::new("server").required(true).multiple(true))]
pub(super) struct Args {
    /// The kind, as kubectl names it
    kind: String,

    /// Only the templates in this namespace [default: all]
    #[arg(short, long)]
    namespace: Option<String>,

    /// What to ask again; may be repeated [default: what the host is registered for]
    #[arg(long, value_name = "NAME")]
    operation: Vec<Operation>,

    /// Ask only about the members whose health is Unknown, as after an outage
    #[arg(long, conflicts_with = "operation")]
    unknown_health: bool,

    /// How many objects to touch in a second
    #[arg(long, value_name = "N", default_value_t = RATE)]
    rate: NonZeroU32,

    /// Count what would be touched, and write nothing
    #[arg(long)]
    dry_run: bool,

    /// Write to the Karmada API server that this file names
    #[arg(long, value_name = "FILE", group = "server")]
    kubeconfig: Option<PathBuf>,

    /// Use this context of that file, or else of $KUBECONFIG or ~/.kube/config
    #[arg(
        long,
        visible_alias = "karmada-context",
        value_name = "NAME",
        group = "server"
    )]
    context: Option<String>,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let file = (args.kubeconfig.as_ref()).map_or_else(Kubeconfig::read, Kubeconfig::read_from);
    let file = file.context("cannot read the kubeconfig")?;
    let config = control_plane::config(&file, args.context.as_deref());
    let client = control_plane::client(config.context("cannot use the kubeconfig")?)?;

    let kind = Kinds::read(&client).await?.called(&args.kind)?;
    let pair = |&operation| Pair {
        target: kind.clone(),
        operation,
    };
    let mut scope = Scope {
        pairs: args.operation.iter().map(pair).collect(),
        unknown_health: Vec::new(),
        namespace: args.namespace,
    };
    if scope.pairs.is_empty() {
        scope.unknown_health.push(kind.clone());
        if !args.unknown_health {
            scope.pairs = reinterpret::registered(client.clone(), &kind).await?;
            ensure!(
                !scope.pairs.is_empty(),
                "the host is not registered for {kind}; name what to ask again with --operation"
            );
        }
    }

    let mut sweep = Sweep::survey(client, scope, "", args.rate).await?;
    for (touch, what) in [
        (
            Touch::Member,
            "Works, whose objects get an annotation in the member",
        ),
        (Touch::Work, "Works, which are applied again"),
        (Touch::Binding, "bindings"),
        (
            Touch::Template,
            "templates, which get an annotation that reaches the members",
        ),
    ] {
        let count = sweep.left().filter(|step| step.touch == touch).count();
        if count > 0 {
            screen::say(format!("{what}: {count}"))?;
        }
    }
    let (total, mut refused, mut told) = (sweep.left().len(), 0, Instant::now());
    if args.dry_run {
        screen::say(format!(
            "would touch {} for {kind}",
            screen::count(total, "object")
        ))?;
        return Ok(ExitCode::SUCCESS);
    }
    while let Some((_, refusal)) = sweep.advance().await? {
        if let Some(refusal) = refusal {
            screen::warning(format!("refused: {refusal}"));
            refused += 1;
        }
        if told.elapsed() >= PROGRESS {
            screen::note(format!("{} of {total}", total - sweep.left().len()));
            told = Instant::now();
        }
    }
    let all = screen::count(total, "object");
    screen::say(format!("touched {} of {all} for {kind}", total - refused))?;
    Ok(verdict(refused == 0))
}
