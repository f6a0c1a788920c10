//! How soon a host is ready, and what it then holds.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::lua::Bundled;
use crate::support::{Host, path};
use crate::{all_workloads, mebibytes};

/// Waits until a host that has loaded its plugins has let go of what it needed for that.
pub async fn settle() {
    tokio::time::sleep(Duration::from_secs(3)).await;
}

pub async fn run() {
    println!(
        "| plugins | cache | ready in | resident | peak |\n| --- | --- | ---: | ---: | ---: |"
    );
    measure("the catalog", &path("target/plugins")).await;
    measure("100 in Lua", Bundled::read().folder(100).path()).await;
}

async fn measure(name: &str, folder: &Path) {
    let cache = tempfile::tempdir().unwrap();
    for state in ["cold", "warm"] {
        let started = Instant::now();
        let host = Host::serve_with(folder, &["--cache-dir", cache.path().to_str().unwrap()]).await;
        let ready = started.elapsed().as_secs_f64();
        assert_eq!(host.lines_with("not loaded"), [""; 0]);
        host.passes(all_workloads()).await;
        settle().await;
        let images = snapshots(&host);
        let [resident, peak] =
            ["VmRSS", "VmHWM"].map(|figure| mebibytes(host.memory(figure) + images));
        println!("| {name} | {state} | {ready:.2} s | {resident:.0} MiB | {peak:.0} MiB |");
    }
}

/// Snapshots live in memory files, which a container is charged for and RSS leaves out.
pub fn snapshots(host: &Host) -> u64 {
    use std::os::unix::fs::MetadataExt;

    let open = std::fs::read_dir(format!("/proc/{}/fd", host.id()))
        .unwrap()
        .flatten()
        .map(|entry| entry.path());
    let in_memory = open.filter(|link| {
        link.read_link()
            .is_ok_and(|to| to.to_string_lossy().starts_with("/memfd:"))
    });
    in_memory
        .map(|link| link.metadata().unwrap().blocks() * 512)
        .sum()
}
