//! The ten workloads on every side. The sides take turns, so that a drift in the machine's speed is shared.

use std::fs;
use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};

use crate::direct::Engine;
use crate::lua::Bundled;
use crate::peer::{Peer, Side};
use crate::support::{Host, path};
use crate::{all_workloads, chart, median};

const ROUNDS: usize = 7;
const TURN: Duration = Duration::from_millis(150);

/// Medians. A side that could not run is null.
#[derive(Serialize)]
pub struct Row {
    pub workload: String,
    pub karmada_lua_us: Option<f64>,
    pub compiled_us: Option<f64>,
    pub lua_plugin_us: Option<f64>,
    pub webhook_us: Option<f64>,
    pub hop_us: Option<f64>,
    /// The hop with our answer already in hand, which the client must still decode and apply.
    pub replay_us: Option<f64>,
}

pub async fn run() {
    let catalog = path("target/plugins");
    let (bundled, mut peer) = (Bundled::read(), Peer::start());
    let compiled = Engine::load(&catalog).await;
    let lua = match &bundled {
        Some(bundled) => Some(Engine::load(bundled.folder(0).path()).await),
        None => None,
    };
    let host = Host::serve(&catalog).await;
    let (url, authority) = (&host.url, &host.get("/ca.crt").await.1);
    let nothing = json!({"successful": true, "healthy": true, "replicas": 0, "rawStatus": {}});

    println!("| workload | Karmada's Lua | compiled | `builtin:lua` | webhook | hop | replay |");
    println!("| --- | ---: | ---: | ---: | ---: | ---: | ---: |");
    let mut rows = Vec::new();
    for call in all_workloads() {
        let ours: Value = serde_json::from_str(&compiled.answer(&call).await).unwrap();
        let theirs = [
            bundled
                .as_ref()
                .map(|bundled| Side::Lua(bundled.scripts_for(&call))),
            Some(Side::Webhook { url, authority }),
            Some(Side::Hop(&nothing)),
            Some(Side::Hop(&ours["response"])),
        ];
        let mut samples: [Vec<Duration>; 6] = Default::default();
        for _ in 0..ROUNDS {
            samples[0].extend(compiled.sample(&call, TURN).await);
            if let Some(lua) = &lua {
                samples[1].extend(lua.sample(&call, TURN).await);
            }
            for (side, samples) in theirs.iter().zip(&mut samples[2..]) {
                if let Some((peer, side)) = peer.as_mut().zip(side.as_ref()) {
                    samples.extend(peer.sample(side, &call, TURN));
                }
            }
        }
        let [
            compiled_us,
            lua_plugin_us,
            karmada_lua_us,
            webhook_us,
            hop_us,
            replay_us,
        ] = samples.map(|samples| (!samples.is_empty()).then(|| median(samples)));
        let workload = call.name;
        let row = Row {
            workload,
            karmada_lua_us,
            compiled_us,
            lua_plugin_us,
            webhook_us,
            hop_us,
            replay_us,
        };
        print(&row);
        rows.push(row);
    }

    let status_change = |side: fn(&Row) -> Option<f64>| {
        let calls = rows
            .iter()
            .filter(|row| ["status", "health", "aggregate-3"].contains(&&*row.workload));
        calls.map(side).sum::<Option<f64>>()
    };
    if let Some((lua, webhook)) =
        status_change(|row| row.karmada_lua_us).zip(status_change(|row| row.webhook_us))
    {
        let gain = lua / webhook;
        println!(
            "\nOne member's status change: {lua:.0} µs in Lua, {webhook:.0} µs by webhook, {gain:.2} times as fast."
        );
    }
    fs::write(
        path("target/bench.json"),
        serde_json::to_string_pretty(&rows).unwrap(),
    )
    .unwrap();
    fs::write(path("target/bench.svg"), chart::draw(&rows)).unwrap();
}

/// In brackets: how many times faster than Karmada's Lua, or for the webhook, how many times the hop.
fn print(row: &Row) {
    let plain = |time: Option<f64>| time.map_or("–".into(), |time| format!("{time:.0}"));
    let with_ratio = |time, ratio: Option<(f64, f64)>, digits| match ratio {
        Some((above, below)) => format!("{} ({:.digits$}×)", plain(time), above / below),
        None => plain(time),
    };
    let against_lua = |time| with_ratio(time, row.karmada_lua_us.zip(time), 1);
    let cells = [
        plain(row.karmada_lua_us),
        against_lua(row.compiled_us),
        against_lua(row.lua_plugin_us),
        with_ratio(row.webhook_us, row.webhook_us.zip(row.hop_us), 2),
        plain(row.hop_us),
        plain(row.replay_us),
    ];
    println!("| {} | {} |", row.workload, cells.join(" | "));
}
