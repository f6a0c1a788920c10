//! Many calls, while the plugin that answers them is replaced again and again.

use std::cell::Cell;
use std::time::Duration;

use futures::future::join_all;
use serde_json::json;

use crate::fixtures::{Folder, about, manifest};
use crate::support::{Host, calls};

const CALLERS: usize = 8;

/// `./x soak` makes a million calls, with the release binary.
#[tokio::test]
async fn replacing_a_plugin_every_second_spoils_no_answer_and_leaks_nothing() {
    let total = std::env::var("WASMADA_SOAK_CALLS").map_or(10_000, |count| count.parse().unwrap());
    let folder = Folder::new();
    let host = Host::serve(folder.write("p.yaml", manifest("p", "0", json!({})))).await;
    let (sent, written, newest) = (Cell::new(0), Cell::new(0), Cell::new(0));
    let samples = Cell::new(Vec::new());

    let caller = async || {
        while sent.get() < total || newest.get() < 8 {
            let (number, oldest) = (sent.replace(sent.get() + 1), newest.get());
            let request = about("Retain", json!({"trail": format!("{number}/")}));
            let answer = calls::patched(&request, &host.call(&request).await);
            let (echo, version) = answer["spec"]["trail"]
                .as_str()
                .unwrap()
                .split_once('/')
                .unwrap();
            let version: u32 = version.parse().unwrap();
            assert_eq!(echo, number.to_string());
            assert!(
                (oldest..=written.get()).contains(&version),
                "version {version} answered"
            );
            newest.set(newest.get().max(version));
        }
    };
    let replacer = async {
        loop {
            tokio::time::sleep(Duration::from_secs(1)).await;
            written.set(written.get() + 1);
            folder.write(
                "p.yaml",
                manifest("p", &written.get().to_string(), json!({})),
            );
            samples.set([samples.take(), vec![host.memory("VmRSS")]].concat());
        }
    };
    tokio::select! {
        _ = join_all((0..CALLERS).map(|_| caller())) => {}
        () = replacer => {}
    }

    // The least of each half, since a load in progress holds memory for a moment.
    let samples = samples.take();
    let (early, late) = samples[3..].split_at((samples.len() - 3) / 2);
    let [early, late] =
        [early, late].map(|half| *half.iter().min().unwrap() as f64 / f64::from(1 << 20));
    println!(
        "{} calls, {} replacements, {early:.1} MiB and then {late:.1} MiB",
        sent.get(),
        newest.get()
    );
    assert!(
        late < early + 8.0,
        "memory grew from {early} MiB to {late} MiB"
    );
}
