pub struct Router;

impl Router {
    pub fn new() -> Self {
        Self
    }

    pub fn route(self, _path: &str, _handlers: routing::MethodRouter) -> Self {
        self
    }
}

pub mod routing {
    pub struct MethodRouter;

    pub fn get<H>(_handler: H) -> MethodRouter {
        MethodRouter
    }
}
