//! The entry points of frameworks, their guards, and requests.

use cfdb_core::{EdgeLabel as E, Label as L, Node};

use crate::support::{Graph, check};

/// Each entry point reads `kind name`, then `[its guards]` if it has any. A route's kind is left out, or is `page`.
#[track_caller]
fn check_entries(text: &str) {
    check(text, L::ENTRY_POINT, |graph, entry| {
        let kind = match entry.str("kind") {
            "http_route" if entry.flag("is_page") => "page",
            "http_route" => "",
            kind => kind,
        };
        let guards = names(graph, entry, E::GUARDED_BY);
        let guards = if guards.is_empty() { guards } else { format!("[{guards}]") };
        let name = entry.str("name").trim_start_matches(entry.str("file"));
        let parts = [kind, name, entry.str("schedule"), &guards];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
    });
}

#[track_caller]
fn check_requests(text: &str) {
    check(text, L::REQUEST, |_, request| {
        format!("{} {}", request.str("method"), request.str("url")).trim().to_owned()
    });
}

fn names(graph: &Graph, node: &Node, label: E) -> String {
    let mut names: Vec<&str> = graph.targets(node, label).into_iter().map(|it| it.str("name")).collect();
    names.sort();
    names.join(" ")
}

#[test]
fn nest_routes_have_their_prefixes_and_guards() {
    check_entries(
        r#"
        //- package.json
        { "name": "shop", "dependencies": { "@nestjs/common": "11", "@nestjs/core": "11", "@nestjs/passport": "11" } }
        //- apps/api/main.ts
        import { NestFactory } from "@nestjs/core"
        import { Everywhere } from "./guards"
        const app = await NestFactory.create(class {})
        app.setGlobalPrefix("api", { exclude: ["health", { path: "pets/:x/photo" }] })
        app.useGlobalGuards(new Everywhere())
        //- apps/api/guards.ts
        import { applyDecorators, UseGuards } from "@nestjs/common"
        export class Everywhere {}
        export class Roles {}
        export class Tenant {}
        export const Auth = (...more) => applyDecorators(UseGuards(Roles, ...more))
        //- apps/api/module.ts
        import { MiddlewareConsumer, RequestMethod } from "@nestjs/common"
        import { Tenant } from "./guards"
        import { Pets } from "./pets"
        export class App {
            configure(consumer: MiddlewareConsumer) {
                consumer.apply(Tenant).exclude({ path: "pets", method: RequestMethod.GET }).forRoutes(Pets)
            }
        }
        //- apps/api/pets.ts
        import { Controller, Get, Post as Send, UseGuards } from "@nestjs/common"
        import { AuthGuard } from "@nestjs/passport"
        import { Auth } from "./guards"
        enum Paths { Pets = "pets" }
        class Owner {}
        @Controller({ path: Paths.Pets }) @UseGuards(AuthGuard("jwt"))
        export class Pets {
            @Get() list() {} // => GET /api/pets [AuthGuard Everywhere]
            @Send(["feed", `/${Paths.Pets}`]) @Auth(Owner) feed() {} // => POST /api/pets/feed [AuthGuard Everywhere Owner Roles Tenant], POST /api/pets/pets [AuthGuard Everywhere Owner Roles Tenant]
            @Get(":id/photo") photo() {} // => GET /pets/:id/photo [AuthGuard Everywhere Tenant]
            helper() {} // =>
        }
        @Controller() export class Health { @Get("health") get() {} } // => GET /health [Everywhere]
        //- apps/admin/main.ts
        import { Controller, Get, Version } from "@nestjs/common"
        import { APP_GUARD, NestFactory } from "@nestjs/core"
        class Staff {}
        const providers = [{ provide: APP_GUARD, useClass: Staff }]
        const app = await NestFactory.create(class {})
        app.enableVersioning({ defaultVersion: "1" })
        @Controller("users") class Users {
            @Get() list() {} // => GET /v1/users [Staff]
            @Get(process.env.PAGE) @Version("2") page() {} // => GET /v2/users/<process.env.PAGE> [Staff]
        }
        //- own.ts
        const Get = () => () => {}
        class Mine { @Get() get() {} } // =>
        "#,
    );
}

#[test]
fn nest_workers_timers_and_gateways_are_entry_points() {
    check_entries(
        r#"
        import { Processor } from "@nestjs/bullmq"
        import { Cron, Interval } from "@nestjs/schedule"
        import { SubscribeMessage, WebSocketGateway } from "@nestjs/websockets"
        @Processor("mail") class Mail {
            process() {} // => job mail
            onModuleInit() {} // => hook Mail.onModuleInit
            @Cron("0 * * * *", { name: "x" }) sweep() {} // => cron_job Mail.sweep 0 * * * *
            @Interval("trash", 60 * 1000) empty() {} // => cron_job Mail.empty 60 * 1000
        }
        @WebSocketGateway() class Chat { @SubscribeMessage("say") say() {} } // => websocket say
        class Plain { process() {} onModuleInit() {} } // =>
        "#,
    );
}

#[test]
fn next_loads_exports_by_name_and_runs_its_middleware() {
    check_entries(
        r#"
        //- package.json
        { "name": "shop", "dependencies": { "next": "15" } }
        //- next.config.ts
        export default {} // => hook :default
        //- src/middleware.ts
        export function middleware() {} // => ALL /* [middleware]
        export const config = { matcher: ["/admin/:path*", "/((?!api|admin|about).*)"] } // => hook :config
        //- src/app/(shop)/page.tsx
        export const metadata = {} // => hook :metadata
        export const other = 1 // =>
        export default function Home() {} // => page GET / [middleware]
        //- src/app/about/page.tsx
        export default function About() {} // => page GET /about
        //- src/app/admin/users/route.ts
        export function POST() {} // => POST /admin/users [middleware]
        //- src/app/api/[id]/route.ts
        export const GET = () => {} // => GET /api/[id]
        //- src/app/@modal/default.tsx
        export default function Nothing() {} // => hook :default
        //- src/app/actions.ts
        "use server"
        export async function save() {} // => rpc save
        //- src/db/migrations/001.ts
        export function up() {} // => hook :up
        export function helper() {} // =>
        //- src/lib/db.config.ts
        export default {} // =>
        "#,
    );
}

#[test]
fn nuxt_and_sveltekit_take_routes_from_paths() {
    check_entries(
        r#"
        //- nuxt/package.json
        { "name": "a", "dependencies": { "nuxt": "4" } }
        //- nuxt/server/middleware/auth.ts
        export default function auth() {} // => ALL /* [auth]
        //- nuxt/server/api/users/[id].delete.ts
        export default () => {} // => DELETE /api/users/[id] [auth]
        //- nuxt/server/api/users/index.get.ts
        export default () => {} // => GET /api/users [auth]
        //- nuxt/server/routes/feed.xml.ts
        export default () => {} // => ALL /feed.xml [auth]
        //- nuxt/app/plugins/theme.ts
        export default () => {} // => hook :default
        //- nuxt/nuxt.config.ts
        export default { alias: { semver: resolve("./mocks/semver") } } // => hook :default
        //- nuxt/mocks/semver.ts
        export function lt() {} // => hook :lt
        //- nuxt/mocks/other.ts
        export function gt() {} // =>
        //- nuxt/app/components/content/Logo.ts
        export default {} // => hook :default
        //- kit/package.json
        { "name": "b", "devDependencies": { "@sveltejs/kit": "2" } }
        //- kit/src/hooks.server.ts
        import { sequence } from "@sveltejs/kit/hooks"
        function session() {}
        export const handle = sequence(session) // => ALL /* [handle sequence session]
        //- kit/src/routes/(app)/items/[id]/+server.ts
        export function PUT() {} // => PUT /items/[id] [handle sequence session]
        export const prerender = false // => hook :prerender
        //- kit/src/routes/login/+page.server.ts
        export function load() {} // => page GET /login [handle sequence session]
        export const actions = {
            default: async () => {}, // => POST /login [handle sequence session]
            register: async () => {}, // => POST /login?/register [handle sequence session]
        }
        "#,
    );
}

#[test]
fn react_router_takes_routes_from_names_or_from_its_list() {
    check_entries(
        r#"
        //- package.json
        { "name": "shop", "devDependencies": { "@react-router/dev": "7" } }
        //- app/routes/_auth.($lang).users_.$id.tsx
        export function loader() {} // => page GET /:lang?/users/:id
        export function action() {} // => POST /:lang?/users/:id
        export const meta = () => [] // => hook :meta
        export default function User() {}
        //- app/routes/sitemap[.]xml/route.ts
        export function loader() {} // => GET /sitemap.xml
        //- app/routes.ts
        import { index, layout, prefix, route } from "@react-router/dev/routes"
        export default [layout("./shell.tsx", [...prefix("shop", [route("cart", "./cart.tsx", [index("sum.tsx")])])])]
        //- app/cart.tsx
        export function action() {} // => POST /shop/cart
        //- app/sum.tsx
        export default function Sum() {} // => page GET /shop/cart
        //- app/button.tsx
        export const meta = 1 // =>
        export default function Button() {} // =>
        "#,
    );
}

#[test]
fn folders_are_parts_of_a_route_where_a_package_makes_them_so() {
    check_entries(
        r#"
        //- package.json
        { "name": "shop", "devDependencies": { "@react-router/dev": "7", "react-router-auto-routes": "0" } }
        //- app/routes/_auth/users/$name/index.tsx
        export function action() {} // => POST /users/:name
        //- app/routes/notes/$id_.edit.tsx
        export function action() {} // => POST /notes/:id/edit
        //- app/routes/notes/+shared/editor.tsx
        export function action() {} // =>
        "#,
    );
    check_entries(
        r#"
        //- package.json
        { "name": "shop", "devDependencies": { "@remix-run/dev": "2", "remix-flat-routes": "0" } }
        //- app/routes/_auth+/users+/$name.tsx
        export function action() {} // => POST /users/:name
        //- app/routes/notes+/new/route.tsx
        export function action() {} // => POST /notes/new
        //- app/routes/notes+/new/form.tsx
        export default function Form() {} // =>
        "#,
    );
}

#[test]
fn middleware_guards_only_what_is_registered_after_it() {
    check_entries(
        r#"
        //- package.json
        { "name": "shop", "dependencies": { "express": "5", "fastify": "5", "helmet": "8" } }
        //- a.ts
        import express from "express"
        import { admin, extra } from "./admin"
        function auth() {}
        function limit(count) {}
        function show() {}
        const app = express()
        app.use((request, reply, next) => next())
        app.get("/open", show) // => GET /open
        app.use("/admin", auth)
        app.use("/admin", limit(1), admin)
        app.get("/other", [limit(2)], () => auth(), show) // => GET /other [auth limit]
        app.use(limit)
        extra(app)
        //- admin.ts
        import { Express, Router } from "express"
        function audit() {}
        export const admin = Router().get("/a", () => {}).use(audit).get("/b", () => {}) // => GET /admin/a [auth limit], GET /admin/b [audit auth limit]
        export function extra(app: Express) { app.post("/extra", () => {}) } // => POST /extra [limit]
        //- fast.ts
        import fastify, { FastifyInstance } from "fastify"
        function verify() {}
        function owner() {}
        async function users(scope: FastifyInstance) {
            scope.addHook("onRequest", verify)
            scope.addHook("onSend", owner)
            scope.get("/", () => {}) // => GET /users [verify]
            scope.put("/:id", { preHandler: [owner] }, () => {}) // => PUT /users/:id [owner verify]
            scope.route({ method: ["GET", "POST"], url: "/me", onRequest: owner, handler() {} }) // => GET /users/me [owner verify], POST /users/me [owner verify]
        }
        fastify().register(users, { prefix: "/users" })
        //- others.ts
        import Router from "@koa/router"
        import { Hono } from "hono"
        const koa = new Router({ prefix: "/koa" })
        koa.get("/a", () => {}) // => GET /koa/a
        const hono = new Hono().basePath("/hono")
        function check() {}
        hono.use("/in/*", check)
        hono.get("/in/a", () => {}).get("/out", () => {}) // => GET /hono/in/a [check], GET /hono/out
        "#,
    );
}

const TRPC: &str = r#"
    //- trpc.ts
    import { initTRPC } from "@trpc/server"
    const t = initTRPC.context().create()
    const isAuthed = t.middleware(({ next }) => next())
    export const { router, procedure: open } = t
    export const closed = open.use(isAuthed)
"#;

#[test]
fn trpc_procedures_are_named_by_their_routers() {
    let text = r#"
        //- posts.ts
        import { closed, open, router } from "./trpc"
        export const posts = router({
            list: open.query(() => []), // => rpc posts.list
            drafts: { save: closed.input(String).mutation(() => {}) }, // => rpc posts.drafts.save [isAuthed]
        })
        //- root.ts
        import { posts } from "./posts"
        import { router } from "./trpc"
        const loop = { again: loop }
        export const root = router({ posts, loop })
    "#;
    check_entries(&format!("{TRPC}{text}"));
}

#[test]
fn requests_have_their_method_and_their_url() {
    check_requests(
        r#"
        import axios from "axios"
        import ky from "ky"
        import { createTRPCReact } from "@trpc/react-query"
        const BASE = "/api"
        const api = axios.create({ baseURL: BASE + "/v1" })
        function f(id, cache: Map<string, string>, options) {
            fetch(`${BASE}/users/${id.value}`) // => GET /api/users/${}
            window.fetch("/a/" + id, { method: "post" }) // => POST /a/${id}
            fetch(new URL("/b", location.href), { ...options }) // => /b
            api.delete("users") // => DELETE /api/v1/users
            axios({ url: "/c", method: "PUT" }) // => PUT /c
            ky.create({ prefixUrl: "https://example.invalid/x" }).extend({}).get("d") // => GET https://example.invalid/x/d
            $fetch("/e", { baseURL: BASE }) // => GET /api/e
            cache.get("/f") // =>
            const typed = (client: ReturnType<typeof make>) => client.get("g") // => GET /v2/g
            function make() { return axios.create({ baseURL: "/v2" }) }
            createTRPCReact().posts.list.useQuery() // => RPC posts.list
        }
        "#,
    );
}

#[test]
fn requests_are_followed_through_thin_wrappers() {
    check_requests(
        r#"
        //- http.ts
        import { useCallback } from "react"
        async function send(method, url) { await fetch(url, { method }) } // => ${method} ${url}
        const withBase = (path) => `/api${path}`
        export function useApi() { return { post: useCallback((path) => send("POST", withBase(path)), []) } }
        export function log(text) { fetch("/log", { body: text }) }
        export function again(path) { return again(path + "/x") }
        //- form.ts
        import { again, log, useApi } from "./http"
        const { post } = useApi()
        post(`/teams/${team.id}`) // => POST /api/teams/${}
        log("/teams") // =>
        again("/teams") // =>
        "#,
    );
}

#[test]
fn an_object_that_is_handed_on_has_its_methods_used() {
    let text = "
        const provider = { make: () => 1, inner: { stop() {} } }
        const tools = { used() {}, unused() {} }
        function hand() { register([provider]) } // => make provider stop
        function pick() { tools.used() } // => tools
    ";
    check(text, L::ITEM, |graph, item| names(graph, item, E::USES).replace("register ", ""));
}
