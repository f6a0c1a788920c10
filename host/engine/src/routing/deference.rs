//! Derived rules are guesses, so they give way to every other plugin, even one that is missing.

use std::collections::HashSet;
use std::sync::Arc;

use wasmada_core::operation::Operation;
use wasmada_core::target::Target;

use super::{Entry, State};
use crate::plugin::Plugin;

/// Takes from each deriving plugin the routes that are another's. Of two such, the earlier name
/// comes first.
pub(super) fn give_way(entries: &mut [Entry]) {
    let derives = |entry: &Entry| (entry.serving.iter()).any(|it| it.derivation().is_some());
    if !entries.iter().any(derives) {
        return;
    }
    let mut taken = Taken::default();
    for entry in entries.iter() {
        if let Some(plugin) = entry.serving.as_ref().filter(|_| !derives(entry)) {
            taken.add_routes(plugin);
        }
        if entry.state != State::Loaded && !entry.claims.defers() {
            for target in &entry.claims.targets {
                for &operation in &entry.claims.operations {
                    taken.add(target, operation);
                }
            }
        }
    }
    let deriving = entries.iter_mut().filter(|entry| derives(entry));
    let mut deriving = Vec::from_iter(deriving.flat_map(|entry| &mut entry.serving));
    deriving.sort_by_key(|plugin| plugin.name.clone());
    for plugin in deriving {
        *plugin = Arc::new(plugin.narrowed(|route| !taken.has(&route.target, route.operation)));
        taken.add_routes(plugin);
    }
}

/// For each operation, its targets.
#[derive(Default)]
struct Taken {
    exact: [HashSet<Target>; 8],
    wide: [HashSet<Target>; 8],
}

impl Taken {
    fn add(&mut self, target: &Target, operation: Operation) {
        let sets = match target.exactness() {
            (true, true, true) => &mut self.exact,
            _ => &mut self.wide,
        };
        sets[operation as usize].insert(target.clone());
    }

    fn add_routes(&mut self, plugin: &Plugin) {
        for route in &plugin.routes {
            self.add(&route.target, route.operation);
        }
    }

    fn has(&self, kind: &Target, operation: Operation) -> bool {
        self.exact[operation as usize].contains(kind)
            || (self.wide[operation as usize].iter()).any(|wide| wide.covers(kind))
    }
}
