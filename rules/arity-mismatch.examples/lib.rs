pub struct Cart;

impl Cart {
    pub fn add(&self, item: u32, count: u32) {}
}

#[cfg(unix)]
fn open(mode: u32) {}
#[cfg(not(unix))]
fn open() {}

pub fn shop(cart: &Cart) {
    cart.add(1); // cfdb:match
    cart.add(1, 2); // cfdb:no-match
    Cart::add(cart, 1); // cfdb:match
    Cart::add(cart, 1, 2); // cfdb:no-match
    let add = Cart::add; // cfdb:no-match
    open(); // cfdb:no-match
    open(1, 2); // cfdb:match
}
