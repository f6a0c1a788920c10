//! Tables as Karmada's VM has them: a run of slots that may have holes, and then the other
//! keys in the order in which each was first set.
//!
//! The values are in rilua's table, where the VM reads and overwrites them at full speed.
//! Only a new key reaches `__newindex`, which notes it in the table's [`Shape`].

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rilua::vm::gc::arena::GcRef;
use rilua::vm::table::Table as Storage;
use rilua::{LuaResult, RustFn, Val, runtime_error};
use wasmada_sdk::Json;

use super::rounding::float_of;
use super::shape::{Shape, slot_of};
use super::{Lua, string};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Table(GcRef<Storage>);

#[derive(Clone, Copy)]
struct Metatables {
    unread: GcRef<Storage>,
    ordinary: GcRef<Storage>,
}

thread_local! {
    /// By the index of the table, which the collector hands on when that dies.
    static SHAPES: RefCell<Vec<Shape>> = const { RefCell::new(Vec::new()) };
    static METATABLES: Cell<Option<Metatables>> = const { Cell::new(None) };
}

/// A map or a list becomes a table that is filled when the script first looks into it.
pub fn from_json(lua: &mut Lua, value: &Json) -> Val {
    match value {
        Json::Null => Val::Nil,
        Json::Bool(value) => Val::Bool(*value),
        Json::String(text) => string(lua, &**text),
        Json::Number(number) => Val::Num(float_of(number)),
        Json::Array(_) | Json::Object(_) => Table::unread(lua, value.clone()).into(),
    }
}

pub(super) fn install(lua: &mut Lua, on_missing_global: RustFn) {
    let mut metatable = |on_read: Option<RustFn>| {
        let metatable = Table(lua.gc.alloc_table(Storage::new()));
        super::keep(lua, metatable.into());
        for (event, body) in [("__index", on_read), ("__newindex", Some(on_new_key))] {
            let handler = body.map_or(Val::Nil, |body| super::function(lua, body, &[]));
            let event = string(lua, event);
            metatable.store(lua, event, handler);
        }
        metatable.0
    };
    let (unread, ordinary) = (metatable(Some(on_missing_key)), metatable(None));
    let of_globals = metatable(Some(on_missing_global));
    METATABLES.set(Some(Metatables { unread, ordinary }));
    Table(lua.global).begin(lua, of_globals, None);
}

fn metatables() -> Metatables {
    METATABLES.get().expect("the VM was made by `vm::new`")
}

pub(super) fn on_missing_key(lua: &mut Lua) -> LuaResult<u32> {
    let table = Table::of(lua.stack_get(lua.base)).expect("only tables have this metatable");
    let key = lua.stack_get(lua.base + 1);
    let value = table.get(lua, key);
    return_from_index(lua, value)
}

pub(super) fn return_from_index(lua: &mut Lua, value: Val) -> LuaResult<u32> {
    // rilua leaves the top of the stack above a metamethod's result, so a loop would fill the
    // stack. Put the result in its place, and have the return restore the caller's top instead.
    let callers_top = lua.call_stack[lua.ci - 1].top;
    let frame = &mut lua.call_stack[lua.ci];
    frame.num_results = 0;
    let result = std::mem::replace(&mut frame.func, callers_top);
    lua.stack_set(result, value);
    Ok(0)
}

fn on_new_key(lua: &mut Lua) -> LuaResult<u32> {
    let [table, key, value] = [0, 1, 2].map(|offset| lua.stack_get(lua.base + offset));
    match key {
        Val::Nil => return Err(runtime_error("table index is nil")),
        Val::Num(key) if key.is_nan() => return Err(runtime_error("table index is NaN")),
        _ => Table::of(table)
            .expect("only tables have this metatable")
            .set(lua, key, value),
    }
    Ok(0)
}

impl From<GcRef<Storage>> for Table {
    fn from(storage: GcRef<Storage>) -> Self {
        Self(storage)
    }
}

impl From<Table> for GcRef<Storage> {
    fn from(table: Table) -> Self {
        table.0
    }
}

impl From<Table> for Val {
    fn from(table: Table) -> Self {
        Val::Table(table.0)
    }
}

impl Table {
    pub fn of(value: Val) -> Option<Self> {
        match value {
            Val::Table(storage) => Some(Self(storage)),
            _ => None,
        }
    }

    pub fn with_room(lua: &mut Lua, items: usize, keys: usize) -> Self {
        let table = Self(lua.gc.alloc_table(Storage::with_sizes(items, keys)));
        table.begin(lua, metatables().ordinary, None);
        table
    }

    pub(super) fn unread(lua: &mut Lua, source: Json) -> Self {
        let table = Self(lua.gc.alloc_table(Storage::new()));
        table.begin(lua, metatables().unread, Some(source.into()));
        table
    }

    /// The map or list that the table came in as.
    pub fn source(self, lua: &mut Lua) -> Option<Rc<Json>> {
        self.adopt(lua);
        self.shape(|shape| shape.source.clone())
    }

    /// Whether the script has yet to look into the table, which is then still its source.
    pub fn is_unread(self, lua: &Lua) -> bool {
        self.storage(lua).metatable() == Some(metatables().unread)
    }

    pub fn get(self, lua: &mut Lua, key: Val) -> Val {
        self.open(lua);
        self.fetch(lua, key)
    }

    pub fn item(self, lua: &mut Lua, index: usize) -> Val {
        self.get(lua, Val::Num(index as f64))
    }

    pub fn field(self, lua: &mut Lua, name: &str) -> Val {
        let key = string(lua, name);
        self.get(lua, key)
    }

    /// The key is neither nil nor NaN.
    pub fn set(self, lua: &mut Lua, key: Val, value: Val) {
        self.open(lua);
        self.shape(|shape| shape.note(key, value));
        self.store(lua, key, value);
    }

    pub fn set_item(self, lua: &mut Lua, index: usize, value: Val) {
        self.set(lua, Val::Num(index as f64), value);
    }

    pub fn set_field(self, lua: &mut Lua, name: &str, value: Val) {
        let key = string(lua, name);
        self.set(lua, key, value);
    }

    pub fn push(self, lua: &mut Lua, value: Val) {
        if !value.is_nil() {
            let end = self.len(lua);
            self.set_item(lua, end + 1, value);
        }
    }

    /// The last slot that has a value, whatever holes come before it.
    pub fn len(self, lua: &mut Lua) -> usize {
        let slots = self.slots(lua);
        let storage = self.storage(lua);
        (1..=slots)
            .rfind(|slot| !storage.get_int(*slot as i64).is_nil())
            .unwrap_or(0)
    }

    /// The last slot that was ever set, if only to nil.
    pub fn slots(self, lua: &mut Lua) -> usize {
        self.open(lua);
        self.shape(|shape| shape.slots)
    }

    pub fn drop_last_slot(self, lua: &mut Lua) {
        let last = self.slots(lua);
        self.store(lua, Val::Num(last as f64), Val::Nil);
        self.shape(|shape| shape.slots -= 1);
    }

    /// The entry after a key, or the first after nil.
    pub fn next(self, lua: &mut Lua, after: Val) -> Option<(Val, Val)> {
        self.open(lua);
        self.shape(|shape| {
            let (slots_done, keys_done) = match slot_of(after) {
                Some(slot) => (slot, 0),
                None if after.is_nil() => (0, 0),
                None => (shape.slots, shape.position(after)? + 1),
            };
            shape
                .keys_from(slots_done, keys_done)
                .find_map(|key| self.entry(lua, key))
        })
    }

    pub fn entries(self, lua: &mut Lua) -> Vec<(Val, Val)> {
        self.open(lua);
        self.shape(|shape| {
            shape
                .keys_from(0, 0)
                .filter_map(|key| self.entry(lua, key))
                .collect()
        })
    }

    fn entry(self, lua: &Lua, key: Val) -> Option<(Val, Val)> {
        Some((key, self.fetch(lua, key))).filter(|(_, value)| !value.is_nil())
    }

    /// Makes sure that the table has a shape, and holds its values.
    #[inline]
    fn open(self, lua: &mut Lua) {
        match self.storage(lua).metatable() {
            None => self.adopt(lua),
            Some(metatable) if metatable == metatables().unread => self.fill(lua),
            Some(_) => {}
        }
    }

    /// Gives a shape to a table that rilua made, which is the `arg` of a function with `...`.
    fn adopt(self, lua: &mut Lua) {
        if self.storage(lua).metatable().is_some() {
            return;
        }
        self.begin(lua, metatables().ordinary, None);
        let mut last = Val::Nil;
        while let Ok(Some((key, value))) = self.storage(lua).next(last, &lua.gc.string_arena) {
            self.shape(|shape| shape.note(key, value));
            last = key;
        }
    }

    /// Converts one level of the source. As in Karmada, a null takes no place, even in a list.
    fn fill(self, lua: &mut Lua) {
        let source = self.source(lua).expect("an unread table has a source");
        let (items, map) = (source.as_array().unwrap_or_default(), source.as_object());
        let mut keys = Vec::with_capacity(map.map_or(0, |map| map.len()));
        let mut storage = Storage::with_sizes(items.len(), keys.capacity());
        storage.set_metatable(Some(metatables().ordinary));
        lua.gc.gc_state.track_alloc(storage.estimated_memory());
        *self.storage_mut(lua) = storage;

        let mut slots = 0;
        for item in items.iter().filter(|item| !matches!(item, Json::Null)) {
            let value = from_json(lua, item);
            slots += 1;
            self.store(lua, Val::Num(slots as f64), value);
        }
        for (key, value) in map.iter().flat_map(|map| map.iter()) {
            let (key, value) = (string(lua, key), from_json(lua, value));
            keys.push(key);
            self.store(lua, key, value);
        }
        self.shape(|shape| (shape.slots, shape.keys) = (slots, keys));
    }

    fn begin(self, lua: &mut Lua, metatable: GcRef<Storage>, source: Option<Rc<Json>>) {
        self.storage_mut(lua).set_metatable(Some(metatable));
        SHAPES.with_borrow_mut(|shapes| {
            let index = self.0.index() as usize;
            if shapes.len() <= index {
                shapes.resize_with(index + 1, Shape::default);
            }
            shapes[index] = Shape::new(source);
        });
    }

    fn shape<T>(self, with: impl FnOnce(&mut Shape) -> T) -> T {
        SHAPES.with_borrow_mut(|shapes| with(&mut shapes[self.0.index() as usize]))
    }

    fn fetch(self, lua: &Lua, key: Val) -> Val {
        self.storage(lua).get(key, &lua.gc.string_arena)
    }

    /// This needs no write barrier, since a collection never stops halfway.
    fn store(self, lua: &mut Lua, key: Val, value: Val) {
        let storage = lua.gc.tables.get_mut(self.0).expect("the table is alive");
        let before = storage.estimated_memory();
        let stored = storage.raw_set(key, value, &lua.gc.string_arena);
        // When it grows a table, rilua counts a key by its low 32 bits, and may make too little room.
        stored.expect("a table cannot grow with a key near a multiple of 2^32; use tostring(key)");
        lua.gc.gc_state.total_bytes += storage.estimated_memory().saturating_sub(before);
    }

    fn storage(self, lua: &Lua) -> &Storage {
        lua.gc.tables.get(self.0).expect("the table is alive")
    }

    fn storage_mut(self, lua: &mut Lua) -> &mut Storage {
        lua.gc.tables.get_mut(self.0).expect("the table is alive")
    }
}
