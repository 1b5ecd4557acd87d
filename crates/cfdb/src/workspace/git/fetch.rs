//! Fetches what a partial clone lacks.
//!
//! The clone's settings can name programs for ssh, for credentials and for the other side. So the
//! fetch runs in a repository in the user's cache, which is given only the URL and the HTTP headers.

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::{Error, ErrorKind, Id, Result};

use super::{Settings, lines_as_input, online, output};
use crate::workspace::folders;

/// Git's own transports. Any other is a program that the URL names.
const PROTOCOLS: &str = "file:git:http:https:ssh";

/// Fetches objects for the repository at `top` in one request, if it is a partial clone.
pub(crate) fn fetch(top: &Utf8Path, objects: &[&str]) -> Result<()> {
    if objects.is_empty() {
        return Ok(());
    }
    let settings = Settings::read(top)?;
    let Some(url) = promisor(top, &settings) else { return Ok(()) };
    let store = store(top);
    let _lock = folders::lock(&store)?;
    let format = settings.get("extensions.objectformat").unwrap_or("sha1");
    output(online(&store).args(["init", "--quiet", "--template=", "--object-format", format]))?;

    let mut git = online(&store);
    if std::env::var_os("GIT_ALLOW_PROTOCOL").is_none() {
        git.env("GIT_ALLOW_PROTOCOL", PROTOCOLS);
    }
    // The URL and a header may hold a secret, which other users could see among the arguments.
    git.arg("--config-env=remote.origin.url=CFDB_URL").env("CFDB_URL", url);
    let headers =
        settings.local().filter(|(key, _)| key.starts_with("http.") && key.ends_with(".extraheader"));
    for (at, (key, header)) in headers.enumerate() {
        git.arg(format!("--config-env={key}=CFDB_HEADER_{at}")).env(format!("CFDB_HEADER_{at}"), header);
    }
    git.args(["-c", "fetch.negotiationAlgorithm=noop", "-c", "remote.origin.promisor=true"]);
    git.args(["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc"]);
    git.args(["--filter=blob:none", "--stdin", "origin"]).stdin(lines_as_input(objects)?);
    output(&mut git).map(drop).map_err(|error| {
        let message = format!("this partial clone lacks files of the revision ({})", error.message);
        Error::new(ErrorKind::Tool, message).with_hint(
            "cfdb fetches with your own git settings, not the repository's; check the revision out once, or pass --offline",
        )
    })
}

/// The repository that holds what has been fetched for the one at `top`.
pub(super) fn store(top: &Utf8Path) -> Utf8PathBuf {
    folders::user_cache("fetched").join(Id::of(&[top.as_str()]).to_string())
}

/// The URL of the remote that has what a partial clone lacks.
fn promisor(top: &Utf8Path, settings: &Settings) -> Option<String> {
    let mut promising = settings.local().filter(|(_, value)| *value == "true");
    let remote = promising.find_map(|(key, _)| key.strip_prefix("remote.")?.strip_suffix(".promisor"));
    let remote = remote.or_else(|| settings.get("extensions.partialclone"))?;
    let url = settings.get(&format!("remote.{remote}.url"))?;
    Some(if url.contains(':') { url.to_owned() } else { top.join(url).into_string() })
}
