//! The `phase` rule, which ranks values by their words.

use wasmada_sdk::prelude::*;

use crate::state::State;

/// The worst phase. One that may be good news holds only if every member vouches for it.
pub fn worst(status: &mut Aggregation, path: &[&str], unknown: Option<&str>) -> Result<Json> {
    let (mut phases, mut vouched) = (Vec::new(), true);
    for member in status.members {
        let phase = member.at(path).name()?;
        vouched &= phase.is_some() && !member.failed_to_apply();
        phases.extend(phase);
    }
    phases.sort_unstable();
    phases.dedup();
    let kept = Json::from(status.edit().at(path));
    if !status.has_reports() {
        phases.extend(kept.as_str());
    }
    let worst = match phases[..] {
        [] => return Ok(status.first(path).into()),
        [only] if vouched => return Ok(only.into()),
        _ => phases.iter().map(|phase| (State::of(phase), *phase)).min(),
    };
    Ok(match worst {
        Some((state, phase)) if vouched || state.is_bad() => phase.into(),
        _ => unknown.into(),
    })
}
