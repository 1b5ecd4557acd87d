type Cents = i64;

pub enum Coin {
    Penny,
}

pub fn convert(cents: Cents, share: f32, names: &[u8]) {
    let _ = cents as i32; // cfdb:match
    let _ = cents as u64; // cfdb:match
    let _ = cents as f64; // cfdb:match
    let _ = share as i64; // cfdb:match
    let _ = names.len() as u32; // cfdb:match
    let _ = names.len() as u64; // cfdb:no-match
    let _ = names[0] as i16; // cfdb:no-match
    let _ = share as f64; // cfdb:no-match
    let _ = 200 as u8; // cfdb:no-match
    let _ = Coin::Penny as u8; // cfdb:no-match
}
