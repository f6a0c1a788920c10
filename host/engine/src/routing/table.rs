use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use wasmada_core::operation::Operation;
use wasmada_core::target::Target;

use super::{Entry, Readiness, State, absence, deference};
use crate::plugin::{Claims, Plugin, Route};

/// All plugins at one moment.
pub struct Table {
    entries: Vec<Entry>,
    /// For each operation.
    rows: [Rows; 8],
    /// Routes that no plugin has any longer, which answer only what no other route does.
    withdrawn: Vec<Row>,
    repeated_names: BTreeSet<(String, String)>,
    /// The indexes of the entries whose latest version has not loaded.
    absent: Vec<usize>,
    readiness: Readiness,
}

impl Default for Table {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            rows: Default::default(),
            withdrawn: Vec::new(),
            repeated_names: BTreeSet::new(),
            absent: Vec::new(),
            readiness: Readiness::Ready,
        }
    }
}

/// One operation's routes, the most exact target first, then by name.
#[derive(Default)]
struct Rows {
    all: Vec<Row>,
    /// The indexes of the rows for each kind, which may be `*`.
    by_kind: HashMap<String, Vec<usize>>,
}

impl Rows {
    fn new(all: Vec<Row>) -> Self {
        let mut by_kind = HashMap::<_, Vec<_>>::new();
        for (index, row) in all.iter().enumerate() {
            let kind = row.route.target.kind.clone();
            by_kind.entry(kind).or_default().push(index);
        }
        Self { all, by_kind }
    }

    /// Those that may cover a target, in their order, in which any that names a kind comes first.
    fn near<'a>(&'a self, target: &Target) -> impl Iterator<Item = &'a Row> + use<'a> {
        let named = self.by_kind.get(&target.kind);
        let named = named.filter(|_| !target.is_any_kind());
        let indexes = named.into_iter().chain(self.by_kind.get("*")).flatten();
        indexes.map(|&index| &self.all[index])
    }
}

/// A route, and whose it is.
#[derive(Clone)]
pub struct Row {
    pub plugin: Arc<Plugin>,
    pub route: Route,
    /// The plugin that has the same route and an earlier name, and so answers instead.
    pub lost_to: Option<Arc<str>>,
}

/// Why a call cannot be routed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum Unrouted {
    #[error("no plugin serves it")]
    Unserved,
    #[error("the host is still loading its plugins")]
    Starting,
    #[error("plugin {0} is still loading")]
    Loading(String),
    #[error("plugin {plugin} is declared for it but did not load: {cause}")]
    Broken { plugin: String, cause: String },
}

impl Table {
    pub(super) fn build(mut entries: Vec<Entry>, readiness: Readiness, previous: &Self) -> Self {
        let repeated_names = disown_repeated_names(&mut entries, previous);
        deference::give_way(&mut entries);
        let mut rows: [Vec<Row>; 8] = Default::default();
        for plugin in entries.iter().filter_map(|entry| entry.serving.as_ref()) {
            for route in &plugin.routes {
                rows[route.operation as usize].push(Row {
                    plugin: plugin.clone(),
                    route: route.clone(),
                    lost_to: None,
                });
            }
        }
        for rows in &mut rows {
            rows.sort_by_cached_key(|row| {
                (
                    Reverse(row.route.target.exactness()),
                    row.plugin.name.clone(),
                )
            });
            let mut winners = HashMap::new();
            for row in rows
                .iter_mut()
                .filter(|row| !row.route.operation.composes())
            {
                let winner = winners
                    .entry(row.route.target.clone())
                    .or_insert_with(|| row.plugin.name.clone());
                row.lost_to = Some(winner.clone()).filter(|winner| *winner != row.plugin.name);
            }
        }
        let is_absent = |index: &usize| entries[*index].state != State::Loaded;
        Self {
            absent: (0..entries.len()).filter(is_absent).collect(),
            entries,
            rows: rows.map(Rows::new),
            withdrawn: Vec::new(),
            repeated_names,
            readiness,
        }
    }

    /// Takes over the routes of `previous` that this table lacks and that are still `wanted`.
    pub(super) fn keep_withdrawn(&mut self, previous: &Self, wanted: impl Fn(&Route) -> bool) {
        let lacks = |old: &Route| {
            let mut rows = self.rows[old.operation as usize].near(&old.target);
            !rows.any(|row| row.route.target.covers(&old.target))
        };
        let old = previous.rows().chain(&previous.withdrawn);
        let mut kept: Vec<_> = old
            .filter(|old| lacks(&old.route) && wanted(&old.route))
            .cloned()
            .collect();
        kept.sort_by_key(|row| Reverse(row.route.target.exactness()));
        self.withdrawn = kept;
    }

    /// The routes that are answered only until Karmada has stopped calling for them.
    pub fn withdrawn(&self) -> impl Iterator<Item = &Row> {
        self.withdrawn.iter()
    }

    /// Whether every source has loaded its first plugins or failed to, and none is unfit.
    pub fn is_ready(&self) -> bool {
        self.readiness == Readiness::Ready
    }

    /// That of the source that is least ready.
    pub fn readiness(&self) -> &Readiness {
        &self.readiness
    }

    /// Whether some source has yet to load its first plugins.
    pub fn is_starting(&self) -> bool {
        self.readiness == Readiness::Loading
    }

    /// The plugins whose latest version is loading, or has failed to.
    pub fn absent(&self) -> impl Iterator<Item = &Entry> {
        self.absent.iter().map(|&index| &self.entries[index])
    }

    /// Every declared plugin.
    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    /// Every route, those that lost a tie included.
    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().flat_map(|rows| &rows.all)
    }

    /// Each plugin that loses something to another, with what it loses.
    pub fn conflicts(&self) -> BTreeSet<(String, String)> {
        let ties = self.rows().filter_map(
            |Row {
                 plugin,
                 route,
                 lost_to,
             }| {
                let (operation, target, winner) =
                    (route.operation, &route.target, lost_to.as_ref()?);
                let loss = format!(
                    "it lost a tie for {operation} of {target} to {winner}, whose name comes first"
                );
                Some((plugin.name.to_string(), loss))
            },
        );
        ties.chain(self.repeated_names.iter().cloned()).collect()
    }

    /// Whether any plugin has dependencies in other namespaces delivered.
    pub fn delivers(&self) -> bool {
        let mut rows = self.rows().chain(&self.withdrawn);
        rows.any(|row| row.plugin.additions().delivers)
    }

    /// The plugins that answer a call, in the order in which they run. There is at least one.
    pub fn route(&self, kind: &Target, operation: Operation) -> Result<Vec<&Row>, Unrouted> {
        if self.is_starting() {
            return Err(Unrouted::Starting);
        }
        let mut rows = matching(self.rows[operation as usize].near(kind), kind, operation);
        for entry in self.absent() {
            absence::allows(entry, kind, operation, &rows)?;
        }
        if rows.is_empty() {
            rows = matching(self.withdrawn(), kind, operation);
        }
        match rows.is_empty() {
            true => Err(Unrouted::Unserved),
            false => Ok(rows),
        }
    }
}

fn matching<'a>(
    rows: impl Iterator<Item = &'a Row>,
    kind: &Target,
    operation: Operation,
) -> Vec<&'a Row> {
    let rows = rows.filter(|row| row.route.operation == operation && row.route.target.covers(kind));
    let most = if operation.composes() { usize::MAX } else { 1 };
    let mut rows: Vec<_> = rows.take(most).collect();
    // The sort is stable, so each plugin keeps its most exact route.
    rows.sort_by_key(|row| &row.plugin.name);
    rows.dedup_by_key(|row| &row.plugin.name);
    rows
}

/// Of several plugins with one name, the one that was serving goes on, or else the first.
fn disown_repeated_names(entries: &mut [Entry], previous: &Table) -> BTreeSet<(String, String)> {
    let mut disowned = BTreeSet::new();
    let mut owners = HashMap::<String, String>::new();
    let served: HashSet<_> = (previous.entries.iter())
        .filter(|old| old.serving.is_some() && !previous.is_starting())
        .map(|old| (&old.name, &old.origin))
        .collect();
    let was_serving = |entry: &&Entry| served.contains(&(&entry.name, &entry.origin));
    let serving = || entries.iter().filter(|entry| entry.serving.is_some());
    for entry in serving().filter(was_serving).chain(serving()) {
        owners
            .entry(entry.name.clone())
            .or_insert_with(|| entry.origin.clone());
    }
    for entry in entries.iter_mut().filter(|entry| entry.serving.is_some()) {
        let owner = &owners[&entry.name];
        if *owner != entry.origin {
            entry.claims = Claims::default();
            let missed = (entry.serving.take()).filter(|it| it.derivation().is_none());
            for route in missed.iter().flat_map(|it| &it.routes) {
                entry.claims.add(route.target.clone(), route.operation);
            }
            let cause = format!("{owner} already declares a plugin of this name");
            disowned.insert((entry.name.clone(), format!("{}: {cause}", entry.origin)));
            entry.state = State::Failed(cause);
        }
    }
    disowned
}
