use reqwest::Client as Http;

struct Client;

impl Client {
    fn new() -> Self {
        Self
    }
}

pub fn default_http_client() -> Http {
    Http::new() // cfdb:no-match
}

pub fn balance() {
    let _own = Http::new(); // cfdb:match
    let _shared = default_http_client(); // cfdb:no-match
    let _other = Client::new(); // cfdb:no-match
}
