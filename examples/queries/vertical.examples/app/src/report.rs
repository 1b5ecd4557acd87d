use crate::engine::{self, Side, Timeframe};

fn resolve_timeframe(text: &str) -> Timeframe { // cfdb:match(vertical-split-brain)
    match text {
        "1h" => Timeframe::Hour,
        _ => Timeframe::Day,
    }
}

// It leaves the decision to the engine.
fn resolve_side(text: &str) -> Side { // cfdb:no-match
    engine::parse_side(text)
}

pub fn print(timeframe: &str, side: &str, lookback: Option<u32>, retries: Option<u32>) {
    let bars = lookback.unwrap_or(60); // cfdb:match(vertical-split-brain)
    let attempts = retries.unwrap_or(3); // cfdb:no-match
    let (timeframe, side) = (resolve_timeframe(timeframe), resolve_side(side));
    println!("{timeframe:?} {side:?} {bars} {attempts}");
}
