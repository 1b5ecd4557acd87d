use std::{fs, thread, time::Duration};

fn settings() -> Vec<String> {
    ["a", "b"].iter().map(|name| read(name)).collect()
}

fn read(name: &str) -> String {
    fs::read_to_string(name).unwrap_or_default() // cfdb:no-match
}

fn in_background(work: impl FnOnce() + Send + 'static) {
    thread::spawn(work);
}

fn start_reading() {
    thread::spawn(settings);
}

pub async fn serve() {
    thread::sleep(Duration::ZERO); // cfdb:match
    settings(); // cfdb:match
    Some("c").map(read); // cfdb:match
    thread::spawn(|| Some("d").map(|name| read(name))); // cfdb:no-match
    in_background(|| thread::sleep(Duration::ZERO)); // cfdb:no-match
    start_reading(); // cfdb:no-match
}

pub async fn restart() {
    serve().await; // cfdb:no-match
}

pub fn later() -> impl Future<Output = String> {
    async { read("e") } // cfdb:match
}
