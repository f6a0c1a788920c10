use super::*;

const OBJECT: &str = r#"{
    "metadata": {"labels": {"a.b/c": "x"}, "managedFields": [{"manager": "kubectl"}]},
    "spec": {"replicas": 3, "ratio": 0.5, "big": 9007199254740993, "none": null, "empty": {}, "key": "ready"},
    "status": {"ready": 3, "phase": "Running", "since": "2026-01-05T09:00:00Z",
        "conditions": [{"type": "Ready", "status": "True"}, {"type": "Stalled"}]}
}"#;

fn judge(source: &str) -> Result<bool, String> {
    Ok(Health::compile(source)?.judge(&OBJECT.parse().unwrap())?)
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
    let health = Health::compile("has(self.status) && self.metadata.labels.size() > 0").unwrap();
    let object = OBJECT.parse().unwrap();
    let converted = format!("{:?}", health.reach.convert(&object));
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
