//! An expression that is evaluated for each item of an object. What it reads of `self` is the same
//! each time, and may be as large as all the items, so that is worked out once.

use std::mem::replace;

use cel::common::ast::Expr;
use cel::{Context, IdedExpr, Value};
use wasmada_sdk::prelude::*;

use super::macros::{children, ident};
use super::{Cel, LIBRARY, convert, verdict};

const SELF: &str = "self";

/// An expression with a variable in place of each largest part that reads only `self`.
pub struct Split {
    rest: IdedExpr,
    parts: Vec<IdedExpr>,
}

impl Split {
    pub fn of(expression: &IdedExpr, variables: &[&str]) -> Self {
        let others = variables.iter().filter(|name| **name != SELF);
        let mut varying = Vec::from_iter(others.map(|name| name.to_string()));
        let (mut rest, mut parts) = (expression.clone(), Vec::new());
        lift(&mut rest, &mut varying, &mut parts);
        Self { rest, parts }
    }
}

fn lift(node: &mut IdedExpr, varying: &mut Vec<String>, parts: &mut Vec<IdedExpr>) {
    if !names(node, &|name| name == SELF) {
        return;
    }
    if !names(node, &|name| varying.iter().any(|it| it == name)) {
        return parts.push(replace(node, ident(&variable(parts.len()))));
    }
    let outer = varying.len();
    if let Expr::Comprehension(each) = &node.expr {
        varying.extend([each.iter_var.clone(), each.accu_var.clone()]);
    }
    for operand in operands(&mut node.expr) {
        lift(operand, varying, parts);
    }
    varying.truncate(outer);
}

fn names(node: &mut IdedExpr, is_wanted: &dyn Fn(&str) -> bool) -> bool {
    match &mut node.expr {
        Expr::Ident(name) => is_wanted(name),
        other => operands(other).into_iter().any(|it| names(it, is_wanted)),
    }
}

fn operands(expr: &mut Expr) -> Vec<&mut IdedExpr> {
    match expr {
        Expr::Comprehension(each) => vec![
            &mut each.iter_range,
            &mut each.accu_init,
            &mut each.loop_cond,
            &mut each.loop_step,
            &mut each.result,
        ],
        other => children(other),
    }
}

/// No expression can spell it.
fn variable(position: usize) -> String {
    format!("@self{position}")
}

/// An expression that knows its `self`.
pub struct Given<'a> {
    cel: &'a Cel,
    object: &'a Json,
    context: Context<'a, 'a>,
}

impl Cel {
    pub fn given<'a>(&'a self, object: &'a Json) -> Given<'a> {
        let mut context = Context::with_env(LIBRARY.clone());
        if let Some(reach) = self.reach.field(SELF) {
            context.add_variable_as_val(SELF, reach.convert(object));
        }
        for (position, part) in self.split.parts.iter().enumerate() {
            // One that fails is left undeclared, which fails in turn, if it is reached at all.
            if let Ok(value) = Value::resolve_val(part, &context).map(|it| it.into_owned()) {
                context.add_variable_as_val(variable(position), value);
            }
        }
        Given {
            cel: self,
            object,
            context,
        }
    }
}

impl Given<'_> {
    pub fn reads(&self, variable: &str) -> bool {
        self.cel.reach.field(variable).is_some()
    }

    /// Like [`Cel::holds`], with the inputs other than `self`.
    pub fn holds(&self, inputs: &[&Json]) -> Result<bool> {
        self.evaluate(inputs, verdict)
    }

    /// Like [`Cel::value`], with the inputs other than `self`.
    pub fn value(&self, inputs: &[&Json]) -> Result<Json> {
        self.evaluate(inputs, convert::to_json)
    }

    fn evaluate<T>(&self, inputs: &[&Json], read: super::Read<T>) -> Result<T> {
        let (cel, mut inputs) = (self.cel, inputs.to_vec());
        let place = cel.variables.iter().position(|name| *name == SELF);
        inputs.insert(place.expect("each expression has self"), self.object);
        let mut scope = self.context.new_inner_scope();
        for (name, value) in cel.variables.iter().zip(&inputs) {
            if let Some(reach) = cel.reach.field(name).filter(|_| *name != SELF) {
                scope.add_variable_as_val(*name, reach.convert(value));
            }
        }
        let value = Value::resolve_val(&cel.split.rest, &scope).ok();
        match value.and_then(|value| read(value.as_ref()).ok()) {
            Some(value) => Ok(value),
            // The expression as it was written tells why.
            None => cel.evaluate(&inputs, read),
        }
    }
}
