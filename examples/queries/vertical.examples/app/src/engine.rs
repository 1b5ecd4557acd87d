use std::collections::BTreeMap;

pub const RETRIES: u32 = 3;

#[derive(Debug)]
pub enum Timeframe {
    Hour,
    Day,
}

#[derive(Debug)]
pub enum Side {
    Long,
    Short,
}

pub struct Stop {
    multiple: f64,
    capital: f64,
}

impl Stop {
    pub fn new(
        multiple: f64, // cfdb:match(param-ignored)
        capital: f64,  // cfdb:no-match
    ) -> Self {
        Self { multiple, capital }
    }

    fn distance(&self) -> f64 {
        self.capital * 0.02
    }
}

fn parse_timeframe(text: &str) -> Timeframe {
    if text == "1d" { Timeframe::Day } else { Timeframe::Hour }
}

pub fn parse_side(text: &str) -> Side {
    if text == "short" { Side::Short } else { Side::Long }
}

pub fn run(
    timeframe: &str,
    side: &str,
    lookback: Option<u32>,
    retries: Option<u32>,
    stop: &Stop,
    settings: &BTreeMap<&str, u32>,
) {
    let bars = lookback.unwrap_or(120);
    let attempts = retries.unwrap_or(RETRIES);
    let hedge = settings.get("hedge_ratio_pct"); // cfdb:match(vertical-split-brain)
    let fee = settings.get("fee_bps"); // cfdb:no-match
    println!("{:?} {:?}", parse_timeframe(timeframe), parse_side(side));
    println!("{bars} {attempts} {hedge:?} {fee:?} {}", stop.distance());
}
