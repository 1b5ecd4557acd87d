//! `init --agent`: cfdb's MCP server and hook, in a project's settings for Claude Code.

use std::fs;

use camino::Utf8Path;
use cfdb_core::{Error, ErrorKind, Place, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::Cfdb;
use crate::report::text;

const SERVERS: &str = ".mcp.json";
const SETTINGS: &str = ".claude/settings.json";

/// Paths are relative to the workspace.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AgentReply {
    pub created: Vec<String>,
    /// Those that gained an entry, and keep all else.
    pub updated: Vec<String>,
    /// Those that had cfdb's entry already.
    pub kept: Vec<String>,
}

impl Cfdb {
    /// Adds the entries that are missing. It writes nothing unless it can read both files.
    pub fn init_agent(&self) -> Result<AgentReply> {
        let root = self.workspace();
        let servers = changed(root, SERVERS, add_server)?;
        let settings = changed(root, SETTINGS, add_hook)?;
        let mut reply = AgentReply::default();
        for (name, text) in [(SERVERS, servers), (SETTINGS, settings)] {
            let path = root.join(name);
            let Some(text) = text else {
                reply.kept.push(name.to_owned());
                continue;
            };
            if path.exists() { &mut reply.updated } else { &mut reply.created }.push(name.to_owned());
            let written = fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(&path, text));
            written.map_err(|error| Error::io("write", &path, error))?;
        }
        Ok(reply)
    }
}

/// A file's new text, if `add` changes it. `add` gives the name of a field that is not of the type that it should be.
fn changed(
    root: &Utf8Path,
    name: &str,
    add: fn(&mut Value) -> Result<(), &'static str>,
) -> Result<Option<String>> {
    let path = root.join(name);
    let source = if path.exists() { text::read(&path)? } else { String::new() };
    let refuse = |fault: String, line, col| {
        Error::new(ErrorKind::Config, fault)
            .at(Place::new(name, line, col))
            .with_hint("mend it; nothing was written")
    };
    let old: Value = serde_json::from_str(if source.trim().is_empty() { "{}" } else { &source })
        .map_err(|error| refuse("this is not JSON".to_owned(), error.line(), error.column()))?;
    let mut new = old.clone();
    add(&mut new)
        .map_err(|field| refuse(format!("{field} is not of the type that the host expects"), 0, 0))?;
    if new == old {
        return Ok(None);
    }
    let indent = source.lines().nth(1).map(|line| &line[..line.len() - line.trim_start().len()]);
    let layout = serde_json::ser::PrettyFormatter::with_indent(
        indent.filter(|it| !it.is_empty()).unwrap_or("  ").as_bytes(),
    );
    let mut bytes = Vec::new();
    let written = new.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, layout));
    written.map_err(|error| Error::io("write", &path, error))?;
    Ok(Some(String::from_utf8_lossy(&bytes).into_owned() + "\n"))
}

fn add_server(file: &mut Value) -> Result<(), &'static str> {
    let servers =
        field(file, "mcpServers", json!({})).and_then(Value::as_object_mut).ok_or("`mcpServers`")?;
    let is_cfdb = |server: &Value| server["command"].as_str().is_some_and(is_cfdb);
    if !servers.values().any(is_cfdb) {
        servers.entry("cfdb").or_insert(json!({ "command": "cfdb", "args": ["mcp"] }));
    }
    Ok(())
}

fn add_hook(file: &mut Value) -> Result<(), &'static str> {
    let groups = field(file, "hooks", json!({})).and_then(|hooks| field(hooks, "PostToolUse", json!([])));
    let groups = groups.and_then(Value::as_array_mut).ok_or("`hooks` or its `PostToolUse`")?;
    let commands = groups.iter().filter_map(|group| group["hooks"].as_array()).flatten();
    let mut commands = commands.filter_map(|hook| hook["command"].as_str());
    let is_hook =
        |command: &str| command.split_whitespace().skip_while(|word| !is_cfdb(word)).any(|it| it == "hook");
    if !commands.any(is_hook) {
        let hooks = json!([{ "type": "command", "command": "cfdb hook" }]);
        groups.push(json!({ "matcher": "Edit|MultiEdit|Write", "hooks": hooks }));
    }
    Ok(())
}

fn field<'a>(object: &'a mut Value, name: &str, empty: Value) -> Option<&'a mut Value> {
    Some(object.as_object_mut()?.entry(name).or_insert(empty))
}

fn is_cfdb(program: &str) -> bool {
    Utf8Path::new(program.trim_matches(['"', '\''])).file_stem() == Some("cfdb")
}
