use chrono::Utc as Zone;

pub trait Clock {
    fn now(&self) -> i64;
}

pub fn placed_at(given: Option<i64>) -> i64 {
    let _ = std::time::SystemTime::now(); // cfdb:match
    println!("{}", chrono::Local::now()); // cfdb:match
    given.unwrap_or_else(Zone::now) // cfdb:match
}

pub fn shipped_at(clock: &dyn Clock) -> i64 {
    let _ = std::time::Instant::now(); // cfdb:no-match
    clock.now() // cfdb:no-match
}

#[test]
fn a_test_may_read_it() {
    Zone::now(); // cfdb:no-match
}

pub fn shipped_at() -> i64 {
    time::OffsetDateTime::now_utc() // cfdb:match
}
