//! Conditions as `kubectl wait` and Flux's clients read them: they take the first of a type,
//! and believe it only if its `observedGeneration` has reached the object's generation.

use wasmada_sdk::prelude::*;

pub fn merge(status: &mut Aggregation) -> Result<()> {
    if status.members.is_empty() {
        status.remove("conditions");
    }
    status.merge_conditions("conditions")?;
    let Some(merged) = status.edit().remove("conditions") else {
        return Ok(());
    };
    let distinct = status.distinct_conditions("conditions")?;
    let distinct = Field::new(&distinct).items()?;
    let mut conditions = Vec::new();
    for worst in Field::new(&merged).items()? {
        let type_ = worst.key("type");
        let is_like = |one: &Field| one.key("type") == type_;
        let mut condition = Json::from(
            match distinct.clone().filter(is_like).collect::<Vec<_>>()[..] {
                // Where the members agree, Karmada's form stands, with the first member's time.
                [agreed] if worst.key("status") != "Unknown" => agreed,
                _ => worst,
            },
        );
        match generation_of(status, type_)? {
            Some(generation) => condition.set("observedGeneration", generation)?,
            None => _ = condition.remove("observedGeneration"),
        }
        conditions.push((distinct.clone().position(|one| is_like(&one)), condition));
    }
    // Flux lists the most telling types first.
    conditions.sort_by_key(|(place, _)| *place);
    status.put(
        "conditions",
        conditions.into_iter().map(|(_, one)| one).collect::<Json>(),
    )
}

/// The generation of the template that the members' conditions of a type are about.
/// Without one, clients go by the status's own, which waits for the slowest member.
fn generation_of(status: &Aggregation, type_: Field) -> Result<Option<i64>> {
    let generation = status.generation()?;
    let (mut stated, mut current) = (false, true);
    for member in status.members {
        current &= member.at("resourceTemplateGeneration").whole()? == generation;
        for condition in member.at("conditions").items()? {
            let observed = condition.key("observedGeneration");
            if condition.key("type") == type_ && observed.exists() {
                stated = true;
                current &= observed == member.at("generation");
            }
        }
    }
    Ok(match (stated, current) {
        (true, true) => Some(generation),
        // The status is current and this condition is not, so it must say that it is older.
        (true, false) if status.caught_up()? => Some(generation.max(1) - 1),
        _ => None,
    })
}
