pub fn host() -> Option<String> {
    std::env::var("HOST").ok() // cfdb:no-match
}
