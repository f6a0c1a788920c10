//! The calls that have failed, and have not succeeded since.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use wasmada_core::call::Call;
use wasmada_values::Field;

use crate::failure::Cause;
use crate::plugin::Plugin;

/// Fewer failures than this are not yet a pattern.
const PATTERN: u32 = 3;
/// Karmada tries again within 1000 s, so a call that has not come for longer has no object any more.
const MEMORY: Duration = Duration::from_secs(1200);
const MAX_CALLS: usize = 64;
const MAX_TEXT: usize = 1024;

/// Its clones are the same ledger.
#[derive(Clone, Default)]
pub struct Ledger(Arc<Shared>);

#[derive(Default)]
struct Shared {
    accounts: Mutex<Vec<Account>>,
    /// Spares the lock while nothing fails.
    has_accounts: AtomicBool,
}

/// Of one version of a plugin.
struct Account {
    plugin: Weak<Plugin>,
    /// By operation and object.
    calls: BTreeMap<String, Failed>,
}

struct Failed {
    times: u32,
    last: Instant,
    cause: String,
}

impl Ledger {
    pub(crate) fn enter(&self, plugin: &Arc<Plugin>, call: &Call, failure: Option<&Cause>) {
        let Some(cause) = failure.filter(|cause| !cause.is_no_verdict()) else {
            if self.0.has_accounts.load(Relaxed) {
                let name = name_of(call);
                self.with(plugin, |calls| calls.remove(&name));
            }
            return;
        };
        let cause = cut(cause.public(&call.kind));
        let name = name_of(call);
        self.with(plugin, |calls| {
            let before = calls.remove(&name).map_or(0, |failed| failed.times);
            if calls.len() == MAX_CALLS {
                calls.pop_first();
            }
            let (times, last) = (before.saturating_add(1), Instant::now());
            calls.insert(name, Failed { times, last, cause });
        });
    }

    /// The last call that a plugin failed, with the cause, if its calls keep failing.
    pub fn example(&self, plugin: &Arc<Plugin>) -> Option<String> {
        self.with(plugin, |calls| {
            calls.retain(|_, failed| failed.last.elapsed() < MEMORY);
            let times: u32 = calls.values().map(|it| it.times.min(PATTERN)).sum();
            let (name, failed) = calls.iter().max_by_key(|(_, failed)| failed.last)?;
            (times >= PATTERN).then(|| format!("{name}: {}", failed.cause))
        })
    }

    fn with<T>(
        &self,
        plugin: &Arc<Plugin>,
        change: impl FnOnce(&mut BTreeMap<String, Failed>) -> T,
    ) -> T {
        let mut accounts = self.0.accounts.lock().expect("no holder panics");
        let plugin = Arc::downgrade(plugin);
        let own = accounts.iter().position(|it| it.plugin.ptr_eq(&plugin));
        let mut calls = own.map_or_else(BTreeMap::new, |own| accounts.swap_remove(own).calls);
        let result = change(&mut calls);
        accounts.push(Account { plugin, calls });
        accounts.retain(|it| !it.calls.is_empty() && it.plugin.strong_count() > 0);
        self.0.has_accounts.store(!accounts.is_empty(), Relaxed);
        result
    }
}

fn name_of(call: &Call) -> String {
    let name = Field::new(&call.object).key("metadata").key("name").str();
    let name = name.ok().flatten().unwrap_or_default();
    let slash = if call.namespace.is_empty() { "" } else { "/" };
    let (operation, kind, namespace) = (call.question.operation(), &call.kind, &call.namespace);
    cut(format!("{operation} of {kind} {namespace}{slash}{name}"))
}

fn cut(mut text: String) -> String {
    text.truncate(text.floor_char_boundary(MAX_TEXT));
    text
}
