//! Answers one call: routes it, runs its plugins, and checks what they return.
//! The server and every command go through here.

mod check;
mod dependencies;
mod scope;
mod selector;

use std::sync::Arc;
use std::time::{Duration, Instant};

use tracing::Instrument;
pub use wasmada_core::call::{Answer, Call};
pub use wasmada_core::patch;
use wasmada_sandbox::records::Member;
use wasmada_sandbox::{Question, Reply};

pub use crate::failure::{Cause, Failure};
use crate::metrics::{Metrics, Outcome};
use crate::routing::{Registry, Row, Table, Unrouted};
use crate::spans;

/// How long a call waits for a plugin that is still loading. Karmada never retries a failed
/// health call, so a wait is better than a failure, but it holds one of Karmada's workers.
const PATIENCE: Duration = Duration::from_secs(5);

/// The engine behind the server and the commands.
pub struct Interpreter {
    pub registry: Arc<Registry>,
    pub metrics: Metrics,
    /// How long a call that nothing serves waits, in case its plugin is about to be declared.
    pub grace: Duration,
}

impl Interpreter {
    pub fn new(registry: Arc<Registry>) -> Self {
        Self {
            metrics: Metrics::new(registry.clone()),
            grace: Duration::ZERO,
            registry,
        }
    }

    /// Answers a call with whichever plugins serve it now.
    pub async fn interpret(&self, call: &Call) -> Result<Answer, Box<Failure>> {
        let operation = call.question.operation();
        let failure = |plugin, cause| {
            let kind = call.kind.clone();
            Box::new(Failure {
                operation,
                kind,
                plugin,
                cause,
            })
        };
        let (table, later);
        table = self.registry.table();
        let mut rows = table.route(&call.kind, operation);
        if rows.is_err() {
            later = self.table_for(call).await;
            rows = later.route(&call.kind, operation);
        }
        let rows = rows.map_err(|unrouted| {
            self.metrics.count_unrouted(operation);
            failure(None, unrouted.into())
        })?;

        let mut answer = None;
        for row in rows {
            let started = Instant::now();
            let result = (self
                .run(row, call, answer)
                .instrument(spans::run(&row.plugin.name)))
            .await;
            let outcome = result
                .as_ref()
                .map_or_else(Outcome::of, |_| Outcome::Success);
            self.metrics
                .count_call(&row.plugin.name, operation, outcome, started.elapsed());
            answer = Some(result.map_err(|cause| failure(Some(row.plugin.name.clone()), cause))?);
        }
        Ok(answer.expect("a route has a plugin"))
    }

    /// Waits briefly for a table that can route a call.
    async fn table_for(&self, call: &Call) -> Arc<Table> {
        let (started, mut changes) = (Instant::now(), self.registry.changes());
        loop {
            let table = self.registry.table();
            let patience = match table.route(&call.kind, call.question.operation()) {
                Ok(_) => Duration::ZERO,
                Err(Unrouted::Starting | Unrouted::Loading(_)) => PATIENCE,
                Err(Unrouted::Unserved | Unrouted::Broken { .. }) => self.grace,
            };
            let left = patience.saturating_sub(started.elapsed());
            if left.is_zero() || tokio::time::timeout(left, changes.changed()).await.is_err() {
                return table;
            }
        }
    }

    /// Runs one plugin, and joins its answer to that of the plugins before it.
    async fn run(&self, row: &Row, call: &Call, so_far: Option<Answer>) -> Result<Answer, Cause> {
        let plugin = &row.plugin;
        if let Question::AggregateStatus { members } = &call.question
            && plugin.spec.hold_status_while_unapplied
            && members.iter().any(is_unapplied)
        {
            return Ok(Answer::Object(None));
        }
        let (changed, mut found) = match so_far {
            Some(Answer::Object(changed)) => (changed, Vec::new()),
            Some(Answer::Dependencies(found)) => (None, found),
            _ => (None, Vec::new()),
        };
        let object = changed.as_ref().unwrap_or(&call.object);
        let reply = plugin
            .guest
            .call(row.route.offer, object.clone(), call.question.clone());
        let answer = match reply.await? {
            Reply::NewStatus(None) | Reply::NewObject(None) => Ok(Answer::Object(changed)),
            Reply::NewStatus(Some(text)) => check::with_status(object, text).map(Answer::Object),
            Reply::NewObject(Some(text)) => {
                check::successor(object, text).map(Some).map(Answer::Object)
            }
            Reply::Healthy(healthy) => Ok(Answer::Healthy(healthy)),
            Reply::Status(text) => check::map("status", text).map(Answer::Status),
            Reply::Replicas(replicas) => {
                check::replicas(&replicas).map(|()| Answer::Replicas(replicas))
            }
            Reply::Components(all) => check::components(&all).map(|()| Answer::Components(all)),
            Reply::Dependencies(more) => dependencies::admit(more, call, plugin, &self.metrics)
                .and_then(|more| {
                    found.extend(more);
                    let all = dependencies::each_once(found);
                    dependencies::fit_annotation(&all).map(|()| Answer::Dependencies(all))
                }),
        };
        answer.map_err(|error| Cause::Rejected(format!("{error:#}")))
    }
}

fn is_unapplied(member: &Member) -> bool {
    !member.applied_message.is_empty() && member.status.is_none()
}
