//! Karmada's side of the comparison, which its own code times.

use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::calls::Call;
use crate::support::peer::Peer;

/// What the peer is to time.
pub enum Side<'a> {
    /// Karmada's VM, with these `customizations`.
    Lua(&'a Value),
    /// Karmada's Go.
    Native,
    /// Karmada's client, calling a webhook.
    Webhook { url: &'a str, authority: &'a str },
    /// Karmada's client, calling a server that only sends this `response`.
    Hop(&'a Value),
}

/// Repeats a call for a while, and returns the time of each.
pub fn sample(peer: &mut Peer, side: &Side, call: &Call, time: Duration) -> Vec<Duration> {
    let mut job = match side {
        Side::Lua(scripts) => json!({"side": "lua", "customizations": scripts}),
        Side::Native => json!({"side": "native"}),
        Side::Webhook { url, authority } => json!({"side": "webhook", "url": url, "ca": authority}),
        Side::Hop(response) => json!({"side": "hop", "response": response}),
    };
    job["request"] = call.request.clone();
    job["milliseconds"] = json!(time.as_millis());
    let mut reply = peer.exchange(&job);
    assert_eq!(reply["error"], Value::Null, "{}, in the peer", call.name);

    let mut answer = reply["answer"].take();
    answer["successful"] = true.into();
    if let Some(object) = answer.get("object") {
        // Karmada's Lua prunes the rest of an aggregated object, and Karmada takes only its status.
        let patch = match call.request["operation"] == "AggregateStatus" {
            true => json!([{"op": "add", "path": "/status", "value": object["status"]}]),
            false => json!([{"op": "replace", "path": "", "value": object}]),
        };
        answer["patch"] = BASE64_STANDARD.encode(patch.to_string()).into();
        answer["patchType"] = "JSONPatch".into();
    }
    if !matches!(side, Side::Hop(_)) {
        call.judge(&answer)
            .unwrap_or_else(|why| panic!("{}, in the peer: {why}", call.name));
    }
    let samples = reply["nanoseconds"].as_array().unwrap().iter();
    samples
        .map(|sample| Duration::from_nanos(sample.as_u64().unwrap()))
        .collect()
}
