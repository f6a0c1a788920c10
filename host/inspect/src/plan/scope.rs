//! The kinds and operations that a change of plugins touches.

use std::collections::BTreeSet;

use serde::Serialize;
use wasmada_core::operation::Operation;
use wasmada_core::target::Target;

use crate::cases::defaults;
use crate::inquiry::fleet::{Answerer, Fleet};

/// A change of plugins.
pub struct Proposal<'a> {
    pub now: &'a Fleet<'a>,
    pub then: &'a Fleet<'a>,
    /// The plugins that are added, replaced or deleted.
    pub names: BTreeSet<String>,
    pub changes_grants: bool,
}

/// A pair that a changed plugin answers, now or then.
#[derive(Serialize)]
pub struct Handover {
    #[serde(flatten)]
    pub kind: Target,
    pub operation: Operation,
    pub now: Answerer,
    pub then: Answerer,
}

impl Proposal<'_> {
    pub(super) fn handovers(&self, kind: &Target) -> Vec<Handover> {
        let is_changed = |answerer: &Answerer| matches!(answerer, Answerer::Plugin(names) if names.iter().any(|name| self.names.contains(name)));
        let all = Operation::ALL.into_iter().map(|operation| Handover {
            kind: kind.clone(),
            operation,
            now: self.now.answerer(kind, operation),
            then: self.then.answerer(kind, operation),
        });
        all.filter(|one| {
            is_changed(&one.now)
                || is_changed(&one.then)
                || self.changes_grants
                    && one.operation == Operation::InterpretDependency
                    && self.then.delivers(kind)
                || one.now == Answerer::Folder && one.then != one.now
        })
        .collect()
    }

    /// What a reader would otherwise take for granted, wrongly.
    pub(super) fn notes(&self, kind: &Target, handovers: &[Handover]) -> Vec<String> {
        let mut notes = Vec::new();
        for operation in Operation::ALL {
            let answerer = self.then.answerer(kind, operation);
            for name in self.then.offers(kind, operation).intersection(&self.names) {
                if !matches!(&answerer, Answerer::Plugin(names) if names.contains(name)) {
                    notes.push(format!("plugin {name} would not be asked for {operation} of {kind}: {answerer} hides it"));
                }
            }
        }
        for Handover { operation, .. } in
            handovers.iter().filter(|one| one.then == Answerer::Nobody)
        {
            let effect = defaults::effect(*operation);
            notes.push(format!(
                "nobody would answer {operation} of {kind}: {effect}"
            ));
        }
        notes
    }
}
