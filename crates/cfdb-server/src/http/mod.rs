//! `cfdb serve`.

mod guard;
mod openapi;
mod page;
mod routes;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use cfdb::{Error, ErrorKind, Result};
use schemars::JsonSchema;
use serde::Serialize;
use tokio::net::TcpListener;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use self::guard::Guard;
pub use self::page::PAGE_LICENCES;
use crate::Config;
use crate::service::{Service, stop_signal};

/// Where the command line takes the bearer token from. Workers do not get it.
pub const TOKEN_VARIABLE: &str = "CFDB_TOKEN";

/// How long the requests in hand get to finish after a signal.
const DRAIN_TIME: Duration = Duration::from_secs(2);

pub struct Listen {
    pub address: SocketAddr,
    /// Every request must then carry it. Any address but loopback needs one.
    pub token: Option<String>,
}

/// Serves until SIGINT or SIGTERM. `on_listening` gets the address once it is bound.
pub fn serve(config: Config, listen: Listen, on_listening: impl FnOnce(SocketAddr)) -> Result<()> {
    let guard = Guard::new(&listen)?;
    Service::host(config, async |service| {
        let stop = stop_signal()?;
        let failed = |error| {
            Error::io("listen on", listen.address, error)
                .with_hint("choose another --port; 0 takes a free one")
        };
        let listener = TcpListener::bind(listen.address).await.map_err(failed)?;
        on_listening(listener.local_addr().map_err(failed)?);
        service.warm_up();

        let stopping = CancellationToken::new();
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let server = axum::serve(listener, routes::router(Arc::clone(&service), guard));
        let mut server =
            tokio::spawn(server.with_graceful_shutdown(stopping.clone().cancelled_owned()).into_future());
        stop.await;
        tracing::info!("shutting down");
        stopping.cancel();
        if timeout(DRAIN_TIME, &mut server).await.is_err() {
            // The requests that are left get an error to send before their connections close.
            service.pool.close().await;
            let _ = timeout(DRAIN_TIME / 4, server).await;
        }
        Ok(())
    })
}

/// An error as a reply.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "ErrorReply")]
struct Refusal {
    #[serde(skip)]
    status: StatusCode,
    error: Error,
}

impl Refusal {
    fn new(status: StatusCode, kind: ErrorKind, message: impl Into<String>, hint: &str) -> Self {
        Self { status, error: Error::new(kind, message).with_hint(hint) }
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let status = match error.kind {
            ErrorKind::Usage | ErrorKind::Query => StatusCode::BAD_REQUEST,
            ErrorKind::Forbidden => StatusCode::FORBIDDEN,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            // Sending the same again would not help, as 408 and 504 would suggest for a timeout.
            ErrorKind::Config | ErrorKind::Workspace | ErrorKind::Limit => StatusCode::UNPROCESSABLE_ENTITY,
            ErrorKind::Busy => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self { status, error }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let advice = match self.status {
            StatusCode::SERVICE_UNAVAILABLE => Some([(header::RETRY_AFTER, "1")]),
            StatusCode::UNAUTHORIZED => Some([(header::WWW_AUTHENTICATE, "Bearer")]),
            _ => None,
        };
        if self.status == StatusCode::INTERNAL_SERVER_ERROR {
            tracing::error!(error = ?self.error.message, "a request failed");
        }
        (self.status, advice, json(format!("{}\n", serde_json::json!(self)))).into_response()
    }
}

fn json(text: String) -> Response {
    ([(header::CONTENT_TYPE, "application/json")], text).into_response()
}
