pub fn render() {
    crate::storage::save(); // cfdb:no-match
}
