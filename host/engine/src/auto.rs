//! What `builtin:auto` makes of CRDs: for each kind, a config for `builtin:rules`.
//!
//! A source of plugins turns each CRD that is in a plugin's [`Scope`] into a [`Found`], and keeps
//! that until the CRD changes. A [`Derivation`] joins those to what the plugin had before.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::Value;
use wasmada_core::manifest::{self, Spec};
use wasmada_core::operation::Operation::{self, *};
use wasmada_core::target::Target;
use wasmada_core::{karmada, yaml};
use wasmada_derive::{Options, served_versions};

/// The `spec.module` of such a plugin.
pub const MODULE: &str = "builtin:auto";
/// The operations that it serves unless `operations` says otherwise. They only add.
pub const BY_DEFAULT: [Operation; 4] = [
    AggregateStatus,
    InterpretStatus,
    InterpretDependency,
    Retain,
];
/// All that it can serve. Health starts failover, and replicas change what runs in members.
pub const OPERATIONS: [Operation; 7] = [
    AggregateStatus,
    InterpretStatus,
    InterpretDependency,
    Retain,
    InterpretHealth,
    InterpretReplica,
    ReviseReplica,
];
/// A status and a webhook configuration each take about 200 bytes for a kind, of etcd's 1.5 MiB.
const MAX_KINDS: usize = 4096;

/// Whether a pair is one that rules may be derived for: exact, custom, and not Karmada's business.
pub fn may_serve(kind: &Target, operation: Operation) -> bool {
    let (group, version) = kind.group_and_version();
    OPERATIONS.contains(&operation)
        && group.contains('.')
        && version != "*"
        && !kind.is_any_kind()
        && !is_reserved(kind)
        && karmada::interprets(kind, operation).is_none()
        // Its report is for its own aggregation, and not for Karmada's.
        && (operation != InterpretStatus || may_serve(kind, AggregateStatus))
}

fn is_reserved(kind: &Target) -> bool {
    let own = Target::new(manifest::API_VERSION, manifest::KIND);
    karmada::is_own(kind) || kind.group_and_version().0 == own.group_and_version().0
}

/// The `spec.config` of such a plugin.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Config {
    references: Option<References>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum References {
    /// Also those to objects of other custom kinds.
    All,
}

impl Config {
    pub(crate) fn of(spec: &Spec) -> Result<Self> {
        let config = Value::Object(spec.config.clone().unwrap_or_default());
        yaml::convert(&config).map_err(|error| {
            anyhow!(
                "spec.config: {MODULE} takes only `references: all`; to add to a kind's rules, \
                 apply a builtin:rules plugin for it ({error})"
            )
        })
    }
}

/// The kinds and operations that one plugin asks for.
#[derive(Clone, Debug, PartialEq)]
pub struct Scope {
    targets: Vec<Target>,
    operations: Vec<Operation>,
}

impl Scope {
    /// None, unless the module or its base is [`MODULE`].
    pub fn of(spec: &Spec) -> Option<Self> {
        let operations = match &spec.operations {
            Some(listed) if spec.module == MODULE => listed.clone(),
            None if spec.module == MODULE => BY_DEFAULT.into(),
            _ if spec.base() == Some(MODULE) => OPERATIONS.into(),
            _ => return None,
        };
        Some(Self {
            targets: (spec.targets.clone()).unwrap_or_else(|| vec![Target::any()]),
            operations,
        })
    }

    /// Whether it asks for any of these kinds.
    pub fn meets(&self, kinds: &Target) -> bool {
        !is_reserved(kinds) && (self.targets.iter()).any(|it| it.intersection(kinds).is_some())
    }
}

/// What one version of a kind is interpreted with.
#[derive(Clone, Debug, PartialEq)]
pub struct Rules {
    /// JSON text, which takes a tenth of the memory of its tree.
    config: Arc<str>,
    operations: Vec<Operation>,
}

impl Rules {
    pub fn new(config: &Value) -> Self {
        let is_offered = |operation: &Operation| {
            let key = match operation {
                AggregateStatus | InterpretStatus => "aggregate",
                InterpretHealth => "health",
                Retain => "retain",
                InterpretDependency => "dependencies",
                _ => "replicas",
            };
            config.get(key).is_some()
        };
        Self {
            config: config.to_string().into(),
            operations: OPERATIONS.into_iter().filter(is_offered).collect(),
        }
    }

    /// The config for `builtin:rules`.
    pub fn config(&self) -> &str {
        &self.config
    }

    /// What `builtin:rules` offers with it.
    pub fn operations(&self) -> &[Operation] {
        &self.operations
    }
}

/// What some CRDs gave.
#[derive(Clone, Debug, Default)]
pub struct Found {
    rules: Vec<(Target, Rules)>,
    /// Each with its cause. A target may stand for all versions of a kind.
    failures: Vec<(Target, String)>,
}

impl Found {
    /// Derives each version that a CRD serves. It `defines` a kind in any version.
    pub fn add(&mut self, defines: Target, crd: &Value) {
        let versions = match served_versions(crd) {
            Ok(versions) => versions,
            Err(error) => return self.fail(defines, error.to_string()),
        };
        for version in versions {
            let kind = Target::new(&version.api_version, version.kind);
            // A plugin that does not ask for replicas has no route to that rule.
            let derived = kind.validate().map_err(|it| it.to_string()).and_then(|()| {
                (version.derive(Options { replicas: true })).map_err(|it| it.to_string())
            });
            match derived {
                Ok(derived) => self.rules.push((kind, Rules::new(&derived.config()))),
                Err(cause) => self.fail(kind, cause),
            }
        }
    }

    /// Notes kinds that are still wanted, but cannot be derived.
    pub fn fail(&mut self, kinds: Target, cause: String) {
        self.failures.push((kinds, cause));
    }

    /// A failure for each kind of an `earlier` derivation of which nothing was `found`.
    pub fn missed(earlier: &Derivation, found: &[Arc<Self>], cause: &str) -> Self {
        let seen = BTreeSet::from_iter(found.iter().flat_map(|found| found.kinds()));
        let is_seen = |kind: &&Target| {
            let versions = Target::new(format!("{}/*", kind.group_and_version().0), &kind.kind);
            seen.contains(kind) || seen.contains(&versions)
        };
        let missed = earlier.kinds.keys().filter(|kind| !is_seen(kind));
        Self {
            failures: missed.map(|kind| (kind.clone(), cause.into())).collect(),
            ..Self::default()
        }
    }

    /// Those that it has rules or a failure for.
    pub fn kinds(&self) -> impl Iterator<Item = &Target> {
        let failed = self.failures.iter().map(|(kind, _)| kind);
        self.rules.iter().map(|(kind, _)| kind).chain(failed)
    }
}

/// All that one version of a plugin has derived.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Derivation {
    kinds: BTreeMap<Target, Kind>,
    troubles: Vec<String>,
}

/// One kind of a [`Derivation`].
#[derive(Clone, Debug, PartialEq)]
pub struct Kind {
    /// None if only other replicas had them. Then its calls fail, since Karmada's own answer
    /// would delete its dependencies.
    pub rules: Option<Rules>,
    pub operations: Vec<Operation>,
    /// Why its CRD can no longer be derived, if so.
    pub trouble: Option<String>,
}

impl Derivation {
    /// Of several CRDs for a kind, the first counts. One that has failed keeps its `earlier` rules.
    pub fn new(scope: &Scope, found: &[Arc<Found>], earlier: &Self) -> Result<Self> {
        let (mut kinds, mut troubles) = (BTreeMap::<Target, Kind>::new(), Vec::new());
        let derived = found.iter().flat_map(|found| &found.rules);
        for (kind, rules) in derived.filter(|(kind, _)| scope.meets(kind)) {
            let first = kinds.entry(kind.clone()).or_insert_with(|| Kind {
                rules: Some(rules.clone()),
                operations: Vec::new(),
                trouble: None,
            });
            if first.rules.as_ref() != Some(rules) {
                troubles.push(format!("{kind} has CRDs that differ; the first counts"));
            }
        }
        let failures = found.iter().flat_map(|found| &found.failures);
        for (failed, cause) in failures.filter(|(kind, _)| scope.meets(kind)) {
            let mut outcome = "it is left to Karmada";
            let covered = |kind: &Target| failed.covers(kind) && scope.meets(kind);
            for (kind, old) in earlier.kinds.iter().filter(|(kind, _)| covered(kind)) {
                let kept = kinds.entry(kind.clone()).or_insert_with(|| Kind {
                    trouble: Some(cause.clone()),
                    ..old.clone()
                });
                outcome = match kept.rules {
                    Some(_) => "its last good rules serve",
                    None => "its calls fail",
                };
            }
            troubles.push(format!("cannot derive {failed}, so {outcome}: {cause}"));
        }
        kinds.retain(|target, kind| {
            if let Some(rules) = &kind.rules {
                kind.operations.clone_from(&rules.operations);
            }
            (kind.operations).retain(|&it| scope.operations.contains(&it) && may_serve(target, it));
            !kind.operations.is_empty()
        });
        if kinds.is_empty() && troubles.is_empty() {
            troubles.push("no CRD matches its targets, so it serves nothing yet".into());
        }
        ensure!(
            kinds.len() <= MAX_KINDS,
            "spec.targets: they match {} versions of kinds, but at most {MAX_KINDS} can be \
             registered; name some groups",
            kinds.len()
        );
        Ok(Self { kinds, troubles })
    }

    /// Adds a kind that another replica has served, unless this one has rules for it.
    pub fn recall(&mut self, target: Target, operations: Vec<Operation>, rules: Option<Rules>) {
        if self.kinds.get(&target).is_none_or(|it| it.rules.is_none()) {
            let kind = Kind {
                rules,
                operations,
                trouble: None,
            };
            self.kinds.insert(target, kind);
        }
    }

    pub fn kinds(&self) -> &BTreeMap<Target, Kind> {
        &self.kinds
    }

    /// What its user should know.
    pub fn troubles(&self) -> &[String] {
        &self.troubles
    }
}
