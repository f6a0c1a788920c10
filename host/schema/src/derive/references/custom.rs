//! References to other custom kinds: which of the installed kinds each candidate stands for.

use std::fmt;
use std::sync::Arc;

use serde_json::{Value, json};
use wasmada_rules_config::conventions::Words;
use wasmada_rules_config::dependencies::{CORE_KINDS, group_of};
use wasmada_rules_config::{Path, Step};
use wasmada_values::{Field, Json};

use super::candidate::{Candidate, HOSTS};
use super::installed::{Installed, InstalledKind, Known, last_word, project};

/// The most kinds that one rule lists.
const MAX_KINDS: usize = 128;

/// A reference by one of these names is to Kubernetes' own kind, whatever else is installed.
#[rustfmt::skip]
const BUILT_IN: &[&str] = &[
    "cluster role", "config map", "cron job", "daemon set", "deployment", "ingress",
    "ingress class", "job", "namespace", "node", "persistent volume", "persistent volume claim",
    "pod", "priority class", "role", "runtime class", "secret", "service", "service account",
    "stateful set", "storage class", "volume",
];

/// The fields of a kind that may name objects of other custom kinds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct References(Arc<(InstalledKind, Box<[Candidate]>)>);

/// A reference of one object that does not travel with it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    /// The path to it, as in `spec.issuerRef`.
    pub place: String,
    /// The kind that it names.
    pub kind: String,
    /// The object that it names.
    pub name: String,
    /// Why it does not travel.
    pub why: Skip,
}

/// Why a reference is not followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Skip {
    /// It would be with `references: all`.
    NotAsked,
    /// The object acts on it or attaches to it.
    ActedOn,
    /// Its kind is cluster-scoped.
    ClusterScoped,
    /// No CRD defines its kind.
    NotInstalled,
    /// Nothing in the schema suggests its kind.
    Unrelated,
}

impl fmt::Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let why = match self.why {
            Skip::NotAsked => "which travels only with references: all",
            Skip::ActedOn => "which the object acts on or attaches to",
            Skip::ClusterScoped => "which is cluster-scoped",
            Skip::NotInstalled => "which is of no installed custom kind",
            Skip::Unrelated => "which travels only with a rule of your own",
        };
        let (kind, name) = (self.kind.escape_debug(), self.name.escape_debug());
        write!(f, "{} names the {kind} {name}, {why}", self.place)
    }
}

impl References {
    pub(super) fn new(owner: InstalledKind, candidates: Vec<Candidate>) -> Self {
        Self(Arc::new((owner, candidates.into())))
    }

    /// Whether no set of kinds gives any rule.
    pub fn is_empty(&self) -> bool {
        self.0.1.is_empty()
    }

    /// Further items for a config's `dependencies`, which ship what the object needs of the
    /// installed kinds.
    pub fn rules(&self, installed: &Installed) -> Vec<Value> {
        self.each(installed).filter_map(Reading::rule).collect()
    }

    /// The references of an object that do not travel. `all` is whether [`rules`](Self::rules)
    /// are in use.
    pub fn skipped(&self, object: &Value, installed: &Installed, all: bool) -> Vec<Skipped> {
        let (object, mut skipped) = (Json::trusted(object.to_string()), Vec::new());
        for reading in self.each(installed) {
            let found = reading.candidate.path.matches(Field::new(&object));
            skipped.extend(
                found
                    .into_iter()
                    .flatten()
                    .filter_map(|it| reading.skip(it)),
            );
        }
        skipped.retain(|it| !all || it.why != Skip::NotAsked);
        skipped
    }

    fn each<'a>(&'a self, installed: &'a Installed) -> impl Iterator<Item = Reading<'a>> {
        let (owner, candidates) = &*self.0;
        candidates.iter().map(move |candidate| Reading {
            owner,
            candidate,
            installed,
        })
    }
}

/// A candidate, in the light of the installed kinds.
#[derive(Clone, Copy)]
struct Reading<'a> {
    owner: &'a InstalledKind,
    candidate: &'a Candidate,
    installed: &'a Installed,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Distance {
    Group,
    Project,
    Foreign,
}

/// How a kind's name is like a field's, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Same,
    /// `caIssuerRef` for an Issuer, with the number of words that are left over.
    Qualified(usize),
    /// `storeRef` for a SecretStore.
    Shortened(usize),
}

impl<'a> Reading<'a> {
    fn rule(self) -> Option<Value> {
        let Candidate { path, .. } = self.candidate;
        let default = self.default().filter(|it| self.refusal(it).is_none());
        let kinds = self.kinds();
        if default.is_none() && kinds.is_empty() {
            return None;
        }
        let typed = |it: &Known| json!({"apiVersion": it.kind.api_version, "kind": it.kind.name});
        let mut rule = default.map_or(json!({}), typed);
        if self.candidate.has_namespace || self.candidate.has_kind {
            rule["each"] = path.to_string().into();
            rule["name"] = "name".into();
        } else {
            let name = self.candidate.is_map.then(|| Step::Key("name".into()));
            rule["name"] = path.join(&Path::from_iter(name)).to_string().into();
        }
        if self.candidate.has_namespace {
            rule["namespace"] = "namespace".into();
        }
        if self.candidate.has_kind {
            rule["kindFrom"] = "kind".into();
            rule["kinds"] = kinds.into_iter().map(typed).collect();
        }
        rule["guess"] = true.into();
        Some(rule)
    }

    /// What becomes of one reference, if it is to anything but a core object.
    fn skip(self, reference: Field) -> Option<Skipped> {
        let name = match self.candidate.is_map {
            true => reference.key("name"),
            false => reference,
        };
        let name = name.name().ok()??;
        let (own, group) = match self.candidate.has_kind {
            true => (
                reference.key("kind").name().ok()?,
                group_of(reference).ok()?,
            ),
            false => (None, None),
        };
        let default = self.default().filter(|_| own.is_none());
        let kind = own.or(default.map(|it| &*it.kind.name))?;
        let is_core = CORE_KINDS.iter().any(|it| it.eq_ignore_ascii_case(kind));
        if is_core && matches!(group, None | Some("core")) {
            return None;
        }
        let answers = |it: &&Known| it.kind.answers_to(kind, group);
        let followed = default.into_iter().chain(self.kinds()).find(answers);
        let others = self.installed.named(kind).filter(answers);
        let why = match (followed, others.min_by_key(|it| self.distance(it))) {
            _ if self.candidate.is_acted_on => Skip::ActedOn,
            (Some(kind), _) => self.refusal(kind).unwrap_or(Skip::NotAsked),
            (None, Some(kind)) => self.refusal(kind).unwrap_or(Skip::Unrelated),
            (None, None) => Skip::NotInstalled,
        };
        Some(Skipped {
            place: self.candidate.path.to_string(),
            kind: kind.into(),
            name: name.into(),
            why,
        })
    }

    /// The kind of a reference that names none. It is nothing if two fit equally well.
    fn default(self) -> Option<&'a Known> {
        let Candidate { stem, default, .. } = self.candidate;
        let mut ranked = Vec::new();
        if let Some(name) = default {
            let named = self.installed.named(name);
            ranked.extend(named.map(|it| ((self.distance(it), false, Likeness::Same), it)));
        } else if !self.candidate.is_core && !BUILT_IN.contains(&&**stem) {
            ranked.extend(self.installed.ending_like(stem).filter_map(|it| {
                let (distance, likeness) = (self.distance(it), self.likeness(it)?);
                let is_unmentioned = !self.mentions(it) && likeness != Likeness::Same;
                let rank = (distance, is_unmentioned, likeness);
                self.is_likely(it, distance, likeness).then_some((rank, it))
            }));
        }
        ranked.retain(|(_, it)| self.allows(it));
        ranked.sort_by_key(|(rank, _)| *rank);
        match ranked[..] {
            [(first, _), (second, _), ..] if first == second => None,
            _ => ranked.first().map(|(_, it)| *it),
        }
    }

    /// The further off a kind is, and the less a field says, the more alike their names must be.
    fn is_likely(self, kind: &Known, distance: Distance, likeness: Likeness) -> bool {
        let candidate = self.candidate;
        let is_near = distance != Distance::Foreign;
        if !candidate.is_declared && !candidate.has_kind {
            let is_bare = candidate.mentioned.is_none() && likeness == Likeness::Same;
            return is_near && (is_bare || self.mentions(kind));
        }
        match likeness {
            _ if is_near => true,
            Likeness::Same => candidate.has_kind || self.mentions(kind) || kind.words.contains(' '),
            Likeness::Qualified(_) => candidate.has_kind || self.mentions(kind),
            Likeness::Shortened(_) => false,
        }
    }

    /// The kinds that are followed where a reference names its own, the nearest first.
    fn kinds(self) -> Vec<&'a Known> {
        let (candidate, installed) = (self.candidate, self.installed);
        if !candidate.has_kind {
            return Vec::new();
        }
        let default = self.default();
        if default.is_some_and(|it| self.refusal(it) == Some(Skip::ActedOn)) {
            return Vec::new();
        }
        let listed = candidate.allowed.iter().chain(&candidate.default);
        let mut kinds =
            Vec::from_iter(listed.flat_map(|name| installed.named(name)).chain(default));
        let like = installed.ending_like(&candidate.stem);
        if !candidate.is_declared {
            kinds.retain(|it| Some(*it) == default || self.likeness(it).is_some());
            kinds.extend(like.filter(|it| self.distance(it) != Distance::Foreign));
        } else if !candidate.is_core && !BUILT_IN.contains(&&*candidate.stem) {
            let mentioned = candidate.mentioned.iter().flatten();
            kinds.extend(mentioned.flat_map(|name| installed.named(name)));
            kinds.extend(like.chain(installed.beside(&self.owner.group)));
        }
        kinds.retain(|it| self.allows(it));
        kinds.sort_by_key(|it| (&it.kind.name, self.distance(it), &it.group));
        kinds.dedup();
        // Without a group, a reference is to the nearest of that name, and not to the next.
        let namesakes = kinds.chunk_by(|a, b| a.kind.name == b.kind.name);
        let namesakes = namesakes.filter(|all| self.refusal(all[0]).is_none());
        let mut kinds = Vec::from_iter(namesakes.flatten().copied());
        kinds.retain(|it| self.refusal(it).is_none());
        kinds.sort_by_key(|it| self.distance(it));
        kinds.truncate(MAX_KINDS);
        kinds
    }

    /// Why a reference to this kind is never followed, if so.
    fn refusal(self, kind: &Known) -> Option<Skip> {
        let (own, name) = (&self.owner.kind, &kind.kind.name);
        // A KafkaUser is a part of a Kafka, and all of k8s.mariadb.com is about a MariaDB. A
        // TaskRun needs its Task.
        let is_whole = own.starts_with(name) && !Words::of(own).ends(&["run"])
            || kind.group == self.owner.group
                && (kind.group.split('.')).any(|label| label.eq_ignore_ascii_case(name));
        let is_host = HOSTS.contains(&last_word(&kind.words));
        match () {
            () if self.candidate.is_acted_on => Some(Skip::ActedOn),
            () if !kind.namespaced => Some(Skip::ClusterScoped),
            () if own == name => Some(Skip::Unrelated),
            () if is_whole || is_host => Some(Skip::ActedOn),
            () => None,
        }
    }

    fn allows(self, kind: &Known) -> bool {
        let allowed = &self.candidate.allowed;
        !BUILT_IN.contains(&&*kind.words)
            && (allowed.is_empty() || allowed.contains(&kind.kind.name))
    }

    fn mentions(self, kind: &Known) -> bool {
        (self.candidate.mentioned.as_ref()).is_some_and(|words| words.contains(&kind.kind.name))
    }

    fn distance(self, kind: &Known) -> Distance {
        match &self.owner.group {
            own if *own == kind.group => Distance::Group,
            own if project(own) == project(&kind.group) => Distance::Project,
            _ => Distance::Foreign,
        }
    }

    fn likeness(self, kind: &Known) -> Option<Likeness> {
        let left_over = |long: &str, short: &str| {
            let rest = long.strip_suffix(short)?.strip_suffix(' ')?;
            Some(rest.split(' ').count())
        };
        let (field, kind) = (&*self.candidate.stem, &*kind.words);
        ((field == kind).then_some(Likeness::Same))
            .or_else(|| left_over(field, kind).map(Likeness::Qualified))
            .or_else(|| left_over(kind, field).map(Likeness::Shortened))
    }
}
