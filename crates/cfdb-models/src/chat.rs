//! Asks a chat model at an OpenAI-compatible endpoint, and keeps its replies.
//!
//! The endpoint and its key come from the environment alone, since source is sent there.

use std::time::Duration;

use camino::Utf8Path;
use cfdb_core::{Error, ErrorKind, Id, Result};
use cfdb_extract::cache::Cache;
use serde_json::{Value, json};
use ureq::http::{HeaderValue, Uri};

use crate::{Progress, bar, http, variable};

const URL: &str = "CFDB_CHAT_URL";
const KEY: &str = "CFDB_CHAT_KEY";
const TIMEOUT: &str = "CFDB_CHAT_TIMEOUT";

/// How often one question is asked.
const ATTEMPTS: u32 = 3;
/// The wait before the second attempt, which then doubles, unless the endpoint names one.
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// The run ends when the endpoint has been unavailable for this many questions in a row.
const MOST_OUTAGES: u32 = 2;
const MOST_REPLY_BYTES: u64 = 1 << 20;
/// How many characters of a bad reply are shown.
const QUOTED: usize = 200;

/// A model, the replies that it has given, and perhaps a way to ask it.
pub struct Chat {
    model: String,
    replies: Cache,
    /// Or why nothing is sent.
    endpoint: Result<Endpoint, String>,
    outages: u32,
}

struct Endpoint {
    url: Uri,
    key: Option<String>,
    timeout: Duration,
    agent: ureq::Agent,
}

/// Why an attempt failed, by what is to be done about it.
enum Failure {
    /// No answer came, or one that says to come back, perhaps after a given time.
    Unavailable(String, Option<Duration>),
    /// The reply does not fit the schema. Another may.
    Malformed(String),
    /// This question is refused, as one that is too long is.
    Rejected(String),
    /// Every question would be refused.
    Denied(String),
}

impl Chat {
    /// One that gives only the replies kept in the folder `cache`. For any other question it fails with `why`.
    pub fn silent(model: &str, cache: &Utf8Path, why: &str) -> Self {
        let replies = Cache::new(Some(cache), "replies", "1");
        Self { model: model.to_owned(), replies, endpoint: Err(why.to_owned()), outages: 0 }
    }

    /// One that sends new questions to the endpoint that the environment names, if it names one.
    pub fn connected(model: &str, cache: &Utf8Path) -> Result<Self> {
        let unset = format!(
            "{URL} is not set; set it to an OpenAI-compatible endpoint, such as http://127.0.0.1:8080/v1"
        );
        let mut chat = Self::silent(model, cache, &unset);
        if let Some(url) = variable(URL) {
            chat.endpoint = Ok(Endpoint::new(&url)?);
        }
        Ok(chat)
    }

    /// Tells how many of all the questions have been asked.
    pub fn show(&self, done: usize, total: usize, progress: Progress) {
        if self.endpoint.is_ok() {
            progress(&format!("asking {} {total} questions {}", self.model, bar(done as u64, total as u64)));
        }
    }

    /// The reply to a question, as `read` makes it out of JSON that is to fit `schema`. The error is the cause in words.
    pub fn ask<T>(
        &mut self,
        instruction: &str,
        material: &str,
        schema: &Value,
        read: impl Fn(&Value) -> Result<T, String>,
    ) -> Result<T, String> {
        let request = json!({
            "model": self.model,
            "messages": [{ "role": "system", "content": instruction }, { "role": "user", "content": material }],
            "response_format": { "type": "json_schema", "json_schema": { "name": "reply", "strict": true, "schema": schema } },
        })
        .to_string();
        let entry = Id::of(&[&request]).to_string();
        let understand = |content: &str| read(&object_in(content)?);
        if let Some(kept) = self.replies.load::<String>(&entry).and_then(|content| understand(&content).ok())
        {
            return Ok(kept);
        }

        let endpoint = self.endpoint.as_ref().map_err(String::clone)?;
        let mut attempt = 1;
        let failure = loop {
            let failure = match endpoint.post(&request).map(|content| (understand(&content), content)) {
                Ok((Ok(reply), content)) => {
                    self.replies.store(&entry, &content);
                    self.outages = 0;
                    return Ok(reply);
                }
                Ok((Err(fault), content)) => {
                    Failure::Malformed(format!("{fault}: {}", endpoint.quote(&content)))
                }
                Err(failure) => failure,
            };
            match failure {
                Failure::Unavailable(_, wait)
                    if attempt < ATTEMPTS && wait.is_none_or(|it| it <= LONGEST_WAIT) =>
                {
                    std::thread::sleep(wait.unwrap_or(FIRST_WAIT * 2_u32.pow(attempt - 1)));
                }
                Failure::Malformed(_) if attempt < ATTEMPTS => {}
                failure => break failure,
            }
            attempt += 1;
        };

        self.outages = if matches!(failure, Failure::Unavailable(..)) { self.outages + 1 } else { 0 };
        let gives_up = matches!(failure, Failure::Denied(_)) || self.outages >= MOST_OUTAGES;
        let (Failure::Unavailable(cause, _)
        | Failure::Malformed(cause)
        | Failure::Rejected(cause)
        | Failure::Denied(cause)) = failure;
        let cause = if attempt > 1 { format!("after {attempt} attempts, {cause}") } else { cause };
        if gives_up {
            self.endpoint = Err(cause.clone());
        }
        Err(cause)
    }
}

impl Endpoint {
    /// Neither the URL nor the key is ever quoted, since both may be secret.
    fn new(base: &str) -> Result<Self> {
        let (base, query) = base.split_at(base.find('?').unwrap_or(base.len()));
        let base = base.trim_end_matches('/').trim_end_matches("/chat/completions");
        let url = format!("{base}/chat/completions{query}").parse::<Uri>().ok();
        let url = url.filter(|url| matches!(url.scheme_str(), Some("http" | "https"))).ok_or_else(|| {
            Error::new(ErrorKind::Usage, format!("{URL} is not an http or https URL"))
                .with_hint("it looks like http://127.0.0.1:8080/v1")
        })?;
        let key = variable(KEY);
        if key.as_ref().is_some_and(|key| HeaderValue::from_str(key).is_err()) {
            return Err(Error::new(ErrorKind::Usage, format!("{KEY} holds a character that no key has")));
        }
        let timeout = http::timeout(TIMEOUT, Duration::from_secs(120))?;
        // A redirect would take the source to a place that the user has not named.
        let config =
            http::config().max_redirects(0).http_status_as_error(false).timeout_global(Some(timeout));
        Ok(Self { url, key, timeout, agent: config.build().into() })
    }

    /// The text of the model's message.
    fn post(&self, request: &str) -> Result<String, Failure> {
        let host = self.url.host().unwrap_or_default();
        let broken = |error| match error {
            ureq::Error::BodyExceedsLimit(_) => Failure::Malformed("the reply is too large".to_owned()),
            ureq::Error::Timeout(_) => {
                Failure::Unavailable(format!("{host} timed out; {TIMEOUT} is {:?}", self.timeout), None)
            }
            error => Failure::Unavailable(format!("the connection to {host} failed: {error}"), None),
        };
        let mut post = self.agent.post(&self.url).content_type("application/json");
        if let Some(key) = &self.key {
            post = post.header("Authorization", format!("Bearer {key}"));
        }
        let mut response = post.send(request).map_err(broken)?;
        let body = response.body_mut().with_config().limit(MOST_REPLY_BYTES).read_to_vec().map_err(broken)?;
        let (status, body) = (response.status(), String::from_utf8_lossy(&body));
        let json: Value = serde_json::from_str(&body).unwrap_or_default();

        let said = self.quote(json["error"]["message"].as_str().unwrap_or(&body));
        let refusal = format!("{host} answered {status}: {said}");
        let wait = response.headers().get("retry-after").and_then(|value| value.to_str().ok()?.parse().ok());
        match status.as_u16() {
            200..300 => json["choices"][0]["message"]["content"]
                .as_str()
                .map(str::to_owned)
                .ok_or_else(|| Failure::Malformed(format!("the reply holds no message: {said}"))),
            408 | 429 | 500.. => {
                Err(Failure::Unavailable(refusal, wait.and_then(|it| Duration::try_from_secs_f64(it).ok())))
            }
            400 | 413 | 422 => Err(Failure::Rejected(refusal)),
            401 | 403 => Err(Failure::Denied(format!("{refusal}; check {KEY}"))),
            _ => Err(Failure::Denied(format!("{refusal}; check {URL} and the model's name"))),
        }
    }

    /// The start of what the endpoint sent, escaped, and without the key, which some repeat.
    fn quote(&self, text: &str) -> String {
        let text = self.key.as_ref().map_or_else(|| text.to_owned(), |key| text.replace(key, "…"));
        format!("{:?}", String::from_iter(text.trim().chars().take(QUOTED)))
    }
}

/// The JSON object in a message, around which a model may have put a code fence.
fn object_in(content: &str) -> Result<Value, String> {
    let braced = content.find('{').zip(content.rfind('}')).and_then(|(start, end)| content.get(start..=end));
    braced
        .and_then(|text| serde_json::from_str(text).ok())
        .ok_or_else(|| "the reply is not a JSON object".to_owned())
}
