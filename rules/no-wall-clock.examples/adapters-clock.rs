pub fn system_clock() -> i64 {
    chrono::Utc::now() // cfdb:no-match
}
