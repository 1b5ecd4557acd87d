use axum::{Router, routing::get};

fn check_session() {}

async fn orders() {}

async fn account() {
    check_session();
}

struct Headers;

impl From<u8> for Headers {
    fn from(_request: u8) -> Self {
        check_session();
        Self
    }
}

async fn profile(_headers: Headers) {}

pub fn app() -> Router {
    Router::new()
        .route("/orders", get(orders)) // cfdb:match
        .route("/profile", get(profile)) // cfdb:no-match
        .route("/account", get(account)) // cfdb:no-match
}
