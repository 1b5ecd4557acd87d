use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::Body;
use axum::extract::rejection::PathRejection;
use axum::extract::{Path, Query, Request, State};
use axum::http::{HeaderValue, Method, StatusCode, Uri, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, delete, get, on};
use cfdb::{Error, ErrorKind, Warning, suggest};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use tokio_util::io::ReaderStream;

use super::{Guard, Refusal, json, openapi, page};
use crate::job::{Call, Job};
use crate::service::{Service, milliseconds};
use crate::verbs::{FINGERPRINT, Fields, VERBS, Verb};
use crate::worker::garbled;

const LARGEST_BODY: usize = 1 << 20;
const BODY_TIME: Duration = Duration::from_secs(10);

/// Lists the codes of a dump's warnings, for which its body has no place.
pub(super) const WARNINGS_HEADER: &str = "cfdb-warnings";

type Outcome<T = Response> = Result<T, Refusal>;

#[derive(Serialize, JsonSchema)]
pub(super) struct Health {
    /// Always `ok`.
    status: &'static str,
    version: &'static str,
    /// Requests that have a worker.
    running: usize,
    /// Requests that wait for one.
    queued: usize,
}

pub(super) fn router(service: Arc<Service>, guard: Guard) -> Router {
    let mut router = page::router();
    for verb in VERBS.iter() {
        let methods =
            if verb.is_lookup { MethodFilter::POST.or(MethodFilter::GET) } else { MethodFilter::POST };
        let handler = async move |State(service): State<Arc<Service>>, request: Request| {
            answer(&service, verb.job(fields(request).await?)?).await
        };
        router = router.route(&format!("/v1/{}", verb.name), on(methods, handler));
    }
    let document = get(async move || json(openapi::document(guard.has_token()).to_string()));
    router
        .route("/v1/snapshots/{keyspace}", delete(drop_keyspace))
        .route("/v1/health", get(health))
        .route("/health", get(health))
        .route("/v1/openapi.json", document.clone())
        .route("/openapi.json", document)
        .fallback(no_route)
        .method_not_allowed_fallback(no_method)
        .layer(middleware::from_fn_with_state(guard, around))
        .with_state(service)
}

/// Guards and logs every request.
async fn around(State(guard): State<Guard>, request: Request, next: Next) -> Response {
    let (arrived, method, path) = (Instant::now(), request.method().clone(), request.uri().path().to_owned());
    let mut response = match guard.admit(&request) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, page::POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    let (status, ms) = (response.status().as_u16(), milliseconds(arrived.elapsed()));
    if page::has(&path) || path.strip_prefix("/v1/") == Some(FINGERPRINT) {
        tracing::debug!(%method, path, status, ms);
    } else {
        tracing::info!(%method, path, status, ms);
    }
    response
}

async fn answer(service: &Service, mut job: Job) -> Outcome {
    if job.call.wants_text() {
        let reply = service.answer(job.clone()).await?;
        let text = crate::text::render(&job.call, serde_json::from_str(&reply.json).map_err(garbled)?)?;
        return Ok(([(header::CONTENT_TYPE, "text/plain; charset=utf-8")], text).into_response());
    }
    let Call::Dump(_, path) = &mut job.call else {
        return Ok(json(service.answer(job).await?.with_meta()));
    };
    let file =
        tempfile::NamedTempFile::new().map_err(|error| Error::io("create", "a temporary file", error))?;
    file.path().clone_into(path);
    let warnings: Vec<Warning> = serde_json::from_str(&service.answer(job).await?.json).unwrap_or_default();
    let mut codes: Vec<&str> = warnings.iter().map(|warning| warning.code.as_str()).collect();
    codes.dedup();
    let facts = ReaderStream::with_capacity(tokio::fs::File::from_std(file.into_file()), 1 << 16);
    let warnings = (!codes.is_empty()).then(|| [(WARNINGS_HEADER, codes.join(", "))]);
    Ok(([(header::CONTENT_TYPE, "application/x-ndjson")], warnings, Body::from_stream(facts)).into_response())
}

/// The fields of the query string and of the body. The body is JSON, whatever type it claims.
async fn fields(request: Request) -> Outcome<Fields> {
    let mut fields = query_string(request.uri())?;
    let body = tokio::time::timeout(BODY_TIME, axum::body::to_bytes(request.into_body(), LARGEST_BODY));
    let body = body.await.map_err(|_| {
        Refusal::new(
            StatusCode::REQUEST_TIMEOUT,
            ErrorKind::Limit,
            "the request's body did not arrive in time",
            "",
        )
    })?;
    let body = body.map_err(|_| {
        let message = format!("the request's body is cut short, or larger than {LARGEST_BODY} bytes");
        Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, ErrorKind::Limit, message, "")
    })?;
    if !body.trim_ascii().is_empty() {
        let object: Fields = serde_json::from_slice(&body).map_err(|error| {
            Error::new(ErrorKind::Usage, format!("the request's body is not a JSON object: {error}"))
                .with_hint(r#"send, for example, {"cypher": "MATCH (c:Crate) RETURN c.name"} to /v1/query"#)
        })?;
        fields.extend(object);
    }
    Ok(fields)
}

fn query_string(uri: &Uri) -> Outcome<Fields> {
    let Query(pairs) = Query::<BTreeMap<String, String>>::try_from_uri(uri)
        .map_err(|error| Error::new(ErrorKind::Usage, error.body_text()))?;
    let field = |(name, text): (String, String)| {
        let value = text.parse().ok().filter(|_| name == "hir").map_or(Value::String(text), Value::Bool);
        (name, value)
    };
    Ok(pairs.into_iter().map(field).collect())
}

async fn drop_keyspace(
    State(service): State<Arc<Service>>,
    keyspace: Result<Path<String>, PathRejection>,
    uri: Uri,
) -> Outcome {
    let Path(keyspace) = keyspace.map_err(|error| Error::new(ErrorKind::Usage, error.body_text()))?;
    let mut fields = query_string(&uri)?;
    fields.insert("keyspace".to_owned(), keyspace.into());
    answer(&service, Verb::named("drop")?.job(fields)?).await
}

/// Needs no worker, so that it answers under any load.
async fn health(State(service): State<Arc<Service>>) -> Response {
    let (running, queued) = service.pool.load();
    let health = Health { status: "ok", version: env!("CARGO_PKG_VERSION"), running, queued };
    json(format!("{}\n", serde_json::json!(health)))
}

async fn no_route(uri: Uri) -> Refusal {
    let routes: Vec<String> = VERBS.iter().map(|verb| format!("/v1/{}", verb.name)).collect();
    let near = suggest::did_you_mean(uri.path(), routes.iter().map(String::as_str));
    let hint = format!("{near} /v1/openapi.json lists the routes");
    Refusal::new(
        StatusCode::NOT_FOUND,
        ErrorKind::NotFound,
        format!("there is no route {}", uri.path()),
        hint.trim(),
    )
}

async fn no_method(method: Method, uri: Uri) -> Refusal {
    let message = format!("{} does not take {method}", uri.path());
    Refusal::new(
        StatusCode::METHOD_NOT_ALLOWED,
        ErrorKind::Usage,
        message,
        "the Allow header lists what it takes",
    )
}
