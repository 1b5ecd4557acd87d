//! Guards, Rocket, tonic and requests.

use std::collections::BTreeSet;

use cfdb_core::{EdgeLabel, Label, Layer, Node};

use super::{Graph, assert_lines, check_entries};

/// Each route is a line: its name, a colon, and its guards.
#[track_caller]
fn check_guards(framework: &str, source: &str, expected: &str) {
    let graph = Graph::of(source, &[framework], Layer::Entries);
    let describe = |route: &Node| {
        let guards = graph.out(route, EdgeLabel::GUARDED_BY).into_iter();
        let names = BTreeSet::from_iter(guards.map(|guard| guard.str("qname").trim_start_matches("app::")));
        format!("{}: {}", route.str("name"), Vec::from_iter(names).join(" ")).trim().to_owned()
    };
    let routes = graph.all(Label::ENTRY_POINT).into_iter().filter(|entry| entry.str("kind") == "http_route");
    assert_lines(routes.map(describe), expected);
}

#[test]
fn an_axum_layer_guards_the_routes_before_it_and_an_extractor_its_handler() {
    check_guards(
        "axum",
        r#"use axum::{*, middleware::*, routing::*};
           struct User; struct Db; struct Limit; struct Settings;
           impl Limit { fn new(_: Settings) -> Self { Self } }
           fn settings() -> Settings { Settings }
           fn connect() -> Db { Db }
           async fn auth() {} async fn log() {} async fn a() {}
           async fn me(_: User, _: State<Db>) {}
           async fn maybe(_: Option<User>) {}
           fn api() -> Router {
               let db = connect();
               let check = from_fn_with_state(db, auth);
               Router::new().route("/in", get(a)).fallback(a).route_layer(check).route("/out", get(maybe))
           }
           fn logged(router: Router) -> Router { router.layer(from_fn(log)) }
           fn main() {
               let own = Router::new().route("/me", get(me)).layer(Limit::new(settings()));
               logged(Router::new().nest("/api", api())).merge(own);
           }"#,
        "GET /api/in: auth log\nANY /api/*: log\nGET /api/out: log\nGET /me: Limit::new User",
    );
}

#[test]
fn actix_middleware_guards_its_whole_scope() {
    check_guards(
        "actix-web",
        r#"use actix_web::{App, web};
           struct Auth; struct Logger;
           async fn a() {}
           fn main() {
               let admin = web::scope("/admin").wrap(Auth).route("/x", web::get().to(a));
               App::new().wrap(Logger {}).service(admin).route("/y", web::get().to(a));
           }"#,
        "GET /admin/x: Auth Logger\nGET /y: Logger",
    );
}

#[test]
fn rocket_routes_are_served_where_they_are_mounted() {
    let source = r#"
        use rocket::{get, launch, post, routes};
        struct Admin; struct Slug; struct Cors;
        #[get("/<slug>?<page>")] fn show(slug: Slug, page: u8) {}
        #[post("/", data = "<body>")] fn save(admin: &Admin, body: Slug) {}
        #[get("/unused")] fn unused() {}
        fn posts() -> Vec<()> { let mut all = Vec::new(); all.append(&mut routes![show]); all.extend(routes![save]); all }
        #[launch] fn start() -> rocket::Rocket { rocket::build().attach(Cors).mount("/posts", posts()) }"#;
    check_guards("rocket", source, "GET /posts/<slug>: Cors\nPOST /posts: Admin Cors");
    let joined = source.replace(r#""/posts""#, r#"[base, "posts"].join("/")"#);
    check_guards("rocket", &joined, "GET <base>/posts/<slug>: Cors\nPOST <base>/posts: Admin Cors");
    let graph = Graph::of(source, &["rocket"], Layer::Entries);
    let mains = graph.all(Label::ENTRY_POINT).into_iter().filter(|entry| entry.str("kind") == "main");
    assert_lines(mains.map(|main| graph.out(main, EdgeLabel::EXPOSES)[0].str("name").to_owned()), "start");
}

#[test]
fn the_methods_of_a_tonic_service_are_procedures() {
    check_entries(
        &["tonic"],
        "mod greeter_server { pub trait Greeter {} }
         use greeter_server::Greeter as Service;
         use tonic::{Request, Response};
         struct Own;
         impl Service for Own { async fn say(&self, request: Request<u8>) -> Response<u8> { Response(1) } }
         impl Own { async fn helper(&self, request: Request<u8>) {} }",
        "rpc Greeter/say -> say (request)",
    );
}

#[test]
fn requests_have_their_method_and_their_url() {
    let source = r#"
        const API: &str = "/api";
        struct Api { client: reqwest::Client, base: Base }
        struct Base;
        impl Base { fn append<const N: usize>(&self, _: [&str; N]) -> Base { Base } }
        impl Api {
            fn url(&self, path: &str) -> String { format!("{}{API}/{path}", self.host) }
            fn save(&self, id: u32) { self.client.post(self.url(&format!("users/{id}"))); }
            fn put(&self) { let url = self.base.append(["a", "b"]); self.client.request(reqwest::Method::PUT, url); }
        }
        fn fetch(url: &str) { reqwest::get(url); }"#;
    let graph = Graph::of(source, &["reqwest"], Layer::Entries);
    let requests =
        graph.all(Label::REQUEST).into_iter().map(|it| format!("{} {}", it.str("method"), it.str("url")));
    assert_lines(requests, "POST ${}/api/users/${id}\nPUT ${}/a/b\nGET ${url}");
}
