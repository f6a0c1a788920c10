//! What the commands print. Colour is dropped unless a terminal is there to show it.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, Write};
use std::time::Duration;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use serde::Serialize;
use serde_json::Value;
use similar::{ChangeTag, TextDiff};
use wasmada_core::yaml;
use wasmada_inspect::cases::judge::Difference;

pub(crate) const GOOD: Style = AnsiColor::Green.on_default();
pub(crate) const BAD: Style = AnsiColor::Red.on_default();
pub(crate) const NOTE: Style = AnsiColor::Yellow.on_default();
pub(crate) const HEADING: Style = Style::new().bold();
const FAINT: Style = AnsiColor::Cyan.on_default();

/// More of a difference's places than this are left to its diff.
const MAX_PLACES: usize = 8;

/// For whom a report is.
#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub(crate) enum Format {
    #[default]
    Text,
    Json,
}

/// Prints a report for a program, without holding its text.
pub(crate) fn json(report: &impl Serialize) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    let written = serde_json::to_writer_pretty(&mut out, report).map_err(io::Error::from);
    tolerate_closing(written)?;
    write(out, "\n")
}

/// Prints what a program may read, byte for byte.
pub(crate) fn data(text: &str) -> Result<()> {
    write(io::stdout().lock(), text)
}

/// Prints a line for a person.
pub(crate) fn say(line: impl Display) -> Result<()> {
    write(anstream::stdout().lock(), &format!("{line}\n"))
}

pub(crate) fn error(message: impl Display) {
    aside(BAD, "error", message);
}

pub(crate) fn warning(message: impl Display) {
    aside(NOTE, "warning", message);
}

/// Prints a remark that is no part of the result.
pub(crate) fn note(message: impl Display) {
    _ = writeln!(io::stderr(), "{}", inert(&message.to_string()));
}

fn aside(style: Style, label: &str, message: impl Display) {
    let message = inert(&format!("{message:#}"));
    _ = writeln!(anstream::stderr(), "{style}{label}:{style:#} {message}");
}

fn write(mut out: impl Write, text: &str) -> Result<()> {
    tolerate_closing(out.write_all(text.as_bytes()).and_then(|()| out.flush()))
}

/// A reader that has seen enough is no error. The command goes on, so its exit code still holds.
fn tolerate_closing(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// Text from a file or a plugin, made unable to drive a terminal.
pub(crate) fn inert(text: &str) -> String {
    let mut out = String::new();
    for c in text.chars() {
        match c.is_control() && !matches!(c, '\n' | '\t') {
            true => out.extend(c.escape_default()),
            false => out.push(c),
        }
    }
    out
}

/// Prints each line of a text below a heading.
pub(crate) fn indented(text: &str) -> Result<()> {
    text.lines().try_for_each(|line| say(format!("    {line}")))
}

/// Prints some remarks under a heading, if there are any.
pub(crate) fn section<'a>(
    style: Style,
    heading: &str,
    remarks: impl IntoIterator<Item = &'a String>,
) -> Result<()> {
    for (index, remark) in remarks.into_iter().enumerate() {
        if index == 0 {
            say(format!("\n{style}{heading}:{style:#}"))?;
        }
        indented(&inert(remark))?;
    }
    Ok(())
}

/// Prints rows in columns, if there are any.
pub(crate) fn table(heads: &[&str], rows: Vec<Vec<String>>) -> Result<()> {
    if rows.is_empty() {
        return Ok(());
    }
    let heads: Vec<_> = heads.iter().map(|head| head.to_string()).collect();
    let width = |column: usize| {
        let cells = rows.iter().chain([&heads]).map(|row| &row[column]);
        cells.map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<_> = (0..heads.len()).map(width).collect();
    let line = |row: &[String]| {
        let cells = row.iter().zip(&widths);
        let padded =
            cells.map(|(cell, width)| cell.clone() + &" ".repeat(width + 2 - cell.chars().count()));
        inert(padded.collect::<String>().trim_end())
    };
    say(format!("{HEADING}{}{HEADING:#}", line(&heads)))?;
    rows.iter().try_for_each(|row| say(line(row)))
}

/// A number of things: `1 case`, `2 cases`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A unified diff of two values as YAML, which is empty if they read the same.
pub(crate) fn diff(names: [&str; 2], left: &Value, right: &Value) -> String {
    let (left, right) = (yaml::write(left), yaml::write(right));
    let mut config = TextDiff::configure();
    let diff = (config.timeout(Duration::from_secs(2))).diff_lines(&left, &right);
    let mut out = String::new();
    for hunk in diff.unified_diff().iter_hunks() {
        if out.is_empty() {
            let [left, right] = names;
            out += &format!("{BAD}--- {left}{BAD:#}\n{GOOD}+++ {right}{GOOD:#}\n");
        }
        out += &format!("{FAINT}{}{FAINT:#}\n", hunk.header());
        for change in hunk.iter_changes() {
            let style = match change.tag() {
                ChangeTag::Delete => BAD,
                ChangeTag::Insert => GOOD,
                ChangeTag::Equal => Style::new(),
            };
            let line = change.value().trim_end_matches('\n');
            out += &format!("{style}{}{line}{style:#}\n", change.tag());
        }
    }
    out
}

/// From one value to another: `1 → 2`.
pub(crate) fn change(now: Option<&Value>, then: Option<&Value>) -> String {
    format!("{} → {}", brief(now, 120), brief(then, 120))
}

fn brief(value: Option<&Value>, width: usize) -> String {
    match value.map(Value::to_string) {
        None => "nothing".into(),
        Some(text) if text.chars().count() > width => format!("{text:.0$}…", width - 1),
        Some(text) => text,
    }
}

/// Each place at which two outputs differ, and then their diff.
pub(crate) fn difference(names: [&str; 2], difference: &Difference) -> String {
    let brief = |value: &Option<Value>| brief(value.as_ref(), 60);
    let [left, right] = names;
    let mut out = String::new();
    for place in difference.places.iter().take(MAX_PLACES) {
        let (path, ours, theirs) = (&place.path, brief(&place.left), brief(&place.right));
        out += &inert(&format!("{path}: {left} {ours}, {right} {theirs}\n"));
    }
    if difference.places.len() > MAX_PLACES {
        out += &format!("and {} more\n", difference.places.len() - MAX_PLACES);
    }
    out + &diff(names, &difference.left, &difference.right)
}
