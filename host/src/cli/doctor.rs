//! `wasmada doctor`

use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;
use wasmada_inspect::doctor::{self, Level};

use super::screen::{self, BAD, Format, GOOD, NOTE, inert};
use super::{control_plane, verdict};

/// Check an installation from end to end, and say what to do about each finding
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wasmada doctor --kubeconfig karmada.config

Exits with 0 if it finds no fault, 1 if it does, and 2 if it could not look.")]
pub(super) struct Args {
    /// Where, in Karmada's API server, the host has its Lease and its certificate
    #[arg(short, long, default_value = "karmada-system")]
    namespace: String,

    /// Where it keeps its copies of modules
    #[arg(long, value_name = "NAMESPACE", default_value = "wasmada-modules")]
    copy_namespace: String,

    /// The user that the host acts as [default: the ServiceAccount wasmada in that namespace]
    #[arg(long, value_name = "USER")]
    account: Option<String>,

    /// The form of the findings
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,

    #[command(flatten)]
    control_plane: control_plane::Args,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let client = args.control_plane.require().await?.client();
    let usual = || format!("system:serviceaccount:{}:wasmada", args.namespace);
    let account = args.account.unwrap_or_else(usual);
    let findings = doctor::examine(client, args.namespace, args.copy_namespace, &account).await?;
    match args.output {
        Format::Json => screen::json(&json!({"findings": findings}))?,
        Format::Text => {
            for finding in &findings {
                let (style, word) = match finding.level {
                    Level::Fine => (GOOD, "fine"),
                    Level::Warning => (NOTE, "warning"),
                    Level::Fault => (BAD, "fault"),
                };
                let message = inert(&finding.message).replace('\n', "; ");
                screen::say(format!(
                    "{style}{word:<8}{style:#}{}: {message}",
                    finding.check
                ))?;
                if !finding.remedy.is_empty() {
                    screen::say(format!("        → {}", finding.remedy))?;
                }
            }
        }
    }
    Ok(verdict(findings.iter().all(|it| it.level < Level::Fault)))
}
