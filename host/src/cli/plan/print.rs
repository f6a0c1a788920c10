//! A plan as text: the summary, and then the first objects of each group.

use std::collections::BTreeSet;

use anyhow::Result;
use wasmada_cluster::decode;
use wasmada_core::json::items;
use wasmada_inspect::plan::report::{Instance, Likeness, Report};

use crate::cli::screen::{self, BAD, GOOD, HEADING, NOTE, count, inert};

const MAX_OBJECTS: usize = 10;
const MAX_FIELDS: usize = 8;

pub(super) fn report(report: &Report) -> Result<()> {
    headline(report)?;
    for (likeness, all) in &report.changes {
        screen::say(format!("  {}", title(likeness, all)))?;
    }
    screen::section(BAD, "Could not read or work out", &report.unknown)?;
    screen::section(NOTE, "Approximate", &report.approximations)?;
    screen::section(NOTE, "Notes", &report.notes)?;
    if !report.handovers.is_empty() {
        let rows = report.handovers.iter().map(|one| {
            vec![
                one.kind.to_string(),
                one.operation.to_string(),
                one.now.to_string(),
                one.then.to_string(),
            ]
        });
        screen::say("")?;
        screen::table(
            &["KIND", "OPERATION", "ANSWERS NOW", "WOULD ANSWER"],
            rows.collect(),
        )?;
    }
    for (likeness, all) in &report.changes {
        screen::say(format!("\n{}", title(likeness, all)))?;
        all.iter().take(MAX_OBJECTS).try_for_each(instance)?;
        if all.len() > MAX_OBJECTS {
            screen::indented(&format!(
                "and {} more; --output json lists all",
                all.len() - MAX_OBJECTS
            ))?;
        }
    }
    if !report.changes.is_empty() {
        screen::say("\nEach change happens when Karmada next asks about its object.")?;
    }
    Ok(())
}

fn headline(report: &Report) -> Result<()> {
    let examined = count(report.examined, "template");
    let total = |only_destructive: bool| {
        let groups = report
            .changes
            .iter()
            .filter(|(like, _)| !only_destructive || like.effect.is_destructive());
        groups.map(|(_, all)| all.len()).sum::<usize>()
    };
    let (style, line) = match report.has_changes() {
        Some(true) => {
            let (changes, destructive) = (count(total(false), "change"), total(true));
            let more = if report.unknown.is_empty() { "" } else { " There may be more." };
            (HEADING, format!("{changes}, {destructive} destructive, from {examined}.{more}"))
        }
        None => (BAD, format!("No verdict: no change was found in {examined}, but not all could be seen.")),
        Some(false) if report.examined == 0 => (GOOD, "No change: these plugins are asked about no selected template that Karmada propagates.".into()),
        Some(false) if report.approximations.is_empty() => (GOOD, format!("No change in {examined}.")),
        Some(false) => (NOTE, format!("No change in {examined}, as far as approximate answers show.")),
    };
    screen::say(format!("{style}{line}{style:#}"))
}

fn title(likeness: &Likeness, all: &[Instance]) -> String {
    let (style, mark) = if likeness.effect.is_destructive() {
        (BAD, '!')
    } else {
        (NOTE, '~')
    };
    let objects = BTreeSet::from_iter(all.iter().map(|one| (&one.namespace, &one.name)));
    let objects = count(objects.len(), "object");
    let mut title = format!(
        "{mark} {}, {objects}: {}",
        likeness.kind,
        likeness.effect.words()
    );
    if !likeness.detail.is_empty() {
        title += &format!(" ({})", likeness.detail);
    }
    if likeness.approximate.is_some() {
        title += " [approximate]";
    }
    format!("{style}{}{style:#}", inert(&title))
}

fn instance(one: &Instance) -> Result<()> {
    let mut text = format!("{}/{}", one.namespace, one.name)
        .trim_start_matches('/')
        .to_owned();
    text.extend(one.member.iter().map(|member| format!(" in {member}")));
    text.extend(one.message.iter().map(|message| format!(": {message}")));
    let fields = decode::value(one.fields.as_ref().map_or("[]", |fields| fields.get()));
    let fields = items(&fields);
    for field in fields.iter().take(MAX_FIELDS) {
        let change = screen::change(field.get("now"), field.get("then"));
        text += &format!(
            "\n    {}: {change}",
            field["path"].as_str().unwrap_or_default()
        );
    }
    if fields.len() > MAX_FIELDS {
        text += &format!("\n    and {} more", fields.len() - MAX_FIELDS);
    }
    screen::indented(&inert(&text))
}
