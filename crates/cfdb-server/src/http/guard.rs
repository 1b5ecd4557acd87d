//! Who may ask. A page on another site can make a browser send requests to loopback, directly or
//! by pointing a name of its own at it; `Origin` shows the first, and `Host` the second.

use std::net::IpAddr;

use axum::extract::Request;
use axum::http::uri::Authority;
use axum::http::{StatusCode, header};
use cfdb::{Error, ErrorKind, Result};

use super::{Listen, Refusal, TOKEN_VARIABLE, page};

#[derive(Clone, Copy)]
pub(super) struct Guard {
    is_loopback: bool,
    /// Hashes compare in constant time.
    token: Option<blake3::Hash>,
}

impl Guard {
    pub fn new(Listen { address, token }: &Listen) -> Result<Self> {
        let is_loopback = address.ip().to_canonical().is_loopback();
        if token.is_none() && !is_loopback {
            let message = format!("{} is not a loopback address, so it needs a bearer token", address.ip());
            return Err(Error::new(ErrorKind::Usage, message)
                .with_hint(format!("set {TOKEN_VARIABLE} to a secret, or pass --token-file")));
        }
        if token
            .as_ref()
            .is_some_and(|token| token.is_empty() || !token.bytes().all(|b| b.is_ascii_graphic()))
        {
            return Err(Error::new(ErrorKind::Usage, "a token is one word of printable ASCII"));
        }
        Ok(Self { is_loopback, token: token.as_ref().map(|token| blake3::hash(token.as_bytes())) })
    }

    pub fn has_token(self) -> bool {
        self.token.is_some()
    }

    pub fn admit(self, request: &Request) -> Result<(), Refusal> {
        let get = |name| request.headers().get(name).map(|value| value.to_str().unwrap_or_default());
        let forbid =
            |message, hint| Err(Refusal::new(StatusCode::FORBIDDEN, ErrorKind::Forbidden, message, hint));

        let host = get(header::HOST.as_str()).unwrap_or_default();
        let hosts = request.headers().get_all(header::HOST).iter().count();
        let target = request.uri().authority().map_or(host, Authority::as_str);
        if self.is_loopback && !(hosts == 1 && is_local(host) && is_local(target)) {
            return forbid("the Host header does not name this machine", "ask for localhost or 127.0.0.1");
        }
        let is_own = |origin: &str| {
            let own = origin.strip_prefix("http://").or_else(|| origin.strip_prefix("https://"));
            own.is_some_and(|own| own.eq_ignore_ascii_case(host))
        };
        // The page holds no facts, so a link on any site may lead to it, and it can ask for the token.
        let is_page = page::has(request.uri().path());
        // A browser sends no `Origin` for an image or a script, but does say whose it is.
        let is_embedded = !is_page && matches!(get("sec-fetch-site"), Some("cross-site" | "same-site"));
        if is_embedded || !get(header::ORIGIN.as_str()).is_none_or(is_own) {
            return forbid("a page of another origin may not use this server", "");
        }

        let credentials = get(header::AUTHORIZATION.as_str()).and_then(|value| value.split_once(' '));
        let given = credentials.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
        let given = given.map(|(_, token)| blake3::hash(token.trim().as_bytes()));
        if self.token.is_some() && given != self.token && !is_page {
            let (message, hint) =
                ("the bearer token is missing or wrong", "send `Authorization: Bearer TOKEN`");
            return Err(Refusal::new(StatusCode::UNAUTHORIZED, ErrorKind::Forbidden, message, hint));
        }
        Ok(())
    }
}

/// Any port will do, as a tunnel may have another.
fn is_local(host: &str) -> bool {
    let Some(authority) = host.parse::<Authority>().ok().filter(|_| !host.contains('@')) else {
        return false;
    };
    let name = authority.host().trim_start_matches('[').trim_end_matches(']');
    name.eq_ignore_ascii_case("localhost")
        || name.parse().is_ok_and(|ip: IpAddr| ip.to_canonical().is_loopback())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The status with which a server on `address` meets a request; 200 if it admits it.
    fn check(address: &str, token: Option<&str>, path: &str, headers: &[(&str, &str)]) -> u16 {
        let listen = Listen { address: address.parse().unwrap(), token: token.map(str::to_owned) };
        let request =
            headers.iter().fold(Request::builder().uri(path), |r, (name, value)| r.header(*name, *value));
        let verdict = Guard::new(&listen).unwrap().admit(&request.body(Default::default()).unwrap());
        verdict.map_or_else(|refusal| refusal.status.as_u16(), |()| 200)
    }

    #[test]
    fn loopback_takes_only_its_own_names() {
        let status = |host| check("127.0.0.1:80", None, "/v1/schema", &[("host", host)]);
        for host in ["localhost", "LOCALHOST:9", "127.0.0.1:80", "[::1]:80"] {
            assert_eq!(status(host), 200, "{host}");
        }
        for host in ["", "a.test", "localhost.a.test", "127.0.0.1.a.test", "a.test@localhost", "0.0.0.0"] {
            assert_eq!(status(host), 403, "{host}");
        }
        assert_eq!(check("127.0.0.1:80", None, "/v1/schema", &[]), 403);
    }

    #[test]
    fn only_the_own_page_may_ask() {
        let status = |path, header| check("127.0.0.1:80", None, path, &[("host", "localhost:80"), header]);
        assert_eq!(status("/v1/query", ("origin", "http://localhost:80")), 200);
        for origin in ["null", "http://a.test", "http://localhost:81"] {
            assert_eq!(status("/v1/query", ("origin", origin)), 403, "{origin}");
        }
        assert_eq!(status("/v1/dump", ("sec-fetch-site", "cross-site")), 403);
        assert_eq!(status("/", ("sec-fetch-site", "cross-site")), 200);
    }

    #[test]
    fn another_address_needs_the_token() {
        assert!(Guard::new(&Listen { address: "0.0.0.0:80".parse().unwrap(), token: None }).is_err());
        let status = |path, value| {
            check("0.0.0.0:80", Some("s3"), path, &[("host", "a.test"), ("authorization", value)])
        };
        assert_eq!(status("/v1/schema", "Bearer s3"), 200);
        for wrong in ["", "Bearer", "Bearer s", "Bearer s33", "Basic s3"] {
            assert_eq!(status("/v1/schema", wrong), 401, "{wrong}");
        }
        assert_eq!(status("/", ""), 200);
    }
}
