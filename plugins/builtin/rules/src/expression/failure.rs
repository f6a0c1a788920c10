//! Why an expression failed. The crate's own messages quote values, which may be
//! secrets, and name no paths. These go into Events, so they do the opposite.

use cel::ExecutionError as Fault;
use wasmada_rules_config::{Path, Step};
use wasmada_sdk::Json;

use super::Reach;

pub fn cause(fault: &Fault) -> String {
    match fault {
        Fault::NoSuchKey(key) => {
            format!("needs the key {key:.63}, which is not there (test for it with has())")
        }
        Fault::NoSuchOverload(call) => {
            let (name, types) = (
                call.function().trim_matches(['_', '@']),
                call.argument_types(),
            );
            format!("cannot apply {name} to ({})", types.join(", "))
        }
        Fault::UnexpectedType { got, want } => format!("found {got} where it needs {want}"),
        Fault::UnsupportedBinaryOperator(name, left, right) => {
            format!(
                "cannot apply {name} to ({}, {})",
                left.type_of(),
                right.type_of()
            )
        }
        Fault::FunctionError { function, .. } => {
            format!("gave {function}() a value that it refuses")
        }
        Fault::DuplicateKey(_) => "gives a map the same key twice".into(),
        Fault::IndexOutOfBounds(_) => "reads past the end of a list".into(),
        Fault::DivisionByZero(_) | Fault::RemainderByZero(_) => "divides by zero".into(),
        Fault::Overflow(name, ..) => format!("overflows in {name}"),
        _ => "met a value of the wrong type".into(),
    }
}

/// The fields that the expression reads, each with its type in this call.
pub fn inputs(reach: &Reach, inputs: &[(&str, &Json)]) -> String {
    let mut found = Vec::new();
    for (name, value) in inputs {
        let way = Vec::from_iter((inputs.len() > 1).then(|| Step::Key((*name).into())));
        if let Some(reach) = reach.field(name) {
            describe(reach, value, &way, &mut found);
        }
    }
    match inputs {
        _ if found.is_empty() => String::new(),
        [_] => format!("; in this object, {}", found.join(", ")),
        _ => format!("; here, {}", found.join(", ")),
    }
}

fn describe(reach: &Reach, map: &Json, way: &[Step], found: &mut Vec<String>) {
    for (key, below) in reach.fields() {
        let way = [way, &[Step::Key(key.into())]].concat();
        match map.at([key]).get() {
            Some(map @ Json::Object(_)) if below.fields().next().is_some() => {
                describe(below, map, &way, found);
            }
            value => {
                let what = value.map_or("missing", Json::type_name);
                found.push(format!("{} is {what}", Path::from_iter(way)));
            }
        }
    }
}
