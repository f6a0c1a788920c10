//! A folder that changes while calls are being made.

use std::cell::Cell;
use std::fs;
use std::os::unix::fs::symlink;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use serde_json::json;

use crate::fixtures::{Folder, about, answered_by, manifest, puppet_host};
use crate::support::{self, Host, calls, eventually};
use crate::wat;

/// Makes calls until the new version answers. None may fail, or go back to the old.
async fn changes_over(host: &Host, old: &str, new: &str) {
    let changed = Cell::new(false);
    let caller = async || {
        eventually(&format!("{new} answers"), async || {
            for _ in 0..20 {
                let (must_be_new, tag) = (changed.get(), answered_by(host).await);
                assert!(tag == new || tag == old && !must_be_new, "{tag} answered");
                changed.set(changed.get() || tag == new);
            }
            changed.get().then_some(())
        })
        .await
    };
    tokio::join!(caller(), caller());
}

#[tokio::test]
async fn no_call_fails_while_a_file_is_overwritten_replaced_or_moved() {
    let (host, folder) = puppet_host(json!({})).await;
    folder.write("puppet.yaml", manifest("puppet", "copied", json!({})));
    changes_over(&host, "puppet", "copied").await;

    folder.write(".next", manifest("puppet", "renamed", json!({})));
    fs::rename(folder.path(".next"), folder.path("puppet.yaml")).unwrap();
    changes_over(&host, "copied", "renamed").await;

    for (name, file, old, new) in [
        ("puppet", "puppet", "renamed", "moved"),
        ("other", "moved", "moved", "other"),
    ] {
        folder.write(&format!("{new}.yaml"), manifest(name, new, json!({})));
        fs::remove_file(folder.path(&format!("{file}.yaml"))).unwrap();
        changes_over(&host, old, new).await;
    }
}

#[tokio::test]
async fn no_call_fails_while_a_mounted_volume_is_swapped() {
    let folder = Folder::new();
    let publish = |version: &str| {
        fs::create_dir(folder.path(&format!("..{version}"))).unwrap();
        fs::copy(
            support::puppet(),
            folder.path(&format!("..{version}/p.wasm")),
        )
        .unwrap();
        folder.write(
            &format!("..{version}/p.yaml"),
            manifest("p", version, json!({"module": "./p.wasm"})),
        );
        symlink(format!("..{version}"), folder.path("..data_tmp")).unwrap();
        fs::rename(folder.path("..data_tmp"), folder.path("..data")).unwrap();
    };
    publish("v1");
    for file in ["p.yaml", "p.wasm"] {
        symlink(format!("..data/{file}"), folder.path(file)).unwrap();
    }
    let host = Host::serve(&folder).await;
    publish("v2");
    fs::remove_dir_all(folder.path("..v1")).unwrap();
    changes_over(&host, "v1", "v2").await;
}

#[tokio::test]
async fn the_last_good_version_serves_through_any_bad_one() {
    let folder = Folder::new();
    let puppet = fs::read(support::puppet()).unwrap();
    let with = |spec| manifest("p", "bad", spec).into_bytes();
    folder
        .write("p.wasm", &puppet)
        .write("p.yaml", manifest("p", "good", json!({"module": "p.wasm"})));
    let host = Host::serve(&folder).await;
    for (file, contents, cause) in [
        ("p.wasm", puppet[..1000].to_vec(), "does not compile"),
        (
            "p.yaml",
            with(json!({"config": {"do": "fail"}})),
            "refused its config",
        ),
        ("p.yaml", with(json!({"typo": 1})), "unknown field `typo`"),
        ("p.yaml", b"spec: [".to_vec(), "line 1"),
        ("p.yaml", Vec::new(), "the file is empty"),
    ] {
        folder.write(file, contents);
        host.logged(cause).await;
        assert_eq!(answered_by(&host).await, "good");
        assert_eq!(
            host.call(&about("Retain", json!({}))).await["successful"],
            true
        );
    }
    folder.write("p.wasm", &puppet).write(
        "p.yaml",
        manifest("p", "mended", json!({"module": "p.wasm"})),
    );
    changes_over(&host, "good", "mended").await;
    assert!(!host.get("/metrics").await.1.contains(r#"plugin="p.yaml""#));
}

#[tokio::test]
async fn a_second_plugin_of_one_name_does_not_displace_the_first() {
    let (host, folder) = puppet_host(json!({})).await;
    folder.write("a-copy.yaml", manifest("puppet", "copy", json!({})));
    host.logged("puppet.yaml already declares a plugin of this name")
        .await;
    assert_eq!(answered_by(&host).await, "puppet");
    fs::remove_file(folder.path("puppet.yaml")).unwrap();
    changes_over(&host, "puppet", "copy").await;
}

#[tokio::test]
async fn a_removed_plugin_stops_serving_and_leaves_no_series() {
    let (host, folder) = puppet_host(json!({})).await;
    assert_eq!(answered_by(&host).await, "puppet");
    fs::remove_file(folder.path("puppet.yaml")).unwrap();
    eventually("it is gone", async || {
        answered_by(&host).await.is_null().then_some(())
    })
    .await;
    let (_, metrics) = host.get("/metrics").await;
    assert!(!metrics.contains(r#"plugin="puppet""#), "{metrics}");
}

#[tokio::test]
async fn a_file_that_keeps_changing_holds_up_no_other() {
    let (host, folder) = puppet_host(json!({})).await;
    let (file, (_writing, stopped)) = (folder.path("restless.yaml"), mpsc::channel::<()>());
    std::thread::spawn(move || {
        while stopped.recv_timeout(Duration::from_millis(2)) == Err(RecvTimeoutError::Timeout) {
            _ = fs::write(&file, "# again\n");
        }
    });
    folder.write("puppet.yaml", manifest("puppet", "next", json!({})));
    changes_over(&host, "puppet", "next").await;
    folder.write("bare.wasm", wat::plugin("", ""));
    let cause = host.logged("bare.wasm").await;
    assert!(!cause.contains("may be meant as its manifest"), "{cause}");
}

#[tokio::test]
async fn a_manifest_that_is_renamed_and_broken_at_once_goes_on_serving() {
    let good = manifest("a", "a", json!({}));
    let misspelt =
        (good.replace("wasmada.io", "wasmda.io")).replace("InterpreterPlugin", "InterpeterPlugin");
    let foreign = (good.replace("wasmada.io", "example.io")).replace("InterpreterPlugin", "Plugin");
    for (file, broken) in [
        ("new.yaml", "spec: ["),
        ("new.yaml", &misspelt),
        ("a.yaml", &misspelt),
        ("a.yaml", &foreign),
    ] {
        let folder = Folder::new();
        let host = Host::serve(folder.puppet("a", json!({})).puppet("b", json!({}))).await;
        let request = about("Retain", json!({}));
        let trail =
            async || calls::patched(&request, &host.call(&request).await)["spec"]["trail"].take();
        folder.write("a.yaml", broken);
        fs::rename(folder.path("a.yaml"), folder.path(file)).unwrap();
        host.logged("not loaded").await;
        assert_eq!(trail().await, "ab", "{broken}");

        fs::remove_file(folder.path(file)).unwrap();
        eventually("it has gone", async || (trail().await == "b").then_some(())).await;
    }
}
