//! Where the sources of schemas meet their readers.

use std::collections::BTreeSet;
use std::sync::Arc;

use tokio::sync::watch;
use wasmada_core::target::Target;
use wasmada_schema::native;
use wasmada_schema::tree::Kinds;

/// The schemas of a host. Its clones share them.
#[derive(Clone, Default)]
pub struct Schemas(watch::Sender<Known>);

/// All that its sources have found, at one moment.
#[derive(Clone, Default)]
pub struct Known(Vec<Arc<Found>>);

#[derive(Default, PartialEq)]
struct Found {
    sought: BTreeSet<Target>,
    kinds: Kinds,
}

/// One source's right to publish.
pub struct Publisher {
    schemas: Schemas,
    index: usize,
}

impl Schemas {
    /// Adds a source, which wins over those before it.
    pub fn add_source(&self) -> Publisher {
        let mut index = 0;
        self.0.send_modify(|known| {
            index = known.0.len();
            known.0.push(Arc::default());
        });
        let schemas = self.clone();
        Publisher { schemas, index }
    }

    pub fn known(&self) -> Known {
        self.0.borrow().clone()
    }

    /// Is told each time that a source has found something else.
    pub fn changes(&self) -> watch::Receiver<Known> {
        self.0.subscribe()
    }
}

impl Publisher {
    /// Replaces what this source has looked for, and what it has found.
    pub fn publish(&self, sought: BTreeSet<Target>, kinds: Kinds) {
        let found = Arc::new(Found { sought, kinds });
        self.schemas.0.send_if_modified(|known| {
            std::mem::replace(&mut known.0[self.index], found.clone()) != found
        });
    }
}

impl Known {
    /// Whether every source has looked for a target.
    pub fn is_settled(&self, target: &Target) -> bool {
        self.0.iter().all(|found| found.sought.contains(target))
    }

    /// Whether a source has a schema for a target, which is then not from our own copy.
    pub fn is_given(&self, target: &Target) -> bool {
        let mut kinds = self.0.iter().flat_map(|found| found.kinds.keys());
        kinds.any(|kind| target.covers(kind))
    }

    /// The schemas of the kinds that a target covers.
    pub fn of(&self, target: &Target) -> Kinds {
        let found = self.0.iter().flat_map(|found| &found.kinds);
        let covered = found.filter(|(kind, _)| target.covers(kind));
        let kinds: Kinds = (covered.map(|(kind, it)| (kind.clone(), it.clone()))).collect();
        match kinds.is_empty() {
            true => native::of(target),
            false => kinds,
        }
    }
}
