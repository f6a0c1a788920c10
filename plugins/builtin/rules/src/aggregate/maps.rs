//! A star in a path, which stands for each key of a map that no other rule names.

use std::collections::BTreeMap;

use wasmada_rules_config::Step;
use wasmada_sdk::prelude::*;

use super::{Walk, clear, narrowed, part};

/// What there is of one key.
#[derive(Default)]
struct Entry<'a> {
    current: Json,
    /// Each member's value, with the member's position.
    reported: Vec<(usize, Field<'a>)>,
}

/// Makes the map at a path of the keys that members report. The walk's next step is the star.
pub fn each_key(status: &mut Aggregation, path: &[&str], walk: &Walk) -> Result<()> {
    if !status.has_reports() {
        return Ok(());
    }
    let (so_far, members) = (status.edit().clone(), status.members);
    let current = Field::of("the template", &so_far).at(path);
    let mut entries = BTreeMap::<_, Entry>::new();
    for (key, value) in current.entries()? {
        entries.entry(key).or_default().current = value.into();
    }
    for (position, member) in members.iter().enumerate() {
        for (key, value) in member
            .at(path)
            .entries()?
            .filter(|(_, value)| value.exists())
        {
            entries
                .entry(key)
                .or_default()
                .reported
                .push((position, value));
        }
    }
    let mut combined = Vec::with_capacity(entries.len());
    for (key, entry) in entries {
        let value = match walk.reserved.contains(&key) {
            true => entry.current,
            false => entry.aggregate(key, members, walk)?,
        };
        combined.extend((value != Json::Null).then_some((key, value)));
    }
    if combined.is_empty() && !path.is_empty() && status.first(path).is_none() {
        clear(status, path);
        return Ok(());
    }
    status.set(path, Json::Object(combined.into_iter().collect()))
}

impl Entry<'_> {
    fn aggregate(self, key: &str, members: &[Member], walk: &Walk) -> Result<Json> {
        let step = Step::Key(key.into());
        let past = walk.past(&step);
        if past.rivals.iter().any(|rival| rival.is_empty()) {
            return Ok(self.current);
        }
        let is_named = walk.rivals.iter().any(|rival| rival.first() == Some(&step));
        if self.reported.is_empty() && !is_named {
            return Ok(Json::Null);
        }
        // Where other rules have parts of a field, the star is for the parts that remain.
        let below = match (past.steps, past.rivals.first()) {
            ([], Some(rival)) => match rival
                .iter()
                .position(|step| !matches!(step, Step::Items(_)))
            {
                Some(lists) => [&rival[..lists], &[Step::Keys]].concat(),
                None => return Ok(self.current),
            },
            (steps, _) => steps.to_vec(),
        };
        // The key stays in the path, so that a message names it.
        let steps = [vec![step], below].concat();
        let walk = Walk {
            steps: &steps,
            ..walk.clone()
        };
        let blank = |member: &Member| match member.status {
            Json::Null => member.clone(),
            _ => narrowed(member, object! {}),
        };
        let mut members: Vec<_> = members.iter().map(blank).collect();
        for (position, value) in self.reported {
            members[position].status = object! { key => value };
        }
        let current = object! { key => self.current };
        let mut map = part(current, &members, &|map| walk.apply(map))?;
        Ok(map.remove([key]).into())
    }
}
