pub struct Position(pub i64); // cfdb:match

#[deprecated]
pub struct Quote(pub u64); // cfdb:match

// Nothing uses either one.
pub struct Basket(pub u8); // cfdb:match

pub fn longest(words: &[String]) -> usize { // cfdb:match
    let mut best = 0;
    for word in words {
        if word.trim().len() > best {
            best = word.trim().len();
        }
    }
    best
}
