//! Writes outputs into a case file, and leaves the rest of it as its author wrote it.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use wasmada_core::yaml;

use super::Outputs;
use super::judge::EXCLUDE;

/// A file's text with new outputs for the cases that start at these lines.
pub fn rewrite(text: &str, outputs: &BTreeMap<usize, Outputs>) -> Result<String> {
    let (mark, text) = text.split_at(text.len() - text.trim_start_matches('\u{feff}').len());
    let mut rewritten = mark.to_owned();
    for (lines_before, part) in yaml::parts(text) {
        let line = lines_before + 1;
        match outputs.get(&line) {
            None => rewritten += part,
            Some(outputs) => {
                rewritten += &with_outputs(part, outputs)
                    .with_context(|| format!("cannot record the case at line {line}"))?;
            }
        }
    }
    Ok(rewritten)
}

fn with_outputs(part: &str, outputs: &Outputs) -> Result<String> {
    let mut case = only_document(part).context("it is not a document of its own")?;
    ensure!(case.get("operation").is_some(), "it is not a case");
    let mut outputs = Value::from(outputs.clone());
    keep_marks(&case["output"], &mut outputs);
    let block = yaml::write(&json!({"output": outputs}));
    case["output"] = outputs;

    let ending = if part.contains("\r\n") { "\r\n" } else { "\n" };
    let rewritten = match part.trim_start().starts_with('{') {
        true => format!("{case:#}\n").replace('\n', ending),
        false => {
            let (before, after) = around_output(part);
            let ended = before.is_empty() || before.ends_with('\n');
            let gap = if ended { "" } else { ending };
            [before, gap, &block.replace('\n', ending), after].concat()
        }
    };
    ensure!(
        only_document(&rewritten) == Some(case),
        "its layout does not allow it; write its keys in block style at the margin, with no \
         anchor in `output`"
    );
    Ok(rewritten)
}

fn only_document(text: &str) -> Option<Value> {
    let [document] = yaml::documents(text).try_into().ok()?;
    document.ok()
}

/// The text before the `output` entry and after it, or around where one would go.
fn around_output(part: &str) -> (&str, &str) {
    let (mut start, mut end, mut at) = (None, 0, 0);
    for line in part.split_inclusive('\n') {
        // Blank lines and comments after the entry belong to what follows.
        let is_content = !line.trim().is_empty() && !line.starts_with('#');
        if start.is_some() && is_content && !line.starts_with(' ') || line.trim_end() == "..." {
            break;
        }
        if line.starts_with("output:") {
            start = Some(at);
        }
        at += line.len();
        if is_content {
            end = at;
        }
    }
    (&part[..start.unwrap_or(end)], &part[end..])
}

fn keep_marks(old: &Value, new: &mut Value) {
    match new {
        _ if old == EXCLUDE => *new = EXCLUDE.into(),
        Value::Object(map) => (map.iter_mut()).for_each(|(key, new)| keep_marks(&old[key], new)),
        Value::Array(items) => {
            (items.iter_mut().enumerate()).for_each(|(index, new)| keep_marks(&old[index], new));
        }
        _ => {}
    }
}
