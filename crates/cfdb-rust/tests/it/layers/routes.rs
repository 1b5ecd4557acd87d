use cfdb_core::Layer;

use super::{check_entries, extraction};

#[track_caller]
fn check_axum(source: &str, expected: &str) {
    let prelude = "use axum::{*, routing::*}; async fn a() {} async fn b() {} async fn c() {}";
    check_entries(&["axum"], &format!("{prelude}\n{source}"), expected);
}

#[test]
fn nested_routers_give_full_paths() {
    check_axum(
        r#"const API: &str = "/api";
           mod users { use super::*; pub fn router() -> Router { Router::new().route("/", get(a).post(b)).route("/{id}", any(c)) } }
           fn with_health(router: Router) -> Router { router.route("/health", on(MethodFilter::GET.or(MethodFilter::HEAD), a)) }
           fn main() {
               let mut v1 = Router::new().nest("/users", users::router()).layer(());
               if true { v1 = with_health(v1); }
               Router::new().nest(&format!("{API}/v{}", "1"), v1).merge(Router::new().route("/", get(b))).fallback(c);
           }"#,
        "http_route GET /api/v1/users -> a
         http_route POST /api/v1/users -> b
         http_route ANY /api/v1/users/{id} -> c
         http_route GET /api/v1/health -> a
         http_route HEAD /api/v1/health -> a
         http_route GET / -> b
         http_route ANY /* -> c",
    );
}

#[test]
fn arguments_loops_and_several_mounts_are_followed() {
    check_axum(
        r#"fn one(path: &str, methods: MethodRouter) -> Router { Router::new().route(path, methods) }
           fn main() {
               let (inner, mut app) = (one("/x", get(a)).merge(one("/y", post(b))), Router::new());
               for version in ["/v1", "/v2"] { app = app.nest(version, inner.clone()); }
           }
           fn mounted(settings: Settings) -> Router { Router::new().nest(&settings.base, Router::new().route("/z", get(c))) }"#,
        "http_route GET /v1/x -> a
         http_route POST /v1/y -> b
         http_route GET /v2/x -> a
         http_route POST /v2/y -> b
         http_route GET <settings.base>/z -> c",
    );
}

#[test]
fn a_router_that_only_some_branch_nests_keeps_both_paths() {
    check_axum(
        r#"fn maybe(prefix: &str) { let mut app = Router::new().route("/x", get(a)); if prefix != "" { app = Router::new().nest(prefix, app); } }
           fn either(old: bool) { let mut app = Router::new().route("/y", get(b)); if old { app = Router::new().nest("/v1", app) } else { app = Router::new().nest("/v2", app) } }
           trait Extra { fn extra(self) -> Self; }
           fn wrapped<R: Extra>(router: R) -> R { router.extra() }
           fn outer() { Router::new().nest("/w", wrapped(Router::new().fallback(get(c)))); }"#,
        "http_route GET /x -> a\nhttp_route GET /v1/y -> b\nhttp_route GET /v2/y -> b\nhttp_route GET /w/* -> c",
    );
}

#[test]
fn a_closure_exposes_what_it_calls_or_else_its_host() {
    check_axum(
        r#"fn app() -> Router { Router::new().route("/calls", get(|| async { a().await })).route("/plain", get(|| async { "hi" })) }"#,
        "http_route GET /calls -> a\nhttp_route GET /plain -> app",
    );
}

#[test]
fn tests_do_not_change_the_programs_routes() {
    check_axum(
        r#"fn app() -> Router { Router::new().route("/x", get(a)) }
           #[test] fn plain() { app(); }
           #[test] fn nested() { Router::new().nest("/t", app()); }"#,
        "http_route GET /x -> a\ntest http_route GET /t/x -> a\ntest plain -> plain\ntest nested -> nested",
    );
}

#[test]
fn inputs_are_what_the_request_fills() {
    check_axum(
        r#"struct Pool { size: u8 } struct User { name: String }
           async fn create(State(pool): State<Pool>, user: Option<Json<User>>) {}
           async fn open(upgrade: WebSocketUpgrade) { upgrade.on_upgrade(|socket| b()) }
           fn app() -> Router { Router::new().route("/users", post(create)).route("/ws", get(open)) }"#,
        "http_route POST /users -> create (name, user)\nhttp_route GET /ws -> open\nwebsocket GET /ws -> b",
    );
}

#[test]
fn a_lookalike_is_no_router() {
    check_axum(
        r#"struct Map; impl Map { fn route(self, _: &str, _: u8) -> Self { self } fn get(&self, _: fn()) {} }
           fn main() { Map.route("/x", 1).get(main); }"#,
        "",
    );
}

#[test]
fn recursion_ends_and_runaway_growth_is_reported() {
    check_axum(
        r#"fn app() -> Router { Router::new().route("/x", get(a)).merge(app()) }"#,
        "http_route GET /x -> a",
    );
    let doubling: String = (1..17)
        .map(|n| format!("let r{n} = Router::new().merge(r{0}.clone()).merge(r{0});", n - 1))
        .collect();
    let source = format!(
        "use axum::{{*, routing::*}}; fn main() {{ let r0 = Router::new().route(\"/\", get(main)); {doubling} }}"
    );
    let warnings = extraction(&source, &["axum"], &[Layer::Entries]).warnings;
    assert!(warnings.iter().any(|warning| warning.code == "entries_incomplete"), "{warnings:?}");
}

#[test]
fn actix_scopes_resources_and_attributes() {
    check_entries(
        &["actix-web"],
        r#"use actix_web::{App, get, route, web};
           #[get("/{id}")] async fn show(id: web::Path<u8>, pool: web::Data<u8>) {}
           #[route("/both", method = "GET", method = "PUT")] async fn both() {}
           #[actix_web::post("/unmounted")] async fn unmounted() {}
           async fn a() {} async fn b() {}
           fn users(config: &mut web::ServiceConfig) {
               config.service(web::scope("users").service(show).route("", web::post().to(a)));
           }
           fn main() {
               serve(|| App::new()
                   .configure(users)
                   .service(web::scope("/api").configure(users).service((both, web::resource(["/x", "/y"]).route(web::get().to(b)))))
                   .configure(|config| { config.service(web::resource("/any").to(a)); })
                   .default_service(web::to(b)));
           }"#,
        "http_route GET /users/{id} -> show (id)
         http_route POST /users -> a
         http_route GET /api/users/{id} -> show (id)
         http_route POST /api/users -> a
         http_route GET /api/both -> both
         http_route PUT /api/both -> both
         http_route GET /api/x -> b
         http_route GET /api/y -> b
         http_route ANY /any -> a
         http_route ANY /* -> b
         http_route POST /unmounted -> unmounted",
    );
}
