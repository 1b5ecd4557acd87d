pub fn extension() -> &'static str {
    "rs" // cfdb:no-match
}
