//! Lists of conditions: reading one, and merging the members'.

use super::{Aggregation, grouped};
use crate::{Field, Json, Path, Result, host, object};

/// The API server refuses a `metav1.Condition` whose message is longer.
const MAX_MESSAGE: usize = 32_768;

/// Most types are bad news when `False`. Those that end like this are when `True`.
const ALARMS: [&str; 12] = [
    "Failed",
    "Failure",
    "Error",
    "Degraded",
    "Stalled",
    "Reconciling",
    "Pressure",
    "Unavailable",
    "Paused",
    "Suspended",
    "Terminating",
    "InvalidSpec",
];

/// The first condition of a type that is `True` in a status.
pub fn condition<'a>(status: Field<'a>, type_: &str) -> Result<Option<Field<'a>>> {
    let mut conditions = status.key("conditions").items()?;
    Ok(conditions.find(|one| one.key("type") == type_ && one.key("status") == "True"))
}

/// Whether a status has a condition of this type that is `True`.
pub fn holds(status: Field, type_: &str) -> Result<bool> {
    Ok(condition(status, type_)?.is_some())
}

/// Whether a status is `Ready`, for one of these reasons.
pub fn ready_for(status: Field, reasons: &[&str]) -> Result<bool> {
    let ready = |one: &Field| one.key("type") == "Ready" && one.key("status") == "True";
    let mut ready = status.key("conditions").items()?.filter(ready);
    Ok(ready.any(|one| reasons.iter().any(|reason| one.key("reason") == *reason)))
}

/// Those of some types whose condition is `True`, in the order in which a status lists them.
pub fn holding<'t>(status: Field, types: &[&'t str]) -> Result<Vec<&'t str>> {
    let conditions = status.key("conditions").items()?;
    let held = conditions.filter(|one| one.key("status") == "True");
    let type_of = |one: Field| {
        types
            .iter()
            .copied()
            .find(|type_| one.key("type") == *type_)
    };
    Ok(held.filter_map(type_of).collect())
}

/// A condition that is `True`, without times.
pub fn true_condition(type_: &str, reason: &str, message: &str) -> Json {
    object! { "type" => type_, "status" => "True", "reason" => reason, "message" => message }
}

/// One member's condition.
#[derive(Clone, Copy)]
struct Report<'a> {
    cluster: &'a str,
    condition: Field<'a>,
}

impl<'a> Report<'a> {
    fn text(self, key: &str) -> Result<&'a str> {
        Ok(self.condition.key(key).str()?.unwrap_or_default())
    }

    /// Higher is worse.
    fn severity(self, alarm: bool) -> u8 {
        let status = self.condition.key("status");
        match (status == "True", status == "False") {
            (false, false) => 1,
            (is_true, _) if is_true == alarm => 2,
            _ => 0,
        }
    }
}

impl<'a> Aggregation<'a> {
    /// Sets the list at a path to one condition of each type, in the order of the types'
    /// names. If no member reports a condition, the list is kept.
    ///
    /// The worst status wins: `False`, then `Unknown`, or the reverse for a type such as
    /// `Failed` or `Degraded`. The message is `cluster=message` for each member that has
    /// this status, and the other fields are those of the last to change to it. A member's
    /// `observedGeneration` is left out, since it does not count the template's generations.
    ///
    /// The result depends on neither the members' order, the clock, nor the last result.
    pub fn merge_conditions(&mut self, path: impl Path) -> Result<()> {
        let mut reports = self.conditions(&path)?;
        if reports.is_empty() {
            return Ok(());
        }
        for report in &reports {
            report.condition.require("type")?.str()?;
        }
        let type_of = |report: &Report<'a>| report.text("type").unwrap_or_default();
        reports.sort_by_cached_key(|report| (type_of(report), report.cluster));
        let of_one_type = reports.chunk_by(|a, b| type_of(a) == type_of(b));
        self.set(path, of_one_type.map(worst).collect::<Result<Json>>()?)
    }

    /// The members' conditions as Karmada merges them for Flux and Kyverno: one for each
    /// type, status and reason, in first-seen order, whose message is `cluster=message`
    /// for each member that reports it.
    pub fn distinct_conditions(&self, path: impl Path) -> Result<Json> {
        let mut keyed = Vec::new();
        for report in self.conditions(&path)? {
            let [type_, status, reason] = ["type", "status", "reason"].map(|key| report.text(key));
            keyed.push(([type_?, status?, reason?].join("\0"), report));
        }
        let groups = grouped(keyed).into_iter();
        groups.map(|(_, like)| signed(like[0], &like)).collect()
    }

    /// The time to put on a condition that is made here: the one that it has in the template,
    /// or the present if it is new. A fresh time on every call would write the status for ever.
    pub fn since(&self, type_: &str) -> Result<String> {
        let known = condition(self.template.at("status"), type_)?;
        let time = known.and_then(|known| known.key("lastTransitionTime").get()?.as_str());
        Ok(time.map_or_else(host::timestamp, String::from))
    }

    fn conditions(&self, path: &impl Path) -> Result<Vec<Report<'a>>> {
        let mut reports = Vec::new();
        for member in self.members {
            let (cluster, conditions) = (&*member.cluster, member.at(path).items()?);
            reports.extend(conditions.map(|condition| Report { cluster, condition }));
        }
        Ok(reports)
    }
}

fn worst(reports: &[Report]) -> Result<Json> {
    let type_ = reports[0].text("type")?;
    let alarm = ALARMS.iter().any(|ending| type_.ends_with(ending));
    let highest = reports.iter().map(|report| report.severity(alarm)).max();
    let mut winners = reports.to_vec();
    winners.retain(|report| Some(report.severity(alarm)) == highest);

    let mut latest = winners[0];
    for report in &winners {
        if report.text("lastTransitionTime")? > latest.text("lastTransitionTime")? {
            latest = *report;
        }
    }
    let mut merged = signed(latest, &winners)?;
    merged.remove("observedGeneration");
    Ok(merged)
}

/// A copy of `model` whose message says what each cluster said.
fn signed(model: Report, reports: &[Report]) -> Result<Json> {
    let mut message = String::new();
    for report in reports {
        let comma = if message.is_empty() { "" } else { ", " };
        message.extend([comma, report.cluster, "=", report.text("message")?]);
    }
    if message.len() > MAX_MESSAGE {
        message.truncate(message.floor_char_boundary(MAX_MESSAGE - "...".len()));
        message.push_str("...");
    }
    let mut condition = Json::from(model.condition);
    condition.set("message", message)?;
    Ok(condition)
}
