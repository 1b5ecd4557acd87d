//! `serve` on ripgrep: a warm query, the first one after an edit, and many clients while files change.

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use serde_json::Value;

use super::http::{Server, percentile, timed};
use super::probe::{EDITS, Edit, Probe, RIPGREP};
use super::{Bench, Checkout, Sample, Verdict, duration};

const SYMBOL: &str = RIPGREP.symbol;

const WARM_QUERIES: usize = 500;
const EDIT_COUNT: usize = 9;
const CLIENTS: usize = 16;
const LOAD_TIME: Duration = Duration::from_secs(60);
const EDIT_EVERY: Duration = Duration::from_secs(1);
/// The peak of memory in the load's last third may be this many times that in its second.
const FLAT: f64 = 1.1;

pub fn run(bench: &mut Bench) -> Result<()> {
    let checkout = Checkout::of(RIPGREP.corpus)?;
    let probe = Probe::new(&RIPGREP, &checkout)?;
    let server = Server::start(&mut bench.cfdb(&["serve", "--port", "0"], &checkout))?;
    let expected =
        bench.cfdb(&["run", "callers", "--param", &format!("symbol={SYMBOL}")], &checkout).output()?;
    let expected = serde_json::from_slice::<Value>(&expected.stdout)?["rows"].take();
    ensure!(expected.as_array().is_some_and(|rows| !rows.is_empty()), "{SYMBOL} has no callers");
    let ask = || {
        ensure!(server.callers(SYMBOL)? == expected, "the server and the command line disagree");
        Ok(())
    };
    ask()?;

    let (warm, times) = server.measure(|| (0..WARM_QUERIES).map(|_| timed(ask)).collect())?;
    let warm = Sample { wall: percentile(&times, 95), ..warm };
    let result = format!("median {}", duration(percentile(&times, 50)));
    bench.report(
        "ripgrep: `serve`, warm `callers`, p95",
        warm,
        Verdict::within(warm, 0.020).map(|v| Verdict { result, ..v }),
    );

    for (kind, what) in EDITS {
        let edit_and_ask = || probe.edit(kind).and_then(|()| probe.ask(&server));
        let (fresh, times) = server.measure(|| (0..EDIT_COUNT).map(|_| timed(edit_and_ask)).collect())?;
        let result = format!("slowest {}", duration(percentile(&times, 100)));
        let verdict = Verdict::within(fresh, 0.5).map(|verdict| Verdict { result, ..verdict });
        bench.report(&format!("ripgrep: `serve`, from {what} to a fresh answer"), fresh, verdict);
    }

    let mut memory = Vec::new();
    let (load, times) = server.measure(|| {
        let end = Instant::now() + LOAD_TIME;
        let (server, probe) = (&server, &probe);
        let client = move || -> Result<Vec<f64>> {
            let mut times = Vec::new();
            while Instant::now() < end {
                times.extend([timed(ask)?, timed(|| probe.ask(server))?]);
            }
            Ok(times)
        };
        thread::scope(|scope| {
            let clients = [(); CLIENTS].map(|()| scope.spawn(client));
            while Instant::now() < end {
                probe.edit(Edit::Body)?;
                thread::sleep(EDIT_EVERY);
                memory.push(server.usage()?.iter().map(|process| process.megabytes).sum::<f64>());
            }
            let times = clients.map(|client| client.join().map_err(|_| anyhow!("a client panicked"))?);
            Ok(times.into_iter().collect::<Result<Vec<_>>>()?.concat())
        })
    })?;
    let third = memory.len() / 3;
    let [middle, last] = [&memory[third..2 * third], &memory[2 * third..]].map(|part| percentile(part, 100));
    let verdict = Verdict {
        result: format!(
            "{} answers, all right; all processes {middle:.0} MB, then {last:.0} MB",
            times.len()
        ),
        target: "no error, flat memory".to_owned(),
        is_met: last <= middle * FLAT,
    };
    bench.report(
        &format!("ripgrep: `serve`, {CLIENTS} clients and an edit each second"),
        load,
        Some(verdict),
    );
    Ok(())
}
