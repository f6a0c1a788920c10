//! Which members gain or lose a dependency.
//!
//! A dependency is in the members of its own policy and of all its dependents. So nothing is
//! known until every dependent has been asked.

use std::collections::{BTreeMap, BTreeSet};

use super::report::{Effect, Instance, Likeness, Report};
use crate::live::bindings::{Binding, Bindings, Key};

/// A binding's namespace and name.
type Owner<'a> = (&'a str, &'a str);

pub(super) struct Ledger<'a> {
    bindings: &'a Bindings,
    /// What each binding draws now. Karmada cleans up only in a binding's own namespace.
    drawn: BTreeMap<Owner<'a>, BTreeSet<&'a Key>>,
    /// What the host delivers for each from other namespaces.
    delivered: BTreeMap<Owner<'a>, BTreeSet<&'a Key>>,
    moves: BTreeMap<Key, Moves<'a>>,
}

#[derive(Default)]
struct Moves<'a> {
    leaving: BTreeSet<Owner<'a>>,
    /// The members of those that come to depend on it.
    arriving: BTreeSet<&'a str>,
    doubt: Option<&'static str>,
}

impl<'a> Ledger<'a> {
    pub(super) fn new(bindings: &'a Bindings) -> Self {
        let mut drawn = BTreeMap::<_, BTreeSet<_>>::new();
        let mut delivered = drawn.clone();
        for (key, binding) in bindings.iter() {
            for owner in binding.deliveries() {
                let owner = (&*owner.namespace, &*owner.name);
                delivered.entry(owner).or_default().insert(key);
            }
            for owner in binding
                .required_by
                .iter()
                .filter(|one| one.namespace == binding.namespace)
            {
                drawn
                    .entry((&*owner.namespace, &*owner.name))
                    .or_default()
                    .insert(key);
            }
        }
        Self {
            bindings,
            drawn,
            delivered,
            moves: BTreeMap::new(),
        }
    }

    /// A binding would depend on exactly these objects, and perhaps on some that are `unread`.
    pub(super) fn enter(
        &mut self,
        binding: &'a Binding,
        wanted: &BTreeSet<Key>,
        unread: impl Fn(&Key) -> bool,
        doubt: Option<&'static str>,
    ) {
        let drawn = self.drawn.remove(&(&*binding.namespace, &*binding.name));
        self.compare(binding, drawn.unwrap_or_default(), wanted, unread, doubt);
    }

    pub(super) fn has_deliveries(&self, binding: &'a Binding) -> bool {
        (self.delivered).contains_key(&(&*binding.namespace, &*binding.name))
    }

    /// The same, of the objects in other namespaces.
    pub(super) fn deliver(
        &mut self,
        binding: &'a Binding,
        wanted: &BTreeSet<Key>,
        is_held: impl Fn(&Key) -> bool,
    ) {
        let drawn = self
            .delivered
            .remove(&(&*binding.namespace, &*binding.name));
        self.compare(binding, drawn.unwrap_or_default(), wanted, is_held, None);
    }

    fn compare(
        &mut self,
        binding: &'a Binding,
        drawn: BTreeSet<&'a Key>,
        wanted: &BTreeSet<Key>,
        unread: impl Fn(&Key) -> bool,
        doubt: Option<&'static str>,
    ) {
        let owner = (&*binding.namespace, &*binding.name);
        for &key in drawn
            .iter()
            .filter(|key| !wanted.contains(key) && !unread(key))
        {
            let moves = self.moves.entry(key.clone()).or_default();
            moves.leaving.insert(owner);
            moves.doubt = moves.doubt.or(doubt);
        }
        for key in wanted.iter().filter(|key| !drawn.contains(key)) {
            let moves = self.moves.entry(key.clone()).or_default();
            moves
                .arriving
                .extend(binding.shares.iter().map(|(name, _)| name.as_str()));
            moves.doubt = moves.doubt.or(doubt);
        }
    }

    pub(super) fn settle(self, report: &mut Report) {
        for (key, moves) in self.moves {
            let bindings = self.bindings.of(&key);
            let now: BTreeSet<_> = bindings.iter().flat_map(Binding::members).collect();
            let mut then = moves.arriving;
            for binding in bindings {
                let staying = (binding.required_by.iter()).filter(|one| {
                    binding.preserves || !moves.leaving.contains(&(&one.namespace, &one.name))
                });
                let placed = binding.shares.iter().map(|(name, _)| name);
                then.extend(
                    staying
                        .flat_map(|one| &one.members)
                        .chain(placed)
                        .map(String::as_str),
                );
            }
            for (effect, members) in [
                (Effect::DependencyDeleted, now.difference(&then)),
                (Effect::DependencyAdded, then.difference(&now)),
            ] {
                for member in members {
                    let likeness = Likeness {
                        effect,
                        kind: key.kind.clone(),
                        detail: String::new(),
                        approximate: moves.doubt,
                    };
                    report.add(likeness, Instance::of(&key, Some(member)));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn clusters(names: &[&str]) -> Value {
        names.iter().map(|name| json!({"name": name})).collect()
    }

    fn resource(kind: &str, name: &str) -> Value {
        json!({"apiVersion": "v1", "kind": kind, "namespace": "shop", "name": name})
    }

    /// `a` in east and west and `b` in west draw a ConfigMap, and `c` in east and north does not.
    /// Gives what follows if those in `dropping` do not list it, and those in `listing` do.
    fn settled(mut own: Value, dropping: &[&str], listing: &[&str]) -> Vec<String> {
        let owners = [
            ("a", &["east", "west"][..]),
            ("b", &["west"]),
            ("c", &["east", "north"]),
        ];
        let mut bindings = Bindings::default();
        let mut add = |name: &str, spec| {
            bindings.add(&json!({"metadata": {"namespace": "shop", "name": name}, "spec": spec}))
        };
        for (name, members) in owners {
            add(
                name,
                json!({"resource": resource("Pod", name), "clusters": clusters(members)}),
            );
        }
        let entry = |(name, members): &(&str, &[&str])| json!({"namespace": "shop", "name": name, "clusters": clusters(members)});
        own["requiredBy"] = owners[..2].iter().map(entry).collect();
        own["resource"] = resource("ConfigMap", "settings");
        add("settings", own.clone());

        let (mut ledger, mut report) = (Ledger::new(&bindings), Report::default());
        for name in dropping.iter().chain(listing) {
            let binding = &bindings.of(&Key::of_reference(&resource("Pod", name)))[0];
            let wanted = listing
                .contains(name)
                .then(|| Key::of_reference(&own["resource"]));
            ledger.enter(binding, &BTreeSet::from_iter(wanted), |_| false, None);
        }
        ledger.settle(&mut report);
        let all = report
            .changes
            .iter()
            .flat_map(|(like, all)| all.iter().map(|one| (like.effect, one)));
        all.map(|(effect, one)| format!("{effect:?} {}", one.member.as_ref().unwrap()))
            .collect()
    }

    #[test]
    fn a_dependency_leaves_only_the_members_in_which_nothing_else_needs_it() {
        assert_eq!(
            settled(json!({}), &["a"], &["b"]),
            ["DependencyDeleted east"]
        );
        assert!(settled(json!({}), &["b"], &["a"]).is_empty());
        assert_eq!(
            settled(json!({}), &["a", "b"], &[]),
            ["DependencyDeleted east", "DependencyDeleted west"]
        );
        assert_eq!(
            settled(json!({}), &["a", "b"], &["c"]),
            ["DependencyDeleted west", "DependencyAdded north"]
        );
    }

    #[test]
    fn its_own_policy_and_preservation_keep_it() {
        assert_eq!(
            settled(json!({"clusters": clusters(&["east"])}), &["a", "b"], &[]),
            ["DependencyDeleted west"]
        );
        assert!(
            settled(
                json!({"preserveResourcesOnDeletion": true}),
                &["a", "b"],
                &[]
            )
            .is_empty()
        );
    }
}
