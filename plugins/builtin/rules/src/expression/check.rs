//! What can be known of an expression without an object. The `cel` crate has no
//! checker, and would find a misspelt name only in a call, which Karmada never retries.

use cel::common::ast::{CallExpr, EntryExpr, Expr, LiteralValue, operators};
use cel::{Context, ExecutionError, IdedExpr};
use regex_lite::Regex;
use wasmada_rules_config::one_of;
use wasmada_sdk::{Result, bail};

use super::{MAX_DEPTH, Reach};

/// Refuses a long run of unary operators, the one recursion that the parser does not bound.
pub fn check_text(source: &str) -> Result<()> {
    let mut runs = source.split(|c: char| !matches!(c, '!' | '-') && !c.is_whitespace());
    if runs.any(|run| run.matches('!').count() > MAX_DEPTH) {
        bail!("is nested more than {MAX_DEPTH} deep");
    }
    Ok(())
}

/// Refuses unknown names and bad patterns, and finds what is read of the variables.
pub fn check(expression: &IdedExpr, variables: &[&str], library: &Context) -> Result<Reach> {
    let mut checker = Checker {
        library,
        variables,
        bound: Vec::new(),
        reach: Reach::default(),
    };
    checker.visit(expression, 0)?;
    Ok(checker.reach)
}

struct Checker<'a> {
    library: &'a Context<'a, 'a>,
    variables: &'a [&'a str],
    /// The variables of the macros around the current node.
    bound: Vec<&'a str>,
    reach: Reach,
}

impl<'a> Checker<'a> {
    fn visit(&mut self, node: &'a IdedExpr, depth: usize) -> Result<()> {
        if depth > MAX_DEPTH {
            bail!("is nested more than {MAX_DEPTH} deep");
        }
        if let Some(keys) = self.field_of_variable(node) {
            if depth + keys.len() - 1 > MAX_DEPTH {
                bail!("is nested more than {MAX_DEPTH} deep");
            }
            let only_tested = matches!(&node.expr, Expr::Select(select) if select.test);
            self.reach.add(&keys, !only_tested);
            return Ok(());
        }
        let children: Vec<&IdedExpr> = match &node.expr {
            Expr::Literal(_) | Expr::Unspecified => vec![],
            // What the library resolves by itself is a type, such as `int`.
            Expr::Ident(name) if self.bound.contains(&name.as_str()) => vec![],
            Expr::Ident(_) | Expr::Select(_)
                if is_name(node) && self.library.resolve(node).is_ok() =>
            {
                vec![]
            }
            Expr::Ident(name) => match self.variables {
                [only] => bail!("uses an unknown name, {name}; the object is {only}"),
                all => bail!("uses an unknown name, {name}; expected {}", one_of(all)),
            },
            Expr::Struct(message) => bail!("uses an unknown type, {}", message.type_name),
            Expr::Select(select) => vec![&select.operand],
            Expr::List(list) => list.elements.iter().collect(),
            Expr::Map(map) => {
                let entries = map.entries.iter().flat_map(|entry| match &entry.expr {
                    EntryExpr::MapEntry(entry) => vec![&entry.key, &entry.value],
                    EntryExpr::StructField(field) => vec![&field.value],
                });
                entries.collect()
            }
            Expr::Call(call) => self.receiver(call)?.into_iter().chain(&call.args).collect(),
            Expr::Comprehension(each) => {
                let outer = self.bound.len();
                self.bound
                    .extend([each.iter_var.as_str(), each.accu_var.as_str()]);
                for inner in [&each.loop_cond, &each.loop_step, &each.result] {
                    self.visit(inner, depth + 1)?;
                }
                self.bound.truncate(outer);
                vec![&each.iter_range, &each.accu_init]
            }
        };
        children
            .into_iter()
            .try_for_each(|child| self.visit(child, depth + 1))
    }

    /// The variable and the keys of `self.a.?b["c"]`, if the node is such a chain.
    fn field_of_variable(&self, mut node: &'a IdedExpr) -> Option<Vec<&'a str>> {
        use operators::{INDEX, OPT_INDEX, OPT_SELECT};
        let mut keys = Vec::new();
        loop {
            let (operand, key) = match &node.expr {
                Expr::Ident(name)
                    if self.variables.contains(&&**name) && !self.bound.contains(&&**name) =>
                {
                    keys.push(name.as_str());
                    keys.reverse();
                    return Some(keys);
                }
                Expr::Select(select) => (&*select.operand, select.field.as_str()),
                Expr::Call(call) if matches!(&*call.func_name, INDEX | OPT_INDEX | OPT_SELECT) => {
                    (call.args.first()?, text(call.args.get(1)?)?)
                }
                _ => return None,
            };
            keys.push(key);
            node = operand;
        }
    }

    /// Checks that a function exists, and gives the value that it is called on, if any.
    fn receiver(&self, call: &'a CallExpr) -> Result<Option<&'a IdedExpr>> {
        let (name, target) = (&call.func_name, call.target.as_deref());
        let is_operator = !name.starts_with(char::is_alphabetic);
        if name == "matches"
            && let Some(Err(why)) = call.args.last().and_then(text).map(Regex::new)
        {
            bail!("has a bad pattern in matches(): {why}");
        }
        // In `optional.of(x)`, what looks like a value is part of the function's name.
        if let Some(Expr::Ident(namespace)) = target.map(|target| &target.expr)
            && self.declares(&format!("{namespace}.{name}"), false)
        {
            return Ok(None);
        }
        if !is_operator && !self.declares(name, target.is_some()) {
            bail!("calls an unknown function, {name}()");
        }
        Ok(target)
    }

    /// The library lists no functions, but a call tells an unknown one from wrong arguments.
    fn declares(&self, function: &str, as_method: bool) -> bool {
        let node = |expr| IdedExpr { id: 0, expr };
        let call = node(Expr::Call(CallExpr {
            func_name: function.into(),
            target: as_method.then(|| node(Expr::Literal(LiteralValue::Null)).into()),
            args: Vec::new(),
        }));
        !matches!(
            self.library.resolve(&call),
            Err(ExecutionError::UndeclaredReference(_))
        )
    }
}

/// Whether a node is `a` or `a.b.c`.
fn is_name(mut node: &IdedExpr) -> bool {
    while let Expr::Select(select) = &node.expr {
        node = &select.operand;
    }
    matches!(node.expr, Expr::Ident(_))
}

fn text(node: &IdedExpr) -> Option<&str> {
    match &node.expr {
        Expr::Literal(LiteralValue::String(text)) => Some(text.inner()),
        _ => None,
    }
}
