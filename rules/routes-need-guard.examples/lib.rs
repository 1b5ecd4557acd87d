use axum::{Router, routing::get};

fn check_session() {}

async fn orders() {}

async fn account() {
    check_session();
}

pub fn app() -> Router {
    Router::new()
        .route("/orders", get(orders)) // cfdb:match
        .route("/account", get(account)) // cfdb:no-match
}
