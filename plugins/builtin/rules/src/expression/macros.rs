//! The macros that Kubernetes has beyond CEL's standard ones. The small parser cannot be given
//! any, so it leaves them as calls, and they are rewritten here.

use std::mem::take;

use cel::IdedExpr;
use cel::common::ast::{
    CallExpr, ComprehensionExpr, EntryExpr, Expr, IdedEntryExpr, ListExpr, LiteralValue,
    MapEntryExpr, MapExpr, operators as op,
};
use wasmada_sdk::{Result, bail};

use super::MAX_DEPTH;
use super::library::{ENTRIES, IN_ORDER, MERGED};

// No expression can spell these.
const RESULT: &str = "@result";
const ENTRY: &str = "@entry";
const TARGET: &str = "@target";

/// Rewrites each macro in a tree, innermost first.
pub fn expand(tree: &mut IdedExpr, depth: usize) -> Result<()> {
    if depth > MAX_DEPTH {
        bail!("is nested more than {MAX_DEPTH} deep");
    }
    for child in children(&mut tree.expr) {
        expand(child, depth + 1)?;
    }
    match &mut tree.expr {
        Expr::Call(call) => {
            if let Some(expanded) = expansion(call)? {
                *tree = expanded;
            }
        }
        // `map` and `filter`, whose results would show the order of a hash map.
        Expr::Comprehension(each) if matches!(each.accu_init.expr, Expr::List(_)) => {
            each.iter_range = call(IN_ORDER, [take(&mut each.iter_range)]);
        }
        _ => {}
    }
    Ok(())
}

pub fn children(expr: &mut Expr) -> Vec<&mut IdedExpr> {
    match expr {
        Expr::Call(call) => call
            .target
            .as_deref_mut()
            .into_iter()
            .chain(&mut call.args)
            .collect(),
        Expr::Comprehension(each) => vec![&mut each.iter_range, &mut each.loop_step],
        Expr::Select(select) => vec![&mut select.operand],
        Expr::List(list) => list.elements.iter_mut().collect(),
        Expr::Map(map) => {
            let entries = map
                .entries
                .iter_mut()
                .flat_map(|entry| match &mut entry.expr {
                    EntryExpr::MapEntry(entry) => vec![&mut entry.key, &mut entry.value],
                    EntryExpr::StructField(field) => vec![&mut field.value],
                });
            entries.collect()
        }
        _ => Vec::new(),
    }
}

fn expansion(written: &mut CallExpr) -> Result<Option<IdedExpr>> {
    let (name, Some(target)) = (written.func_name.as_str(), written.target.as_deref_mut()) else {
        return Ok(None);
    };
    let variable = |argument: &IdedExpr| match &argument.expr {
        Expr::Ident(variable) => Ok(variable.clone()),
        _ => bail!("gives {name}() something other than a name for its variable"),
    };
    Ok(Some(match (name, &mut written.args[..]) {
        ("bind", [own, value, body]) if target.expr == ident("cel").expr => {
            bind(&variable(own)?, take(value), take(body))
        }
        ("optMap" | "optFlatMap", [own, body]) => {
            let value = method(ident(TARGET), "value", []);
            let mut mapped = bind(&variable(own)?, value, take(body));
            if name == "optMap" {
                mapped = method(ident("optional"), "of", [mapped]);
            }
            let has_value = method(ident(TARGET), "hasValue", []);
            let none = method(ident("optional"), "none", []);
            let either = call(op::CONDITIONAL, [has_value, mapped, none]);
            bind(TARGET, take(target), either)
        }
        ("all" | "exists" | "existsOne" | "exists_one", rest @ [_, _, _])
        | (
            "transformList" | "transformMap" | "transformMapEntry",
            rest @ ([_, _, _] | [_, _, _, _]),
        ) => {
            let pair = Pair(variable(&rest[0])?, variable(&rest[1])?);
            if pair.0 == pair.1 {
                bail!("gives both variables of {name}() the same name");
            }
            let (body, filter) = rest[2..].split_last_mut().expect("there are three or more");
            pair.expand(name, take(target), filter.first_mut().map(take), take(body))
        }
        _ => return Ok(None),
    }))
}

/// The variables for a list's position and item, or for a map's key and value.
struct Pair(String, String);

impl Pair {
    fn expand(
        &self,
        name: &str,
        over: IdedExpr,
        filter: Option<IdedExpr>,
        body: IdedExpr,
    ) -> IdedExpr {
        let (entries, not) = (call(ENTRIES, [over]), |test| call(op::LOGICAL_NOT, [test]));
        match name {
            "all" => self.all(entries, body),
            "exists" => not(self.all(entries, not(body))),
            "existsOne" | "exists_one" => {
                let matches = self.gather(entries, Some(body), boolean(true));
                call(op::EQUALS, [call("size", [matches]), int(1)])
            }
            "transformMap" => {
                let entry = single_entry(ident(&self.0), body);
                call(MERGED, [self.gather(entries, filter, entry)])
            }
            "transformMapEntry" => call(MERGED, [self.gather(entries, filter, body)]),
            _ => self.gather(entries, filter, body),
        }
    }

    fn all(&self, entries: IdedExpr, test: IdedExpr) -> IdedExpr {
        let step = call(op::LOGICAL_AND, [ident(RESULT), self.within(test)]);
        let undecided = call(op::NOT_STRICTLY_FALSE, [ident(RESULT)]);
        fold(entries, boolean(true), undecided, step)
    }

    /// A list of the body's values, in the form that the crate builds in linear time.
    fn gather(&self, entries: IdedExpr, filter: Option<IdedExpr>, body: IdedExpr) -> IdedExpr {
        let mut step = call(op::ADD, [ident(RESULT), list([self.within(body)])]);
        if let Some(filter) = filter {
            step = call(op::CONDITIONAL, [self.within(filter), step, ident(RESULT)]);
        }
        fold(entries, list([]), boolean(true), step)
    }

    fn within(&self, body: IdedExpr) -> IdedExpr {
        let half = |position| call(op::INDEX, [ident(ENTRY), int(position)]);
        bind(&self.0, half(0), bind(&self.1, half(1), body))
    }
}

fn fold(entries: IdedExpr, start: IdedExpr, go_on: IdedExpr, step: IdedExpr) -> IdedExpr {
    node(Expr::Comprehension(Box::new(ComprehensionExpr {
        iter_range: entries,
        iter_var: ENTRY.into(),
        iter_var2: None,
        accu_var: RESULT.into(),
        accu_init: start,
        loop_cond: go_on,
        loop_step: step,
        result: ident(RESULT),
    })))
}

/// A loop over nothing, whose accumulator is the variable.
fn bind(variable: &str, value: IdedExpr, body: IdedExpr) -> IdedExpr {
    node(Expr::Comprehension(Box::new(ComprehensionExpr {
        iter_range: list([]),
        iter_var: "@unused".into(),
        iter_var2: None,
        accu_var: variable.into(),
        accu_init: value,
        loop_cond: boolean(false),
        loop_step: ident(variable),
        result: body,
    })))
}

fn single_entry(key: IdedExpr, value: IdedExpr) -> IdedExpr {
    let optional = false;
    let expr = EntryExpr::MapEntry(MapEntryExpr {
        key,
        value,
        optional,
    });
    let entries = vec![IdedEntryExpr { id: 0, expr }];
    node(Expr::Map(MapExpr { entries }))
}

fn call(function: &str, args: impl Into<Vec<IdedExpr>>) -> IdedExpr {
    node(Expr::Call(CallExpr {
        func_name: function.into(),
        target: None,
        args: args.into(),
    }))
}

fn method(target: IdedExpr, function: &str, args: impl Into<Vec<IdedExpr>>) -> IdedExpr {
    node(Expr::Call(CallExpr {
        func_name: function.into(),
        target: Some(target.into()),
        args: args.into(),
    }))
}

fn list(items: impl Into<Vec<IdedExpr>>) -> IdedExpr {
    node(Expr::List(ListExpr::new(items.into())))
}

pub fn ident(name: &str) -> IdedExpr {
    node(Expr::Ident(name.into()))
}

fn boolean(value: bool) -> IdedExpr {
    node(Expr::Literal(LiteralValue::Boolean(value.into())))
}

fn int(value: i64) -> IdedExpr {
    node(Expr::Literal(LiteralValue::Int(value.into())))
}

fn node(expr: Expr) -> IdedExpr {
    IdedExpr { id: 0, expr }
}
