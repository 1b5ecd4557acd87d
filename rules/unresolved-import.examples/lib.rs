mod price {
    pub fn total() {}
}

mod maps {
    pub use std::collections::*;
}

use maps::BTreeMap; // cfdb:no-match
use price::sum; // cfdb:match
use price::total; // cfdb:no-match
