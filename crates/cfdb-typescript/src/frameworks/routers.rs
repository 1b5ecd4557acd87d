//! Servers whose routes are registered by calls on a router.

/// Each package, with the name of its framework.
pub(crate) const SERVERS: &[(&str, &str)] = &[
    ("express", "express"),
    ("express-serve-static-core", "express"),
    ("fastify", "fastify"),
    ("hono", "hono"),
    ("koa", "koa"),
    ("koa-router", "koa"),
    ("@koa/router", "koa"),
];

/// What those packages call a router or its maker; `""` is the package itself.
pub(crate) const ROUTER_TYPES: &[&str] =
    &["", "Router", "IRouter", "Express", "Application", "Hono", "fastify", "FastifyInstance"];

/// The names under which a router with no type is passed around.
pub(crate) const ROUTER_NAMES: &[&str] = &["app", "router", "fastify"];

/// A library of remote procedures, whose routers are objects.
pub(crate) struct Procedures {
    pub framework: &'static str,
    pub package: &'static str,
    pub router: &'static str,
    pub merge: &'static str,
    pub middleware: &'static str,
    /// The calls that end a procedure with its handler.
    pub handlers: &'static [&'static str],
}

pub(crate) const PROCEDURES: Procedures = Procedures {
    framework: "trpc",
    package: "@trpc/server",
    router: "router",
    merge: "mergeRouters",
    middleware: "use",
    handlers: &["query", "mutation", "subscription"],
};
