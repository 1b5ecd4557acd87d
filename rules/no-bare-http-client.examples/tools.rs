pub fn probe() {
    reqwest::Client::new(); // cfdb:no-match
}
