//! The rules as a tree, so that a call pays only for the fields that members report.

use std::collections::BTreeMap;

use wasmada_rules_config::Step;
use wasmada_rules_config::aggregate::Rule;

/// The rules at and below one place in a status.
#[derive(Default)]
pub struct Exceptions {
    /// The position of the rule for this very place.
    pub rule: Option<usize>,
    keys: BTreeMap<String, Self>,
    /// For each other key, if this is a map of like entries.
    pub others: Option<Box<Self>>,
    /// The key of a list, and the rules for each item.
    pub items: Option<(Vec<String>, Box<Self>)>,
}

impl Exceptions {
    pub fn of<E>(rules: &[Rule<E>]) -> Self {
        let mut root = Self::default();
        for (position, rule) in rules.iter().enumerate().filter(|(_, rule)| !rule.is_auto()) {
            let place = rule
                .path
                .steps()
                .iter()
                .fold(&mut root, |place, step| match step {
                    Step::Key(key) => place.keys.entry(key.clone()).or_default(),
                    Step::Keys => place.others.get_or_insert_default(),
                    Step::Items(key) => {
                        &mut place
                            .items
                            .get_or_insert_with(|| (key.clone(), Box::default()))
                            .1
                    }
                });
            place.rule = Some(position);
        }
        root
    }

    pub fn key(&self, key: &str) -> Option<&Self> {
        self.keys.get(key)
    }
}
