mod languages;

pub fn is_source(extension: &str, language: &str) -> bool {
    extension == cfdb_rust::extension() // cfdb:match(one-list-of-languages)
        || language == "typescript" // cfdb:match(one-list-of-languages)
        || language == "unknown" // cfdb:no-match
}
