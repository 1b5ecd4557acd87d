use crate::db::Db; // cfdb:no-match

pub struct Cfdb;

impl Db {
    pub fn answer(&self) {
        crate::db::collect(self); // cfdb:no-match
    }
}
