//! The flags of the commands that read a control plane.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use kube::config::{KubeConfigOptions, Kubeconfig};
use kube::{Client, Config};

use crate::cases::live::ControlPlane;

#[derive(clap::Args)]
#[command(next_help_heading = "Control plane")]
#[group(id = "control-plane")]
pub(super) struct Args {
    /// Read from the Karmada API server that this file names. Nothing there is changed
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,

    /// Read from this context of that file, or else of $KUBECONFIG or ~/.kube/config
    #[arg(long, visible_alias = "karmada-context", value_name = "NAME")]
    context: Option<String>,
}

impl Args {
    /// The control plane, if a flag names one. None is ever contacted by default.
    pub async fn connect(&self) -> Result<Option<ControlPlane>> {
        let file = match (&self.kubeconfig, &self.context) {
            (None, None) => return Ok(None),
            (Some(path), _) => Kubeconfig::read_from(path),
            (None, Some(_)) => Kubeconfig::read(),
        };
        let options = KubeConfigOptions {
            context: self.context.clone(),
            ..KubeConfigOptions::default()
        };
        let file = file.context("cannot read the kubeconfig")?;
        let config = Config::from_custom_kubeconfig(file, &options).await;
        let mut config = config.context("cannot use the kubeconfig")?;
        config.connect_timeout = Some(Duration::from_secs(10));
        config.read_timeout = Some(Duration::from_secs(60));
        Ok(Some(ControlPlane::new(Client::try_from(config)?)))
    }
}
