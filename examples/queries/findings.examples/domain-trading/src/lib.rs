pub enum Status {
    Open,
    Filled,
}

pub struct Currency(pub String);
pub struct Position(pub i64);
pub struct Quote(pub u64);
pub struct Basket(pub u8);

pub fn append(_entry: u64) {}

pub fn append_once(entry: u64) { // cfdb:no-match
    append(entry);
}

pub fn widest(labels: &[String]) -> usize {
    let mut width = 0;
    for label in labels {
        if label.trim().len() > width {
            width = label.trim().len();
        }
    }
    width
}
