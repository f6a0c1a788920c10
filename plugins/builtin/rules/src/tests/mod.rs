//! `auto` and derived rules, run natively.

mod aggregate;
mod collection;
mod dependencies;
mod health;
mod samples;

use serde_json::{Value, json};
use wasmada_rules_config::Config;
use wasmada_sdk::prelude::*;

use crate::expression::Cel;

fn ours(value: &Value) -> Json {
    Json::parse(value.to_string()).unwrap()
}

fn theirs(value: &Json) -> Value {
    serde_json::from_str(&value.text()).unwrap()
}

fn config(value: &Value) -> Config<Cel> {
    Config::read(&ours(value)).unwrap_or_else(|why| panic!("{why}"))
}

/// What a config makes of a template's status, at generation 7, and its members.
fn aggregator(rules: &Value) -> impl Fn(&Value, &[Member]) -> Result<Value> + use<> {
    let hook = crate::aggregate::hook(config(rules).aggregate.unwrap());
    move |current, members| {
        let template = ours(&json!({"metadata": {"generation": 7}, "status": current}));
        let mut status = Aggregation::new(&template, members);
        hook(&mut status)?;
        Ok(status
            .finish()
            .map_or(current.clone(), |status| theirs(&status)))
    }
}

/// A member whose copy is at generation 2, and is of the template's generation 7.
fn member(cluster: &str, status: &Value) -> Member {
    let annotations = json!({"resourcetemplate.karmada.io/generation": "7"});
    let copy = json!({"metadata": {"generation": 2, "annotations": annotations}, "status": status});
    Member::new(
        cluster,
        crate::aggregate::auto::report(&ours(&copy)).unwrap(),
    )
}

fn unapplied(member: Member) -> Member {
    Member {
        applied: false,
        applied_message: "denied".into(),
        ..member
    }
}
