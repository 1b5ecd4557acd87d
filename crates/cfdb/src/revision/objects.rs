//! A repository's objects, and those that a partial clone has to fetch.

use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::{Error, ErrorKind, Result};
use tempfile::TempDir;

use crate::{db, git};

/// Git's own transports. Any other is a program that the URL names.
const PROTOCOLS: &str = "file:git:http:https:ssh";

pub(super) struct Objects {
    pub top: Utf8PathBuf,
    pub settings: git::Settings,
    offline: bool,
    /// A repository that holds what has been fetched.
    fetched: Option<(TempDir, Utf8PathBuf)>,
}

impl Objects {
    pub fn open(top: &Utf8Path, offline: bool) -> Result<Self> {
        Ok(Self { top: top.to_owned(), settings: git::Settings::read(top)?, offline, fetched: None })
    }

    /// `git` in the repository, which also sees what has been fetched.
    pub fn git(&self) -> Command {
        let mut git = git::command(&self.top);
        if let Some((_, store)) = &self.fetched {
            git.env("GIT_ALTERNATE_OBJECT_DIRECTORIES", store.join(".git/objects"));
        }
        git
    }

    /// Fetches objects in one request, unless the clone is whole or fetching is forbidden.
    ///
    /// The clone's settings can name programs for ssh, for credentials and for the other side. So the
    /// fetch runs in a new repository, which is given only the URL and the HTTP headers.
    pub fn fetch(&mut self, objects: &[&str]) -> Result<()> {
        let Some(url) = self.promisor().filter(|_| !self.offline && !objects.is_empty()) else {
            return Ok(());
        };
        let store = match self.fetched.take() {
            Some(store) => store,
            None => self.new_store()?,
        };
        let mut git = git::online(&self.fetched.insert(store).1);
        if std::env::var_os("GIT_ALLOW_PROTOCOL").is_none() {
            git.env("GIT_ALLOW_PROTOCOL", PROTOCOLS);
        }
        // Both may hold a secret, which other users could see among the arguments.
        git.arg("--config-env=remote.origin.url=CFDB_URL").env("CFDB_URL", url);
        let headers = self
            .settings
            .local()
            .filter(|(key, _)| key.starts_with("http.") && key.ends_with(".extraheader"));
        for (at, (key, header)) in headers.enumerate() {
            git.arg(format!("--config-env={key}=CFDB_HEADER_{at}")).env(format!("CFDB_HEADER_{at}"), header);
        }
        git.args(["-c", "fetch.negotiationAlgorithm=noop", "-c", "remote.origin.promisor=true"]);
        git.args(["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-auto-gc"]);
        git.args(["--filter=blob:none", "--stdin", "origin"]).stdin(git::lines_as_input(objects)?);
        git::output(&mut git).map(drop).map_err(|error| {
            let message = format!("this partial clone lacks files of the revision ({})", error.message);
            Error::new(ErrorKind::Tool, message).with_hint(
                "cfdb fetches with your own git settings and not the repository's; check the revision out once, or pass --offline",
            )
        })
    }

    /// The URL of the remote that has what a partial clone lacks.
    fn promisor(&self) -> Option<String> {
        let mut promising = self.settings.local().filter(|(_, value)| *value == "true");
        let remote = promising.find_map(|(key, _)| key.strip_prefix("remote.")?.strip_suffix(".promisor"));
        let remote = remote.or_else(|| self.settings.get("extensions.partialclone"))?;
        let url = self.settings.get(&format!("remote.{remote}.url"))?;
        Some(if url.contains(':') { url.to_owned() } else { self.top.join(url).into_string() })
    }

    fn new_store(&self) -> Result<(TempDir, Utf8PathBuf)> {
        let (guard, store) = db::temporary_folder()?;
        let format = self.settings.get("extensions.objectformat").unwrap_or("sha1");
        git::output(git::command(&store).args([
            "init",
            "--quiet",
            "--template=",
            "--object-format",
            format,
        ]))?;
        Ok((guard, store))
    }
}
