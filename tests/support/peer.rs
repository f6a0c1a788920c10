//! Karmada's own interpreters, in the Go program of `tests/peer` or the one that `KARMADA_PEER` names.

use std::io::{BufRead, BufReader, Lines, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use super::calls::Call;
use super::{built, folder_from};

/// A path among Karmada's data files, in `KARMADA_SRC` or else in the library that the peer links.
fn file(relative: &str) -> PathBuf {
    let linked = || built("peer --files", "target/peer/karmada");
    let top = folder_from("KARMADA_SRC").unwrap_or_else(linked);
    top.join(relative)
}

/// The folder of the Lua customizations that Karmada ships.
pub fn bundled_lua() -> PathBuf {
    file("pkg/resourceinterpreter/default/thirdparty/resourcecustomizations")
}

/// The CRD of a resource of `config.karmada.io`.
pub fn config_crd(plural: &str) -> PathBuf {
    file(&format!(
        "charts/karmada/_crds/bases/config/config.karmada.io_{plural}.yaml"
    ))
}

pub struct Peer {
    process: Child,
    replies: Lines<BufReader<ChildStdout>>,
}

impl Peer {
    pub fn start() -> Self {
        let own = || built("peer", "target/peer/peer");
        let mut process = Command::new(folder_from("KARMADA_PEER").unwrap_or_else(own))
            // Lua's `os.date` reads it.
            .env("TZ", "UTC")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            // Karmada logs the errors that the replies also carry.
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap()).lines();
        Self { process, replies }
    }

    /// A call that expects what these scripts answer, unless they fail.
    /// Each runs in a new VM, since some leave globals that break the others.
    pub fn ask(&mut self, scripts: &Value, request: &Value) -> Option<Call> {
        self.run(json!({"side": "fresh", "customizations": scripts, "request": request}))
    }

    /// A call that expects what Karmada's Go answers, or `unserved`, unless it fails.
    pub fn ask_native(&mut self, request: &Value) -> Option<Call> {
        self.run(json!({"side": "native", "request": request}))
    }

    /// `tests/peer/main.go` gives the fields of a job and of its reply.
    pub fn exchange(&mut self, job: &Value) -> Value {
        let input = self.process.stdin.as_mut().unwrap();
        input.write_all(format!("{job}\n").as_bytes()).unwrap();
        let reply = self.replies.next().expect("the peer has ended").unwrap();
        serde_json::from_str(&reply).unwrap()
    }

    fn run(&mut self, job: Value) -> Option<Call> {
        let request = &job["request"];
        let mut answer = self.exchange(&job).get_mut("answer")?.take();
        // Of an aggregated object, Karmada takes only the status.
        if request["operation"] == "AggregateStatus" && answer["unserved"] != true {
            answer = json!({"status": answer["object"]["status"]});
        }
        // Its caller gathers the dependencies in a set.
        if let Some(Value::Array(found)) = answer.get_mut("dependencies") {
            found.sort_by_key(Value::to_string);
            found.dedup();
        }
        Some(Call {
            name: String::new(),
            request: request.clone(),
            expect: answer.as_object().unwrap().clone(),
        })
    }
}

impl Drop for Peer {
    /// The end of its input ends it.
    fn drop(&mut self) {
        drop(self.process.stdin.take());
        _ = self.process.wait();
    }
}
