//! Tables, numbers and `goto`, where Karmada's VM is not Lua 5.1.

use serde_json::json;

use crate::fixtures::{Karmada, case, choice, config, evaluate, manifest, serve, serve_all};

#[tokio::test]
async fn tables_keep_their_keys_in_order() {
    let keys = |setup: &str| {
        format!(
            "{setup} local s = '' for k in pairs(t) do s = s .. tostring(k) .. ' ' end return s"
        )
    };
    evaluate(Karmada::Agrees, &[
        (&keys("local t = {z = 1, a = 2, m = 3} t.b = 4"), "z a m b "),
        (&keys("local t = {z = 1} t[3] = 1 t[1] = 1 t[0.5] = 1 t[true] = 1 t[-1] = 1"), "1 3 z 0.5 true -1 "),
        (&keys("local t = {a = 1, b = 2} t.a = nil t.c = 3 t.a = 4"), "a b c "),
        (&keys("local t = {} t.a = nil t.b = 1 t.a = false"), "b a "),
        ("local t, n = {}, 0 for i = 100, 1, -1 do t['k' .. i] = i end
          for _, v in pairs(t) do if v ~= 100 - n then return 'at', n end n = n + 1 end return n", "100"),
        ("local t = {1, 2, a = 1, b = 2} for k in pairs(t) do t[k] = nil end return next(t)", "nil"),
        ("local t = {a = 1, b = 2} return next(t, 'a')", "b,2"),
        ("local t = {1, 2} t[9] = 3 return #t, #{nil, nil, 3}, #{1, nil}, #{a = 1}, #'héé'", "9,3,1,0,5"),
        ("local function f() return 2, 3, 4 end local t = {1, f()} return #t, t[4], #{f(), 0}, #{unpack({})}", "4,4,2,0"),
        (&format!("local t = {{{}}} return #t, t[51], t[120]", "1, 2, 3, ".repeat(40)), "120,3,3"),
        ("local function f(...) return #arg, arg.n, arg[2] end return f('a', 'b')", "2,2,b"),
        ("local function f(...) return #{...} end return f(1, nil, 3)", "3"),
        ("local t = {} t[nil] = 1", "fails"),
        ("local t = {} t[0/0] = 1", "fails"),
        ("_G.made = 5 return made, _G.missing", "5,nil"),
    ]).await;
}

#[tokio::test]
async fn numbers_print_as_in_go() {
    evaluate(Karmada::Agrees, &[
        ("return 3, -3, 3.5, 0.1, 1/3, 1e15, 2^53, -2^63", "3,-3,3.5,0.1,0.3333333333333333,1000000000000000,9007199254740992,-9223372036854775808"),
        ("return 2^63, 1e100, 123456.5, 1234567.5, 0.0001, 0.00001", "9.223372036854776e+18,1e+100,123456.5,1.2345675e+06,0.0001,1e-05"),
        ("local zero = 0 return 1/zero, -1/zero, zero/zero, -zero", "+Inf,-Inf,NaN,0"),
        ("local n = 123456789012345678 return n .. '', 0.1 + 0.2 .. '|' .. 1", "123456789012345680,0.30000000000000004|1"),
        ("return 0x1F, 0644, 1e3, .5, 3.", "31,644,1000,0.5,3"),
        ("return 0XaB, 0xE+1, -0x10, 0x7fffffff, '0x1F' --[[ 0xZ ]]", "171,15,-16,2147483647,0x1F"),
        ("local a, b = 7, -2 return a % 2, a % b, -a % 2, 5.5 % a, a % 0, '7' % 4, 1e18 % a", "1,-1,1,5.5,NaN,3,1"),
        ("return 1e21 % 3, 1 % 0.5, (2^53 + 0) % 10, -7 % 4, '-0x3' % 2", "1,0,2,1,1"),
        ("return 123473 / 2^17, 2^49 + 0.25", "0.9420242309570312,5.629499534213122e+14"),
        ("return '10' + 1, '1.5' * '2', ' 0x10 ' - 0, -'2', '1e2' + 0", "11,3,16,-2,100"),
        ("return '1Gi' + 1", "fails"),
        ("return 1 < '2'", "fails"),
        ("return 'a' .. {}", "fails"),
        ("return 'Z' < 'a', '10' < '9', 'é' > 'z'", "true,true,true"),
    ]).await;
}

#[tokio::test]
async fn a_constant_among_and_and_or_gives_its_own_value() {
    evaluate(
        Karmada::Agrees,
        &[
            ("local u return u and 1 or true or 2", "true"),
            ("local y = 3 return (y or 1) and false and y", "false"),
            (
                "local y = 3 return (y or 1) and not 's' and y, (y or 1) and not (2) and y",
                "false,false",
            ),
            ("local u if u then return 1 end return false and u", "false"),
        ],
    )
    .await;
}

#[tokio::test]
async fn goto_jumps_to_a_visible_label() {
    evaluate(Karmada::Agrees, &[
        ("local s = '' for i = 1, 4 do if i % 2 == 0 then goto continue end local d = i s = s .. d ::continue:: end return s", "13"),
        ("local s = '' for i = 1, 2 do for j = 1, 2 do if j == 1 then goto continue end s = s .. i .. j ::continue:: end end
          for _, v in ipairs({1, 2}) do if v == 1 then goto continue else s = s .. v end ::continue:: end return s", "12222"),
        ("local n = 0 ::again:: n = n + 1 if n < 3 then goto again end return n", "3"),
        ("local n = 0 while true do repeat n = n + 1 goto out until false end ::out:: return n", "1"),
        ("local fs = {} for i = 1, 2 do do local x = i fs[i] = function() return x end goto on end ::on:: end
          return fs[1](), fs[2]()", "1,2"),
        ("goto over do return 'no' end ::over:: return '::a:: goto b', \"\\\"\\n\" == '\"\\10', 1e300, 0.1 --[[ goto c ]]", "::a:: goto b,true,1e+300,0.1"),
    ]).await;
}

#[tokio::test]
async fn a_semicolon_may_stand_alone() {
    evaluate(
        Karmada::Agrees,
        &[
            (
                "; local a = 1;; if a then; a = 2 else; end do; end repeat; until true return a;",
                "2",
            ),
            (
                "local function f(); return {1; 2} end local a = f(); (f)() return #a",
                "2",
            ),
        ],
    )
    .await;
}

#[tokio::test]
async fn the_documented_differences_are_real() {
    evaluate(
        Karmada::Differs,
        &[
            ("local a, b = 1, 2 a, b = b, a return a, b", "2,1"),
            ("local v, t = 1, {} v = t.a and 2 return tostring(v)", "nil"),
            ("local v, t = 1, {a = 2} v = (t.a or 3) and v return v", "1"),
            ("local t = {1, 2, x = string.len('abc')} return #t", "2"),
            ("return ('a-b_c'):match('[%w-_]+')", "a-b_c"),
            ("return ('a-b.c'):match('[a-z-.]+')", "a-b.c"),
            ("return ('12 ab'):find('%f[%a]%a+')", "4,5"),
            ("return ('a'):find('%b(')", "fails"),
            ("return ('a11'):find('(a)%1*')", "1,3,a"),
            ("return ('a'):find('()%1')", "fails"),
            ("return '010' + 0, 0010", "10,10"),
            ("return string.format('%d', {})", "fails"),
            ("return ('a-b'):gsub('-', '+')", "a+b,1"),
            ("return ('$a $b'):gsub('%$(%w)', {a = 'x'})", "x $b,2"),
            ("return ('ab'):gsub('.', string.upper)", "AB,2"),
            ("return ('ab'):rep(3), ('x'):rep(0)", "ababab,"),
            ("return tostring(('a'):match('b'))", "nil"),
            ("return ('a b'):gmatch('%a')()", "a"),
            ("return ('a'):find('b', 4, true), '1e999' + 0", "nil,+Inf"),
            (
                "local t = {2, 1, 3} t[3] = nil table.sort(t) return t[1]",
                "1",
            ),
            ("return table.concat({'a', 'b'}, 0)", "a0b"),
            (
                "local n = 0 for _ = '1', '3' do n = n + 1 end return n",
                "3",
            ),
            (
                "local function f(n) return n > 0 and 1 + f(n - 1) or 0 end return f(1000)",
                "1000",
            ),
        ],
    )
    .await;
}

#[tokio::test]
async fn no_global_outlives_a_call_or_reaches_another_hook() {
    let (host, _folder) = serve(&json!({
        "statusReflection": {"luaScript": "type = 'spoilt' string.len = nil
            function ReflectStatus() calls = (calls or 0) + 1 return {calls = calls, random = math.random()} end"},
        "healthInterpretation": {"luaScript": "function InterpretHealth(object)
            return type(object) == 'table' and ('a'):len() == 1 and ReflectStatus == nil end"},
    }))
    .await;
    let mut draws = Vec::new();
    for _ in 0..2 {
        let status = host.call(&case("InterpretStatus", 0, &json!({}))).await["rawStatus"].take();
        assert_eq!(status["calls"], 1);
        draws.push(status["random"].clone());
        assert_eq!(
            host.call(&case("InterpretHealth", 0, &json!({}))).await["healthy"],
            true
        );
    }
    assert_ne!(draws[0], draws[1]);
}

#[tokio::test]
async fn garbage_is_collected_within_the_memory_limit() {
    // Each makes several times the limit, and then looks at what had to survive.
    let loops = [
        "for i = 1, 300000 do local t = {i, k = i} end",
        "for i = 1, 400000 do local s = 'a rather long string, and different each time: ' .. i end",
        "for i = 1, 600000 do local f = function() return i end end",
        "for i = 1, 400 do local s = string.rep('x', 100000 + i) end",
        "for i = 1, 400000 do string.format('%60d', i) end",
        "for i = 1, 200000 do pcall(error, i .. ' is a number that nobody wanted') end",
        "for i = 1, 3000000 do local n = #object.spec.list + (missing or 0) end",
        "for i = 1, 30000 do local n = kube.accuratePodRequirements(object.spec.pod).resourceRequest.cpu end",
        "local t = {} for i = 1, 30 do t[i] = {n = i * 7 % 31} end
         table.sort(t, function(a, b) local s = string.rep('x', 200000 + a.n) return a.n < b.n end) assert(t[30].n == 30)",
    ]
    .map(|garbage| {
        format!(
            "local kept = {{z = {{'z' .. 1}}, a = object.spec.list}} {garbage} kept.last = next(kept) return kept"
        )
    });
    let hoard = "local t = {} for i = 1, 1e9 do t[i] = {i} end";
    let script = choice(
        "ReflectStatus",
        loops.iter().map(String::as_str).chain([hoard]),
    );
    let spec = json!({"config": config("statusReflection", &script), "limits": {"memory": "16Mi"}});
    let (host, _folder) = serve_all([manifest("widget", spec)]).await;

    let pod = json!({"spec": {"containers": [{"resources": {"requests": {"cpu": "1"}}}]}});
    let spec = json!({"list": [{"n": 1}], "pod": pod});
    for (index, body) in loops.iter().enumerate() {
        let response = host.call(&case("InterpretStatus", index, &spec)).await;
        let kept = json!({"z": ["z1"], "a": [{"n": 1}], "last": "z"});
        assert_eq!(response["rawStatus"], kept, "{body}: {response}");
    }
    let message = host
        .failure(&case("InterpretStatus", loops.len(), &spec))
        .await;
    assert!(message.contains("memory"), "{message}");
}
