//! What a script's author is told.

use serde_json::json;

use crate::fixtures::{case, choice, config, manifest, serve, serve_all};

#[tokio::test]
async fn a_bad_config_or_script_is_refused_at_load() {
    let script = |text: &str| config("retention", text);
    let cases = [
        (json!({}), "the config has no script"),
        (
            json!({"health": {}}),
            "is not a customization; use one of retention, ",
        ),
        (
            json!({"retention": {"script": "x"}}),
            "its script goes in luaScript",
        ),
        (
            json!({"retention": "x"}),
            "retention is a string, not a map",
        ),
        (
            json!({"retention": {"luaScript": "\nif", "customization": "old"}}),
            "customization old: retention (Retain), line 2: syntax error",
        ),
        (
            script("\r\n\r\nx = 'open"),
            "line 3: syntax error: unfinished string",
        ),
        (
            script("\u{1b}Lua"),
            "line 1: syntax error: unexpected symbol",
        ),
        (
            script("do ::a:: end\ngoto a"),
            "line 2: syntax error: no visible label 'a'",
        ),
        (
            script("::b:: function f() goto b end"),
            "no visible label 'b'",
        ),
        (script("::a:: ::a::"), "label 'a' is already defined"),
        (
            script("goto a local x ::a:: print(x)"),
            "jumps into the scope of a local",
        ),
        (script("goto a ::a::\n\n\nx = = 1"), "line 4: syntax error"),
        (script("x = [[ [[ ]]"), "nesting of [[...]]"),
        (
            script(&format!("x = {{{}}}", "1,".repeat(25_551))),
            "at most 25550 items",
        ),
        (
            script(&format!("x = {}", "(".repeat(10_000))),
            "too many syntax levels",
        ),
    ];
    let named = cases.iter().enumerate();
    let manifests = named
        .map(|(index, (config, _))| manifest(&format!("bad-{index}-x"), json!({"config": config})));
    let (host, _folder) = serve_all(manifests).await;
    for (index, (_, expected)) in cases.iter().enumerate() {
        let line = host.logged(&format!("bad-{index}-x")).await;
        assert!(line.contains(expected), "{expected}: {line}");
    }
}

#[tokio::test]
async fn an_error_names_the_customization_the_hook_and_the_line() {
    let cases = [
        (
            "return object.status.ready",
            "attempt to index field 'status' (a nil value)",
        ),
        (
            "return object.spec.n + 1",
            "attempt to perform arithmetic on field 'n' (a nil value)",
        ),
        (
            "return object.spec.n % 2",
            "attempt to perform arithmetic on field 'n' (a nil value)",
        ),
        (
            "return 'a' .. object.spec.n .. 'b'",
            "attempt to concatenate field 'n' (a nil value)",
        ),
        (
            "local list = {unpack({})} return #list.items",
            "attempt to get length of field 'items' (a nil value)",
        ),
        ("return object.spec.n > 1", "attempt to compare"),
        (
            "missing()",
            "attempt to call global 'missing' (a nil value)",
        ),
        (
            "for _ in ipairs(object.spec.list) do end",
            "bad argument #1 to 'ipairs' (table expected, got nil)",
        ),
        ("object.spec[object.spec.n] = 1", "table index is nil"),
        (
            "table.sort({1, 'a'})",
            "attempt to compare string with number",
        ),
        (
            "kube.resourceAdd('1', 'much')",
            "bad argument #2 to 'resourceAdd' (a quantity is",
        ),
        (
            "setmetatable({}, {})",
            "function setmetatable is not supported",
        ),
        ("goto on ::on:: error('mine')", "mine"),
        ("error('bare', 0)", "bare"),
        ("error({})", "table"),
        (
            "local function f() return 1 + f() end f()",
            "stack overflow",
        ),
    ];
    let script = choice("InterpretHealth", cases.map(|(body, _)| body));
    let (host, _folder) = serve(&json!({
        "healthInterpretation": {"luaScript": script, "customization": "old"},
        "statusReflection": {"luaScript": "local function ReflectStatus() end"},
        "retention": {"luaScript": "\nerror('at the top')"},
    }))
    .await;
    let fails = async |operation, index, expected: &str| {
        let message = host.failure(&case(operation, index, &json!({}))).await;
        assert!(
            message.contains(expected) && message.contains("widget"),
            "{expected}: {message}"
        );
    };
    for (index, (_, problem)) in cases.iter().enumerate() {
        let place = format!(
            "customization old: healthInterpretation (InterpretHealth), line {}",
            index + 2
        );
        fails("InterpretHealth", index, &format!("{place}: {problem}")).await;
    }
    fails(
        "InterpretStatus",
        0,
        "the script defines no global function ReflectStatus",
    )
    .await;
    fails("Retain", 0, "retention (Retain), line 2: at the top").await;
}

#[tokio::test]
async fn pcall_does_not_catch_the_time_limit() {
    let script =
        "function InterpretHealth() while true do pcall(function() while true do end end) end end";
    let spec =
        json!({"config": config("healthInterpretation", script), "limits": {"timeout": "100ms"}});
    let (host, _folder) = serve_all([manifest("widget", spec)]).await;
    let message = host.failure(&case("InterpretHealth", 0, &json!({}))).await;
    assert!(message.contains("100ms"), "{message}");
}

#[tokio::test]
async fn pcall_does_not_catch_arithmetic_on_text_beyond_ascii() {
    let script = "function InterpretHealth() return pcall(function() return 'öö' + 1 end) end";
    let (host, _folder) = serve(&config("healthInterpretation", script)).await;
    let message = host.failure(&case("InterpretHealth", 0, &json!({}))).await;
    assert!(message.contains("plugin widget: panicked"), "{message}");
}
