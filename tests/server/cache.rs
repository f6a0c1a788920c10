//! The compile cache is only ever a shortcut, and the pool only an optimisation.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;

use crate::fixtures::{Folder, about};
use crate::support::Host;
use crate::wat;

/// A folder with `count` plugins, each a module of its own.
fn plugins(count: usize) -> Folder {
    let folder = Folder::new();
    for index in 0..count {
        folder.write(
            &format!("p{index}.wasm"),
            wat::plugin("", &"nop ".repeat(index)),
        );
        let spec = json!({"module": format!("p{index}.wasm"), "targets": [{"apiVersion": "*", "kind": "*"}]});
        folder.puppet(&format!("p{index}"), spec);
    }
    folder
}

async fn serves(host: Host) -> Host {
    assert_eq!(
        host.call(&about("InterpretHealth", json!({}))).await["healthy"],
        true
    );
    host
}

async fn with_cache(folder: &Folder, cache: &Path, size: &str) -> Host {
    serves(
        Host::serve_with(
            folder,
            &["--cache-dir", cache.to_str().unwrap(), "--cache-size", size],
        )
        .await,
    )
    .await
}

fn files(cache: &Path) -> Vec<PathBuf> {
    fs::read_dir(cache)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect()
}

#[tokio::test]
async fn a_damaged_file_is_compiled_again() {
    let folder = plugins(1);
    let cache = folder.path("cache");
    with_cache(&folder, &cache, "1Gi").await;
    let damages: [fn(&mut Vec<u8>); 3] = [
        Vec::clear,
        |bytes| bytes.truncate(100),
        |bytes| bytes[5000] ^= 1,
    ];
    for damage in damages {
        for file in files(&cache) {
            let mut bytes = fs::read(&file).unwrap();
            damage(&mut bytes);
            fs::write(file, bytes).unwrap();
        }
        with_cache(&folder, &cache, "1Gi")
            .await
            .logged("the cached file is damaged")
            .await;
    }
    assert_eq!(
        with_cache(&folder, &cache, "1Gi")
            .await
            .lines_with("damaged"),
        [""; 0]
    );
}

#[tokio::test]
async fn a_cache_that_cannot_be_written_costs_a_warning() {
    // Permissions would not stop root, but nobody can make a folder inside a file.
    let folder = plugins(1);
    let host = with_cache(&folder, &folder.path("p0.wasm/cache"), "1Gi").await;
    host.logged("compiled code cannot be cached").await;
}

#[tokio::test]
async fn the_cache_keeps_to_its_size_and_to_its_own_files() {
    let folder = plugins(8);
    let cache = folder.path("cache");
    fs::create_dir(&cache).unwrap();
    fs::write(cache.join("notes.txt"), "").unwrap();
    with_cache(&folder, &cache, "200Ki").await;
    let size: u64 = files(&cache)
        .iter()
        .map(|file| file.metadata().unwrap().len())
        .sum();
    assert!((1..=200 << 10).contains(&size), "{size}");
    assert!(cache.join("notes.txt").exists());
}

#[tokio::test]
async fn plugins_of_one_module_share_their_code() {
    let folder = plugins(1);
    let spec = |config| json!({"module": "p0.wasm", "targets": [{"apiVersion": "*", "kind": "*"}], "config": config});
    folder
        .puppet("a", spec(json!({"a": 1})))
        .puppet("b", spec(json!({"b": 2})));
    with_cache(&folder, &folder.path("cache"), "1Gi").await;
    assert_eq!(
        files(&folder.path("cache")).len(),
        2,
        "one to configure and one to call"
    );
}

#[tokio::test]
async fn the_host_serves_under_a_cap_that_leaves_no_room_for_the_pool() {
    let folder = plugins(1);
    folder.puppet("puppet", json!({}));
    let host = Host::command();
    let mut command = Command::new("sh");
    command
        .args(["-c", r#"ulimit -v 3000000 && exec "$@""#, "sh"])
        .arg(host.get_program())
        .args(host.get_args());
    command
        .args(["--listen=127.0.0.1:0", "--cache-size=0", "--plugins"])
        .arg(folder.as_ref());
    let mut host = Host::spawn(&mut command).await;
    host.until_ready().await;
    host.logged("instances cannot be pooled").await;
    let message = host
        .failure(&about("InterpretStatus", json!({"do": "grow"})))
        .await;
    assert!(message.contains("memory limit of 128Mi"), "{message}");
    serves(host).await;
}
