pub struct Shop(pub cart::Cart);

pub mod cart {
    use crate::price::Price; // cfdb:match

    pub struct Cart(pub Price);

    pub fn open(_: &crate::Shop) {} // cfdb:no-match
}

pub mod price {
    pub struct Price;

    pub fn with_tax() {
        crate::tax::rate(); // cfdb:no-match
    }
}

pub mod tax {
    pub fn rate() -> Option<crate::cart::Cart> {
        None
    }
}

pub mod report {
    pub use crate::tax::rate; // cfdb:no-match
}
