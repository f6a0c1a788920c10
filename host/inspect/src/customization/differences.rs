//! Signs, in a script's text, that it may answer otherwise here than in Karmada.
//! `docs/reference/lua.md` lists the differences.

use std::collections::HashSet;
use std::ops::Range;

use wasmada_core::operation::Operation;

use super::references;
use super::tokens::Script;
use super::variables::{Stretches, assignment, unset_globals};

const ROUNDED: &str = "pow exp log log10 sin cos tan asin acos atan atan2 sinh cosh tanh";

/// A place where a script may behave differently.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Sign {
    pub line: usize,
    pub message: String,
}

/// The first place of each difference that a script shows.
pub fn find(operation: Operation, text: &str) -> Vec<Sign> {
    let script = Script::read(text);
    let unset = |at| {
        let name = script.text(at);
        let message = format!(
            "the global `{name}` is read before it is set; here it is nil, and in Karmada another call may have left it a value"
        );
        (at, message)
    };
    let mut found = Vec::from_iter(unset_globals(&script).into_iter().map(unset));
    let locals = Stretches::of_locals(&script);
    for at in 0..script.tokens.len() {
        let messages = [library(&script, at), syntax(&script, &locals, at)];
        found.extend(messages.into_iter().flatten().map(|text| (at, text.into())));
    }
    if operation == Operation::InterpretDependency {
        found.extend(references::refused(&script).map(|(at, text)| (at, text.into())));
    }
    found.sort();
    let mut seen = HashSet::new();
    found.retain(|(_, message)| seen.insert(message.clone()));
    let sign = |(at, message): (usize, _)| Sign {
        line: script.tokens[at].line,
        message,
    };
    found.into_iter().map(sign).collect()
}

fn library(script: &Script, at: usize) -> Option<&'static str> {
    let arguments = || match script.text(at + 1) {
        "(" => script.list(at + 2),
        _ => Vec::new(),
    };
    let is_method = script.before(at) == ":";
    let owner = match script.before(at) {
        "." => script.text(at.wrapping_sub(2)),
        _ => "",
    };
    let is_of_strings = is_method || owner == "string";
    Some(match (owner, script.text(at)) {
        ("table", "sort") if arguments().len() > 1 => {
            "table.sort is stable here; Karmada may order equal items otherwise"
        }
        ("os", "date") if script.text(at + 1) == "(" && is_utc(script, at + 2) => return None,
        ("os", name) if name == "date" || name == "time" && !arguments().is_empty() => {
            "dates are in UTC here; Karmada uses its container's time zone"
        }
        ("math", "randomseed") => "math.random gives other numbers here for the same seed",
        (_, "^") if is_exact_power(script, at) => return None,
        (owner, name)
            if name == "^" || owner == "math" && ROUNDED.split(' ').any(|f| f == name) =>
        {
            "the last digit of a power, a logarithm or a trigonometric function may differ"
        }
        ("", "pcall" | "xpcall") => {
            "the VM's own errors, if the script reads them, are worded otherwise, and arithmetic \
             on a string that is not ASCII cannot be caught"
        }
        ("package", "loaders") | (_, "_GOPHER_LUA_VERSION" | "_printregs") => {
            "gopher-lua's package.loaders, _GOPHER_LUA_VERSION and _printregs do not exist here"
        }
        (_, "find" | "match" | "gmatch" | "gfind" | "gsub") if is_of_strings => {
            let (arguments, index) = (arguments(), usize::from(!is_method));
            let is_plain = script.text(at) == "find" && arguments.len() > index + 2;
            let argument = arguments
                .get(index)
                .filter(|one| one.len() == 1 && !is_plain)?;
            return pattern(script.string(argument.start)?);
        }
        (_, "format") if is_of_strings => {
            let format = script.string(if is_method {
                at.wrapping_sub(3)
            } else {
                at + 2
            })?;
            let flag = |c: char| c.is_ascii_digit() || "+-# .".contains(c);
            let is_gos =
                |directive: &str| directive.trim_start_matches(flag).starts_with(['*', '[']);
            return (format.replace("%%", "").split('%').skip(1).any(is_gos))
                .then_some("string.format has no `*` or `[n]` here");
        }
        _ => return None,
    })
}

fn is_utc(script: &Script, format: usize) -> bool {
    script.string(format).is_some_and(|it| it.starts_with('!'))
}

/// Whether it is of two whole numerals, as in `1024^3`, and needs no rounding.
fn is_exact_power(script: &Script, at: usize) -> bool {
    let power =
        || (script.before(at).parse::<u64>().ok()?).checked_pow(script.text(at + 1).parse().ok()?);
    script.text(at + 2) != "^" && power().is_some_and(|it| it <= 1 << f64::MANTISSA_DIGITS)
}

fn pattern(text: &str) -> Option<&'static str> {
    let mut rest = text.as_bytes();
    loop {
        rest = match rest {
            [] => return None,
            [b'%', b'b'] | [b'%', b'b', _] => {
                return Some(
                    "%b without two characters is an error here; in Karmada it matches nothing",
                );
            }
            [b'%', b'1'..=b'9', ..] => {
                return Some(
                    "a back reference may match otherwise here, if it repeats or refers to ()",
                );
            }
            [b'%', b'f', ..] => {
                return Some("%f is a frontier here; in Karmada it is the letter f");
            }
            [b'%', b'b', _, _, rest @ ..] | [b'%', _, rest @ ..] => rest,
            [b'[', b'^', set @ ..] | [b'[', set @ ..] => {
                let mut rest = set;
                loop {
                    rest = match rest {
                        [] => return None,
                        [b']', after @ ..] if rest.len() < set.len() => break after,
                        [b'%', class, b'-', next, ..]
                            if class.is_ascii_alphabetic() && *next != b']' =>
                        {
                            return Some(HYPHEN);
                        }
                        [b'%', _, rest @ ..] => rest,
                        [_, b'-', _, b'-', next, ..] if *next != b']' => return Some(HYPHEN),
                        [_, rest @ ..] => rest,
                    }
                }
            }
            [_, rest @ ..] => rest,
        }
    }
}

const HYPHEN: &str = "in a set, a `-` after a class or a range is a hyphen here; Karmada takes it \
    for a range that matches nothing";

fn syntax(script: &Script, locals: &Stretches, at: usize) -> Option<&'static str> {
    let text = script.text(at);
    if text.starts_with("00") && text.trim_start_matches('0').len() > 1 {
        return Some("a leading zero does not make a number octal here");
    }
    if text == "{" {
        let fields = script.list(at + 1);
        let is_keyed = |field: &Range<usize>| script.text(script.tokens[field.start].next) == "=";
        let last = fields.last().filter(|last| is_keyed(last))?;
        let value = script.tokens[last.start].next + 1..last.end;
        return (!fields.iter().all(is_keyed) && gives_many(script, value)).then_some(
            "Karmada also adds the value of this table's last field as a list item; here it is not",
        );
    }
    let (names, values) = assignment(script, at)?;
    let mut pairs = names.iter().zip(&values);
    if script.before(at) != "local"
        && pairs.any(|(name, value)| {
            may_end_early(script, value.clone()) && locals.cover(script, *name)
        })
    {
        return Some(
            "a local is always set by `a and b` here; Karmada may leave it as it was, or set it too early",
        );
    }
    let reads_earlier = |(index, value): (usize, &Range<usize>)| {
        let mut variables = value.clone().filter(|at| script.is_variable(*at));
        variables
            .any(|at| (names.iter().take(index)).any(|name| script.text(*name) == script.text(at)))
    };
    (script.before(at) != "local" && values.iter().enumerate().any(reads_earlier)).then_some(
        "all values are read before any is assigned here; Karmada sets each local before it reads the next",
    )
}

/// Whether an expression has an `and` that follows an `or`, or that may be the last word on it and
/// has neither a comparison nor a lone name on its left.
fn may_end_early(script: &Script, value: Range<usize>) -> bool {
    let words = Vec::from_iter(value.map(|at| script.text(at)));
    let operands = Vec::from_iter(words.split_inclusive(|word| matches!(*word, "and" | "or")));
    let ends_in = |word: &'static str| move |operand: &&[&str]| operand.last() == Some(&word);
    let compares = |word: &&str| matches!(*word, "==" | "~=" | "<" | ">" | "<=" | ">=");
    let mut after_or = operands.iter().skip_while(|it| !ends_in("or")(it));
    let mut last = operands.iter().rev().take_while(|it| !ends_in("or")(it));
    after_or.any(ends_in("and"))
        || last.any(|it| ends_in("and")(it) && it.len() > 2 && !it.iter().any(compares))
}

/// Whether an expression is a call or `...`, and nothing more.
fn gives_many(script: &Script, value: Range<usize>) -> bool {
    let step = |at: &usize| Some(script.tokens.get(*at)?.next);
    let mut steps = std::iter::successors(Some(value.start), step).take_while(|at| *at < value.end);
    let is_path = |at| script.is_name(at) || matches!(script.text(at), "." | ":" | "(" | "[");
    script.text(value.start) == "..." && value.len() == 1
        || script.is_name(value.start) && script.before(value.end) == ")" && steps.all(is_path)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn signs(body: &str) -> Vec<Sign> {
        let script = format!(
            "function GetDependencies(o, s)\nlocal a, b = {{kind = 'Secret'}}\n{body}\nend"
        );
        find(Operation::InterpretDependency, &script)
    }

    #[test]
    fn each_difference_is_found_on_its_line() {
        for (body, word) in [
            ("return seen", "`seen`"),
            ("calls = (calls or 0) + 1", "`calls`"),
            ("if a then local c = 1 end return c", "`c`"),
            ("a, b = b, a", "before any is assigned"),
            ("a = o.spec and o.spec.on", "leave it as it was"),
            ("s = (o.x or a) and s or 1", "too early"),
            ("return {1, 2, x = o.f(a)}", "list item"),
            ("return s:match('[%w-_]+')", "hyphen"),
            ("return string.find(s, '^[a-z-.]')", "hyphen"),
            ("return s:find('(a)%1*')", "back reference"),
            ("return s:find('%f[%a]')", "frontier"),
            ("return s:match([[100%b]])", "two characters"),
            ("table.sort(o, function(x, y) return x < y end)", "stable"),
            ("return os.date('%c')", "UTC"),
            ("return os.time(o)", "UTC"),
            ("math.randomseed(1)", "seed"),
            ("return 2 ^ a", "last digit"),
            ("return 3 ^ 40", "last digit"),
            ("return 2 ^ 0.5", "last digit"),
            ("return math.log(a)", "last digit"),
            ("return pcall(o)", "worded"),
            ("return 0010", "octal"),
            (
                "return {{labelSelector = {matchLabels = {name = 'a'}}}}",
                "without a namespace",
            ),
            ("return ('%*d'):format(3, 4)", "`*`"),
            ("return string.format('%[1]d', 3)", "`*`"),
            ("return _GOPHER_LUA_VERSION", "do not exist"),
            ("a['namespace'] = o.spec.from", "another namespace"),
            ("return {{[\"namespace\"] = 'shared'}}", "another namespace"),
            (
                "return kube.getPodDependencies(o.spec.template, 'shared')",
                "another namespace",
            ),
            (
                "a['labelSelector'] = o.spec.selector",
                "without a namespace",
            ),
            (
                "return {{namespace = o.spec.ref.namespace}}",
                "another namespace",
            ),
            (
                "a = o.metadata.namespace a = 'x' b.namespace = a",
                "another namespace",
            ),
        ] {
            let found = signs(body);
            assert!(
                matches!(&found[..], [Sign { line: 3, message }] if message.contains(word)),
                "{body}: {found:?}"
            );
        }
    }

    #[test]
    fn references_that_are_handed_on_unread_may_name_any_namespace() {
        let found = |body| {
            find(
                Operation::InterpretDependency,
                &format!("function GetDependencies(o) {body} end"),
            )
        };
        assert!(
            found("return {o.spec.ref}")[0]
                .message
                .contains("as the object has them")
        );
        assert_eq!(found("return {}"), []);
        assert_eq!(found("return {{kind = 'Node', name = o.spec.node}}"), []);
    }

    #[test]
    fn what_only_looks_like_a_difference_is_passed_over() {
        for body in [
            "-- pcall(seen)\n--[==[ os.date() ]] ^ ]==] return 'os.date() \\' ^'",
            "total = 0 for i, v in ipairs(o) do total = total + i + v end return total",
            "return kube.accuratePodRequirements(o), kube.getPodDependencies(o, o.metadata.namespace)",
            "return {{['labelSelector'] = a, ['namespace'] = o.metadata.namespace}}",
            "return os.date('!%Y'), 1024^3",
            "a, b = 1, 2 local a, c = b, a",
            "do local g end g = o.x and o.y",
            "a = a and o.x b = o.x == 1 and o.y a = o.x and 1 or 2 local c = o.x and o.y g = o.x and 1",
            "return {{labelSelector = o.spec.selector, namespace = o.metadata.namespace}}",
            "return {x = o.f(), y = o.g()}, {1, x = o.f() + 1}, {1, x = (o.f())}",
            "return s:match('[%w_-]'), s:match('[]%%-]%%f'), s:find('100%', 1, true)",
            "table.sort(o) return os.time(), 0.001, ('%d%%*'):format(1)",
            "goto done ::done:: return later() end function later() return LIMIT end LIMIT = 1 do",
            "local ns = o.metadata.namespace return {{namespace = ns}, {namespace = o.metadata.namespace}}",
        ] {
            assert_eq!(signs(body), [], "{body}");
        }
    }

    #[test]
    fn text_that_is_not_lua_is_read_without_a_panic() {
        let pieces: Vec<_> =
            "{ } ( ) [ ] [[ ]] [=[ -- ' \" \\ = , ; . : é a namespace function end \
            local for string format match sort 00 ... \n % ^"
                .split(' ')
                .collect();
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..5000 {
            let text: Vec<_> = (0..12).map(|_| *random.choice(&pieces).unwrap()).collect();
            let text = text.join(if random.bool() { " " } else { "" });
            let lines = text.matches('\n').count() + 1;
            let found = find(Operation::InterpretDependency, &text);
            assert!(found.iter().all(|sign| sign.line <= lines), "{text}");
        }
    }
}
