pub mod storage;
pub mod web;

pub mod website {
    pub fn name() {}
}
