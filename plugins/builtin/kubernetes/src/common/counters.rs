use wasmada_sdk::prelude::*;

use super::number;

/// The fields of a status that add up over the members.
pub struct Counters {
    /// Those that the API server writes even when they are 0.
    pub required: &'static [&'static str],
    pub optional: &'static [&'static str],
}

impl Counters {
    /// What a member reports: these and some other fields, or nothing if it has no status.
    pub fn report(&self, object: &Json, others: &[&str]) -> Result<Json> {
        let mut report = status::summary_with_zeros(object, self.required, others)?;
        for name in self.optional {
            match number(object.at("status").key(name))? {
                0 => {}
                count => report.set(name, count)?,
            }
        }
        Ok(report)
    }

    pub fn add_up(&self, status: &mut Aggregation) -> Result<()> {
        for name in self.required.iter().chain(self.optional) {
            let mut total = 0_i32;
            for field in status.reported(name)? {
                let sum = total.checked_add(field.count()?.unwrap_or(0));
                total = sum.ok_or_else(|| field.error("makes the sum too large"))?;
            }
            match total {
                0 if self.optional.contains(name) => status.remove(name),
                _ => status.set(name, total)?,
            }
        }
        Ok(())
    }
}
