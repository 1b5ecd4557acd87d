//! The calls that send an HTTP request with a known client.

use cfdb_core::{Label as L, key};

use super::routers::METHODS;
use crate::check::UNKNOWN_TEXT;
use crate::emit::Emitter;
use crate::summary::{Arg, ExprId, argument, keyword};

/// What the qnames of the clients' functions and methods start with.
#[rustfmt::skip]
const CLIENTS: &[&str] = &[
    "requests.", "httpx.", "aiohttp.ClientSession.", "fastapi.testclient.", "starlette.testclient.", "django.test.Client.",
    "rest_framework.test.APIClient.", "flask.testing.FlaskClient.",
];

impl Emitter<'_> {
    pub(super) fn requests(&mut self) {
        let summary = self.summary;
        for (callee, args) in summary.exprs.iter().filter_map(|expr| expr.kind.call()) {
            if let Some((method, url)) = self.request(callee, args) {
                let node = self.occurrence(L::REQUEST, &[&method, &url], *summary[callee].at);
                self.out.add(node.and(key::METHOD, method).and(key::URL, url));
            }
        }
    }

    fn request(&mut self, callee: ExprId, args: &[Arg]) -> Option<(String, String)> {
        let name = self.summary[callee]
            .kind
            .name()
            .filter(|it| METHODS.contains(&it.as_str()) || *it == "request")?;
        let is_client = |qname: &str| {
            let owner = qname.rsplit('.').nth(1).unwrap_or_default();
            CLIENTS.iter().any(|start| qname.starts_with(start))
                && (qname.matches('.').count() == 1
                    || owner.ends_with("Session")
                    || owner.ends_with("Client"))
        };
        self.checker.outside_names(self.at(callee)).iter().find(|qname| is_client(qname))?;
        let (method, url) = match name.as_str() {
            "request" => {
                (self.checker.text(self.at(argument(args, 0, "method")?)), argument(args, 1, "url")?)
            }
            _ => (name.to_string(), argument(args, 0, "url")?),
        };
        let method = match method.as_str() {
            UNKNOWN_TEXT => String::new(),
            _ if method.starts_with("${") => method,
            _ => method.to_uppercase(),
        };
        let client = self.summary[callee].kind.object().and_then(|client| self.origin(self.at(client)));
        let base = client.and_then(|(_, args)| Some(args.file.at(keyword(args.id, "base_url")?)));
        let (base, url) = (base.map(|base| self.checker.text(base)), self.checker.text(self.at(url)));
        Some((
            method,
            match base.filter(|_| !url.contains("://")) {
                Some(base) => format!("{}/{}", base.trim_end_matches('/'), url.trim_start_matches('/')),
                None => url,
            },
        ))
    }
}
