//! `table`

use rilua::{LuaResult, Val, runtime_error};

use super::{Arguments, Functions, Returned};
use crate::vm::{self, Lua};

pub const FUNCTIONS: Functions = &[
    ("concat", concat),
    ("getn", length),
    ("insert", insert),
    ("maxn", length),
    ("remove", remove),
    ("sort", sort),
];

/// Go sorts this many by insertion, so even a careless comparison gives the same order here.
const FEW_ITEMS: usize = 12;

fn length(lua: &mut Lua) -> Returned {
    let length = lua.table(1)?.len(lua);
    lua.give_number(length as f64)
}

fn concat(lua: &mut Lua) -> Returned {
    let list = lua.table(1)?;
    let length = list.len(lua) as i64;
    let separator = match lua.argument(2) {
        Val::Nil => Vec::new(),
        _ => lua.bytes(2)?.into_owned(),
    };
    let (first, last) = (lua.int_or(3, 1)?, lua.int_or(4, length)?);
    if lua.count() == 3 && !(1..=length).contains(&first) {
        return lua.give_string("");
    }
    let (first, mut joined) = (first.min(length).max(1), Vec::new());
    let last = last.min(length);
    for index in first..=last {
        let item = list.item(lua, index as usize);
        // Karmada gives a lone number back as a number.
        if first == last && matches!(item, Val::Num(_)) {
            return lua.give([item]);
        }
        let Some(text) = vm::bytes(lua, item) else {
            let found = item.type_name();
            return Err(runtime_error(format!(
                "invalid value ({found}) at index {index} in table for concat"
            )));
        };
        if index > first {
            joined.extend_from_slice(&separator);
        }
        joined.extend_from_slice(&text);
    }
    lua.give_string(joined)
}

fn insert(lua: &mut Lua) -> Returned {
    let list = lua.table(1)?;
    match lua.count() {
        1 => return Err(runtime_error("wrong number of arguments to 'insert'")),
        2 => list.push(lua, lua.argument(2)),
        _ => {
            let position = lua.int(2)?;
            if position > 0 {
                for index in (position..=list.slots(lua) as i64).rev() {
                    let item = list.item(lua, index as usize);
                    list.set_item(lua, index as usize + 1, item);
                }
            }
            list.set(lua, Val::Num(position as f64), lua.argument(3));
        }
    }
    Ok(0)
}

fn remove(lua: &mut Lua) -> Returned {
    let list = lua.table(1)?;
    let (position, last) = (lua.int_or(2, 0)?, list.slots(lua));
    if last == 0 || position > last as i64 {
        return lua.give([Val::Nil]);
    }
    let position = if position < 1 {
        last
    } else {
        position as usize
    };
    let removed = list.item(lua, position);
    for index in position..last {
        let item = list.item(lua, index + 1);
        list.set_item(lua, index, item);
    }
    list.drop_last_slot(lua);
    lua.give([removed])
}

fn sort(lua: &mut Lua) -> Returned {
    let (list, order) = (lua.table(1)?, lua.argument(2));
    if !matches!(order, Val::Nil | Val::Function(_)) {
        return Err(lua.type_error(2, "function"));
    }
    let mut items: Vec<_> = (1..=list.len(lua))
        .map(|index| list.item(lua, index))
        .collect();
    // The comparison could empty the list, and then start the collector.
    items.iter().for_each(|item| lua.push(*item));
    merge_sort(&mut items, &mut |a, b| match (order, a, b) {
        (Val::Function(_), ..) => vm::call(lua, order, &[a, b]).map(|[before]| before.is_truthy()),
        (_, Val::Num(a), Val::Num(b)) => Ok(a < b),
        (_, Val::Str(_), Val::Str(_)) => Ok(vm::bytes(lua, a) < vm::bytes(lua, b)),
        _ => Err(runtime_error(format!(
            "attempt to compare {} with {}",
            a.type_name(),
            b.type_name()
        ))),
    })?;
    for (index, item) in (1..).zip(items) {
        list.set_item(lua, index, item);
    }
    Ok(0)
}

/// The standard sorts cannot stop at an error, and may panic if the order is inconsistent.
fn merge_sort(
    items: &mut [Val],
    before: &mut impl FnMut(Val, Val) -> LuaResult<bool>,
) -> LuaResult<()> {
    if items.len() <= FEW_ITEMS {
        for mut index in 1..items.len() {
            while index > 0 && before(items[index], items[index - 1])? {
                items.swap(index, index - 1);
                index -= 1;
            }
        }
        return Ok(());
    }
    let mut halves = items.to_vec();
    let (left, right) = halves.split_at_mut(items.len() / 2);
    merge_sort(left, before)?;
    merge_sort(right, before)?;
    let (mut left, mut right) = (&*left, &*right);
    for item in items {
        let right_first = left.is_empty() || !right.is_empty() && before(right[0], left[0])?;
        let half = if right_first { &mut right } else { &mut left };
        *item = *half.split_off_first().expect("an item is left");
    }
    Ok(())
}
