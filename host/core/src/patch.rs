//! The JSON patch (RFC 6902) from one object to another.
//!
//! Parts that a plugin did not touch come back as the same text, so they are
//! recognised by comparing bytes and are never parsed.

use std::fmt::Write;

use wasmada_values::{Json, Object, write_string};

/// The patch as JSON text, unless the two are equal.
pub fn between(old: &Json, new: &Json) -> Option<String> {
    let mut patch = Patch::default();
    patch.compare(old, new);
    (!patch.text.is_empty()).then(|| patch.text + "]")
}

#[derive(Default)]
struct Patch {
    text: String,
    /// The pointer to the values being compared.
    path: String,
}

impl Patch {
    fn compare(&mut self, old: &Json, new: &Json) {
        if old.source().is_some() && old.source() == new.source() {
            return;
        }
        match (old, new) {
            // Karmada's patch library cannot address an empty key.
            (Json::Object(old), Json::Object(new))
                if self.path.is_empty() || old.get("") == new.get("") =>
            {
                self.compare_maps(old, new);
            }
            (Json::Array(old), Json::Array(new)) if old.len() == new.len() => {
                for (index, (old, new)) in old.iter().zip(new.iter()).enumerate() {
                    let parent = self.path.len();
                    _ = write!(self.path, "/{index}");
                    self.compare(old, new);
                    self.path.truncate(parent);
                }
            }
            _ if old == new => {}
            _ => self.step("replace", Some(new)),
        }
    }

    fn compare_maps(&mut self, old: &Object, new: &Object) {
        let mut kept = 0;
        for (key, before, after) in old.paired_with(new) {
            kept += usize::from(after.is_some());
            self.below(key, |patch| match after {
                Some(after) => patch.compare(before, after),
                None => patch.step("remove", None),
            });
        }
        if kept < new.len() {
            for (key, after, _) in new
                .paired_with(old)
                .filter(|(_, _, before)| before.is_none())
            {
                self.below(key, |patch| patch.step("add", Some(after)));
            }
        }
    }

    fn below(&mut self, key: &str, visit: impl FnOnce(&mut Self)) {
        let parent = self.path.len();
        self.path.push('/');
        match key.contains(['~', '/']) {
            true => self.path += &key.replace('~', "~0").replace('/', "~1"),
            false => self.path += key,
        }
        visit(self);
        self.path.truncate(parent);
    }

    fn step(&mut self, operation: &str, value: Option<&Json>) {
        let text = &mut self.text;
        text.push(if text.is_empty() { '[' } else { ',' });
        text.extend([r#"{"op":""#, operation, r#"","path":"#]);
        write_string(&self.path, text);
        if let Some(value) = value {
            text.push_str(r#","value":"#);
            value.write(text);
        }
        text.push('}');
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use serde_json::Value;

    use super::*;

    fn patch(old: &str, new: &str) -> Option<String> {
        between(&old.parse().unwrap(), &new.parse().unwrap())
    }

    /// Draws from few keys and values, so that two draws have much in common.
    fn value(rng: &mut Rng, depth: u32) -> Value {
        const KEYS: [&str; 7] = ["a", "b", "", "a/b", "~1", "0", "-"];
        match rng.u8(..if depth == 0 { 3 } else { 9 }) {
            0 => Value::Null,
            1 => [0, 9_007_199_254_740_993_i64][rng.usize(..2)].into(),
            2 => "\"é\n".into(),
            3 | 4 => (0..rng.usize(..3)).map(|_| value(rng, depth - 1)).collect(),
            _ => (0..rng.usize(..6))
                .map(|_| (KEYS[rng.usize(..7)], value(rng, depth - 1)))
                .collect(),
        }
    }

    #[test]
    fn an_independent_implementation_gets_exactly_the_new_object() {
        let mut rng = Rng::with_seed(4);
        for _ in 0..3_000 {
            let [mut old, new] = [(); 2].map(|()| serde_json::json!({"spec": value(&mut rng, 3)}));
            match patch(&old.to_string(), &format!("{new:#}")) {
                Some(steps) => {
                    assert_ne!(old, new);
                    let steps: json_patch::Patch = serde_json::from_str(&steps).unwrap();
                    json_patch::patch(&mut old, &steps).unwrap();
                    assert_eq!(old, new);
                }
                None => assert_eq!(old, new),
            }
        }
    }

    #[test]
    fn another_spelling_is_no_change() {
        assert_eq!(
            patch(
                r#"{"a":1,"b":"<","c":{}}"#,
                r#"{"c": { }, "b": "\u003c", "a": 1.0}"#
            ),
            None
        );
    }

    #[test]
    fn a_patch_touches_only_what_changed() {
        assert_eq!(
            patch(
                r#"{"l":[{"a":1,"b":2}],"gone":0}"#,
                r#"{"l":[{"a":1,"b":3}],"a/b":{}}"#
            )
            .unwrap(),
            r#"[{"op":"replace","path":"/l/0/b","value":3},{"op":"remove","path":"/gone"},{"op":"add","path":"/a~1b","value":{}}]"#
        );
    }
}
