pub fn save() {
    crate::website::name(); // cfdb:no-match
    crate::web::render(); // cfdb:match
}
