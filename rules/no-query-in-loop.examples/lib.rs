use rusqlite::Connection;

fn remove(db: &Connection, _id: u32) -> bool {
    db.execute("DELETE FROM orders WHERE id = ?") // cfdb:no-match
}

fn stale(db: &Connection) -> Vec<u32> {
    db.execute("SELECT id FROM orders");
    Vec::new()
}

pub fn clean(db: &Connection, ids: &[u32]) {
    for id in stale(db) { // cfdb:no-match
        db.execute("UPDATE orders SET paid = 0 WHERE id = ?"); // cfdb:match
        remove(db, id); // cfdb:match
    }
    for _batch in ids.chunks(100) {
        db.execute("DELETE FROM orders WHERE id IN rarray(?)"); // cfdb:no-match
    }
    ids.iter().for_each(|id| drop(remove(db, *id))); // cfdb:match
    ids.first().map(|id| remove(db, *id)); // cfdb:no-match
    while !remove(db, 0) {} // cfdb:no-match
}
