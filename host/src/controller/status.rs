//! What a plugin's status should say, and the Events that tell of its changes.

use std::collections::BTreeSet;
use std::time::Duration;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use k8s_openapi::jiff::Timestamp;
use kube::ResourceExt;
use serde_json::{Value, json};

use super::api::{Object, Objects};
use super::plugins::ORIGIN;
use super::resource::{Served, Status};
use super::shadows;
use super::worker::Progress;
use crate::plugin::manifest;
use crate::registration::Pair;
use crate::routing::{State, Table};

/// A first load that is done sooner than this is not worth a write of its own.
pub(super) const QUICK_LOAD: Duration = Duration::from_secs(3);
const MAX_MESSAGE: usize = 2048;

/// What a status is made from, besides the plugin itself.
pub(super) struct Facts<'a> {
    pub table: &'a Table,
    /// The pairs in the webhook configuration.
    pub registered: &'a BTreeSet<Pair>,
    /// Why the configuration could not be written.
    pub unwritten: Option<&'a str>,
    pub customizations: &'a Objects,
    pub webhooks: &'a Objects,
}

/// The status that an object should have, unless that is about to change.
pub(super) fn of(object: &Object, progress: &Progress, facts: &Facts) -> Option<Status> {
    let (name, old, generation) = (
        object.name_any(),
        Status::of(object),
        object.metadata.generation,
    );
    let mut conditions = Vec::new();
    let mut state = |type_: &str, status: &str, reason: &str, message: &str| {
        let unchanged = old
            .conditions
            .iter()
            .find(|old| old.type_ == type_ && old.status == status);
        conditions.push(Condition {
            type_: type_.into(),
            status: status.into(),
            reason: reason.into(),
            message: message[..message.floor_char_boundary(MAX_MESSAGE)].into(),
            observed_generation: generation,
            last_transition_time: unchanged.map_or_else(
                || Time(Timestamp::now()),
                |old| old.last_transition_time.clone(),
            ),
        });
    };
    if progress.generation != generation {
        state(
            "Ready",
            "Unknown",
            "Loading",
            "the module is being fetched and compiled",
        );
        let slow = old.observed_generation.is_none() && progress.since.elapsed() >= QUICK_LOAD;
        return slow.then(|| Status {
            conditions,
            ..Status::default()
        });
    }

    let entry = facts
        .table
        .entries()
        .iter()
        .find(|entry| entry.name == name && entry.origin == ORIGIN)?;
    let version = progress
        .serving
        .as_ref()
        .filter(|_| entry.serving.is_some());
    let routes = version.iter().flat_map(|version| &version.plugin.routes);
    let pairs: BTreeSet<_> = routes.map(Pair::from).collect();
    let unregistered = match pairs.is_subset(facts.registered) {
        true => None,
        false => Some(facts.unwritten?),
    };
    let digest = version.map(|version| format!("sha256:{}", version.record.sha256));
    let answers = version.zip(digest.as_ref()).map(|(version, digest)| {
        format!(
            "generation {} serves, with module {digest}",
            version.record.generation
        )
    });
    let answers = answers.unwrap_or_else(|| "no version has loaded".into());

    match (&progress.failure, &entry.state, unregistered) {
        (Some(failure), ..) => {
            let after = if version.is_some() {
                format!("; the last good version is kept: {answers}")
            } else {
                String::new()
            };
            state(
                "Ready",
                "False",
                &format!("{:?}", failure.reason),
                &(failure.message.clone() + &after),
            );
        }
        (_, State::Failed(cause), _) => state("Ready", "False", "NameTaken", cause),
        (.., Some(cause)) => state("Ready", "False", "NotRegistered", cause),
        _ => state("Ready", "True", "Serving", &answers),
    }
    match (version, unregistered, &progress.failure) {
        (None, ..) => state("Serving", "False", "NotLoaded", &answers),
        (_, Some(cause), _) => state("Serving", "False", "NotRegistered", cause),
        (.., Some(_)) => state("Serving", "True", "LastGood", &answers),
        _ => state("Serving", "True", "Latest", &answers),
    }
    let shadows = shadows::over(&pairs, facts.customizations, facts.webhooks);
    let messages: Vec<_> = shadows
        .iter()
        .map(|shadow| shadow.message.as_str())
        .collect();
    match shadows.first() {
        Some(first) => state("Shadowed", "True", first.reason, &messages.join("; ")),
        None => state(
            "Shadowed",
            "False",
            "NotShadowed",
            "no other interpreter takes its calls",
        ),
    }
    let lost = facts
        .table
        .rows()
        .filter(|row| version.is_some() && *row.plugin.name == name);
    let lost = lost.filter_map(|row| {
        Some(format!(
            "{} to {}",
            Pair::from(&row.route),
            row.lost_to.as_ref()?
        ))
    });
    match lost.collect::<Vec<_>>().join(", ") {
        lost if lost.is_empty() => state("Conflicted", "False", "NoConflict", "it has lost no tie"),
        lost => state(
            "Conflicted",
            "True",
            "LostTie",
            &format!("the earlier name wins a tie, so it loses {lost}"),
        ),
    }

    // What the leader cannot load may still be served by others, and be needed by later ones.
    let kept = if progress.serving.is_none() {
        old.clone()
    } else {
        Status::default()
    };
    Some(match version {
        Some(version) => Status {
            observed_generation: generation,
            serving: Served::all(&pairs),
            last_good: Some(version.record.clone()),
            digest,
            conditions,
        },
        None => Status {
            observed_generation: generation,
            conditions,
            ..kept
        },
    })
}

/// An Event for each condition that has something new to say.
pub(super) fn events(object: &Object, new: &Status) -> Vec<Value> {
    let old = Status::of(object);
    let is_news = |now: &&Condition| match old.conditions.iter().find(|old| old.type_ == now.type_)
    {
        _ if now.type_ == "Serving" => false,
        Some(old) => (&old.reason, &old.message) != (&now.reason, &now.message),
        None => now.type_ == "Ready" || now.status == "True",
    };
    let event = |condition: &Condition| {
        let bad = if condition.type_ == "Ready" {
            "False"
        } else {
            "True"
        };
        let now = Time(Timestamp::now());
        json!({
            "apiVersion": "v1",
            "kind": "Event",
            "metadata": {"generateName": format!("{:.50}-", object.name_any().replace('.', "-"))},
            "involvedObject": {"apiVersion": manifest::API_VERSION, "kind": manifest::KIND, "name": object.name_any(), "uid": object.uid()},
            "type": if condition.status == bad { "Warning" } else { "Normal" },
            "reason": condition.reason,
            "message": condition.message,
            "source": {"component": "wasmada"},
            "count": 1,
            "firstTimestamp": now,
            "lastTimestamp": now,
        })
    };
    new.conditions.iter().filter(is_news).map(event).collect()
}
