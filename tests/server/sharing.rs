//! Plugins of one module share an image, and none can tell.

use std::fs;
use std::process::Command;

use base64::prelude::*;
use futures::future::join_all;
use serde_json::{Value, json};

use crate::fixtures::{Folder, about_kind, manifest};
use crate::support::{Host, eventually};
use crate::wat;

const BUSY: &str = "image of its own";

fn targets(index: usize) -> Value {
    json!([{"apiVersion": "example.io/v1", "kind": format!("Kind{index}")}])
}

fn declare(folder: &Folder, index: usize, module: &str, config: Value) {
    let manifest = json!({
        "apiVersion": "wasmada.io/v1alpha1",
        "kind": "InterpreterPlugin",
        "metadata": {"name": format!("p{index}")},
        "spec": {"module": module, "targets": targets(index), "config": config, "limits": {"timeout": "30s"}},
    });
    folder.write(&format!("p{index}.yaml"), manifest.to_string());
}

/// A rules plugin that finds an object healthy only if its `spec.word` is this one.
fn rules(folder: &Folder, index: usize, word: &str) {
    let config = json!({"health": format!("self.spec.word == '{word}'")});
    declare(folder, index, "builtin:rules", config);
}

async fn knows(host: &Host, index: usize, word: &str) -> bool {
    let kind = format!("Kind{index}");
    let request = about_kind(&kind, "InterpretHealth", json!({"word": word}));
    let response = host.call(&request).await;
    assert_eq!(response["successful"], true, "{response}");
    response["healthy"] == true
}

async fn until_it_knows(host: &Host, index: usize, word: &str) {
    let kind = format!("Kind{index}");
    let request = about_kind(&kind, "InterpretHealth", json!({"word": word}));
    let healthy = async || (host.call(&request).await["healthy"] == true).then_some(());
    eventually("the plugin has loaded", healthy).await;
}

/// Of many lengths, so that the plugins' heaps do not line up.
fn word(index: usize) -> String {
    format!("w{index}-").repeat(1 + index * 37 % 900)
}

async fn debugging(folder: &Folder) -> Host {
    let mut command = Host::command();
    command.args(["--listen=127.0.0.1:0", "--plugins"]);
    command.arg(folder.as_ref());
    let mut host = Host::spawn(command.env("WASMADA_LOG", "info,wasmada_sandbox=debug")).await;
    host.until_ready().await;
    host
}

fn images(host: &Host) -> usize {
    let open = fs::read_dir(format!("/proc/{}/fd", host.id())).unwrap();
    let open = open.filter_map(|entry| entry.ok()?.path().read_link().ok());
    open.filter(|to| to.to_string_lossy().starts_with("/memfd:"))
        .count()
}

/// The image in which a module is configured stays for a moment after a load.
async fn until_images_are(host: &Host, count: usize) {
    let settled = async || (images(host) == count).then_some(());
    eventually("the host lets go of other images", settled).await;
}

#[tokio::test]
async fn many_plugins_answer_by_their_own_config_at_once_from_a_few_images() {
    let folder = Folder::new();
    (0..60).for_each(|index| rules(&folder, index, &word(index)));
    let host = &Host::serve(&folder).await;
    join_all((0..60).map(async |index| {
        assert!(knows(host, index, &word(index)).await);
        assert!(!knows(host, index, &word((index + 1) % 60)).await);
    }))
    .await;
    assert!(images(host) <= 3, "{}", images(host));
}

#[tokio::test]
async fn lua_plugins_keep_their_own_globals_and_no_call_changes_them() {
    let folder = Folder::new();
    for index in 0..8 {
        let script = format!(
            "mine{index} = 0
            function ReflectStatus(object)
              mine{index} = mine{index} + 1
              return {{calls = mine{index}, others = mine{} ~= nil}}
            end",
            (index + 1) % 8
        );
        let config = json!({"statusReflection": {"luaScript": script}});
        declare(&folder, index, "builtin:lua", config);
    }
    let host = Host::serve(&folder).await;
    for index in (0..8).chain(0..8) {
        let request = about_kind(&format!("Kind{index}"), "InterpretStatus", json!({}));
        let response = host.call(&request).await;
        let expected = json!({"calls": 1, "others": false});
        assert_eq!(response["rawStatus"], expected, "{response}");
    }
    until_images_are(&host, 1).await;
}

#[tokio::test]
async fn a_plugin_that_comes_later_shares_too_and_outlives_the_first() {
    let folder = Folder::new();
    rules(&folder, 0, &word(20));
    let host = Host::serve(&folder).await;
    rules(&folder, 1, "short");
    until_it_knows(&host, 1, "short").await;
    fs::remove_file(folder.path("p0.yaml")).unwrap();
    host.logged("removed").await;
    assert!(knows(&host, 1, "short").await);
    assert!(!knows(&host, 1, &word(20)).await);
    until_images_are(&host, 1).await;
}

#[tokio::test]
async fn a_bad_config_fails_its_own_load_and_no_other() {
    let folder = Folder::new();
    rules(&folder, 0, "zero");
    declare(&folder, 1, "builtin:rules", json!({"health": "self.("}));
    rules(&folder, 2, "two");
    let host = Host::serve(&folder).await;
    let line = host.logged("refused its config").await;
    assert!(line.contains("p1.yaml"), "{line}");
    assert!(knows(&host, 0, "zero").await && knows(&host, 2, "two").await);
}

#[tokio::test]
async fn a_busy_plugin_answers_the_same_before_during_and_after_and_can_be_replaced() {
    let folder = Folder::new();
    rules(&folder, 0, "first");
    let host = debugging(&folder).await;
    rules(&folder, 1, "second");
    until_it_knows(&host, 1, "second").await;
    let burst = async || {
        join_all((0..4).map(async |_| {
            for _ in 0..30 {
                assert!(knows(&host, 1, "second").await && !knows(&host, 1, "first").await);
            }
        }))
        .await
    };
    eventually("it is busy", async || {
        burst().await;
        host.lines_with(BUSY).pop()
    })
    .await;
    burst().await;
    assert!(knows(&host, 0, "first").await);

    until_images_are(&host, 1).await;
    burst().await;

    rules(&folder, 1, "third");
    until_it_knows(&host, 1, "third").await;
    assert!(!knows(&host, 1, "second").await);
}

#[tokio::test]
async fn plugins_whose_memories_differ_much_or_whose_limits_differ_keep_their_own() {
    let folder = Folder::new();
    // Retain appends each plugin's tag. The two long ones have one size, and no page in common.
    let tags = ["a".repeat(600 << 10), "b".repeat(600 << 10), "c".into()];
    for (name, tag) in ["a", "b", "c"].into_iter().zip(&tags) {
        folder.write(&format!("{name}.yaml"), manifest(name, tag, json!({})));
    }
    folder.puppet("d", json!({"limits": {"memory": "1Mi"}}));
    let host = Host::serve(&folder).await;
    let line = host.logged("memory limit of 1Mi").await;
    assert!(line.contains("d.yaml"), "{line}");
    fs::remove_file(folder.path("d.yaml")).unwrap();

    let request = about_kind("Puppet", "Retain", json!({}));
    let response = eventually("it is gone", async || {
        Some(host.call(&request).await).filter(|response| response["successful"] == true)
    })
    .await;
    let patch = BASE64_STANDARD.decode(response["patch"].as_str().unwrap());
    let patch: Value = serde_json::from_slice(&patch.unwrap()).unwrap();
    assert!(patch[0]["value"] == tags.concat());
}

#[tokio::test]
async fn globals_and_further_memories_that_a_module_set_as_it_started_are_kept() {
    let fields = r#"
        (memory $second 1)
        (global $small (mut i32) (i32.const 0))
        (global $large (mut i64) (i64.const 0))
        (global $real (mut f64) (f64.const 0))
        (func $start
            (global.set $small (i32.const -7))
            (global.set $large (i64.const -5000000000))
            (global.set $real (f64.const 2.5))
            (drop (memory.grow $second (i32.const 1)))
            (i32.store $second (i32.const 70000) (i32.const 9)))
        (start $start)"#;
    let checks = [
        "(i32.ne (global.get $small) (i32.const -7))",
        "(i64.ne (global.get $large) (i64.const -5000000000))",
        "(f64.ne (global.get $real) (f64.const 2.5))",
        "(i32.ne (memory.size $second) (i32.const 2))",
        "(i32.ne (i32.load $second (i32.const 70000)) (i32.const 9))",
    ];
    let body = checks.map(|wrong| format!("(if {wrong} (then unreachable))"));
    let folder = Folder::new();
    folder.write("p.wasm", wat::plugin(fields, &body.concat()));
    (0..2).for_each(|index| declare(&folder, index, "p.wasm", json!({"n": index})));
    let host = Host::serve(&folder).await;
    assert!(knows(&host, 0, "").await && knows(&host, 1, "").await);
    assert_eq!(host.lines_with("no snapshot"), [""; 0]);
}

#[tokio::test]
async fn nothing_is_left_of_the_config_of_the_plugin_whose_image_is_shared() {
    // The config lands at 1024. The hook traps if any byte of the far end of a long one is there.
    let scan = "(local $at i32) (local.set $at (i32.const 4000))
        (loop $next
            (if (i32.load8_u (local.get $at)) (then unreachable))
            (local.set $at (i32.add (local.get $at) (i32.const 1)))
            (br_if $next (i32.lt_u (local.get $at) (i32.const 65536))))";
    let folder = Folder::new();
    folder.write("p.wasm", wat::plugin("", scan));
    declare(&folder, 0, "p.wasm", json!({"secret": "s".repeat(30_000)}));
    let host = Host::serve(&folder).await;
    let request = |kind| about_kind(kind, "InterpretHealth", json!({}));
    assert!(host.failure(&request("Kind0")).await.contains("crashed"));

    declare(&folder, 1, "p.wasm", json!({}));
    until_it_knows(&host, 1, "").await;
    assert!(host.failure(&request("Kind0")).await.contains("crashed"));
    until_images_are(&host, 1).await;
}

#[tokio::test]
async fn the_soft_limit_on_open_files_is_raised_to_the_hard_one() {
    let (folder, host) = (Folder::new(), Host::command());
    let mut command = Command::new("sh");
    command.args([
        "-c",
        r#"ulimit -Sn 200 && ulimit -Hn 900 && exec "$@""#,
        "sh",
    ]);
    command.arg(host.get_program()).args(host.get_args());
    command.args(["--listen=127.0.0.1:0", "--plugins"]);
    let host = Host::spawn(command.arg(folder.as_ref())).await;
    let limits = fs::read_to_string(format!("/proc/{}/limits", host.id())).unwrap();
    let line = limits.lines().find(|line| line.contains("open files"));
    let line: Vec<_> = line.unwrap().split_whitespace().collect();
    assert_eq!(line[3..5], ["900", "900"]);
}
