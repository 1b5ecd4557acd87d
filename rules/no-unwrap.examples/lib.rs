pub struct Parcel;

impl Parcel {
    pub fn unwrap(self) {}
}

pub fn port(given: Option<u16>, text: &str, parcel: Parcel) -> u16 {
    parcel.unwrap(); // cfdb:no-match
    let fallback = given.unwrap_or(80); // cfdb:no-match
    let parsed: u16 = text.parse().unwrap(); // cfdb:match
    fallback + parsed + given.unwrap() // cfdb:match
}

#[test]
fn a_test_may_unwrap() {
    let given: Option<u8> = Some(1);
    given.unwrap(); // cfdb:no-match
}
