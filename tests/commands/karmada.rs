//! The commands against Karmada's own files and its `karmadactl`, where those are at hand.

use std::process::Command;

use crate::desk::{Desk, documents, run};
use crate::support;

#[crate::support::needs("../shared/karmada")]
#[test]
fn the_cloneset_plugin_passes_karmadas_cases() {
    let cases = support::shared("karmada/cases/apps.kruise.io/v1alpha1/CloneSet").unwrap();
    let mut command = support::wasmada();
    command
        .args(["test", "--timeout=30s"])
        .arg(support::catalog("kruise"))
        .arg(cases);
    run(&mut command, "").exits(0).prints("12 passed, 0 failed");
}

#[test]
fn karmadas_customizations_pass_their_cases_once_migrated() {
    let (desk, bundled) = (Desk::new(), support::peer::bundled_lua());
    // Some have findings. Their cases show that those change no answer.
    let refused = run(desk.command("migrate").arg(&bundled), "").exits(1).err;
    let accepted = refused[refused.find("--accept").unwrap()..].trim_end();
    let line = format!("migrate --output-dir out {accepted}");
    run(desk.command(&line).arg(&bundled), "").exits(0);
    // This case tells an empty list from an absent one, which no webhook can.
    let skip = ["--skip", "AdvancedCronJob with empty statusItems list"];
    run(desk.command("test -f out").arg(&bundled).args(skip), "")
        .exits(0)
        .prints("0 failed, 1 skipped");
}

#[crate::support::needs("KARMADA_BIN")]
#[test]
fn interpret_prints_what_karmadactl_prints() {
    let programs = support::folder_from("KARMADA_BIN").unwrap();
    let desk = Desk::new();
    desk.write(
        "items.yaml",
        "clusterName: a\nstatus: {ready: 1}\n---\nclusterName: b\nstatus: {ready: 4}\n",
    );
    desk.write(
        "paused.yaml",
        &crate::desk::WIDGET.replace("replicas: 3", "paused: true"),
    );
    for rest in [
        "retain --observed-file paused.yaml",
        "aggregateStatus --status-file items.yaml",
        "reviseReplica --desired-replica 2",
        "interpretReplica",
        "interpretComponent",
        "interpretDependency",
        "interpretHealth",
        "interpretStatus",
    ] {
        let line = format!(
            "interpret -f lua.yaml --desired-file widget.yaml --kubeconfig /dev/null --operation {rest}"
        );
        let mut theirs = Command::new(programs.join("karmadactl"));
        let theirs = run(theirs.current_dir(desk.path("")).args(line.split(' ')), "").exits(0);
        assert!(!documents(&theirs.out).is_empty(), "{}", theirs.err);
        assert_eq!(desk.run(&line).exits(0).out, theirs.out, "{rest}");
    }
}
