//! Downloads a model from Hugging Face, into the cache that its other clients use.
//!
//! The `hf-hub` crate is not used: its small client ignores the system's certificates, and its current one brings
//! two hundred crates.

use std::fs;
use std::io::{self, Read, Write};
use std::time::Duration;

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::{Error, ErrorKind, Result};
use ureq::Body;
use ureq::config::RedirectAuthHeaders;
use ureq::http::Response;

use crate::folder::{FILES, require_bert};
use crate::{Progress, bar, http, variable};

/// Whether it has the form `owner/model` or `model`, which keeps it within the hub's URLs and its cache.
pub(crate) fn is_name(name: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
    };
    name.split('/').count() <= 2 && name.split('/').all(is_part)
}

/// The folder with the model's files. Once they are all there, nothing is asked of the hub.
pub(crate) fn fetch(name: &str, offline: bool, progress: Progress) -> Result<Utf8PathBuf> {
    let cache = match variable("HF_HUB_CACHE") {
        Some(path) => Utf8PathBuf::from(path),
        None => home()?.join("hub"),
    };
    let repository = cache.join(format!("models--{}", name.replace('/', "--")));
    let snapshot = |commit: &str| repository.join("snapshots").join(commit.trim());
    let cached = fs::read_to_string(repository.join("refs/main")).ok().map(|commit| snapshot(&commit));
    if let Some(folder) = cached.filter(|folder| FILES.iter().all(|file| folder.join(file).is_file())) {
        return Ok(folder);
    }
    let is_yes = |value: String| ["1", "ON", "YES", "TRUE"].contains(&value.to_uppercase().as_str());
    if offline || variable("HF_HUB_OFFLINE").is_some_and(is_yes) {
        let switch = if offline { "--offline" } else { "HF_HUB_OFFLINE" };
        let message = format!("the model `{name}` is not in {cache}, and {switch} forbids fetching it");
        return Err(Error::new(ErrorKind::NotFound, message)
            .with_hint(format!("run `cfdb enrich embeddings` once without {switch}")));
    }

    let hub = Hub::new(name)?;
    progress(&format!("fetching {name}"));
    // Some mirrors name the commit only in reply to HEAD, which is how the standard clients ask.
    let response = hub.request(ureq::Agent::head, "main", FILES[0])?;
    let commit = response.headers().get("x-repo-commit").and_then(|value| value.to_str().ok());
    let commit = commit.filter(|commit| commit.len() >= 40 && commit.chars().all(|c| c.is_ascii_hexdigit()));
    let commit = commit.ok_or_else(|| hub.failed(FILES[0], "the reply names no commit"))?.to_owned();
    let config = hub.request(ureq::Agent::get, &commit, FILES[0])?.body_mut().read_to_vec();
    let config = config.map_err(|error| hub.failed(FILES[0], error))?;
    // A model of another kind may be of any size.
    require_bert(name, &config)?;

    let folder = snapshot(&commit);
    for file in FILES.into_iter().filter(|file| !folder.join(file).is_file()) {
        let body = hub.request(ureq::Agent::get, &commit, file)?.into_body();
        let total = body.content_length().unwrap_or(0);
        let show = |done| {
            progress(&format!(
                "fetching {name}: {file} {} of {} MB",
                bar(done, total),
                total.div_ceil(1_000_000)
            ))
        };
        save(&folder.join(file), body.into_reader(), show).map_err(|error| hub.failed(file, error))?;
    }
    let head = repository.join("refs/main");
    save(&head, commit.as_bytes(), drop).map_err(|error| Error::io("write", &head, error))?;
    Ok(folder)
}

type Method = fn(&ureq::Agent, String) -> ureq::RequestBuilder<ureq::typestate::WithoutBody>;

struct Hub<'a> {
    model: &'a str,
    endpoint: String,
    token: Option<String>,
    agent: ureq::Agent,
}

impl<'a> Hub<'a> {
    fn new(model: &'a str) -> Result<Self> {
        let timeout = Some(http::timeout("HF_HUB_DOWNLOAD_TIMEOUT", Duration::from_secs(10))?);
        let config = http::config().timeout_connect(timeout).timeout_per_read(timeout);
        let saved = || Some(fs::read_to_string(home().ok()?.join("token")).ok()?.trim().to_owned());
        Ok(Self {
            model,
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned()),
            token: variable("HF_TOKEN").or_else(saved).filter(|token| !token.is_empty()),
            agent: config.redirect_auth_headers(RedirectAuthHeaders::SameHost).build().into(),
        })
    }

    fn request(&self, method: Method, revision: &str, file: &str) -> Result<Response<Body>> {
        let endpoint = self.endpoint.trim_end_matches('/');
        let mut request = method(&self.agent, format!("{endpoint}/{}/resolve/{revision}/{file}", self.model));
        if let Some(token) = &self.token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        request.call().map_err(|error| match error {
            ureq::Error::StatusCode(401 | 403 | 404) => self.failed(file, error).with_hint(
                "check the name, and that the model has this file; a private one needs HF_TOKEN, and a folder must exist",
            ),
            _ => self.failed(file, error),
        })
    }

    fn failed(&self, file: &str, cause: impl std::fmt::Display) -> Error {
        Error::io("fetch", format!("{file} of the model `{}`", self.model), cause)
            .with_hint("try again, or put the model in a folder and name that in .cfdb/config.toml")
    }
}

/// `HF_HOME`, or its default.
fn home() -> Result<Utf8PathBuf> {
    let caches = || variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")? + "/.cache"));
    let home = variable("HF_HOME").or_else(|| Some(caches()? + "/huggingface"));
    home.map(Utf8PathBuf::from).ok_or_else(|| Error::new(ErrorKind::Usage, "neither HF_HOME nor HOME is set"))
}

/// Writes a file, which appears whole or not at all. `show` is told how many bytes have come.
fn save(path: &Utf8Path, mut from: impl Read, show: impl Fn(u64)) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    // Not tempfile's own way of opening, which would hide the file from the other users of a shared cache.
    let mut draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    let mut done = 0;
    while let length @ 1.. = io::copy(&mut from.by_ref().take(1 << 20), &mut draft)? {
        done += length;
        show(done);
    }
    draft.flush()?;
    draft.persist(path)?;
    Ok(())
}
