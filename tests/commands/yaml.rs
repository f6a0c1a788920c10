use std::process::Command;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::desk::{Desk, WIDGET, documents, run};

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
    let text = wasmada_core::yaml::write(&object);
    for read in [documents(&text)[0]["spec"].take(), read_by_kubectl(&text)] {
        for (index, written) in spec.iter().enumerate() {
            assert_eq!(
                &read[index],
                written,
                "{}",
                wasmada_core::yaml::write(&json!([written]))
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

const HEAD: &str = "apiVersion: a/v1\nkind: A\nmetadata: {name: a}\nspec:\n";

/// The spec that these lines make, which must be the same for kubectl.
#[track_caller]
fn agreed(spec: &str) -> Value {
    let text = [HEAD, spec].concat();
    let ours = documents(&text)[0]["spec"].take();
    assert_eq!(ours, read_by_kubectl(&text));
    ours
}

fn mistake(text: &str) -> String {
    let mut all = wasmada_core::yaml::documents(text).into_iter();
    all.find_map(Result::err).expect("a mistake").to_string()
}

#[test]
fn what_only_looks_like_a_number_or_a_boolean_reads_as_in_kubectl() {
    assert_eq!(
        agreed(
            "  [12e3456, 08, 0089, tRue, nULL, oN, .iNf, 1__0, 0X1F, -0b11, !own 1, !!int '1', !!binary aGk=]\n"
        ),
        json!([
            "12e3456", 8, 89, "tRue", "nULL", "oN", ".iNf", 10, 31, -3, "1", 1, "hi"
        ])
    );
    assert_eq!(
        agreed("  {on: a, N: b, 'off': c, 0x10: d, 1.10: e, 1e6: f, 010: g, .inf: h, -.inf: i}\n"),
        json!({"true": "a", "false": "b", "off": "c", "16": "d", "1.1": "e", "1e+06": "f", "8": "g", ".inf": "h", "-.inf": "i"})
    );
    agreed("  a:\n  b: !!str\n  c: &c\n  d: *c\n  e: {y: 1, on: 2}\n  &k f: {*k : 1}\n  g: ! 1\n");
}

#[test]
fn random_scalars_and_keys_read_as_in_kubectl() {
    let pieces = "0 0 1 1 7 8 9 12 345 - + . . _ e E x X o b f 0x 0b 0o e3 e-7 inf nan y On";
    let pieces: Vec<_> = pieces.split(' ').collect();
    let mut random = Rng::with_seed(11);
    let mut word = || -> String {
        let length = random.usize(1..6);
        (0..length)
            .map(|_| *random.choice(&pieces).unwrap())
            .collect()
    };
    let mut words: Vec<_> = (0..20_000).map(|_| word()).collect();
    // These are no scalars, or have no JSON.
    words.retain(|word| !["-", "---", "...", ".nan", ".inf", "+.inf", "-.inf"].contains(&&**word));
    let lines = words.iter().map(|word| format!("- {word}: {word}\n"));
    let text = HEAD.to_owned() + &lines.collect::<String>();
    let (ours, theirs) = (documents(&text)[0]["spec"].take(), read_by_kubectl(&text));
    // kubectl prints a whole float above 2^63 without its point.
    let alike = |item: &Value| {
        let (key, value) = item.as_object().unwrap().iter().next().unwrap();
        let large = value.as_f64().filter(|_| !value.is_i64());
        (key.clone(), large.map_or(value.clone(), Value::from))
    };
    for (index, word) in words.iter().enumerate() {
        assert_eq!(alike(&ours[index]), alike(&theirs[index]), "{word}");
    }
}

#[test]
fn a_merge_overwrites_the_keys_above_it_as_in_kubectl() {
    let spec = agreed(
        "  a: &a {k: 1, a: 1}\n  b: &b {k: 2, b: 2}\n  above: {k: 0, <<: *a}\n  \
         list: {<<: [*a, *b]}\n  twice: {<<: *a, <<: *b}\n  quoted: {'<<': *a}\n",
    );
    let kept = ["above", "list", "twice"].map(|key| spec[key]["k"].clone());
    assert_eq!(kept, [1, 1, 2]);
}

#[test]
fn forms_that_yaml_1_2_forbids_or_reads_otherwise_read_as_in_kubectl() {
    assert_eq!(
        agreed("  a: [-, {b: -}, 'c']# d\n  e: &e [&e 1, *e]\n  f: *e\n  g: |\n    unended"),
        json!({"a": ["-", {"b": "-"}, "c"], "e": [1, 1], "f": 1, "g": "unended\n"})
    );
}

#[test]
fn many_comments_aliases_and_merges_are_ordinary() {
    let comments = "    # why\n".repeat(2000);
    let spec = agreed(&format!(
        "  a:\n{comments}    - 1\n  b:\n{comments}    c: 2\n"
    ));
    assert_eq!(spec, json!({"a": [1], "b": {"c": 2}}));
    let spec = agreed(&format!(
        "- &a {{b: 1}}\n{}",
        "- *a\n- <<: *a\n".repeat(11_000)
    ));
    assert_eq!(spec, json!(vec![json!({"b": 1}); 22_001]));
}

#[test]
fn expansion_is_bounded_for_the_whole_file() {
    let tenfold = |levels: usize, seed: &str| {
        let level = |n| format!("- &a{} [{}]\n", n + 1, format!("*a{n},").repeat(10));
        format!(
            "- &a0 {seed}\n{}",
            (0..levels).map(level).collect::<String>()
        )
    };
    assert_eq!(documents(&tenfold(5, "x")).len(), 1);
    for text in [
        tenfold(30, "x"),
        tenfold(3, &"x".repeat(100_000)),
        (tenfold(5, "x") + "---\n").repeat(20),
    ] {
        let message = mistake(&text);
        assert!(message.contains("aliases expand to more than"), "{message}");
    }
    let nested = |depth, inside| "[".repeat(depth) + inside + &"]".repeat(depth);
    assert_eq!(documents(&nested(256, "x")).len(), 1);
    for text in [
        nested(257, "x"),
        format!("- &a {}\n- {}", nested(200, "x"), nested(200, "*a")),
    ] {
        assert!(mistake(&text).contains("deeper than 256"));
    }
    assert!(mistake("a: &a [*a]").contains("inside its own anchor"));
}

#[test]
fn files_that_were_joined_may_each_have_a_byte_order_mark() {
    let text = "\u{feff}a: 1\r\n---\r\n\u{feff}b: 2\r\n\u{feff}---\r\nc: 3\r\n";
    assert_eq!(
        documents(text),
        [json!({"a": 1}), json!({"b": 2}), json!({"c": 3})]
    );
}

#[test]
fn utf_16_is_refused_by_name_wherever_it_is_given() {
    let desk = Desk::new();
    let health = "interpret --operation interpretHealth";
    for mark in ["\u{feff}", ""] {
        for order in [u16::to_le_bytes, u16::to_be_bytes] {
            let text = [mark, WIDGET].concat();
            let bytes: Vec<_> = text.encode_utf16().flat_map(order).collect();
            std::fs::write(desk.path("wide.yaml"), bytes).unwrap();
            for line in [
                &format!("{health} -f lua.yaml --observed-file wide.yaml"),
                &format!("{health} -f wide.yaml --observed-file widget.yaml"),
                "migrate -f wide.yaml",
            ] {
                desk.run(line)
                    .exits(2)
                    .complains("wide.yaml: the file is UTF-16");
            }
        }
    }
}

#[test]
fn a_mistake_that_is_hard_to_see_is_named() {
    assert!(mistake("a: 1\nb:\u{a0}2\nc: 3\n").contains("no-break space"));
    let line = "interpret -f lua.yaml --operation interpretHealth --observed-file -";
    let ran = Desk::new().pipe("// mine\n{\"kind\":\"Widget\"}", line);
    ran.exits(2).complains("a comment starts with `#`");
}
