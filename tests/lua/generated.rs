//! Seeded scripts, on our VM and on Karmada's. They keep clear of the differences that
//! `docs/reference/lua.md` lists. `LUA_SEEDS` asks for more batches than the usual few.

use fastrand::Rng;
use serde_json::json;

use crate::fixtures::{config, serve, widget};
use crate::support::calls;
use crate::support::peer::Peer;

/// In a form, a capital after `$` stands for an expression of that class.
const NUMBERS: &str = "0 ; 1 ; 2 ; 3 ; 7 ; -1 ; -2 ; -5 ; 10 ; 255 ; 0.5 ; -0.5 ; 2.5 ; 0.1 ; 1e3 ; 1e15 ; 1e21 ; \
    1e-7 ; 123456.789 ; 2147483648 ; 9007199254740992 ; 0x10 ; ($N + $N) ; ($N - $N) ; ($N * $N) ; \
    ($N / $N) ; ($N % $N) ; (- $N) ; #$S ; #$T ; ($D + $N) ; ($N * $D) ; (- $D) ; math.floor($N) ; \
    math.ceil($N) ; math.abs($N) ; math.max($N, $N) ; math.min($N, $N, $N) ; math.fmod($N, $N) ; \
    math.sqrt($N) ; (math.modf($N)) ; math.floor($D) ; string.len($A) ; table.getn($T) ; table.maxn($T) ; \
    math.mod($N, $N) ; math.ldexp($N, $I) ; math.deg($N) ; (2 ^ math.floor($I))";
const INDICES: &str = "0 ; 1 ; 2 ; 3 ; 4 ; 9 ; -1 ; -2 ; -9 ; 1.5";
const NUMERALS: &str = "'1' ; '12' ; '-3' ; '+4' ; '1.5' ; '.5' ; '5.' ; '1e2' ; '1.5e1' ; '0x1F' ; '-0x2' ; ' 7 ' ; \
    '' ; ' ' ; '1 2' ; '1Gi' ; 'inf' ; 'nan' ; '1e' ; '0x' ; '--1' ; '\\t8\\n' ; '9007199254740993'";
const STRINGS: &str = "'' ; 'a' ; 'abc' ; 'Hello World' ; 'a.b-c_d' ; 'x=1, y=22' ; '  pad  ' ; '(a(b)c)' ; 'aaa' ; \
    'größe' ; '100%' ; 'a\\nb' ; '\"q\"' ; $D ; ($S .. $S) ; ($S .. $N) ; ($N .. '') ; tostring($N) ; \
    tostring($B) ; string.sub($S, $I) ; string.sub($S, $I, $I) ; string.upper($S) ; string.lower($S) ; \
    string.reverse($S) ; string.sub($N, $I) ; table.concat($L) ; table.concat($L, $S .. '') ; \
    table.concat($L, ',', $I) ; table.concat($L, ',', $I, $I) ; type($A) ; $F";
const FORMATS: &str = "('%d'):format($N) ; ('%5d|%-5d|%05d'):format($I, $I, $I) ; ('%+d'):format($I) ; \
    ('%x %X %o'):format($I, $I, $I) ; ('%f'):format($N) ; ('%.2f'):format($N) ; ('%8.3f|'):format($N) ; \
    ('%.0f'):format($N) ; ('%e'):format($N) ; ('%.1E'):format($N) ; ('%g'):format($N) ; ('%.3g'):format($N) ; \
    ('%s'):format($N) ; ('%s %s'):format($S, $B) ; ('%6s|%-6s|'):format($S, $S) ; ('%.2s'):format($S) ; \
    ('%q'):format($S) ; ('%v'):format($N) ; ('%c'):format(65 + $I) ; ('%d%%'):format($I) ; ('%s'):format()";
const BOOLEANS: &str = "true ; false ; nil ; ($A == $A) ; ($N < $N) ; ($N >= $N) ; ($S < $S) ; ($S <= $S) ; \
    (not $A) ; ($N ~= $D) ; ($A > $A)";
/// Over the locals of `LOGIC`.
const CHOICES: &str = "true ; false ; nil ; 1 ; 's' ; y ; n ; u ; t.y ; t.u ; (y == 2) ; ($C and $C) ; ($C or $C) ; \
    $C and $C ; $C or $C ; $C and $C or $C ; ($C and $C or $C) ; (($C or $C) and $C) ; not $C ; not ($C or $C) ; \
    ($C) == ($C) ; (($C) and 2 or 3) + 1 ; -($C or 4)";
const LOGIC: &str = "return $C or $C ; return $C and $C ; local z = $C or $C return z ; t.k = $C and $C return t ; \
    if $C and $C then return 1 elseif $C then return 2 end ; return {$C, k = $C} ; \
    local i = 0 repeat i = i + 1 local z = $C until z or i > 1 return i ; \
    while $C do if $C then break end return 1 end return 2 ; \
    local f = function() n = $C return $C end return f(), n";
const LISTS: &str = "{} ; {1, 2, 3} ; {'b', 'a', 'c'} ; {$N, $S} ; {3, 1.5, 2, -1}";
const TABLES: &str = "$L ; ({1, nil, 3}) ; ({nil, 2}) ; ({z = 1, a = 2}) ; ({1, 2, k = 3}) ; ({[2] = 1, [1] = 2}) ; \
    ({[0] = 1, [-1] = 2, [1.5] = 3}) ; ({[5] = 1, 'x'})";
const ANY: &str = "$N ; $S ; $B ; $D ; ($A and $A) ; ($A or $A) ; tonumber($D) ; tonumber($S) ; tonumber($N) ; \
    tonumber($D, 16) ; tonumber($D, 2) ; tonumber('1e999') ; tonumber($B)";
const PATTERNS: &str = "$E ; $E$P ; $E$P ; ($E)$P ; $P($E) ; ()$E ; $E$Q ; $E$Q$P ; ($E$Q)";
const ELEMENTS: &str = "a ; b ; l ; . ; %a ; %d ; %s ; %w ; %p ; %u ; %l ; %x ; %c ; %A ; %S ; %. ; %- ; %% ; [a-c] ; \
    [^a-c] ; [%d,] ; [^%s] ; [.-] ; []a] ; = ; ö";
const EDITS: &str = "t[$I] = $A ; t[#t + 1] = $A ; t[#t] = nil ; t[$I] = nil ; t[$S] = $A ; t.a = nil ; t.z = 1 ; \
    table.insert(t, $A) ; table.insert(t, $I, $N) ; r = table.remove(t) ; r = table.remove(t, $I) ; \
    t = {unpack(t, 1, #t)} table.sort(t) ; r = next(t) ; r = t[$I]";
const BODIES: &str = "return $A ; return $N ; return $S ; return $F ; return $A .. $A ; return $D + $B ; return $D % $N ; \
    return string.find($S, '$P') ; return string.find($S, '^$P', $I) ; \
    local s = $S .. '' return string.find(s, $S, math.min($I, #s + 1), true) ; \
    return (string.match($S, '$P$$')) ; return {string.match($S, '$P', $I)} ; return string.find($S, '%b()') ; \
    local t = {} for a, b in string.gmatch($S, '$P') do t[#t + 1] = {a, b} end return t ; \
    return string.byte($S, $I, $I) ; return select($I, 'a', 'b', 'c') ; return unpack($T) ; \
    return unpack($L, $I, $I) ; return math.modf($N) ; return math.frexp($N) ; \
    local t, r = $T $X return t, #t, r ; local t, r = $T $X $X $X return t, #t, r ; \
    local t, n = $T, 0 for i in ipairs(t) do n = i end return n ; \
    local t = {} for i = $I, $I, $I + 0.25 do t[#t + 1] = i end return t ; \
    return pcall(error, $A, 0) ; return select(2, pcall(error, {$N})) ; return assert($A, 'why') ; \
    return string.char(65 + $I, $D) ; return select('#', $A, unpack($T)) ; \
    local t = $T for k in pairs(t) do t[k] = nil end return t, next(t) ; \
    local t = $L table.sort(t, function(a, b) return a > b end) return t ; \
    return (pcall($A))";

fn expand(form: &str, rng: &mut Rng, depth: u32, out: &mut String) {
    let mut letters = form.chars();
    while let Some(letter) = letters.next() {
        let forms = match (letter == '$').then(|| letters.next().unwrap()) {
            None | Some('$') => {
                out.push(letter);
                continue;
            }
            Some('N') => NUMBERS,
            Some('I') => INDICES,
            Some('D') => NUMERALS,
            Some('S') => STRINGS,
            Some('F') => FORMATS,
            Some('B') => BOOLEANS,
            Some('L') => LISTS,
            Some('T') => TABLES,
            Some('A') => ANY,
            Some('P') => PATTERNS,
            Some('E') => ELEMENTS,
            Some('Q') => "* ; + ; - ; ?",
            Some('X') => EDITS,
            Some('C') => CHOICES,
            Some('G') => LOGIC,
            Some(_) => BODIES,
        };
        let mut forms = Vec::from_iter(forms.split(" ; "));
        // Deep down, only the forms with the fewest parts.
        let parts = |form: &&str| form.matches('$').count();
        let fewest = forms.iter().map(parts).min().unwrap();
        forms.retain(|form| depth < 3 || parts(form) == fewest);
        expand(forms[rng.usize(..forms.len())], rng, depth + 1, out);
    }
}

/// Shows values with their types, a table in the order of `pairs`, and any byte as ASCII.
const SHOW: &str = "
local function text(v)
  local parts = {}
  if type(v) == 'table' then
    for key, item in pairs(v) do parts[#parts + 1] = text(key) .. '=' .. text(item) end
    return '{' .. table.concat(parts, ' ') .. '}'
  elseif type(v) ~= 'string' then return tostring(v) end
  for i = 1, #v do
    local byte = v:byte(i, i)
    parts[i] = byte > 126 and '\\\\' .. byte or v:sub(i, i)
  end
  return '<' .. table.concat(parts) .. '>'
end
local function show(ok, ...)
  local shown = {}
  for i = 1, select('#', ...) do shown[i] = text((select(i, ...))) end
  return '=' .. (ok and table.concat(shown, ',') or 'fails')
end";

#[tokio::test]
async fn generated_scripts_give_what_karmadas_vm_gives() {
    let mut peer = Peer::start();
    let seeds = std::env::var("LUA_SEEDS").map_or(4, |count| count.parse().unwrap());
    let mut wrong = Vec::new();
    for seed in 0..seeds {
        let mut rng = Rng::with_seed(seed);
        let mut bodies = vec![String::new(); 1000];
        let forms = ["$*", "$*", "local y, n, u, t = 2, false, nil, {y = 3} $G"];
        for (body, form) in bodies.iter_mut().zip(forms.iter().cycle()) {
            expand(form, &mut rng, 0, body);
        }
        let runs = (bodies.iter()).map(|body| format!("show(pcall(function() {body} end)),\n"));
        let runs = String::from_iter(runs);
        let script = format!("{SHOW} function ReflectStatus() return {{shown = {{ {runs} }}}} end");
        let config = config("statusReflection", &script);
        let request = calls::request("InterpretStatus", widget(json!({})));

        let ours = serve(&config).await.0.call(&request).await;
        assert_eq!(ours["successful"], true, "seed {seed}: {ours}");
        let theirs = peer
            .ask(&config, &request)
            .expect("Karmada refused the script");
        for (index, body) in bodies.iter().enumerate() {
            let ours = &ours["rawStatus"]["shown"][index];
            let theirs = &theirs.expect["rawStatus"]["shown"][index];
            if ours != theirs {
                wrong.push(format!("{body}\n    we {ours}, Karmada {theirs}"));
            }
        }
    }
    wrong.sort_by_key(String::len);
    assert!(
        wrong.is_empty(),
        "{} differ:\n{}",
        wrong.len(),
        wrong.join("\n")
    );
}
