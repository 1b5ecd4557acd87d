pub struct Money(i64);

pub struct Order {
    pub limit_price: i64,   // cfdb:match(require-field-type)
    pub fee: Option<Money>, // cfdb:no-match
    pub price_checks: u32,  // cfdb:no-match
}

pub struct Client {
    pub timeout: u32,
}

impl Client {
    pub fn send(&self) {}
}

pub fn default_client() -> Client {
    Client { timeout: 30 }
}

fn shared_client() -> Client {
    default_client()
}

pub fn quote() {
    shared_client().send(); // cfdb:no-match
}

pub fn order() {
    let client = Client { timeout: 0 };
    client.send(); // cfdb:match(require-call)
}

pub trait HealthCheck {}

pub struct BankAdapter; // cfdb:no-match
pub struct CardAdapter; // cfdb:match(require-trait)

impl HealthCheck for BankAdapter {}
