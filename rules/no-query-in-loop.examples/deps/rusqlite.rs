pub struct Connection;

impl Connection {
    pub fn execute(&self, _sql: &str) -> bool {
        true
    }
}
