use std::collections::{BTreeMap, HashMap};

pub fn write(mut lines: Vec<String>, ordered: &BTreeMap<u8, u8>) {
    lines.sort_unstable(); // cfdb:match(no-unstable-sort)
    lines.sort(); // cfdb:no-match(no-unstable-sort, one-thread-writes)
    std::thread::spawn(|| ()); // cfdb:match(one-thread-writes)
    std::time::SystemTime::now(); // cfdb:match(no-clock-in-facts)
    println!("done"); // cfdb:match(libraries-never-print)
    let _ = format!("done"); // cfdb:no-match(libraries-never-print)
    ordered.keys(); // cfdb:no-match(no-random-order)
}

pub fn names(
    index: &HashMap<u8, u8>, // cfdb:match(no-random-order)
) {
    index.get(&1); // cfdb:no-match(no-random-order)
    index.keys(); // cfdb:match(no-random-order)
}
