pub struct Cents;

pub fn round() {}
