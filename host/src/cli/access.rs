//! `wasmada access`

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use kube::Config;
use kube::config::Kubeconfig;
use serde_json::{Value, json};
use wasmada_controller::access::Access;
use wasmada_core::yaml;

use super::{control_plane, screen};

/// The keys under which Karmada's installers leave a kubeconfig in a Secret.
const KEYS: [&str; 2] = ["karmada.config", "kubeconfig"];

/// Keep the host's account in Karmada's API server. The chart's jobs run this
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wasmada access renew --kubeconfig renewal/kubeconfig --namespace karmada-system --name wasmada")]
pub(super) struct Args {
    step: Step,

    /// For Karmada's API server: a file, or a folder with karmada.config or kubeconfig
    #[arg(long, value_name = "PATH")]
    kubeconfig: PathBuf,

    /// For the cluster that runs the host's pods [default: this pod's own account]
    #[arg(long, value_name = "FILE")]
    home_kubeconfig: Option<PathBuf>,

    /// The namespace of the accounts in Karmada, and of their Secrets in that cluster
    #[arg(long)]
    namespace: String,

    /// The host's ServiceAccount
    #[arg(long)]
    name: String,

    /// That account, its roles and their bindings, in YAML
    #[arg(
        long,
        value_name = "TEXT",
        env = "WASMADA_PERMISSIONS",
        hide_env_values = true,
        required_if_eq("step", "grant")
    )]
    permissions: Option<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Step {
    /// Apply the permissions, remove any others, and put tokens in Secrets
    Grant,
    /// Replace the tokens
    Renew,
    /// Remove the accounts, the permissions and the Secrets
    Revoke,
}

pub(super) async fn run(args: Args) -> Result<ExitCode> {
    let mut file = args.kubeconfig;
    if file.is_dir() {
        let found = KEYS.iter().map(|key| file.join(key)).find(|it| it.exists());
        file =
            found.context("the Secret has neither karmada.config nor kubeconfig; name its key")?;
    }
    let read = |file: &PathBuf| {
        let config = Kubeconfig::read_from(file).map_err(Into::into);
        let config = config.and_then(|config| control_plane::config(&config, None));
        config.with_context(|| format!("cannot use the kubeconfig {}", file.display()))
    };
    let (karmada, home) = (read(&file)?, args.home_kubeconfig.as_ref().map(read));
    let home = home
        .unwrap_or_else(|| Config::incluster().context("outside a pod, give --home-kubeconfig"))?;
    let server = server_of(&karmada);
    let access = Access {
        karmada: control_plane::client(karmada)?,
        home: control_plane::client(home)?,
        namespace: args.namespace,
        name: args.name,
    };
    let done = match args.step {
        Step::Grant => {
            let permissions = yaml::documents(&args.permissions.unwrap_or_default());
            let permissions = permissions.into_iter().collect::<Result<_>>()?;
            access.grant(permissions, server).await.map(|()| "granted")
        }
        Step::Renew => access.renew().await.map(|()| "renewed"),
        Step::Revoke => access.revoke().await.map(|()| "revoked"),
    };
    screen::say(format!("{} the access of {}", done?, access.name))?;
    Ok(ExitCode::SUCCESS)
}

/// How a config reaches its server, without its user or any file.
fn server_of(config: &Config) -> Value {
    let pem = |der: &Vec<u8>| {
        let text = BASE64_STANDARD.encode(der);
        let lines = text.as_bytes().chunks(64).map(String::from_utf8_lossy);
        let lines = Vec::from_iter(lines).join("\n");
        format!("-----BEGIN CERTIFICATE-----\n{lines}\n-----END CERTIFICATE-----\n")
    };
    let authorities = (config.root_cert.as_ref()).map(|all| String::from_iter(all.iter().map(pem)));
    json!({
        "server": config.cluster_url.to_string(),
        "certificate-authority-data": authorities.map(|text| BASE64_STANDARD.encode(text)),
        "insecure-skip-tls-verify": config.accept_invalid_certs,
        "tls-server-name": config.tls_server_name,
        "proxy-url": config.proxy_url.as_ref().map(ToString::to_string),
    })
}
