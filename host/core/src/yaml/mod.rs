//! Reads YAML and JSON files as kubectl reads them, and writes YAML that it reads back exactly.

mod scalar;
mod tree;
mod write;

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use serde_json::Value;
pub use write::write;

/// The largest file of text.
pub const MAX_FILE: u64 = 16 << 20;

/// Reads a file of text, up to [`MAX_FILE`].
pub fn read_file(path: &Path) -> Result<String> {
    read(File::open(path)?)
}

/// Reads text, up to [`MAX_FILE`].
pub fn read(from: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    from.take(MAX_FILE + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= MAX_FILE,
        "the file is larger than 16 MiB"
    );
    // Without its mark, UTF-16 can pass for UTF-8 with a zero beside each letter.
    if let [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=255, 0, _, 0, ..] | [0, 1..=255, 0, _, ..] =
        bytes[..]
    {
        bail!("the file is UTF-16, not UTF-8 text; save it as UTF-8");
    }
    String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        let line = valid.split(|byte| *byte == b'\n').count();
        anyhow!("the file is not UTF-8 text at line {line}; save it as UTF-8")
    })
}

/// The documents in a text, each by itself, so that a mistake in one spoils no other.
/// Empty ones are left out, and a `List` gives its items.
pub fn documents(text: &str) -> Vec<Result<Value>> {
    let placed = placed_documents(text).into_iter();
    placed.map(|(_, document)| document).collect()
}

/// The same, each with the line at which it starts.
pub fn placed_documents(text: &str) -> Vec<(usize, Result<Value>)> {
    let (mut documents, mut spent) = (Vec::new(), tree::Spent::default());
    for (lines_before, part) in parts(text) {
        let line = lines_before + 1;
        match tree::documents(&unmarked(part), lines_before, &mut spent) {
            Ok(values) => {
                let values = values.into_iter().flat_map(unlisted);
                documents.extend(values.map(|value| (line, Ok(value))));
            }
            Err(error) => documents.push((line, Err(error))),
        }
    }
    documents
}

/// Converts a document to a type, with errors that say where in it they are.
pub fn convert<T: DeserializeOwned>(document: &Value) -> Result<T> {
    serde_path_to_error::deserialize(document).map_err(|error| anyhow!("{error}"))
}

/// Cuts before each line that starts a document. Each part comes with the number of lines before it.
pub fn parts(text: &str) -> Vec<(usize, &str)> {
    let (mut parts, mut start, mut end) = (Vec::new(), (0, 0), 0);
    let mut only_directives = true;
    for (number, line) in text.split_inclusive('\n').enumerate() {
        let bare = line.trim_start_matches('\u{feff}');
        let marker = bare
            .strip_prefix("---")
            .is_some_and(|rest| !rest.starts_with(|c: char| !c.is_whitespace()));
        if marker && !only_directives {
            parts.push((start.0, &text[start.1..end]));
            start = (number, end);
        }
        only_directives &= bare.trim().is_empty() || bare.starts_with(['%', '#']);
        end += line.len();
    }
    parts.push((start.0, &text[start.1..]));
    parts
}

/// Files that were joined with `---` between them each keep their byte order mark.
fn unmarked(part: &str) -> Cow<'_, str> {
    let part = part.trim_start_matches('\u{feff}');
    match part.split_once('\n') {
        Some((first, rest)) if first.trim_end() == "---" && rest.starts_with('\u{feff}') => {
            [first, "\n", rest.trim_start_matches('\u{feff}')]
                .concat()
                .into()
        }
        _ => part.into(),
    }
}

fn unlisted(mut document: Value) -> Vec<Value> {
    let is_list = document["kind"]
        .as_str()
        .is_some_and(|kind| kind.ends_with("List"));
    if document.is_null() {
        return Vec::new();
    }
    match document.get_mut("items") {
        Some(Value::Array(items)) if is_list => std::mem::take(items),
        _ => vec![document],
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn all(text: &str) -> Vec<Value> {
        documents(text).into_iter().map(Result::unwrap).collect()
    }

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let clean = "a: &x {mode: 0644}\nb: *x\n---\nc: |\n  text\n  --- more\n";
        let expected = [
            json!({"a": {"mode": 420}, "b": {"mode": 420}}),
            json!({"c": "text\n--- more\n"}),
        ];
        assert_eq!(all(clean), expected);
        assert_eq!(
            all(&format!("\u{feff}{}", clean.replace('\n', "\r\n"))),
            expected
        );
        assert_eq!(
            all(&format!(
                "%YAML 1.1\n# top\n---\n{clean}---\n# empty\n--- # too\n"
            )),
            expected
        );
    }

    #[test]
    fn a_whole_number_is_an_integer_however_it_is_written() {
        assert_eq!(
            all("a: [3.0, 1e3, -0.0, 0.5]"),
            [json!({"a": [3, 1000, 0, 0.5]})]
        );
    }

    #[test]
    fn a_list_gives_its_items() {
        assert_eq!(
            all(r#"{"kind": "List", "items": [{"a": 1}, {"b": 2}]}"#),
            [json!({"a": 1}), json!({"b": 2})]
        );
    }

    #[test]
    fn a_mistake_spoils_one_document_and_is_placed_in_the_file() {
        let found = documents("a: 1\n---\nb: 1\nb: 2\n---\nc: 3\n");
        let message = found[1].as_ref().unwrap_err().to_string();
        assert!(message.contains("line 4"), "{message}");
        assert_eq!(found[2].as_ref().unwrap(), &json!({"c": 3}));
    }
}
