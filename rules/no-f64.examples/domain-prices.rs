type Rate = f64; // cfdb:match

pub struct Quote {
    pub bid: f64,                 // cfdb:match
    pub history: Vec<(u8, Rate)>, // cfdb:match
    pub cents: i64,               // cfdb:no-match
    pub f64_bits: u64,            // cfdb:no-match
}

pub enum Discount {
    Share(Option<f64>), // cfdb:match
    Cents(i64),         // cfdb:no-match
}

pub fn scale(
    factor: &Rate, // cfdb:match
    cents: i64,    // cfdb:no-match
) -> i64 {
    (*factor * cents as f64) as i64 // cfdb:no-match
}

pub trait Priced {
    fn price(&self) -> Result<f64, String>; // cfdb:match
}

#[cfg(test)]
struct Tolerance(f64); // cfdb:no-match
