use wasmada_sdk::prelude::*;
use wasmada_sdk::status::Polarity;

/// One of each type, which is all that the API server takes. One member that is suspending shows.
pub fn merge(status: &mut Aggregation) -> Result<()> {
    status.merge_conditions_by("conditions", |type_| match type_.ends_with("Suspending") {
        true => Polarity::Trouble,
        false => Polarity::of(type_),
    })
}
