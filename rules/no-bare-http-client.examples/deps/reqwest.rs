pub struct Client;

impl Client {
    pub fn new() -> Self {
        Self
    }
}
