#[deprecated(note = "use `total`")]
pub fn sum() {}

#[deprecated]
pub const RATE: u8 = 20;

pub fn total() {}

pub fn pay() -> u8 {
    sum(); // cfdb:match
    total(); // cfdb:no-match
    RATE // cfdb:match
}

#[deprecated]
pub fn pay_as_before() {
    sum(); // cfdb:no-match
}
