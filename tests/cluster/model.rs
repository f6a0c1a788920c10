//! Two replicas through random spec changes, load failures, outages, restarts and changes of leader.
//!
//! The plugin `exact` serves Puppet, and in some generations Extra too. It signs its answers with
//! its generation. The plugin `any` serves every kind, so a call that missed `exact` would be
//! answered, and wrongly.

use std::fs;
use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::fleet::{Fleet, request};
use crate::release::*;
use crate::support::{eventually, tool_of};

const STEPS: usize = 24;
const OPERATIONS: [&str; 2] = ["InterpretStatus", "Retain"];
/// How long the replicas are watched after a step, at the least.
const WATCHED: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
struct Generation {
    loads: bool,
    has_extra: bool,
}

struct Model {
    fleet: Fleet,
    /// Generation 1 is at index 1.
    generations: Vec<Generation>,
    /// For each replica, the oldest generation that it may answer with.
    floors: [usize; 2],
    connected: [bool; 2],
    /// The last good generation at the end of the step before, and the registrations seen by then.
    checked: (usize, usize),
}

#[tokio::test(flavor = "multi_thread")]
async fn each_call_gets_the_last_good_answer_or_fails_and_no_wanted_pair_is_unregistered() {
    let seed = std::env::var("WASMADA_SEED").map_or(11, |seed| seed.parse().unwrap());
    let (mut random, mut model) = (fastrand::Rng::with_seed(seed), Model::new().await);
    for step in 0..STEPS {
        let (action, replica, coin) = (random.u8(..7), random.usize(..2), random.bool());
        println!("step {step}: action {action}, replica {replica}, {coin}");
        match action {
            0 | 1 => model.declare(true, coin),
            2 => model.declare(false, coin),
            3 | 4 => model.connect(replica, !model.connected[replica]),
            5 => model.restart(replica, true).await,
            _ => {
                let leader = usize::from(leads(&model.fleet.replicas[1]).await);
                model.restart(leader, false).await;
            }
        }
        model.watch().await;
    }

    // Failing is always allowed, so it remains to show that they recover.
    (0..2).for_each(|replica| model.connect(replica, true));
    model.declare(true, true);
    model.fleet.release.until("exact", "Ready", "Serving");
    let latest = model.generations.len() - 1;
    for host in &mut model.fleet.replicas {
        until_answered_by(host, latest.to_string().into()).await;
        host.until_ready().await;
    }
    model.watch().await;
}

impl Model {
    async fn new() -> Self {
        let none = Generation {
            loads: false,
            has_extra: false,
        };
        let mut model = Self {
            fleet: Fleet::new().await,
            generations: vec![none],
            floors: [1; 2],
            connected: [true; 2],
            checked: (1, 0),
        };
        let mut any = puppet_spec("configmap://karmada-system/any/module.wasm", "any");
        any["targets"] = json!([{"apiVersion": "example.io/v1", "kind": "*"}]);
        any["operations"] = json!(OPERATIONS);
        model.fleet.release.store("any", &puppet_module());
        model.fleet.release.declare("any", any);
        model.declare(true, true);
        let release = &mut model.fleet.release;
        for name in ["any", "exact"] {
            release.until(name, "Ready", "Serving");
        }
        for (name, object, path) in [
            (
                "last-good",
                "interpreterplugin/exact",
                ".status.lastGood.generation",
            ),
            ("registered", CONFIGURATION, ".webhooks[*].rules[*].kinds"),
        ] {
            let mut kubectl = tool_of("kubernetes", "kubectl");
            kubectl.env("KUBECONFIG", &release.karmada.kubeconfig);
            kubectl.env("KUBECACHEDIR", release.servers.folder.join("kubectl-cache"));
            let output = format!(r#"--output=jsonpath={{{path}}}{{"\n"}}"#);
            kubectl.args(["get", "--watch", object, &output]);
            release.servers.processes.start(name, &mut kubectl);
        }
        for name in ["last-good", "registered"] {
            eventually("it is watched", async || model.history(name).pop()).await;
        }
        for host in &model.fleet.replicas {
            until_answered_by(host, json!("1")).await;
        }
        model
    }

    fn declare(&mut self, loads: bool, has_extra: bool) {
        let kinds = &["Puppet", "Extra"][..1 + usize::from(has_extra)];
        let mut spec = (self.fleet).spec(&self.generations.len().to_string(), kinds);
        spec["operations"] = json!(OPERATIONS);
        spec["config"]["do"] = if loads { "" } else { "fail" }.into();
        self.generations.push(Generation { loads, has_extra });
        self.fleet.release.declare("exact", spec);
    }

    fn connect(&mut self, replica: usize, connected: bool) {
        self.connected[replica] = connected;
        self.fleet.connect(replica, connected);
    }

    async fn restart(&mut self, replica: usize, killed: bool) {
        self.floors[replica] = self.last_good();
        self.fleet.restart(replica, killed).await;
    }

    /// Every value that a watch has printed.
    fn history(&self, name: &str) -> Vec<String> {
        let file = (self.fleet.release.servers.folder).join(format!("{name}.log"));
        let text = fs::read_to_string(file).unwrap();
        let whole = text
            .split_inclusive('\n')
            .filter_map(|it| it.strip_suffix('\n'));
        whole.map(Into::into).collect()
    }

    fn last_good(&self) -> usize {
        let history = self.history("last-good");
        let history = Vec::from_iter(history.iter().map(|it| it.parse::<usize>().unwrap()));
        assert!(history.is_sorted(), "lastGood went back: {history:?}");
        assert!(history.iter().all(|it| self.generations[*it].loads));
        *history.last().unwrap()
    }

    /// Whether some good generation from `floor` on has no Extra.
    fn may_lack_extra(&self, floor: usize) -> bool {
        (self.generations[floor..].iter()).any(|it| it.loads && !it.has_extra)
    }

    /// Checks every answer until each replica fails, or has caught up with the last good generation.
    async fn watch(&mut self) {
        let started = Instant::now();
        eventually("no replica answers with an older version", async || {
            let (recorded, mut behind) = (self.last_good(), false);
            for replica in 0..2 {
                for kind in ["Puppet", "Extra"] {
                    for operation in OPERATIONS {
                        let generation = self.check_call(replica, kind, operation).await;
                        behind |= generation.is_some_and(|it| it < recorded);
                    }
                }
            }
            (!behind && started.elapsed() > WATCHED).then_some(())
        })
        .await;

        let recorded = self.last_good();
        let registered = self.history("registered");
        for [before, now] in registered[self.checked.1.saturating_sub(1)..].array_windows() {
            assert!(now.contains("Puppet") && now.contains('*'), "{now}");
            // The watch of the registration may be a step behind.
            let is_wanted = !self.may_lack_extra(self.checked.0);
            let has_left = before.contains("Extra") && !now.contains("Extra");
            assert!(!(has_left && is_wanted), "Extra was unregistered");
        }
        let is_registered = registered.last().unwrap().contains("Extra");
        let in_step = is_registered == self.generations[recorded].has_extra;
        self.checked = (
            if in_step { recorded } else { self.checked.0 },
            registered.len(),
        );
    }

    /// Makes a call, checks its answer, and returns the generation of `exact` that took part.
    async fn check_call(&mut self, replica: usize, kind: &str, operation: &str) -> Option<usize> {
        let response = (self.fleet.replicas[replica].call(&request(kind, operation))).await;
        let (floor, what) = (
            self.floors[replica],
            format!("{operation} of {kind} on {replica}"),
        );
        if response["successful"] == false {
            return None;
        }
        let signed = match response["patch"].as_str() {
            None => response["rawStatus"]["by"].as_str().unwrap().to_owned(),
            Some(patch) => {
                let patch = BASE64_STANDARD.decode(patch).unwrap();
                let patch: Value = serde_json::from_slice(&patch).unwrap();
                let trail = patch[0]["value"].as_str().unwrap();
                assert!(trail.starts_with("any"), "{what} missed a plugin: {trail}");
                trail.to_owned()
            }
        };
        let Ok(generation) = signed.trim_start_matches("any").parse::<usize>() else {
            assert!(
                kind == "Extra" && self.may_lack_extra(floor),
                "{what} missed a plugin"
            );
            return None;
        };
        assert!(
            generation >= floor,
            "{what} went back from {floor} to {generation}"
        );
        assert!(self.generations[generation].loads);
        self.floors[replica] = generation;
        Some(generation)
    }
}
