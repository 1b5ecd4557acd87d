pub fn deadline() {
    std::time::Instant::now(); // cfdb:no-match(no-clock-in-facts)
}
