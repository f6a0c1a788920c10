//! JSON that is parsed where it is read.
//!
//! A map or list starts as a slice of the source text. The first look inside
//! finds its children, which are slices in turn. A change discards the slice of
//! each container on the way to it, and writing copies the slices that remain.

mod array;
mod convert;
mod number;
mod object;
mod scan;
mod skip;
mod text;
mod write;

use std::borrow::Cow;
use std::str::FromStr;

pub use array::Array;
pub use number::Number;
pub use object::Object;
pub use scan::{MAX_DEPTH, MAX_WIDTH};
pub use text::Text;
pub use write::write_string;

use crate::field::name_of;
use crate::path::{BAD_BRACKETS, index, is_bracketed};
use crate::{Error, Field, Path, Result, bail};

/// A JSON value. Numbers are equal by exact value, and maps in any order.
#[derive(Clone, Default, PartialEq, Eq)]
pub enum Json {
    #[default]
    Null,
    Bool(bool),
    Number(Number),
    String(Text),
    Array(Array),
    Object(Object),
}

impl Json {
    /// Checks all of `text`, and builds only the top of the tree.
    pub fn parse(text: impl Into<String>) -> Result<Self> {
        Self::parse_levels(text, 1)
    }

    /// Like [`parse`](Self::parse), and builds this many levels of maps in the same pass, with
    /// the lists between them.
    pub fn parse_levels(text: impl Into<String>, levels: usize) -> Result<Self> {
        scan::document(&Text::from(text.into()), levels)
    }

    /// Wraps text that is known to be well formed, without reading it.
    /// If it is not, reading it later gives wrong values or panics.
    pub fn trusted(text: String) -> Self {
        scan::checked_value(Text::from(text).trimmed())
    }

    /// The value at a path, which need not exist.
    pub fn at(&self, path: impl Path) -> Field<'_> {
        Field::new(self).at(path)
    }

    /// Puts a value at a path, and makes the maps that lead to it.
    /// Fails if something other than a map or null is in the way, or if an item is missing.
    pub fn set(&mut self, path: impl Path, value: impl Into<Json>) -> Result<()> {
        let mut node = self;
        for (depth, key) in path.keys().enumerate() {
            if is_bracketed(&path, key) {
                let Some(at) = index(key) else {
                    bail!("the hook {BAD_BRACKETS}");
                };
                let Some(item) = node.as_array_mut().and_then(|list| list.get_mut(at)) else {
                    bail!("{} has no item {at}", name_of(&path, depth));
                };
                node = item;
                continue;
            }
            if matches!(node, Json::Null) {
                *node = Object::new().into();
            }
            let found = node.type_name();
            let Json::Object(object) = node else {
                bail!("{} is {found}, not a map", name_of(&path, depth));
            };
            node = object.entry(key);
        }
        *node = value.into();
        Ok(())
    }

    /// The value at a path, to change in place.
    pub fn get_mut(&mut self, path: impl Path) -> Option<&mut Json> {
        path.keys()
            .try_fold(self, |node, key| node.child(&path, key))
    }

    /// Takes out the value at a path.
    pub fn remove(&mut self, path: impl Path) -> Option<Json> {
        let keys: Vec<_> = path.keys().collect();
        let (last, way) = keys.split_last()?;
        let parent = way
            .iter()
            .try_fold(self, |node, key| node.child(&path, key))?;
        if !is_bracketed(&path, last) {
            return parent.as_object_mut()?.remove(last);
        }
        let (list, at) = (parent.as_array_mut()?, index(last)?);
        (at < list.len()).then(|| list.remove(at))
    }

    fn child(&mut self, path: &impl Path, key: &str) -> Option<&mut Json> {
        match is_bracketed(path, key) {
            true => self.as_array_mut()?.get_mut(index(key)?),
            false => self.as_object_mut()?.get_mut(key),
        }
    }

    /// The text of a string.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Json::String(text) => Some(text),
            _ => None,
        }
    }

    /// The items of a list.
    pub fn as_array(&self) -> Option<&[Json]> {
        match self {
            Json::Array(array) => Some(array),
            _ => None,
        }
    }

    /// The items of a list, to change.
    pub fn as_array_mut(&mut self) -> Option<&mut Vec<Json>> {
        match self {
            Json::Array(array) => Some(array.items_mut()),
            _ => None,
        }
    }

    /// A map.
    pub fn as_object(&self) -> Option<&Object> {
        match self {
            Json::Object(object) => Some(object),
            _ => None,
        }
    }

    /// A map, to change.
    pub fn as_object_mut(&mut self) -> Option<&mut Object> {
        match self {
            Json::Object(object) => Some(object),
            _ => None,
        }
    }

    /// The type as a message names it: "a string".
    pub fn type_name(&self) -> &'static str {
        match self {
            Json::Null => "null",
            Json::Bool(_) => "a boolean",
            Json::Number(_) => "a number",
            Json::String(_) => "a string",
            Json::Array(_) => "a list",
            Json::Object(_) => "a map",
        }
    }

    /// The source text of a map or list that has not been changed.
    pub fn source(&self) -> Option<&str> {
        match self {
            Json::Array(array) => array.source.as_deref(),
            Json::Object(object) => object.source.as_deref(),
            _ => None,
        }
    }

    /// The value as JSON text, borrowed if it has not been changed.
    pub fn text(&self) -> Cow<'_, str> {
        if let Some(source) = self.source() {
            return source.into();
        }
        let mut text = String::new();
        self.write(&mut text);
        text.into()
    }

    /// Finds the way down to `wanted`, by address, among the parts that are built.
    pub(crate) fn locate(&self, wanted: &Json) -> Option<String> {
        if std::ptr::eq(self, wanted) {
            return Some(String::new());
        }
        match self {
            Json::Array(array) => {
                let mut items = array.items.get()?.iter().enumerate();
                items.find_map(|(index, item)| Some(format!("[{index}]{}", item.locate(wanted)?)))
            }
            Json::Object(object) => object.entries.get()?.iter().find_map(|(key, value)| {
                let rest = value.locate(wanted)?;
                Some(crate::field::step(key) + &rest)
            }),
            _ => None,
        }
    }
}

impl FromStr for Json {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text)
    }
}

/// Makes a map: `object! { "replicas" => 3, "phase" => "Running" }`.
#[macro_export]
macro_rules! object {
    ($($key:expr => $value:expr),* $(,)?) => {
        $crate::Json::Object($crate::Object::from_iter::<[($crate::Text, $crate::Json); _]>(
            [$(($key.into(), $value.into())),*],
        ))
    };
}
