use crate::Cfdb; // cfdb:match(folders-in-order)

pub struct Db;

pub fn collect(db: &Db) {
    db.answer(); // cfdb:match(folders-in-order)
}
