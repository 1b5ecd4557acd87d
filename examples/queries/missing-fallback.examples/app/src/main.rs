fn price() -> Result<u64, String> {
    let key = redis::key("price"); // cfdb:no-match
    let price = redis::get(&key)?; // cfdb:match
    Ok(price)
}

// Its caller falls back.
fn volume() -> Result<u64, String> {
    redis::get("volume") // cfdb:no-match
}

fn spread() -> u64 {
    redis::get("spread").unwrap_or(1) // cfdb:no-match
}

// No entry point reaches it.
fn depth() -> u64 {
    redis::get("depth").unwrap() // cfdb:no-match
}

fn main() -> Result<(), String> {
    let volume = match volume() {
        Ok(volume) => volume,
        Err(_) => 0,
    };
    let price = price()?;
    println!("{price} {volume} {}", spread());
    Ok(())
}
