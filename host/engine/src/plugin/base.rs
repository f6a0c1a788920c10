//! The module that a plugin extends, and the routes that it adds to the plugin's own.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use wasmada_core::karmada::{self, By};
use wasmada_core::operation::Operation::{self, AggregateStatus, InterpretStatus};
use wasmada_core::target::Target;
use wasmada_sandbox::Guest;

use super::Spec;
use super::routes::{self, Route};

/// The catalog's plugin for each group, or family of groups, that Karmada has bundled Lua for.
const CATALOG: [(&str, &str); 9] = [
    ("argoproj.io", "catalog:argo"),
    ("flink.apache.org", "catalog:flink"),
    ("fluxcd.io", "catalog:flux"),
    ("kruise.io", "catalog:kruise"),
    ("kubeflow.org", "catalog:kubeflow"),
    ("kyverno.io", "catalog:kyverno"),
    ("ray.io", "catalog:ray"),
    ("sparkoperator.k8s.io", "catalog:spark"),
    ("volcano.sh", "catalog:volcano"),
];

/// A module that answers before the plugin that extends it.
#[non_exhaustive]
pub struct Base {
    /// `spec.extends`.
    pub reference: String,
    /// The SHA-256 of the module, in hexadecimal.
    pub digest: String,
    pub(crate) guest: Arc<Guest>,
    /// What it offers for the plugin's kinds, the most exact target first.
    routes: Vec<Route>,
}

impl Base {
    /// Fails if it has no hook for any of the plugin's kinds, since it would then do nothing.
    pub(super) fn new(
        reference: &str,
        digest: String,
        guest: Arc<Guest>,
        kinds: &[Target],
    ) -> Result<Self> {
        let own = routes::targets_of(&guest.offers).context("spec.extends")?;
        let mut routes = Vec::new();
        for wanted in kinds {
            let mut found = routes::matching(wanted, &own, &guest.offers);
            if found.is_empty() {
                // Another version of a kind, but no namesake in another group.
                let group = wanted.group_and_version().0;
                let kin = (own.iter()).filter(|(own, _)| own.group_and_version().0 == group);
                found.extend(routes::namesake(wanted, kin).map(|offer| (wanted.clone(), offer)));
            }
            for (target, offer) in found {
                routes.extend(guest.offers[offer].hooks.iter().map(|&operation| Route {
                    target: target.clone(),
                    operation,
                    offer: offer as u32,
                }));
            }
        }
        ensure!(
            !routes.is_empty(),
            "spec.extends: {reference} has no hook for {}; extend another module, or none",
            Vec::from_iter(kinds.iter().map(Target::to_string)).join(", ")
        );
        routes.sort_by_key(|route| std::cmp::Reverse(route.target.exactness()));
        Ok(Self {
            reference: reference.into(),
            digest,
            guest,
            routes,
        })
    }

    /// Which of its offers answers a call, if any does.
    pub(crate) fn offer(&self, kind: &Target, operation: Operation) -> Option<u32> {
        let answers = |route: &&Route| route.operation == operation && route.target.covers(kind);
        self.routes.iter().find(answers).map(|route| route.offer)
    }

    /// Adds the routes on which it must answer alone for the plugin's own to work.
    pub(super) fn complete(&self, own: &mut Vec<Route>, spec: &Spec) {
        let of = |operation| (self.routes.iter()).filter(move |it| it.operation == operation);
        // Only the plugin that aggregates can hold a status.
        if spec.hold_status_while_unapplied && routes::is_wanted(spec, AggregateStatus) {
            for route in of(AggregateStatus) {
                inherit(own, route.target.clone(), AggregateStatus);
            }
        }
        // Its aggregation reads the reports that it makes itself, and not Karmada's.
        let aggregated = own.iter().filter(|it| it.operation == AggregateStatus);
        let both = aggregated.flat_map(|own| {
            of(AggregateStatus).filter_map(|route| route.target.intersection(&own.target))
        });
        for kinds in Vec::from_iter(both) {
            for kind in of(InterpretStatus).filter_map(|it| it.target.intersection(&kinds)) {
                inherit(own, kind, InterpretStatus);
            }
        }
    }
}

fn inherit(routes: &mut Vec<Route>, target: Target, operation: Operation) {
    if !(routes.iter()).any(|own| own.operation == operation && own.target.covers(&target)) {
        routes.push(Route {
            target,
            operation,
            offer: Route::INHERITED,
        });
    }
}

/// The module to extend in order to keep what Karmada knows of a kind, if it knows anything.
pub fn standing_for_karmada(kind: &Target) -> Option<&'static str> {
    let mut ways = Operation::ALL.into_iter();
    match ways.find_map(|operation| karmada::interprets(kind, operation))? {
        By::Native => Some("builtin:kubernetes"),
        By::BundledLua => {
            let group = kind.group_and_version().0;
            let found = CATALOG.iter().find(|(family, _)| group.ends_with(family));
            found.map(|(_, module)| *module)
        }
    }
}
