use std::ops::Deref;
use std::sync::OnceLock;

use super::{Json, Text, scan};

/// A JSON list. It reads as a slice.
#[derive(Clone, Default)]
pub struct Array {
    pub(super) source: Option<Text>,
    pub(super) items: OnceLock<Vec<Json>>,
}

impl Array {
    /// The items, to change.
    pub fn items_mut(&mut self) -> &mut Vec<Json> {
        self.items();
        self.source = None;
        self.items.get_mut().expect("the items were just built")
    }

    fn items(&self) -> &[Json] {
        self.items
            .get_or_init(|| self.source.as_ref().map(scan::items).unwrap_or_default())
    }
}

impl Deref for Array {
    type Target = [Json];

    fn deref(&self) -> &[Json] {
        self.items()
    }
}

impl From<Vec<Json>> for Array {
    fn from(items: Vec<Json>) -> Self {
        Self {
            source: None,
            items: items.into(),
        }
    }
}

impl PartialEq for Array {
    fn eq(&self, other: &Self) -> bool {
        (self.source.is_some() && self.source == other.source) || self.items() == other.items()
    }
}

impl Eq for Array {}
