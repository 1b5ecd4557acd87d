pub fn all() -> [(&'static str, &'static str); 1] {
    [("rust", cfdb_rust::extension())] // cfdb:no-match
}
