//! `cfdb mcp`: four tools on standard input and output.

mod compact;
mod guide;

use std::sync::Arc;

use cfdb::{Error, ErrorKind, Result};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};

use crate::Config;
use crate::job::Call;
use crate::service::{Service, stop_signal};
use crate::verbs::{Fields, Verb};
use crate::worker::garbled;

/// The rows in a reply, unless the call has a `limit`.
const DEFAULT_ROWS: usize = 50;

/// Serves until standard input closes, or SIGINT or SIGTERM.
pub fn mcp(config: Config) -> Result<()> {
    Service::host(config, async |service| {
        let stop = stop_signal()?;
        service.warm_up();
        let session = async {
            match Tools(service).serve(rmcp::transport::stdio()).await {
                Ok(session) => session.waiting().await.map(drop).map_err(|error| error.to_string()),
                Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
                Err(error) => Err(error.to_string()),
            }
        };
        tokio::select! {
            outcome = session => outcome.map_err(|fault| Error::new(ErrorKind::Usage, format!("the MCP session failed: {fault}"))),
            () = stop => Ok(()),
        }
    })
}

struct Tools(Arc<Service>);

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
        let (name, fields) = (&*request.name, request.arguments.unwrap_or_default());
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
    async fn ask(&self, verb: &str, fields: Fields) -> Result<String> {
        let mut job = Verb::named(verb)?.job(fields)?;
        job.call.ask_mut().map(|ask| ask.limit.get_or_insert(DEFAULT_ROWS));
        let mut refreshed = Vec::new();
        // Too long a reply is asked for again, not cut here: the library knows which rows to keep.
        loop {
            let reply = self.0.answer(job.clone()).await?;
            refreshed.extend(reply.meta.refreshed);
            let reply = compact::reply(serde_json::from_str(&reply.json).map_err(garbled)?, &refreshed);
            let text = reply.to_string();
            match (compact::rows_that_fit(&reply, text.len()), job.call.ask_mut()) {
                (Some(rows), Some(ask)) => ask.limit = Some(rows),
                _ => return Ok(text),
            }
        }
    }

    async fn schema(&self, fields: &Fields) -> Result<String> {
        let topic = fields.get("topic").filter(|topic| !topic.is_null() && *topic != "");
        if fields.keys().any(|name| name != "topic") || topic.is_some_and(|topic| !topic.is_string()) {
            return Err(Error::new(ErrorKind::Usage, "`schema` takes only `topic`, a string"));
        }
        let reply = self.0.answer(Call::Catalog.into()).await?;
        let mut reply: Value = serde_json::from_str(&reply.json).map_err(garbled)?;
        let catalog: Vec<_> = serde_json::from_value(reply["queries"].take()).map_err(garbled)?;
        topic
            .and_then(Value::as_str)
            .map_or_else(|| Ok(guide::overview(&catalog)), |name| guide::topic(name, &catalog))
    }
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
    vec![
        tool(
            "schema",
            "Read first: the code graph's schema, Cypher examples and catalog. topic: a label, edge or catalog query, for detail.",
            &[],
            json!({ "topic": string }),
        ),
        tool(
            "query",
            "Run Cypher on resolved facts about this workspace's Rust and TypeScript, always as now saved.",
            &["cypher"],
            json!({ "cypher": string, "params": object, "limit": integer, "project": string, "keyspace": string }),
        ),
        tool(
            "run",
            "Run a catalog query, e.g. name=callers params={symbol:'Type::method'}. since: a git revision.",
            &["name"],
            json!({ "name": string, "params": object, "limit": integer, "project": string, "since": string }),
        ),
        tool(
            "check",
            "Run the architecture rules. since=HEAD reports only violations new in your edits.",
            &[],
            json!({ "rules": { "type": "array", "items": string }, "since": string, "limit": integer, "project": string }),
        ),
    ]
}
