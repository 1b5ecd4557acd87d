//! `cfdb mcp`: four tools on standard input and output.

mod compact;
mod guide;
mod told;
mod wire;

use std::sync::{Arc, Mutex, PoisonError};

use cfdb::{Error, ErrorKind, QueryRequest, ReplyFormat, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};

use self::told::Told;
use crate::Config;
use crate::job::Call;
use crate::service::{Service, stop_signal};
use crate::verbs::{Fields, Verb};
use crate::worker::garbled;

/// The rows in a reply, unless the call has a `limit`.
const DEFAULT_ROWS: usize = 50;

/// The findings and the doubts of each rule, likewise.
const DEFAULT_FINDINGS: usize = 5;

/// Serves until standard input closes, or SIGINT or SIGTERM.
pub fn mcp(config: Config) -> Result<()> {
    Service::host(config, async |service| {
        let stop = stop_signal()?;
        service.warm_up();
        let (wire, pass_lines) = wire::stdio();
        let session = async {
            match (Tools { service, told: Mutex::default() }).serve(wire).await {
                Ok(session) => session.waiting().await.map(drop).map_err(|error| error.to_string()),
                Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                Err(error) => Err(error.to_string()),
            }
        };
        tokio::select! {
            (outcome, ()) = async { tokio::join!(session, pass_lines) } => outcome.map_err(|fault| Error::new(ErrorKind::Usage, format!("the MCP session failed: {fault}"))),
            () = stop => Ok(()),
        }
    })
}

struct Tools {
    service: Arc<Service>,
    told: Mutex<Told>,
}

impl ServerHandler for Tools {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("cfdb", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (name, fields) = (&*request.name, as_meant(request.arguments.unwrap_or_default()));
        if !tools().iter().any(|tool| tool.name == name) {
            return Err(ErrorData::invalid_params(format!("there is no tool `{name}`"), None));
        }
        let answer = async {
            if name == "schema" { self.schema(&fields).await } else { self.ask(name, fields).await }
        };
        let outcome = context.ct.run_until_cancelled(answer).await;
        let result =
            match outcome.unwrap_or_else(|| Err(Error::new(ErrorKind::Limit, "the call was cancelled"))) {
                Ok(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
                Err(error) => CallToolResult::error(vec![ContentBlock::text(compact::error(error))]),
            };
        Ok(result.into())
    }
}

impl Tools {
    async fn ask(&self, verb: &str, mut fields: Fields) -> Result<String> {
        fields.entry("lean").or_insert(true.into());
        let mut job = Verb::named(verb)?.job(fields)?;
        let rows = if matches!(job.call, Call::Check(_)) { DEFAULT_FINDINGS } else { DEFAULT_ROWS };
        job.call.ask_mut().map(|ask| ask.limit.get_or_insert(rows));
        let told = || self.told.lock().unwrap_or_else(PoisonError::into_inner);
        let mut refreshed = Vec::new();
        // Too long a reply is asked for again, not cut here: the library knows which rows to keep.
        loop {
            let answer = self.service.answer(job.clone()).await?;
            refreshed.extend(answer.meta.refreshed);
            let mut reply: Value = serde_json::from_str(&answer.json).map_err(garbled)?;
            let repeated = Vec::from_iter(told().take_repeats(&mut reply));
            let text = if job.call.wants_text() {
                let repeated =
                    (!repeated.is_empty()).then(|| format!("warned before: {}\n", repeated.join(", ")));
                repeated.unwrap_or_default() + &crate::text::render(&job.call, reply.clone())?
            } else {
                reply = compact::reply(reply, &refreshed);
                if !repeated.is_empty() {
                    reply["warned_before"] = repeated.into();
                }
                reply.to_string()
            };
            match (compact::rows_that_fit(&reply, text.len()), job.call.ask_mut()) {
                // A part of a patch would break the code.
                (Some(rows), Some(ask)) if ask.format != ReplyFormat::Patch => ask.limit = Some(rows),
                _ => {
                    told().note(&reply);
                    return Ok(text);
                }
            }
        }
    }

    async fn schema(&self, fields: &Fields) -> Result<String> {
        let topic = fields.get("topic");
        if fields.keys().any(|name| name != "topic") || topic.is_some_and(|topic| !topic.is_string()) {
            return Err(Error::new(ErrorKind::Usage, "`schema` takes only `topic`, a string"));
        }
        let catalog: Vec<_> =
            serde_json::from_value(self.read(Call::Catalog).await?["queries"].take()).map_err(garbled)?;
        if let Some(name) = topic.and_then(Value::as_str) {
            return guide::topic(name, &catalog);
        }
        // A workspace that cannot be read still gets the page.
        let samples = self.read(Call::Query(QueryRequest::new(guide::SAMPLES))).await.unwrap_or_default();
        Ok(guide::overview(&catalog, &samples["rows"]))
    }

    async fn read(&self, call: Call) -> Result<Value> {
        serde_json::from_str(&self.service.answer_unlogged(call.into()).await?.json).map_err(garbled)
    }
}

/// Models fill the fields that they do not need with `null` or `""`, and some hosts send every value as a string.
fn as_meant(mut fields: Fields) -> Fields {
    fields.retain(|_, value| !value.is_null() && *value != "");
    for (name, value) in &mut fields {
        let is_number = matches!(name.as_str(), "limit" | "offset" | "source");
        if is_number || matches!(name.as_str(), "params" | "sets" | "rules") {
            let parsed: Option<Value> = value.as_str().and_then(|text| serde_json::from_str(text).ok());
            *value = parsed.unwrap_or_else(|| value.take());
        }
        if let Some(whole) =
            value.as_f64().filter(|number| is_number && number.fract() == 0.0 && *number >= 0.0)
        {
            *value = (whole as u64).into();
        }
        value.as_object_mut().into_iter().for_each(|params| params.retain(|_, value| !value.is_null()));
    }
    fields
}

/// Written out and not generated: a host sends these with every turn, so each word costs.
fn tools() -> Vec<Tool> {
    let tool = |name: &'static str, description: &'static str, required: &[&str], properties: Value| {
        let mut schema =
            Fields::from_iter([("type".to_owned(), "object".into()), ("properties".to_owned(), properties)]);
        if !required.is_empty() {
            schema.insert("required".to_owned(), required.into());
        }
        Tool::new(name, description, schema).annotate(ToolAnnotations::new().read_only(true))
    };
    let [string, object, integer] = ["string", "object", "integer"].map(|ty| json!({ "type": ty }));
    let format = json!({ "enum": ["json", "compact"] });
    vec![
        tool(
            "schema",
            "Read first: the code graph, examples and catalog. topic: a label, edge or catalog query.",
            &[],
            json!({ "topic": string }),
        ),
        tool(
            "query",
            "Run Cypher on resolved facts about this workspace's code as now saved.",
            &["cypher"],
            json!({
                "cypher": string, "params": object, "format": format, "source": integer, "limit": integer,
                "offset": integer, "patch": string, "project": string, "keyspace": string,
            }),
        ),
        tool(
            "run",
            "Run a catalog query: search{text} map callers{symbol} outline{file} locate{text}. Prefer format=compact. source: lines of code around each row.",
            &["name"],
            json!({
                "name": string, "params": object, "format": { "enum": ["json", "compact", "patch"] }, "source": integer,
                "limit": integer, "offset": integer, "patch": string, "project": string, "since": string,
            }),
        ),
        tool(
            "check",
            "Run the rules. since=HEAD: only what your edits broke. patch: a diff to try.",
            &[],
            json!({
                "rules": { "type": "array", "items": string }, "since": string, "patch": string, "format": format,
                "limit": integer, "offset": integer, "project": string,
            }),
        ),
    ]
}
