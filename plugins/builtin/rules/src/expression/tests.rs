use super::*;

const OBJECT: &str = r#"{
    "metadata": {"labels": {"a.b/c": "x"}, "managedFields": [{"manager": "kubectl"}]},
    "spec": {"replicas": 3, "ratio": 0.5, "big": 9007199254740993, "none": null, "empty": {}, "key": "ready"},
    "status": {"ready": 3, "phase": "Running", "since": "2026-01-05T09:00:00Z",
        "conditions": [{"type": "Ready", "status": "True"}, {"type": "Stalled"}]}
}"#;

fn test(source: &str) -> Result<Cel> {
    Cel::compile(source, &["self"], Gives::Boolean)
}

fn judge(source: &str) -> Result<bool, String> {
    Ok(test(source)?.holds(&[&OBJECT.parse().unwrap()])?)
}

#[test]
fn an_expression_sees_all_that_it_would_in_the_whole_object() {
    for source in [
        "self.status.ready == self.spec.replicas",
        "has(self.status) && has(self.spec.empty) && !has(self.status.other)",
        "has(self.status) && size(self.status) == 4",
        "!has(self.spec.none) && !('none' in self.spec)",
        "self.spec.empty == {} && {} == self.spec.empty",
        "self.metadata.labels['a.b/c'] == 'x' && 'a.b/c' in self.metadata.labels",
        "self.status[self.spec.key] == 3",
        "self.status.conditions[1].type == 'Stalled'",
        "self.status.conditions.exists(c, c.type == 'Ready' && c.status == 'True')",
        "self.status.conditions.filter(c, has(c.status)).map(c, c.type) == ['Ready']",
        "self.status.conditions.all(self, has(self.type))",
        "self.exists(key, key == 'spec')",
        "(true ? self.spec : self.status).replicas == 3",
        "[self][0].spec.replicas == 3",
        "self.?status.?other.orValue(1) == 1 && self.?status.ready.hasValue()",
        "self.?spec.orValue({}).replicas == 3",
        "self.metadata.labels[?'other'] == optional.none()",
        "self.spec.big == 9007199254740993 && self.spec.big != 9007199254740992",
        "self.spec.ratio < 1 && double(self.spec.replicas) * self.spec.ratio == 1.5",
        "type(self.spec.replicas) == int",
        "type(timestamp(self.status.since)) == google.protobuf.Timestamp",
        "timestamp(self.status.since) + duration('1h') == timestamp('2026-01-05T10:00:00Z')",
        "self.status.phase.lowerAscii() in ['running'] && matches(self.status.phase, '^R')",
        "self.status.other == 1 || true",
        "// a comment\r\nself.spec.replicas\r\n  > 2",
    ] {
        assert_eq!(judge(source), Ok(true), "{source}");
        assert_eq!(judge(&format!("!({source})")), Ok(false), "{source}");
    }
}

#[test]
fn what_an_expression_cannot_read_is_not_converted() {
    let health = test("has(self.status) && self.metadata.labels.size() > 0").unwrap();
    let object = OBJECT.parse().unwrap();
    let converted = format!("{:?}", health.reach.field("self").unwrap().convert(&object));
    assert!(converted.contains("a.b/c"), "{converted}");
    for unread in ["managedFields", "replicas", "conditions"] {
        assert!(!converted.contains(unread), "{converted}");
    }
}

#[test]
fn a_failure_names_the_fields_that_were_read() {
    for (source, wanted) in [
        (
            "self.status.other.count == self.spec.replicas",
            "needs the key other, which is not there (test for it with has()); \
             in this object, spec.replicas is a number, status.other is missing",
        ),
        (
            "self.status.phase > 1",
            "cannot apply > to (string, int); in this object, status.phase is a string",
        ),
        (
            "self.metadata.labels['a.b/c']",
            r#"gives string, not a boolean; in this object, metadata.labels["a.b/c"] is a string"#,
        ),
        (
            "self.status.conditions[2].type == ''",
            "reads past the end of a list; in this object, status.conditions is a list",
        ),
    ] {
        assert_eq!(judge(source), Err(wanted.into()));
    }
}

#[test]
fn a_name_is_known_only_within_its_macro() {
    let fault = judge("self.status.conditions.all(c, true) && c.type == ''");
    assert_eq!(
        fault,
        Err("uses an unknown name, c; the object is self".into())
    );
    let fault = judge("self.status.conditions.exist(c, true)");
    assert_eq!(fault, Err("calls an unknown function, exist()".into()));
}

#[test]
fn the_macros_and_quantities_of_kubernetes_work_as_there() {
    for source in [
        "self.?status.ready.optMap(n, n + 1) == optional.of(4)",
        "!self.?status.other.optMap(n, n + 1).hasValue()",
        "self.?status.optFlatMap(s, s.?phase).orValue('') == 'Running'",
        "!self.?status.optFlatMap(s, s.?other).hasValue()",
        "self.?spec.optMap(a, self.?status.optMap(b, a.replicas + b.ready).value()).value() == 6",
        "cel.bind(s, self.status, cel.bind(s, s.ready, s * s)) == 9",
        "cel.bind(self, self.spec, self.replicas == 3)",
        "cel.bind(none, [], none.size() == 0 && [1].map(x, none) == [[]])",
        "self.status.conditions.all(i, c, i == 0 || c.type == 'Stalled')",
        "self.status.conditions.exists(i, c, c.status == 'True' && i == 0)",
        "[0, 1].exists(i, n, 1 / n == 1) && ![0, 1].all(i, n, 1 / n == 2)",
        "[].all(i, n, false) && !{}.exists(k, v, true)",
        "self.metadata.labels.exists(k, v, k == 'a.b/c' && v == 'x')",
        "[5, 5].existsOne(i, n, i == 1) && ![5, 5].exists_one(i, n, n == 5)",
        "[[1, 2], [3]].all(i, row, row.all(j, n, n == 2 * i + j + 1))",
        "[1, 2].all(n, [n].exists(i, m, m == n))",
        "[4, 5, 6].transformList(i, n, i != 1, i * n) == [0, 12]",
        "{'b': 1, 'c': 3, 'a': 2}.transformList(k, v, k) == ['a', 'b', 'c']",
        "{'b': 1, 'c': 3, 'a': 2, 'e': 0, 'd': 0}.map(k, k) == ['a', 'b', 'c', 'd', 'e']",
        "{'a': 1, 'b': 2}.transformMap(k, v, v > 1, v * 2) == {'b': 4}",
        "['x'].transformMap(i, v, v) == {0: 'x'}",
        "{'a': 'b'}.transformMapEntry(k, v, {v: k}) == {'b': 'a'}",
        "quantity('1Gi') == quantity('1024Mi') && quantity('1G') != quantity('1Gi')",
        "quantity('900Mi').isLessThan(quantity('1Gi')) && quantity('1').isGreaterThan(quantity('999m'))",
        "quantity('1k').compareTo(quantity('1000')) == 0 && quantity('1').compareTo(quantity('2')) == -1",
        "quantity('50k').add(20).sub(quantity('100k')).asInteger() == -49980",
        "quantity('-1').sign() == -1 && sign(quantity('0')) == 0",
        "quantity('1500m').asApproximateFloat() == 1.5 && !quantity('1500m').isInteger()",
        "isQuantity('1.5Gi') && !isQuantity('1.5GB') && !isQuantity('')",
        "quantity(self.spec.replicas).add(quantity(self.spec.ratio)) == quantity('3500m')",
        "[1, 2].sum() == 3 && [].sum() == 0 && [2, 1, 3].min() == 1 && ['a', 'b'].max() == 'b'",
        "['1Gi', '512Mi'].map(q, quantity(q)).sum() == quantity('1536Mi')",
    ] {
        assert_eq!(judge(source), Ok(true), "{source}");
        assert_eq!(judge(&format!("!({source})")), Ok(false), "{source}");
    }
}

#[test]
fn a_misused_macro_or_quantity_fails_without_quoting_a_value() {
    for (source, wanted) in [
        ("cel.bind(a.b, 1, true)", "other than a name"),
        ("cel.bind(a, a, true)", "unknown name, a"),
        ("cel.bind(a, 1, true) && a == 1", "unknown name, a"),
        ("[1].all(a, a, true)", "the same name"),
        ("self.status.phase.all(i, c, true)", "found string"),
        (
            "self.status.optMap(s, true).value()",
            "cannot apply hasValue",
        ),
        (
            "[1, 2].transformMapEntry(i, n, {self.status.phase: n}) == {}",
            "same key twice",
        ),
        (
            "quantity(self.status.phase).isInteger()",
            "gave quantity() a value",
        ),
        (
            "quantity('1m').asInteger() == 0",
            "gave asInteger() a value",
        ),
        ("[self.status.phase].sum() == ''", "found string"),
        ("[].max() == 0", "gave max() a value"),
    ] {
        let fault = judge(source).unwrap_err();
        assert!(
            fault.contains(wanted) && !fault.contains("Running"),
            "{source}: {fault}"
        );
    }
}

#[test]
fn a_computed_value_becomes_json() {
    let value = |source| Cel::compile(source, &["self"], Gives::Value)?.value(&[]);
    let source = "{'t': timestamp('2026-01-05T10:00:00+01:00'), 'q': quantity('1024Mi'), \
                  'none': optional.none(), 'list': [1, 2u, 0.5, true, optional.of('a')]}";
    let wanted = r#"{"list":[1,2,0.5,true,"a"],"q":"1Gi","t":"2026-01-05T09:00:00Z"}"#;
    assert_eq!(value(source).unwrap().text(), wanted);
    for source in ["{1: 2}", "0.0 / 0.0", "b'a'", "self.status.ready"] {
        assert!(value(source).is_err(), "{source}");
    }
}
