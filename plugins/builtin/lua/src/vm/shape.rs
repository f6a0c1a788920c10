//! What we know of a table beside its values: the order of its keys, and where it came from.

use std::collections::HashMap;
use std::rc::Rc;

use rilua::Val;
use wasmada_sdk::Json;

/// In Karmada's VM, an integer from here on is a key like any other.
const MAX_SLOTS: usize = 1 << 26;
/// Up to this many keys, searching is quicker than hashing.
const FEW_KEYS: usize = 32;

#[derive(Default)]
pub struct Shape {
    pub slots: usize,
    /// A key that is removed keeps its place.
    pub keys: Vec<Val>,
    positions: Option<Box<Positions>>,
    pub source: Option<Rc<Json>>,
}

#[derive(Default)]
struct Positions(HashMap<Key, usize>);

#[derive(PartialEq, Hash)]
struct Key(Val);

// NaN is never a key.
impl Eq for Key {}

impl Shape {
    pub fn new(source: Option<Rc<Json>>) -> Self {
        Self {
            source,
            ..Self::default()
        }
    }

    pub fn note(&mut self, key: Val, value: Val) {
        match slot_of(key) {
            Some(slot) => self.slots = self.slots.max(slot),
            None if value.is_nil() || self.position(key).is_some() => {}
            None => self.keys.push(key),
        }
    }

    pub fn position(&mut self, key: Val) -> Option<usize> {
        if self.keys.len() <= FEW_KEYS {
            return self.keys.iter().position(|known| *known == key);
        }
        let Positions(positions) = &mut **self.positions.get_or_insert_default();
        let unplaced = positions.len()..self.keys.len();
        positions.extend(unplaced.map(|position| (Key(self.keys[position]), position)));
        positions.get(&Key(key)).copied()
    }

    pub fn keys_from(&self, slots_done: usize, keys_done: usize) -> impl Iterator<Item = Val> {
        let slots = (slots_done..self.slots).map(|done| Val::Num((done + 1) as f64));
        slots.chain(self.keys[keys_done..].iter().copied())
    }
}

pub fn slot_of(key: Val) -> Option<usize> {
    let number = key.as_number()?;
    Some(number as usize).filter(|slot| *slot as f64 == number && (1..MAX_SLOTS).contains(slot))
}
