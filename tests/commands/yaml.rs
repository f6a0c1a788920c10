use std::process::Command;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::desk::{documents, run};

const PIECES: &str = "a~Z~ ~  ~\n~\n\n~\t~\r~:~: ~#~ #~-~- ~---~...~'~\"~\\~|~>~<<~=~y~No~on~null~true~0~1~08~0644~0x1f~\
    1e3~_~.~.inf~m~Gi~12:30~2026-01-05~é~\u{85}~\u{a0}~\u{2028}~\u{feff}~\u{7f}~\u{1f600}~{~[~,~&a~*~!~%~@~?~/";

fn text(random: &mut Rng) -> String {
    let pieces: Vec<_> = PIECES.split('~').chain(["~"]).collect();
    let length = *random.choice(&[0, 1, 1, 2, 2, 3, 8]).unwrap();
    (0..length)
        .map(|_| *random.choice(&pieces).unwrap())
        .collect()
}

fn value(random: &mut Rng, depth: u8) -> Value {
    match random.u8(..if depth == 0 { 5 } else { 9 }) {
        0 => json!([null, true, -7, 0.25, 1e-9, 9007199254740993_i64])[random.usize(..6)].take(),
        1 => format!("{}\n{}", text(random), text(random)).into(),
        2..5 => text(random).into(),
        5..7 => (0..random.u8(..4))
            .map(|_| value(random, depth - 1))
            .collect(),
        _ => (0..random.u8(..4))
            .map(|_| (text(random), value(random, depth - 1)))
            .collect(),
    }
}

fn read_by_kubectl(text: &str) -> Value {
    let mut kubectl = Command::new("kubectl");
    kubectl.args("label --local --kubeconfig=/dev/null -f - -o json seen=yes".split(' '));
    run(&mut kubectl, text).json()["spec"].take()
}

#[test]
fn what_is_written_reads_back_exactly_here_and_in_kubectl() {
    let mut random = Rng::with_seed(3);
    let mut spec: Vec<_> = (0..4000).map(|_| value(&mut random, 3)).collect();
    spec.push(json!({"k".repeat(2000): {"a": ["b\nc"]}}));
    let object =
        json!({"apiVersion": "a/v1", "kind": "A", "metadata": {"name": "a"}, "spec": spec});
    let text = wasmada::yaml::write(&object);
    for read in [documents(&text)[0]["spec"].take(), read_by_kubectl(&text)] {
        for (index, written) in spec.iter().enumerate() {
            assert_eq!(
                &read[index],
                written,
                "{}",
                wasmada::yaml::write(&json!([written]))
            );
        }
    }
}

#[test]
fn scalars_anchors_and_blocks_read_as_in_kubectl() {
    let text = "\u{feff}apiVersion: a/v1\nkind: A\nmetadata: {name: a}\nspec:
  numbers: [0644, 0o17, 0x1F, 0b11, 1_000, 3.0, 1e3, .5, +1, 9007199254740993]
  words: [y, N, yes, Off, ~, Null, inf, 12:30, 2026-01-05, 2026-01-05T10:00:00Z, !!str 1]
  base: &base {a: 1, b: 1}
  merged: {<<: *base, b: 2}
  8080: port
  folded: >
    one
    two
      three
"
    .replace('\n', "\r\n");
    assert_eq!(documents(&text)[0]["spec"], read_by_kubectl(&text));
}
