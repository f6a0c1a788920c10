//! Status on its way from the members to the template.
//!
//! Each member [`report`]s some fields, and an [`Aggregation`] folds the reports together.
//! [`report_with_generations`] and [`Aggregation::observe_generation`] are the two
//! halves of Karmada's `observedGeneration` protocol.

mod aggregation;
mod generation;

pub use aggregation::{Aggregation, Member};
pub use generation::{add_generations, is_current, report_with_generations};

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
