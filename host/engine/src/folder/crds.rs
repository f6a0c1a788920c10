//! The CRDs among a file's documents.
//!
//! A folder may hold hundreds of megabytes of them, of which plugins need a few. So a CRD is
//! known by its outline, and is read again from its file when it is wanted.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use serde_json::Value;
use wasmada_core::target::Target;
use wasmada_core::yaml;
use wasmada_schema::crd;
use wasmada_schema::tree::Kinds;

/// A file, with its CRDs set apart.
pub(super) struct Sifted {
    /// The kinds that its CRDs define.
    pub defined: Vec<Target>,
    /// Its other documents, or why one cannot be read.
    pub documents: Vec<Result<Value, String>>,
    /// Text that holds those.
    pub text: String,
}

impl Sifted {
    pub(super) fn new(whole: &str) -> Self {
        let (mut defined, mut documents, mut text) = (Vec::new(), Vec::new(), String::new());
        let mut reader = yaml::Reader::default();
        for (lines_before, part) in yaml::parts(whole) {
            if let Some(kind) = skim(part) {
                defined.push(kind);
                continue;
            }
            text += part;
            for document in reader.documents(lines_before, part) {
                match document.as_ref().ok().and_then(crd::defined) {
                    Some(kind) => defined.push(kind),
                    None => documents.push(document.map_err(|error| format!("{error:#}"))),
                }
            }
        }
        if documents.is_empty() && !defined.is_empty() {
            text = String::new();
        }
        Self {
            defined,
            documents,
            text,
        }
    }
}

/// The kind that a part of a file defines, if its outline shows it to be one CRD and no more.
///
/// The outline has every line that is not indented, so a document that follows without a `---`
/// shows in it.
pub(super) fn skim(part: &str) -> Option<Target> {
    if !part.contains(crd::KIND) {
        return None;
    }
    let (mut outline, mut in_spec, mut is_kept) = (String::new(), false, false);
    let mut margin = None;
    for line in part.trim_start_matches('\u{feff}').split_inclusive('\n') {
        let deeper = |margin: &str| {
            line.strip_prefix(margin)
                .is_some_and(|it| it.starts_with(' '))
        };
        if !is_kept && margin.is_some_and(deeper) {
            continue;
        }
        let content = line.trim_ascii_start();
        if content.is_empty() || content.starts_with('#') {
            continue;
        }
        let indent = &line[..line.len() - content.len()];
        let key = content.split(':').next().unwrap_or_default();
        let key = key.trim_matches(['"', '\'']);
        if indent.is_empty() {
            (in_spec, is_kept, margin) = (key == "spec", false, None);
        } else if *margin.get_or_insert(indent) == indent {
            is_kept = in_spec && matches!(key, "group" | "names");
        }
        if is_kept || indent.is_empty() {
            outline += line;
        }
    }
    match &yaml::documents(&outline)[..] {
        [Ok(document)] => crd::defined(document),
        _ => None,
    }
}

/// The CRDs of a file that are wanted. One that cannot be read is logged, and passed over.
fn read(file: &Path, text: Result<String>, wanted: &BTreeSet<Target>) -> Vec<Value> {
    let passed_over = |error: &anyhow::Error| {
        let cause = format!("{error:#}");
        tracing::warn!(file = %file.display(), cause, "cannot read a CRD");
    };
    let text = text.inspect_err(passed_over).unwrap_or_default();
    let is_wanted = |kind: Target| crd::is_wanted(&kind, wanted);
    let (mut found, mut reader) = (Vec::new(), yaml::Reader::default());
    for (lines_before, part) in yaml::parts(&text) {
        let outlined = skim(part).map(is_wanted);
        if outlined == Some(false) || !part.contains(crd::KIND) {
            continue;
        }
        for document in reader.documents(lines_before, part) {
            match document {
                Ok(it) if crd::defined(&it).is_some_and(is_wanted) => found.push(it),
                Err(error) if outlined.is_some() => passed_over(&error),
                _ => {}
            }
        }
    }
    found
}

/// Their schemas.
pub(super) fn schemas(file: &Path, text: Result<String>, wanted: &BTreeSet<Target>) -> Kinds {
    let found = read(file, text, wanted).into_iter();
    found.flat_map(|it| crd::schemas(&it["spec"])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const CRD: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: things.example.io
spec:
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        type: object
        properties:
          group: {type: string}
# Between the fields.
  names:
    kind: Thing

    plural: things
  group: example.io
";

    #[test]
    fn a_crd_is_found_and_not_kept_however_it_was_saved() {
        let document = yaml::documents(CRD).remove(0).unwrap();
        let list = serde_json::json!({"kind": "List", "items": [document]});
        let windows = format!("\u{feff}# Top.\n---\n{CRD}").replace('\n', "\r\n");
        let thing = Target::new("example.io/*", "Thing");
        assert_eq!(skim(CRD).as_ref(), Some(&thing));
        assert_eq!(skim(&windows).as_ref(), Some(&thing));
        for text in [CRD, &windows, &format!("{document:#}"), &yaml::write(&list)] {
            let sifted = Sifted::new(text);
            assert_eq!(sifted.defined, std::slice::from_ref(&thing), "{text}");
            assert!(sifted.documents.is_empty() && sifted.text.is_empty());
            let found = read(Path::new("f"), Ok(text.into()), &[thing.clone()].into());
            assert_eq!(found, std::slice::from_ref(&document));
        }
    }

    #[test]
    fn what_stands_beside_a_crd_reads_as_it_would_without_skimming() {
        for text in [
            format!("{CRD}kind: InterpreterPlugin\n"),
            format!("{CRD}...\nkind: InterpreterPlugin\n"),
            format!("{CRD}---\na: 1\na: 2\n"),
            format!("a: 1\n---\n{CRD}---\n{CRD}---\nb: [\n---\n{CRD}---\nc: 1\nc: 2"),
        ] {
            let mut plain = yaml::documents(&text);
            plain.retain(|it| !it.as_ref().is_ok_and(|it| crd::defined(it).is_some()));
            let plain = plain.into_iter().map(|it| it.map_err(|it| it.to_string()));
            assert_eq!(Sifted::new(&text).documents, Vec::from_iter(plain));
        }
    }
}
