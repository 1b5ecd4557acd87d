pub fn price(text: &str) -> u32 {
    if text.is_empty() {
        panic!("no price"); // cfdb:match
    }
    parse(text)
}

fn parse(text: &str) -> u32 {
    text.parse().unwrap() // cfdb:match
}

/// # Panics
/// If there is none.
pub fn first(prices: &[u32]) -> u32 {
    *prices.first().expect("a price") // cfdb:no-match
}

fn unfinished() {
    todo!() // cfdb:no-match
}

pub fn or_zero(price: Option<u32>) -> u32 {
    price.unwrap_or(0) // cfdb:no-match
}
