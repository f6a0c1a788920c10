//! A rule on a field that Karmada's own InterpretStatus leaves out of a member's report.

use wasmada_core::operation::Operation::{AggregateStatus, InterpretStatus};
use wasmada_core::target::Target;
use wasmada_rules_config::{Root, Step};

use super::{Surroundings, Warning, rules};
use crate::plugin::Plugin;

/// For each kind of which Karmada's native code or bundled Lua reports only a part, that part.
const REPORTED: &str = include_str!("reported.txt");

fn reported() -> impl Iterator<Item = (Target, &'static str)> {
    REPORTED.lines().filter_map(|line| {
        let (kind, fields) = line.split_once(": ")?;
        let (api_version, kind) = kind.split_once(' ')?;
        Some((Target::new(api_version, kind), fields))
    })
}

pub(super) fn check(plugin: &Plugin, around: Surroundings) -> Vec<Warning> {
    let mut mentions = rules::mentions(plugin);
    mentions.retain(|mention| mention.root == Root::Status && !mention.optional);
    let mut warnings = Vec::new();
    for (kind, kept) in reported() {
        let is_aggregated = plugin.routes.iter().any(|route| {
            let target = &route.target;
            route.operation == AggregateStatus && target.covers(&kind) && !target.is_any_kind()
        });
        if !is_aggregated || is_reported(&kind, around) {
            continue;
        }
        let dropped = mentions.iter().filter(|it| match it.path.steps().first() {
            Some(Step::Key(field)) => !kept.split(' ').any(|kept| kept == field),
            _ => false,
        });
        let dropped: Vec<_> = dropped.map(|it| format!("status.{}", it.path)).collect();
        if !dropped.is_empty() {
            let (dropped, remedy) = (dropped.join(", "), remedy(plugin));
            warnings.push(Warning {
                reason: "DroppedField",
                message: format!(
                    "config.aggregate never sees {dropped}, which Karmada's own InterpretStatus \
                     drops from {kind}; {remedy}"
                ),
            });
        }
    }
    warnings
}

/// Whether some plugin answers InterpretStatus in Karmada's place.
fn is_reported(kind: &Target, around: Surroundings) -> bool {
    let mut routes = around.table.rows().map(|row| &row.route);
    routes.any(|route| route.operation == InterpretStatus && route.target.covers(kind))
}

fn remedy(plugin: &Plugin) -> &'static str {
    let offers = |it: &wasmada_sandbox::records::Offer| it.hooks.contains(&InterpretStatus);
    match (
        plugin.guest.offers.iter().any(offers),
        &plugin.spec.operations,
    ) {
        (true, _) => "add InterpretStatus to spec.operations",
        (false, Some(_)) => {
            "add `status: whole` to the config, and InterpretStatus to spec.operations"
        }
        (false, None) => "add `status: whole` to the config",
    }
}
