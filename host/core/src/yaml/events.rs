//! What a YAML parser finds, in order.

use super::mistake::{Mistake, Place};

pub(super) trait Events {
    fn next(&mut self) -> Result<Event, Mistake>;
}

pub(super) struct Event {
    pub kind: Kind,
    pub anchor: Option<String>,
    pub place: Place,
}

pub(super) enum Kind {
    Scalar {
        text: String,
        tag: Option<String>,
        is_plain: bool,
    },
    Alias(String),
    List,
    Map,
    /// Of a list or a map.
    End,
    /// The start of the text, or either end of a document.
    Boundary,
    TextEnd,
}
