use builtin_rules::path::{Path, Step};

#[test]
fn a_path_reads_as_its_steps() {
    let path: Path = r#"["a.b"].c-d[name][*]["q\"]\\"]"#.parse().unwrap();
    let wanted = [
        Step::Key("a.b".into()),
        Step::Key("c-d".into()),
        Step::Items(Some("name".into())),
        Step::Items(None),
        Step::Key(r#"q"]\"#.into()),
    ];
    assert_eq!(path.steps(), wanted);
}

#[test]
fn any_text_is_refused_or_prints_as_the_same_path() {
    let pieces = [
        "a", "é", ".a", "0", ".", "[", "]", "[*]", "[k]", "\"", "[\"", "\"]", "\\", " ", "/",
    ];
    let (mut rng, mut parsed) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..50_000 {
        let text: String = (0..rng.u8(..8))
            .map(|_| rng.choice(pieces).unwrap())
            .collect();
        if let Ok(path) = text.parse::<Path>() {
            assert_eq!(path.to_string().parse(), Ok(path), "{text}");
            parsed += 1;
        }
    }
    assert!(parsed > 1000, "only {parsed} parsed");
}
