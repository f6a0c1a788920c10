//! Status on its way from the members to the template.
//!
//! Each member [`report`]s some fields, and an [`Aggregation`] folds the reports together.
//! [`report_with_generations`] and [`Aggregation::observe_generation`] are the two
//! halves of Karmada's `observedGeneration` protocol.

mod aggregation;
mod conditions;
mod generation;

pub use aggregation::{Aggregation, Member};
pub use conditions::{condition, holds};
pub use generation::{add_generations, is_current, report_with_generations};

use std::collections::HashMap;

use crate::{Json, Path, Result, object};

/// The named fields of an object's status, where it has them.
pub fn report(object: &Json, fields: impl IntoIterator<Item = impl Path>) -> Result<Json> {
    let (status, mut report) = (object.at("status"), object! {});
    for path in fields {
        if let Some(value) = status.at(&path).value()? {
            report.set(path, value)?;
        }
    }
    Ok(report)
}

/// Each key with all its values, in first-seen order and in linear time.
pub fn grouped<T>(pairs: Vec<(String, T)>) -> Vec<(String, Vec<T>)> {
    let (mut places, mut groups) = (HashMap::new(), Vec::new());
    for (key, value) in pairs {
        let place = *places.entry(key).or_insert_with_key(|key| {
            groups.push((key.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(value);
    }
    groups
}
