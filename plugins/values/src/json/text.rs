use std::fmt;
use std::ops::{Deref, Range};
use std::sync::Arc;

/// A string that shares its bytes with the document that it came from.
#[derive(Clone)]
pub struct Text {
    buffer: Arc<String>,
    range: Range<usize>,
}

impl Text {
    #[inline]
    pub(super) fn slice(&self, range: Range<usize>) -> Self {
        Self {
            buffer: self.buffer.clone(),
            range: self.range.start + range.start..self.range.start + range.end,
        }
    }

    pub(super) fn trimmed(&self) -> Self {
        let start = self.len() - self.trim_ascii_start().len();
        self.slice(start..start + self.trim_ascii().len())
    }

    /// Whether it has these bytes. Most keys differ in length, which is known without reading them.
    #[inline]
    pub(super) fn is(&self, bytes: &[u8]) -> bool {
        self.range.end - self.range.start == bytes.len() && same(self.bytes(), bytes)
    }

    /// The bytes, which are quicker to reach than the `str`.
    #[inline]
    pub(super) fn bytes(&self) -> &[u8] {
        &self.buffer.as_bytes()[self.range.clone()]
    }
}

/// Compares two of one length by words. A guest's `memcmp` goes by bytes.
#[inline]
fn same(left: &[u8], right: &[u8]) -> bool {
    let word = |bytes: &[u8; 8]| u64::from_ne_bytes(*bytes);
    match (left.last_chunk(), right.last_chunk()) {
        (Some(one), Some(other)) => {
            let mut pairs = left.as_chunks().0.iter().zip(right.as_chunks().0);
            word(one) == word(other) && pairs.all(|(one, other)| word(one) == word(other))
        }
        _ => left.iter().zip(right).all(|(one, other)| one == other),
    }
}

impl Deref for Text {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.buffer[self.range.clone()]
    }
}

impl From<String> for Text {
    fn from(text: String) -> Self {
        Self {
            range: 0..text.len(),
            buffer: Arc::new(text),
        }
    }
}

impl From<&str> for Text {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

impl PartialEq for Text {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        let (mine, theirs) = (self.bytes(), other.bytes());
        std::ptr::eq(mine, theirs) || mine == theirs
    }
}

impl Eq for Text {}

impl fmt::Display for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self)
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&**self, f)
    }
}
