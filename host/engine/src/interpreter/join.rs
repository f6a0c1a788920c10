//! Checks a guest's reply, and joins it to the answer of those that were asked before it.

use anyhow::Result;
use wasmada_sandbox::Reply;
use wasmada_values::Json;

use super::dependencies::{self, Border};
use super::{Answer, Call, check};
use crate::plugin::Plugin;

/// The object as the next guest is to get it.
pub(super) fn object<'a>(call: &'a Call, so_far: Option<&'a Answer>) -> &'a Json {
    match so_far {
        Some(Answer::Object(Some(changed))) => changed,
        _ => &call.object,
    }
}

pub(super) fn answer(
    so_far: Option<Answer>,
    reply: Reply,
    call: &Call,
    plugin: &Plugin,
    border: &mut Border,
) -> Result<Answer> {
    let object = object(call, so_far.as_ref());
    let changed = match reply {
        Reply::NewStatus(None) | Reply::NewObject(None) => None,
        Reply::NewStatus(Some(text)) => check::with_status(object, text)?,
        Reply::NewObject(Some(text)) => Some(check::successor(object, text)?),
        Reply::Healthy(healthy) => {
            let so_far = so_far != Some(Answer::Healthy(false));
            return Ok(Answer::Healthy(so_far && healthy));
        }
        Reply::Status(text) => {
            let mut status = check::map("status", text)?;
            if let Some(Answer::Status(under)) = &so_far {
                underlay(&mut status, under);
            }
            return Ok(Answer::Status(status));
        }
        Reply::Replicas(one) => return check::replicas(&one).map(|()| Answer::Replicas(one)),
        Reply::Components(all) => return check::components(&all).map(|()| Answer::Components(all)),
        Reply::Dependencies(more) => {
            let mut all = match so_far {
                Some(Answer::Dependencies(found)) => found,
                _ => Vec::new(),
            };
            all.extend(dependencies::admit(more, call, plugin, border)?);
            let all = dependencies::each_once(all);
            return dependencies::fit_annotation(&all).map(|()| Answer::Dependencies(all));
        }
    };
    Ok(match (changed, so_far) {
        (None, Some(unchanged)) => unchanged,
        (changed, _) => Answer::Object(changed),
    })
}

/// Gives `over` each field of `under` that it lacks, in the maps inside it too.
fn underlay(over: &mut Json, under: &Json) {
    match (over, under) {
        (Json::Object(over), Json::Object(under)) => {
            for (key, value) in under.iter() {
                underlay(over.entry(key), value);
            }
        }
        (over @ Json::Null, under) => *over = under.clone(),
        _ => {}
    }
}
