//! Stands in for a database client, so that the examples need no download.

pub fn key(name: &str) -> String {
    name.to_owned()
}

pub fn get(key: &str) -> Result<u64, String> {
    Err(key.to_owned())
}
