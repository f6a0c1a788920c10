//! Karmada's side of the comparison: a Go program, named by `KARMADA_PEER`, that links
//! Karmada's Lua interpreter and webhook client. `docs/performance.md` gives its protocol.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::support::calls::Call;
use crate::support::{self};

pub struct Peer {
    process: Child,
    replies: Lines<BufReader<ChildStdout>>,
}

/// What the peer is to time.
pub enum Side<'a> {
    /// Karmada's VM, with these `customizations`.
    Lua(&'a Value),
    /// Karmada's client, calling a webhook.
    Webhook { url: &'a str, authority: &'a str },
    /// Karmada's client, calling a server that only sends this `response`.
    Hop(&'a Value),
}

impl Peer {
    pub fn start() -> Option<Self> {
        let program = support::folder_from("KARMADA_PEER")?;
        let mut process = Command::new(program)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap()).lines();
        Some(Self { process, replies })
    }

    /// Repeats a call for a while, and returns the time of each.
    pub fn sample(&mut self, side: &Side, call: &Call, time: Duration) -> Vec<Duration> {
        let mut job = match side {
            Side::Lua(scripts) => json!({"side": "lua", "customizations": scripts}),
            Side::Webhook { url, authority } => {
                json!({"side": "webhook", "url": url, "ca": authority})
            }
            Side::Hop(response) => json!({"side": "hop", "response": response}),
        };
        job["request"] = call.request.clone();
        job["milliseconds"] = json!(time.as_millis());
        writeln!(self.process.stdin.as_ref().unwrap(), "{job}").unwrap();
        let mut reply: Value =
            serde_json::from_str(&self.replies.next().unwrap().unwrap()).unwrap();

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
}

impl Drop for Peer {
    /// The end of its input ends it.
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        _ = self.process.wait();
    }
}
