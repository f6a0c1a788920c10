//! Builds documents from the parser's events, with kubectl's scalars and merges, within a budget.
//!
//! A message gives a place and at most a key. A value could be a Secret's data.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::{Map, Value};
use serde_saphyr::granit_parser::{Event, Marker, Parser, ScalarStyle, StrInput, Tag, options};
use wasmada_values::MAX_DEPTH;

use super::scalar::Scalar;

const MAX_VALUES: usize = 4_000_000;
const MAX_COPIED_VALUES: usize = 1_000_000;
const MAX_COPIED_BYTES: usize = 64 << 20;

/// What a file has used. Its documents share this, or many small ones could expand without bound.
#[derive(Default)]
pub(super) struct Spent {
    values: usize,
    anchored: Copied,
    aliased: Copied,
}

#[derive(Default)]
struct Copied {
    values: usize,
    bytes: usize,
}

impl Copied {
    /// Pays for a copy of a value that is to lie `depth` deep, before the copy is made.
    fn charge(&mut self, value: &Value, depth: usize) -> Result<()> {
        self.values += 1;
        match value {
            Value::String(text) => self.bytes += text.len(),
            Value::Array(items) => {
                let depth = below(depth)?;
                items.iter().try_for_each(|item| self.charge(item, depth))?;
            }
            Value::Object(map) => {
                let depth = below(depth)?;
                self.bytes += map.keys().map(String::len).sum::<usize>();
                map.values().try_for_each(|item| self.charge(item, depth))?;
            }
            _ => {}
        }
        ensure!(
            self.values <= MAX_COPIED_VALUES && self.bytes <= MAX_COPIED_BYTES,
            "the file's anchors and aliases expand to more than a million values or 64 MiB"
        );
        Ok(())
    }
}

fn below(depth: usize) -> Result<usize> {
    ensure!(depth < MAX_DEPTH, "it nests deeper than {MAX_DEPTH}");
    Ok(depth + 1)
}

/// The documents in a part of a file.
pub(super) fn documents(text: &str, lines_before: usize, spent: &mut Spent) -> Result<Vec<Value>> {
    let options = options! {
        emit_comments: false,
        flow_nesting_limit: MAX_DEPTH + 1,
        block_nesting_limit: MAX_DEPTH + 1,
    };
    let mut builder = Builder {
        parser: Parser::new_from_str_with_options(text, options),
        place: Marker::default(),
        anchors: HashMap::new(),
        spent,
    };
    builder.documents().map_err(|error| {
        let (line, column) = (lines_before + builder.place.line(), builder.place.col() + 1);
        // Text that was copied from a web page looks right, and is not.
        let mut above = text.lines().take(builder.place.line());
        let hint = match above.any(|line| line.starts_with('\u{a0}') || line.contains(":\u{a0}")) {
            true => "; there is a no-break space (U+00A0) here or above",
            false => "",
        };
        anyhow!("line {line}, column {column}: {error}{hint}")
    })
}

struct Builder<'a> {
    parser: Parser<'a, StrInput<'a>>,
    /// Where the last event, or the parser's error, is.
    place: Marker,
    anchors: HashMap<usize, Value>,
    spent: &'a mut Spent,
}

impl<'a> Builder<'a> {
    fn next(&mut self) -> Result<Event<'a>> {
        match self.parser.next().context("the text ends too soon")? {
            Ok((event, span)) => {
                self.place = span.start;
                Ok(event)
            }
            Err(error) => {
                self.place = *error.marker();
                bail!(error.info())
            }
        }
    }

    fn documents(&mut self) -> Result<Vec<Value>> {
        let mut documents = Vec::new();
        loop {
            match self.next()? {
                Event::StreamEnd { .. } => return Ok(documents),
                event if event.is_node() => documents.push(self.value(event, 0)?),
                _ => {}
            }
        }
    }

    /// The value that starts with an event.
    fn value(&mut self, event: Event, depth: usize) -> Result<Value> {
        self.spent.values += 1;
        ensure!(
            self.spent.values <= MAX_VALUES,
            "the file has more than 4 million values"
        );
        let value = match &event {
            Event::Scalar {
                value, style, tag, ..
            } => scalar(value, *style, tag.as_deref())?.into_value()?,
            Event::SequenceStart { .. } => self.list(below(depth)?)?,
            Event::MappingStart { .. } => self.map(below(depth)?)?,
            Event::Alias { anchor_id, .. } => {
                let value = self.anchors.get(anchor_id);
                let value = value.context("an alias is inside its own anchor")?;
                self.spent.aliased.charge(value, depth)?;
                value.clone()
            }
            _ => bail!("a value is missing"),
        };
        if let Some(anchor) = event.anchor_id() {
            self.spent.anchored.charge(&value, depth)?;
            self.anchors.insert(anchor, value.clone());
        }
        Ok(value)
    }

    fn list(&mut self, depth: usize) -> Result<Value> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                Event::SequenceEnd { .. } => return Ok(items.into()),
                event => items.push(self.value(event, depth)?),
            }
        }
    }

    fn map(&mut self, depth: usize) -> Result<Value> {
        let (mut map, mut written) = (Map::new(), HashSet::new());
        loop {
            let key = match self.next()? {
                Event::MappingEnd { .. } => return Ok(map.into()),
                event if is_merge(&event) => None,
                event => Some(self.key(event, depth, &mut written)?),
            };
            let event = self.next()?;
            match (key, self.value(event, depth)?) {
                (Some(key), value) => _ = map.insert(key, value),
                (None, value) => merge(value, &mut map)?,
            }
        }
    }

    /// Of two spellings of a key, such as `on` and `yes`, the later wins. The same one is a mistake.
    fn key(&mut self, event: Event, depth: usize, written: &mut HashSet<String>) -> Result<String> {
        let (spelling, key) = match &event {
            Event::Scalar {
                value, style, tag, ..
            } => {
                let key = scalar(value, *style, tag.as_deref())?.into_key()?;
                let spelling = value.to_string();
                if event.anchor_id().is_some() {
                    self.value(event, depth)?;
                }
                (spelling, key)
            }
            _ => match self.value(event, depth)? {
                Value::String(text) => (text.clone(), text),
                Value::Array(_) | Value::Object(_) => bail!("a key is a list or a map"),
                other => (
                    other.to_string(),
                    Scalar::plain(&other.to_string()).into_key()?,
                ),
            },
        };
        ensure!(
            written.insert(spelling.clone()),
            "duplicate key `{spelling:.253}`"
        );
        Ok(key)
    }
}

fn scalar(text: &str, style: ScalarStyle, tag: Option<&Tag>) -> Result<Scalar> {
    match tag {
        Some(tag) => Scalar::tagged(&standard_name(tag), text),
        None if matches!(style, ScalarStyle::Plain { .. }) => Ok(Scalar::plain(text)),
        None => Ok(Scalar::Text(text.into())),
    }
}

/// `int` of `!!int`, and nothing of a tag that is not YAML's own.
fn standard_name(tag: &Tag) -> String {
    let name = tag.suffix_in_namespace("tag:yaml.org,2002:");
    name.unwrap_or_default().into_owned()
}

fn is_merge(key: &Event) -> bool {
    match (key.scalar(), key.tag()) {
        (Some(("<<", _)), Some(tag)) => standard_name(tag) == "merge",
        (Some(("<<", style)), None) => matches!(style, ScalarStyle::Plain { .. }),
        _ => false,
    }
}

/// For kubectl `<<` overwrites the keys above it, though not for YAML. Of a list, the first wins.
fn merge(from: Value, into: &mut Map<String, Value>) -> Result<()> {
    match from {
        Value::Null => {}
        Value::Object(map) => into.extend(map),
        Value::Array(maps) => maps
            .into_iter()
            .rev()
            .try_for_each(|map| merge(map, into))?,
        _ => bail!("`<<` takes a map or a list of maps"),
    }
    Ok(())
}
