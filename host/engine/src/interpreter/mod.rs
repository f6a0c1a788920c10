//! Answers one call: routes it, runs its plugins, and checks what they return.
//! The server and every command go through here.

mod check;
mod dependencies;
mod join;
mod scope;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tracing::Instrument;
pub use wasmada_core::call::{Answer, Call};
use wasmada_core::operation::Operation;
pub use wasmada_core::patch;
use wasmada_sandbox::records::Member;
use wasmada_sandbox::{Guest, Question};

use self::dependencies::Border;
pub use self::scope::is_cluster_scoped;
pub use crate::failure::{Cause, Failure};
use crate::grants::Reference;
use crate::metrics::{Metrics, Outcome};
use crate::plugin::{Base, Plugin, Route};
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
        self.answer(call, &mut self.border(None)).await
    }

    /// What an InterpretDependency call would leave out for the host to deliver, granted or not.
    pub async fn crossings(&self, call: &Call) -> Result<BTreeSet<Reference>, Box<Failure>> {
        let mut border = self.border(Some(BTreeSet::new()));
        self.answer(call, &mut border).await?;
        Ok(border.noted.unwrap_or_default())
    }

    fn border(&self, noted: Option<BTreeSet<Reference>>) -> Border<'_> {
        Border {
            metrics: &self.metrics,
            grants: self.registry.grants(),
            noted,
        }
    }

    async fn answer(&self, call: &Call, border: &mut Border<'_>) -> Result<Answer, Box<Failure>> {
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
        for (index, row) in rows.iter().enumerate() {
            let base = base_of(row, call, &rows[..index]);
            let started = Instant::now();
            let result = (self
                .run(row, base, call, answer, border)
                .instrument(spans::run(&row.plugin.name)))
            .await;
            let outcome = result
                .as_ref()
                .map_or_else(|(_, cause)| Outcome::of(cause), |_| Outcome::Success);
            self.metrics
                .count_call(&row.plugin.name, operation, outcome, started.elapsed());
            let cause = result.as_ref().err().map(|(_, cause)| cause);
            self.metrics.ledger().enter(&row.plugin, call, cause);
            answer = Some(result.map_err(|(culprit, cause)| failure(Some(culprit), cause))?);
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

    /// Runs one plugin after its base. A failure comes with the name of the one that failed.
    async fn run(
        &self,
        row: &Row,
        base: Option<(&Base, u32)>,
        call: &Call,
        mut so_far: Option<Answer>,
        border: &mut Border<'_>,
    ) -> Result<Answer, (Arc<str>, Cause)> {
        let (plugin, name) = (&row.plugin, &row.plugin.name);
        if let Question::AggregateStatus { members } = &call.question
            && plugin.spec.hold_status_while_unapplied
            && members.iter().any(is_unapplied)
        {
            return Ok(Answer::Object(None));
        }
        if let Some((base, offer)) = base {
            let answer = ask(plugin, (&base.guest, offer), call, so_far, border).await;
            let culprit = || format!("{name} (in its base {})", base.reference).into();
            let answer = answer.map_err(|cause| (culprit(), cause))?;
            if row.route.offer == Route::INHERITED {
                return Ok(answer);
            }
            so_far = Some(answer);
        }
        let unloaded = |error| (name.clone(), Cause::Rejected(format!("{error:#}")));
        let offer = plugin.answering(&row.route).await.map_err(unloaded)?;
        let answer = ask(plugin, offer, call, so_far, border);
        answer.await.map_err(|cause| (name.clone(), cause))
    }
}

/// Asks one guest, and joins its answer to that of those before it.
async fn ask(
    plugin: &Plugin,
    (guest, offer): (&Arc<Guest>, u32),
    call: &Call,
    so_far: Option<Answer>,
    border: &mut Border<'_>,
) -> Result<Answer, Cause> {
    let object = join::object(call, so_far.as_ref()).clone();
    let reply = guest.call(offer, object, call.question.clone()).await?;
    let answer = join::answer(so_far, reply, call, plugin, border);
    answer.map_err(|error| Cause::Rejected(format!("{error:#}")))
}

/// The base that answers before a row's plugin, and with which offer.
fn base_of<'a>(row: &'a Row, call: &Call, earlier: &[&Row]) -> Option<(&'a Base, u32)> {
    let (base, operation) = (row.plugin.base()?, row.route.operation);
    let takes_part = match operation {
        // A second turn could undo what an earlier plugin has made of its first.
        Operation::Retain => !(earlier.iter().filter_map(|row| row.plugin.base())).any(|other| {
            other.digest == base.digest && other.offer(&call.kind, operation).is_some()
        }),
        Operation::InterpretReplica | Operation::InterpretComponent | Operation::ReviseReplica => {
            false
        }
        _ => true,
    };
    let offer = base.offer(&call.kind, operation).filter(|_| takes_part)?;
    Some((base, offer))
}

fn is_unapplied(member: &Member) -> bool {
    !member.applied_message.is_empty() && member.status.is_none()
}
