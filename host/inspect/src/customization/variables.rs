//! Where a script's text declares and sets its variables.

use std::collections::HashMap;
use std::ops::Range;

use wasmada_core::operation::Operation;

use super::tokens::Script;

/// The globals that a script starts with.
const LIBRARY: &str = "_G _VERSION assert collectgarbage dofile error getfenv getmetatable ipairs \
    kube load loadfile loadstring math module newproxy next os package pairs pcall print rawequal \
    rawget rawset require select self setfenv setmetatable string table tonumber tostring type \
    unpack xpcall arg _GOPHER_LUA_VERSION _printregs";

/// The global function that Karmada calls, unless a script's text sets it.
pub(super) fn missing_function(operation: Operation, text: &str) -> Option<&'static str> {
    let function = match operation {
        Operation::InterpretDependency => "GetDependencies",
        Operation::InterpretStatus => "ReflectStatus",
        Operation::InterpretReplica => "GetReplicas",
        Operation::InterpretComponent => "GetComponents",
        other => other.name(),
    };
    let script = Script::read(text);
    let sets = |at: usize| match script.before(at) {
        "function" => script.before(at.wrapping_sub(1)) != "local",
        "local" => false,
        "." => script.before(at.wrapping_sub(1)) == "_G",
        _ => script.is_variable(at) && matches!(script.text(at + 1), "=" | ","),
    };
    let defines = |at| script.text(at) == function && sets(at) || script.reads(at, "_G [");
    (!(0..script.tokens.len()).any(defines)).then_some(function)
}

/// The variables and the values of an assignment that starts here.
pub(super) fn assignment(script: &Script, at: usize) -> Option<(Vec<usize>, Vec<Range<usize>>)> {
    if !script.is_variable(at) || script.is_in(at, "{") || matches!(script.before(at), "," | "for")
    {
        return None;
    }
    let names = script.names(at);
    let sign = names.last()? + 1;
    (script.text(sign) == "=").then(|| (names, script.list(sign + 1)))
}

/// For each name, the stretches of a script in which it has some property.
pub(super) struct Stretches<'a>(HashMap<&'a str, Vec<Range<usize>>>);

impl<'a> Stretches<'a> {
    fn new(mut all: Vec<(&'a str, Range<usize>)>) -> Self {
        all.sort_by_key(|(_, range)| range.start);
        let mut joined = HashMap::<_, Vec<Range<usize>>>::new();
        for (name, range) in all {
            let own = joined.entry(name).or_default();
            match own.last_mut() {
                Some(last) if range.start <= last.end => last.end = last.end.max(range.end),
                _ => own.push(range),
            }
        }
        Self(joined)
    }

    /// Where each is a local or a parameter.
    pub(super) fn of_locals(script: &'a Script) -> Self {
        Self::new(
            locals(script)
                .map(|it| (script.text(it.start), it))
                .collect(),
        )
    }

    /// Whether the name here has it.
    pub(super) fn cover(&self, script: &Script, at: usize) -> bool {
        self.0.get(script.text(at)).is_some_and(|own| {
            let next = own.get(own.partition_point(|range| range.end <= at));
            next.is_some_and(|range| range.contains(&at))
        })
    }
}

/// The scope of each local and parameter, which starts at its name.
fn locals(script: &Script) -> impl Iterator<Item = Range<usize>> {
    script.tokens.iter().enumerate().flat_map(|(at, token)| {
        let block_end = (token.parent).map_or(usize::MAX, |block| script.tokens[block].next);
        let (first, end) = match &*token.text {
            "local" | "for" => (Some(at + 1), block_end),
            "function" => {
                let open = (at..token.next).find(|at| script.text(*at) == "(");
                (open.map(|open| open + 1), token.next)
            }
            _ => (None, 0),
        };
        let names = first.into_iter().flat_map(|first| script.names(first));
        names.map(move |name| name..end)
    })
}

/// Each read of a global that the text has not set by then.
pub(super) fn unset_globals(script: &Script) -> Vec<usize> {
    let everywhere = 0..usize::MAX;
    let mut known = Vec::new();
    let mut know = |name, range| known.push((name, range));
    for name in LIBRARY.split(' ') {
        know(name, everywhere.clone());
    }
    for scope in locals(script) {
        know(script.text(scope.start), scope);
    }
    for (at, token) in script.tokens.iter().enumerate() {
        if token.text == "function" && script.text(at + 2) == "(" {
            know(script.text(at + 1), everywhere.clone());
        } else if script.before(at) != "local"
            && let Some((names, values)) = assignment(script, at)
        {
            // What is set outside any function is set before a hook runs.
            let from = values.last().filter(|_| token.parent.is_some());
            let from = from.map_or(0, |value| value.end);
            for name in names {
                know(script.text(name), name..name + 1);
                know(script.text(name), from..usize::MAX);
            }
        }
    }
    let known = Stretches::new(known);
    let unset =
        (0..script.tokens.len()).filter(|at| script.is_variable(*at) && !known.cover(script, *at));
    unset.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hook_is_defined_only_as_a_global_of_its_own_name() {
        for (text, is_defined) in [
            ("function Retain(d) end", true),
            ("Retain = function(d) end", true),
            ("local function f() end _G.Retain = f", true),
            ("function _G.Retain() end", true),
            ("_G['Re' .. 'tain'] = f", true),
            ("function retain(d) end -- function Retain()", false),
            ("local function Retain(d) end", false),
            ("local Retain = function(d) end", false),
            ("local M = {Retain = f} function M.Retain() end", false),
        ] {
            let missing = missing_function(Operation::Retain, text);
            assert_eq!(missing.is_none(), is_defined, "{text}");
        }
    }
}
