pub struct Utc;

impl Utc {
    pub fn now() -> i64 {
        0
    }
}

pub struct Local;

impl Local {
    pub fn now() -> i64 {
        0
    }
}
