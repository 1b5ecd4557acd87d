use secrecy::SecretString;

type Key = Vec<u8>;

pub struct Login {
    pub password: String,             // cfdb:match
    pub access_token: Option<String>, // cfdb:match
    pub api_key: Key,                 // cfdb:match
    pub secret: SecretString,         // cfdb:no-match
    pub token: Option<SecretString>,  // cfdb:no-match
    pub token_count: usize,           // cfdb:no-match
    pub token_url: String,            // cfdb:no-match
}
