//! What Karmada does where no interpreter is asked, as if it were an answer.

use anyhow::Result;
use serde_json::{Value, json};
use wasmada_core::operation::Operation;
use wasmada_engine::interpreter::Call;

use super::outputs::{self, Outputs};

/// The outputs of a call about a kind that Karmada does not interpret by itself.
pub fn of(call: &Call) -> Result<Outputs> {
    let operation = call.question.operation();
    let object = || outputs::value(&call.object);
    let values = match operation {
        Operation::AggregateStatus | Operation::Retain | Operation::ReviseReplica => {
            vec![object()?]
        }
        Operation::InterpretStatus => vec![object()?["status"].take()],
        Operation::InterpretHealth => vec![true.into()],
        Operation::InterpretReplica => vec![0.into(), Value::Null],
        Operation::InterpretComponent | Operation::InterpretDependency => vec![json!([])],
    };
    let names = outputs::names(operation).iter().map(ToString::to_string);
    Ok(names.zip(values).collect())
}

/// The same, in words.
pub fn effect(operation: Operation) -> &'static str {
    match operation {
        Operation::AggregateStatus => {
            "the template's status stays as it is, and does not follow the members"
        }
        Operation::Retain => "what a member changes is overwritten",
        Operation::InterpretDependency => {
            "dependencies that are in the members stay there, and no others follow"
        }
        Operation::InterpretHealth => "every member counts as healthy",
        Operation::InterpretStatus => "each member reports its whole status",
        Operation::InterpretReplica => "it has no replicas to schedule",
        Operation::InterpretComponent => "it has no components to schedule",
        Operation::ReviseReplica => "each member gets the template's full count",
    }
}
