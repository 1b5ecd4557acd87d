pub struct Exchange;

impl Exchange {
    pub fn place(&self, _cents: u64) -> Result<(), String> {
        Ok(())
    }
}

pub struct Order {
    pub cents: u64,
    pub idempotency_key: u64,
}

fn verify() {}

fn prepare() {
    verify();
}

pub fn submit_order(exchange: &Exchange, order: &Order) -> Result<(), String> { // cfdb:no-match
    prepare();
    exchange.place(order.cents)
}

pub fn submit_unverified(exchange: &Exchange, order: &Order) -> Result<(), String> { // cfdb:match
    exchange.place(order.cents)
}

pub fn submit_without_key(exchange: &Exchange, cents: u64) -> Result<(), String> { // cfdb:match
    verify();
    exchange.place(cents)
}

pub fn submit_float(exchange: &Exchange, amount: f64, request_id: u64) -> Result<(), String> { // cfdb:match
    verify();
    exchange.place(amount as u64 + request_id)
}

pub fn execute_carelessly(exchange: &Exchange, order: &Order) {
    verify();
    exchange.place(order.cents).unwrap(); // cfdb:match
    let _ = exchange.place(order.cents); // cfdb:match
}

// It is on no money path.
pub fn submit_feedback(stars: f64) -> f64 { // cfdb:no-match
    stars
}
