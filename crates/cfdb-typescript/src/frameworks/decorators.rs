//! Frameworks whose entry points are decorated methods.

use super::ALL;

pub(crate) struct ClassFramework {
    pub name: &'static str,
    /// What the names of its packages start with.
    pub scope: &'static str,
    pub decorators: &'static [(&'static str, Mark)],
    /// The calls that set up a whole application, by their last name.
    pub settings: &'static [(&'static str, Setting)],
    /// The token under which a provider guards every route.
    pub guard_token: &'static str,
    /// The methods that it calls on any decorated class that has them.
    pub hooks: &'static [&'static str],
}

/// What a decorator says. Its first argument is the path, the version or the name.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mark {
    Prefix,
    Version,
    Route(&'static str),
    /// Each argument is a guard.
    Guards,
    /// Each argument is a decorator.
    Several,
    /// The method is an entry point of this kind.
    Entry(&'static str),
    /// The method runs at the times that its last argument gives.
    Timer,
    /// The class works off a queue with the method of this name.
    Worker(&'static str),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Setting {
    /// Makes an application.
    Application,
    Prefix,
    Versions,
    Guards,
    /// Ends `apply(…).exclude(…).forRoutes(…)`.
    Middleware,
}

pub(crate) const CLASS_FRAMEWORKS: &[ClassFramework] = &[ClassFramework {
    name: "nestjs",
    scope: "@nestjs/",
    decorators: &[
        ("Controller", Mark::Prefix),
        ("Version", Mark::Version),
        ("Get", Mark::Route("GET")),
        ("Sse", Mark::Route("GET")),
        ("Post", Mark::Route("POST")),
        ("Put", Mark::Route("PUT")),
        ("Patch", Mark::Route("PATCH")),
        ("Delete", Mark::Route("DELETE")),
        ("Head", Mark::Route("HEAD")),
        ("Options", Mark::Route("OPTIONS")),
        ("All", Mark::Route(ALL)),
        ("UseGuards", Mark::Guards),
        ("applyDecorators", Mark::Several),
        ("SubscribeMessage", Mark::Entry("websocket")),
        ("Processor", Mark::Worker("process")),
        ("Process", Mark::Entry("job")),
        ("OnEvent", Mark::Entry("job")),
        ("EventPattern", Mark::Entry("job")),
        ("OnWorkerEvent", Mark::Entry("hook")),
        ("OnQueueEvent", Mark::Entry("hook")),
        ("MessagePattern", Mark::Entry("rpc")),
        ("GrpcMethod", Mark::Entry("rpc")),
        ("Query", Mark::Entry("rpc")),
        ("Mutation", Mark::Entry("rpc")),
        ("Subscription", Mark::Entry("rpc")),
        ("ResolveField", Mark::Entry("hook")),
        ("Cron", Mark::Timer),
        ("Interval", Mark::Timer),
        ("Timeout", Mark::Timer),
    ],
    settings: &[
        ("create", Setting::Application),
        ("setGlobalPrefix", Setting::Prefix),
        ("enableVersioning", Setting::Versions),
        ("useGlobalGuards", Setting::Guards),
        ("use", Setting::Guards),
        ("forRoutes", Setting::Middleware),
    ],
    guard_token: "APP_GUARD",
    hooks: &[
        "onModuleInit",
        "onApplicationBootstrap",
        "onModuleDestroy",
        "beforeApplicationShutdown",
        "onApplicationShutdown",
        "afterInit",
        "handleConnection",
        "handleDisconnect",
    ],
}];
