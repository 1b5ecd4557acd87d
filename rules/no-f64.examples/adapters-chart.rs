pub struct Pixel(pub f64); // cfdb:no-match
