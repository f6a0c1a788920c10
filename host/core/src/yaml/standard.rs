//! YAML 1.2, which has forms that libyaml refuses, such as `{port: :8080}`.

use serde_saphyr::granit_parser::{self as granit, Marker, ScalarStyle, StrInput, options};
use wasmada_values::MAX_DEPTH;

use super::events::{Event, Events, Kind};
use super::mistake::{Mistake, Place};

pub(super) struct Parser<'a>(granit::Parser<'a, StrInput<'a>>);

impl<'a> Parser<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let options = options! {
            emit_comments: false,
            flow_nesting_limit: MAX_DEPTH + 1,
            block_nesting_limit: MAX_DEPTH + 1,
        };
        Self(granit::Parser::new_from_str_with_options(text, options))
    }
}

impl Events for Parser<'_> {
    fn next(&mut self) -> Result<Event, Mistake> {
        let next = self.0.next();
        let next = next.ok_or_else(|| Place::default().has("the text ends too soon"))?;
        let (event, span) = next.map_err(|error| place(*error.marker()).has(error.info()))?;
        let anchor = event.anchor_id().map(|id| id.to_string());
        let kind = match event {
            granit::Event::Scalar {
                value, style, tag, ..
            } => Kind::Scalar {
                text: value.into(),
                tag: tag.map(|tag| [tag.handle(), tag.suffix()].concat()),
                is_plain: matches!(style, ScalarStyle::Plain { .. }),
            },
            granit::Event::Alias { anchor_id, .. } => Kind::Alias(anchor_id.to_string()),
            granit::Event::SequenceStart { .. } => Kind::List,
            granit::Event::MappingStart { .. } => Kind::Map,
            granit::Event::SequenceEnd { .. } | granit::Event::MappingEnd { .. } => Kind::End,
            granit::Event::StreamEnd { .. } => Kind::TextEnd,
            _ => Kind::Boundary,
        };
        Ok(Event {
            kind,
            anchor,
            place: place(span.start),
        })
    }
}

fn place(marker: Marker) -> Place {
    Place {
        line: marker.line(),
        column: marker.col() + 1,
    }
}
