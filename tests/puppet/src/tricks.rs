use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering};

use wasip2::sockets::network::IpAddressFamily;
use wasmada_sdk::host::{self, Level};
use wasmada_sdk::prelude::*;

static CALLS: AtomicU32 = AtomicU32::new(0);

/// Performs some tricks, separated by spaces, and returns what the last found out.
pub fn perform(trick: Field) -> Result<Json> {
    let mut tricks = trick.str()?.unwrap_or_default().split(' ');
    tricks.try_fold(Json::Null, |_, trick| perform_one(trick))
}

fn perform_one(trick: &str) -> Result<Json> {
    if let Some(time) = trick.strip_prefix("fail-until-") {
        let passed = time.parse().is_ok_and(|time| host::now().as_secs() >= time);
        return perform_one(if passed { "" } else { "fail" });
    }
    Ok(match trick {
        "" => Json::Null,
        "work" => (0..100_000_000)
            .fold(0_u32, |sum, n| black_box(sum ^ n))
            .into(),
        "fail" => bail!("it was asked to fail"),
        "panic" => panic!("it was asked to panic"),
        "spin" => loop {
            black_box(());
        },
        "nap" => sleep(300),
        "sleep" => sleep(3_600_000),
        "recurse" => recurse(0).into(),
        "grow" => loop {
            black_box(vec![0_u8; 1 << 20].leak());
        },
        "hoard" => {
            black_box(Vec::<u8>::with_capacity(40 << 20).leak());
            sleep(1_500)
        }
        "bloat" => "x".repeat(17 << 20).into(),
        "bloat-more" => "x".repeat(34 << 20).into(),
        "churn" => churn().into(),
        "count" => CALLS.fetch_add(1, Ordering::Relaxed).into(),
        "log" => {
            let line = "first\nlevel=ERROR ".repeat(1_000);
            (0..10_000).for_each(|_| host::log(Level::Info, &line));
            Json::Null
        }
        "print" => {
            // A runtime keeps its handle to standard output, and so does this.
            thread_local!(static OUT: wasip2::io::streams::OutputStream = wasip2::cli::stdout::get_stdout());
            OUT.with(|out| out.blocking_write_and_flush(b"printed\n").is_ok())
                .into()
        }
        "look-around" => object! {
            "folders" => wasip2::filesystem::preopens::get_directories().len(),
            "variables" => wasip2::cli::environment::get_environment().len(),
            "arguments" => wasip2::cli::environment::get_arguments().len(),
            "tcp" => wasip2::sockets::tcp_create_socket::create_tcp_socket(IpAddressFamily::Ipv4).is_ok(),
            "udp" => wasip2::sockets::udp_create_socket::create_udp_socket(IpAddressFamily::Ipv4).is_ok(),
            "clock" => host::now().as_secs() > 1_700_000_000,
        },
        other => bail!("there is no trick {other}"),
    })
}

fn sleep(milliseconds: u64) -> Json {
    wasip2::clocks::monotonic_clock::subscribe_duration(milliseconds * 1_000_000).block();
    Json::Null
}

fn recurse(depth: u64) -> u64 {
    static NEXT: fn(u64) -> u64 = recurse;
    black_box(NEXT)(depth + 1) + 1
}

/// Grows, shrinks and frees many blocks, and tells whether each kept its contents.
fn churn() -> bool {
    let mut blocks = vec![Vec::<u8>::new(); 64];
    let mut seed = 1_u32;
    (0..20_000).all(|_| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        let (slot, size) = (
            (seed >> 26) as usize,
            (seed as usize >> 8 & 0xffff) >> (seed & 15),
        );
        let block = &mut blocks[slot];
        let intact = block.iter().step_by(7).all(|byte| *byte == slot as u8);
        block.resize(size, slot as u8);
        block.shrink_to_fit();
        intact
    })
}
