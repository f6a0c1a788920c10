use crate::fixtures::{Bench, assert_says};

/// Each paragraph is a config and its message.
const MISTAKES: &str = include_str!("mistakes.txt");

#[tokio::test(flavor = "multi_thread")]
async fn a_mistake_is_refused_at_load_with_its_place_and_what_was_expected() {
    let bench = Bench::new();
    let mut wrong = Vec::new();
    for mistake in MISTAKES.trim().split("\n\n") {
        let (config, wanted) = mistake.split_once('\n').unwrap();
        let message = bench
            .load(config)
            .await
            .err()
            .map(|error| format!("{error:#}"));
        if !message
            .as_ref()
            .is_some_and(|message| message.contains(wanted))
        {
            wrong.push(format!("{config}\n  wanted {wanted}\n  got {message:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_config_past_a_limit_is_refused_and_does_not_trap() {
    let bench = Bench::new();
    for (config, wanted) in [
        (
            format!("retain: [{{path: a{}}}]", ".a".repeat(64)),
            "more than 64 steps",
        ),
        (
            format!("health: self.a{}", " ".repeat(4 << 10) + "> 1"),
            "longer than 4 KiB",
        ),
        (
            format!("health: self.a{} > 1", "+1".repeat(2040)),
            "config.health is",
        ),
        (
            format!("health: self{}", ".a".repeat(2040)),
            "config.health is",
        ),
        (
            format!("health: a{}", ".a".repeat(2040)),
            "config.health is",
        ),
        (
            format!("health: {}1", "true?1:".repeat(580)),
            "config.health is",
        ),
        (
            format!("health: self.?a{}", ".optMap(x,x)".repeat(300)),
            "config.health is",
        ),
        (format!("health: x{}", "[".repeat(4000)), "config.health is"),
        (
            format!("health: self.a == {}true", "!-".repeat(2000)),
            "config.health is",
        ),
        (
            format!("health: {}self", "size(".repeat(800)),
            "config.health is",
        ),
    ] {
        assert_says(bench.load(&config).await.err().unwrap(), wanted);
    }
}
