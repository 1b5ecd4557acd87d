//! How well a URL with unknown parts fits a route, in the notation of any framework.

use std::cmp::Reverse;

/// No more optional segments than this are tried both ways.
const MAX_OPTIONAL: usize = 6;
const MAX_SEGMENTS: usize = 64;
const LOCAL_HOSTS: [&str; 4] = ["localhost", "127.0.0.1", "0.0.0.0", "[::1]"];

/// A route's path.
pub(super) struct Pattern<'a> {
    /// Something that only the running program knows goes before it.
    is_open: bool,
    parts: Vec<Part<'a>>,
}

/// The path of a request.
pub(super) struct Target<'a> {
    /// A base that is not known goes before it.
    is_open: bool,
    segments: Vec<&'a str>,
}

/// The greater is the better: more segments that are spelled alike, and then less that had to be assumed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Fit(usize, Reverse<usize>);

#[derive(Clone, Copy, PartialEq)]
enum Part<'a> {
    Word(&'a str),
    Param,
    Optional,
    Rest,
}

impl<'a> Target<'a> {
    /// `None` for the URL of a host that is named, and is not this machine.
    pub fn new(url: &'a str) -> Option<Self> {
        let url = url.split(['?', '#']).next()?;
        let (is_open, path) = match url.split_once("://") {
            Some((_, rest)) => {
                let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
                let is_local = LOCAL_HOSTS.iter().any(|it| {
                    host.strip_prefix(it).is_some_and(|port| port.is_empty() || port.starts_with(':'))
                });
                (is_local || host.starts_with("${")).then_some((false, path))?
            }
            None if url.starts_with("${") => (true, url.split_once('}')?.1),
            None => (!url.starts_with('/'), url),
        };
        let segments = Vec::from_iter(path.split('/').filter(|segment| !segment.is_empty()));
        (segments.len() <= MAX_SEGMENTS).then_some(Self { is_open, segments })
    }
}

impl<'a> Pattern<'a> {
    pub fn new(path: &'a str) -> Self {
        let path = path.split("?/").next().filter(|start| !start.contains(':')).unwrap_or(path);
        let is_open = path.starts_with('<');
        let segments = path.split('/').filter(|segment| !segment.is_empty()).skip(usize::from(is_open));
        let mut parts = Vec::from_iter(segments.take(MAX_SEGMENTS).map(Part::new));
        parts
            .iter_mut()
            .filter(|part| **part == Part::Optional)
            .skip(MAX_OPTIONAL)
            .for_each(|it| *it = Part::Param);
        Self { is_open, parts }
    }

    /// A route fits only if it has a word in common with the request, or both are the root.
    pub fn fit(&self, target: &Target<'_>) -> Option<Fit> {
        let (parts, segments) = (&self.parts[..], &target.segments[..]);
        if parts.is_empty() && segments.is_empty() && !target.is_open {
            return Some(Fit(0, Reverse(0)));
        }
        // An unknown base stands for words, and not for parameters.
        let words = parts.iter().take_while(|part| target.is_open && matches!(part, Part::Word(_))).count();
        let in_base = (0..=words).map(|skipped| (skipped, &parts[skipped..], segments));
        let in_prefix = (1..segments.len())
            .filter(|_| self.is_open)
            .map(|skipped| (skipped, parts, &segments[skipped..]));
        let fits = in_base
            .chain(in_prefix)
            .filter_map(|(skipped, parts, segments)| Some(fit(parts, segments)?.plus(0, skipped)));
        fits.filter(|fit| fit.0 > 0).max()
    }
}

impl Fit {
    fn plus(self, words: usize, assumed: usize) -> Self {
        Self(self.0 + words, Reverse(self.1.0 + assumed))
    }
}

impl<'a> Part<'a> {
    fn new(segment: &'a str) -> Self {
        let is_param = segment.starts_with([':', '$']) || segment.contains(['{', '[', '<']);
        let ends_rest = ["..>", "...}", ":path}", ":.*}", "*"].iter().any(|end| segment.ends_with(end));
        match segment {
            _ if ends_rest
                || ["*", "{*", "[...", "[[...", "<path:"].iter().any(|it| segment.starts_with(it)) =>
            {
                Self::Rest
            }
            "{$}" => Self::Optional,
            _ if segment.starts_with("[[") || segment.ends_with('?') => Self::Optional,
            _ if is_param => Self::Param,
            word => Self::Word(word),
        }
    }
}

fn fit(parts: &[Part<'_>], segments: &[&str]) -> Option<Fit> {
    let exact = Fit(0, Reverse(0));
    let Some((part, parts)) = parts.split_first() else { return segments.is_empty().then_some(exact) };
    let taken = |words, assumed| Some(fit(parts, segments.get(1..)?)?.plus(words, assumed));
    match (*part, segments.first().copied()) {
        (Part::Rest, _) => Some(exact.plus(0, 3 + segments.len())),
        (Part::Optional, _) => taken(0, 1).max(fit(parts, segments)),
        (_, None) => None,
        (Part::Param, Some(segment)) => taken(0, usize::from(!segment.contains('{'))),
        (Part::Word(word), Some(segment)) => match segment.split_once('{') {
            None => taken(1, 0).filter(|_| word == segment),
            // What is glued to the last word may be a query string, but a parameter is a wrapper's path.
            Some((start, "}")) if segments.len() == 1 && start.strip_suffix('$') == Some(word) => taken(1, 1),
            // An unknown segment may be any word, if one that is known follows.
            Some(("$", _)) => taken(0, 2).filter(|rest| rest.0 > 0),
            Some(_) => None,
        },
    }
}

#[cfg(test)]
mod tests {
    use super::{Pattern, Target};

    #[test]
    fn a_request_goes_to_the_routes_that_fit_it_best() {
        let routes = [
            "/",
            "/*",
            "/api/users",
            "/api/users/me",
            "/api/users/{id}",
            "/api/teams/:id/[tab]",
            "/api/a/stats",
            "/api/b/stats",
            "/files/<path:name>",
            "/:lang?/about",
            "<settings.base>/health",
            "/login?/register",
        ];
        let cases = [
            ("/", "/"),
            ("/api/users/?page=${}", "/api/users"),
            ("/api/users${}", "/api/users"),
            ("/api/users${path}", ""),
            ("/api/users/me", "/api/users/me"),
            ("/api/users/7", "/api/users/{id}"),
            ("/api/users/${id}", "/api/users/{id}"),
            ("/api/users/{name}", "/api/users/{id}"),
            ("${}/users/${}", "/api/users/{id}"),
            ("teams/${}/members", "/api/teams/:id/[tab]"),
            ("/api/${}/stats", "/api/a/stats /api/b/stats"),
            ("/api/${}", ""),
            ("/users", ""),
            ("${url}", ""),
            ("/files/a/b.txt", "/files/<path:name>"),
            ("/about", "/:lang?/about"),
            ("/de/about", "/:lang?/about"),
            ("/v1/health", "<settings.base>/health"),
            ("/login?/register", "/login?/register"),
            ("http://localhost:3000/api/users", "/api/users"),
            ("https://example.invalid/api/users", ""),
        ];
        for (url, expected) in cases {
            let fit = |route: &str| Pattern::new(route).fit(&Target::new(url)?);
            let best = routes.into_iter().filter_map(fit).max();
            let found =
                Vec::from_iter(routes.into_iter().filter(|route| best.is_some() && fit(route) == best));
            assert_eq!(found.join(" "), expected, "{url}");
        }
    }
}
