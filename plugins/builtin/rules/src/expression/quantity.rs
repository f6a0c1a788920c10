//! Kubernetes' CEL library for quantities.

use std::any::Any;
use std::cmp::Ordering;

use cel::common::functions::Function;
use cel::common::traits::Comparer;
use cel::common::types::{CelBool, CelDouble, CelInt, CelString, DYN_TYPE, Kind, Type};
use cel::common::value::{CowVal, StaticVal, Val};
use cel::{DeclarationError, Env, ExecutionError};
use wasmada_sdk::Quantity;

use super::mistyped;

const NANO: i128 = 1_000_000_000;
const TYPE: Type = Type::simple_type(Kind::Opaque, "kubernetes.Quantity");

#[derive(Clone, Copy, Debug)]
pub struct CelQuantity(pub Quantity);

type Outcome<T> = Result<T, ExecutionError>;

pub fn extension(env: &mut Env) -> Result<(), DeclarationError> {
    let functions: [(&str, Function); 3] = [
        ("quantity", |args| give(CelQuantity(parse(&*args[0])?))),
        ("isQuantity", |args| truth(parse(&*args[0]).is_ok())),
        ("sign", sign),
    ];
    for (name, function) in functions {
        env.add_overload(name, name, vec![DYN_TYPE], function)?;
    }
    let readers: [(&str, Function); 4] = [
        ("sign", sign),
        ("isInteger", |args| truth(integer(&*args[0]).is_ok())),
        ("asInteger", |args| give(CelInt::from(integer(&*args[0])?))),
        ("asApproximateFloat", |args| {
            let nanos = amount(&*args[0])?.nanos();
            give(CelDouble::from(
                (nanos / NANO) as f64 + (nanos % NANO) as f64 / NANO as f64,
            ))
        }),
    ];
    for (name, function) in readers {
        env.add_member_overload(name, &format!("quantity.{name}"), TYPE, vec![], function)?;
    }
    let operations: [(&str, Function); 5] = [
        ("add", |args| give(plus(&*args[0], &*args[1], 1)?)),
        ("sub", |args| give(plus(&*args[0], &*args[1], -1)?)),
        ("isLessThan", |args| truth(order(&args)?.is_lt())),
        ("isGreaterThan", |args| truth(order(&args)?.is_gt())),
        ("compareTo", |args| give(CelInt::from(order(&args)? as i64))),
    ];
    for (name, function) in operations {
        env.add_member_overload(name, name, TYPE, vec![DYN_TYPE], function)?;
    }
    Ok(())
}

/// `a + sign × b`
pub fn plus(a: &dyn Val, b: &dyn Val, sign: i64) -> Outcome<CelQuantity> {
    let (a, b) = (amount(a)?, amount(b)?);
    let sum = b.times(sign).and_then(|b| a.plus(b));
    sum.map(CelQuantity)
        .map_err(|why| ExecutionError::function_error("add", why))
}

/// Numbers too, since a field that holds a quantity may hold it as one.
fn parse(value: &dyn Val) -> Outcome<Quantity> {
    let parsed = match (
        value.downcast_ref::<CelString>(),
        value.downcast_ref::<CelDouble>(),
    ) {
        (Some(text), _) => text.inner().parse(),
        (_, Some(number)) => number.inner().to_string().parse(),
        _ => return amount(value),
    };
    parsed.map_err(|why| ExecutionError::function_error("quantity", why))
}

fn amount(value: &dyn Val) -> Outcome<Quantity> {
    match (
        value.downcast_ref::<CelQuantity>(),
        value.downcast_ref::<CelInt>(),
    ) {
        (Some(quantity), _) => Ok(quantity.0),
        (_, Some(units)) => Ok((*units.inner()).into()),
        _ => Err(mistyped(value, "a quantity")),
    }
}

fn integer(value: &dyn Val) -> Outcome<i64> {
    let quantity = amount(value)?;
    let units = quantity
        .units()
        .ok()
        .filter(|_| quantity.nanos() % NANO == 0);
    units.ok_or_else(|| ExecutionError::function_error("asInteger", "not an integer"))
}

fn sign<'b, 'v>(args: Vec<CowVal<'b, 'v>>) -> Outcome<CowVal<'b, 'v>> {
    give(CelInt::from(amount(&*args[0])?.nanos().signum() as i64))
}

fn order(args: &[CowVal]) -> Outcome<Ordering> {
    Ok(amount(&*args[0])?.cmp(&amount(&*args[1])?))
}

fn truth<'b, 'v>(value: bool) -> Outcome<CowVal<'b, 'v>> {
    give(CelBool::from(value))
}

fn give<'b, 'v>(value: impl Val + 'v) -> Outcome<CowVal<'b, 'v>> {
    Ok(CowVal::owned(value))
}

impl Val for CelQuantity {
    fn get_type(&self) -> &Type {
        Self::cel_type()
    }

    fn cel_type() -> &'static Type {
        const { &TYPE }
    }

    fn as_comparer(&self) -> Option<&dyn Comparer> {
        Some(self)
    }

    fn equals(&self, other: &dyn Val) -> bool {
        other
            .downcast_ref::<Self>()
            .is_some_and(|other| self.0 == other.0)
    }

    fn clone_as_boxed<'v>(&self) -> Box<dyn Val + 'v> {
        Box::new(*self)
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }
}

impl StaticVal for CelQuantity {}

impl Comparer for CelQuantity {
    fn compare(&self, other: &dyn Val) -> Outcome<Ordering> {
        Ok(self.0.cmp(&amount(other)?))
    }
}
