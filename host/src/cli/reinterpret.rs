//! `wasmada reinterpret`

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use kube::config::Kubeconfig;
use wasmada_cluster::kinds::Kinds;
use wasmada_cluster::reinterpret::{self, Answer, Answers, RATE, Scope, Sweep, Touch};
use wasmada_cluster::server::ControlPlane;
use wasmada_core::operation::Operation;
use wasmada_core::pair::Pair;
use wasmada_engine::interpreter::Call;
use wasmada_inspect::inquiry::fleet::{Fleet, Reply};
use wasmada_inspect::live::grants;
use wasmada_inspect::live::plugins::Installed;
use wasmada_inspect::loading::Loading;

use super::{control_plane, plugins, sandbox, screen, verdict};

const PROGRESS: Duration = Duration::from_secs(5);

/// Make Karmada ask again about the existing objects of a kind
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wasmada reinterpret rollouts.argoproj.io --kubeconfig karmada.config --dry-run
  wasmada reinterpret pvc -n shop --operation AggregateStatus --kubeconfig karmada.config
  wasmada reinterpret deployments --unknown-health --kubeconfig karmada.config

An object is skipped if Karmada holds back a change that asking again would release.
Exits with 1 if an object was skipped or refused, and with 2 if the pass could not be finished.")]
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

    /// Count what would be checked and touched, and write nothing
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

    #[command(flatten)]
    plugins: plugins::LoadArgs,

    #[command(flatten)]
    sandbox: sandbox::Args,
}

// No log is started: what a plugin says of a live object may quote a Secret.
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

    let mut sweep = Sweep::survey(client.clone(), scope, "", args.rate).await?;
    let mut counts = BTreeMap::<Touch, usize>::new();
    for touch in sweep.left().flat_map(|step| &step.touches) {
        *counts.entry(*touch).or_default() += 1;
    }
    for (touch, count) in &counts {
        screen::say(format!("{touch}: {count}"))?;
    }
    let all = screen::count(sweep.left().len(), "object");
    if args.dry_run {
        screen::say(format!("would touch {all} for {kind}"))?;
        return Ok(ExitCode::SUCCESS);
    }

    let server = &ControlPlane::new(client);
    let loading = Loading {
        server,
        loader: &args.sandbox.loader()?,
        options: &args.plugins.get(),
        kinds: vec![kind.clone()],
    };
    let needs_answers =
        (counts.keys()).any(|it| !matches!(it, Touch::Aggregation | Touch::Retention));
    let loaded = async {
        ensure!(needs_answers, "no answer is needed");
        let installed = Installed::all(server).await?;
        let (others, mut plugins) =
            tokio::try_join!(loading.others(), loading.plugins(&installed))?;
        [plugins.grants, _] = grants::read(server, &[]).await;
        Ok((others, plugins))
    };
    let loaded = loaded.await;
    let answers = match &loaded {
        Ok((others, plugins)) => Local(Ok(Fleet::now(others, plugins.clone()))),
        Err(error) => Local(Err(format!("the plugins cannot be run here: {error:#}"))),
    };

    let (total, mut omitted, mut told) = (sweep.left().len(), 0, Instant::now());
    while let Some((_, omissions)) = sweep.advance(&answers).await? {
        omitted += usize::from(!omissions.is_empty());
        for omission in omissions {
            screen::warning(omission.to_string());
        }
        if told.elapsed() >= PROGRESS {
            screen::note(format!("{} of {total}", total - sweep.left().len()));
            told = Instant::now();
        }
    }
    screen::say(format!("touched {} of {all} for {kind}", total - omitted))?;
    Ok(verdict(omitted == 0))
}

/// What answers in the control plane, run on this machine, or why it cannot be.
struct Local<'a>(Result<Fleet<'a>, String>);

impl Answers for Local<'_> {
    async fn ask(&self, call: &Call) -> Answer {
        let fleet = match &self.0 {
            Ok(fleet) => fleet,
            Err(why) => return Answer::Unknown(why.clone()),
        };
        if let Some(doubt) = fleet.doubt(&call.kind, call.question.operation()) {
            return Answer::Unknown(doubt.into());
        }
        match fleet.ask(call).await {
            Ok(Reply::Answer(outputs)) => {
                Answer::Given(outputs.into_values().next().unwrap_or_default())
            }
            Ok(Reply::Failure(_)) => Answer::Failure,
            Ok(Reply::Unknown(why)) => Answer::Unknown(why),
            Err(error) => Answer::Unknown(format!("{error:#}")),
        }
    }
}
