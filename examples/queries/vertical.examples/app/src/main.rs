mod engine;
mod report;

use std::collections::BTreeMap;

use clap::Parser;

#[derive(Parser)]
struct Backtest {
    timeframe: String,
    side: String,
    lookback: Option<u32>,
    retries: Option<u32>,
    stop_atr_mult: f64, // cfdb:match(vertical-split-brain)
    capital: f64,       // cfdb:no-match
}

fn main() {
    let args = Backtest::parse();
    let stop = engine::Stop::new(args.stop_atr_mult, args.capital);
    let mut settings = BTreeMap::new();
    settings.insert("hedge_ratio", 2);
    settings.insert("fee_bps", 5);
    engine::run(&args.timeframe, &args.side, args.lookback, args.retries, &stop, &settings);
    report::print(&args.timeframe, &args.side, args.lookback, args.retries);
}
