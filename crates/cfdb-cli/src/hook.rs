//! `cfdb hook`: one event of Claude Code on standard input, and the reply that it documents on standard output.

use std::io::Write;

use camino::{Utf8Path, Utf8PathBuf};
use cfdb::{AgentReply, Cfdb, Diagnostic, Error, ErrorKind, Options, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::args::Format;
use crate::console::Console;

/// The tools after which files may have changed.
const EDITORS: [&str; 5] = ["Edit", "MultiEdit", "Write", "NotebookEdit", "Bash"];

#[derive(Deserialize)]
struct Event {
    hook_event_name: String,
    #[serde(default)]
    tool_name: String,
    #[serde(default)]
    tool_input: Value,
    cwd: Option<Utf8PathBuf>,
}

/// Returns the exit code. A failure gives 1, which the host shows to the user; 2 would block the agent's tool.
pub fn run(options: Options, outline: Option<usize>, console: &mut Console) -> u8 {
    match answer(options, outline) {
        Ok(reply) => {
            reply.iter().for_each(|reply| console.json(reply));
            0
        }
        Err(error) => {
            let _ = writeln!(std::io::stderr(), "{}", Diagnostic::from(&error).render(false));
            1
        }
    }
}

/// What `init --agent` did.
pub fn report_settings(reply: &AgentReply, console: &mut Console) {
    if console.format == Format::Json {
        return console.json(reply);
    }
    for (verb, paths) in [("created", &reply.created), ("updated", &reply.updated), ("kept", &reply.kept)] {
        paths.iter().for_each(|path| console.print(&format!("{verb} {path}\n")));
    }
}

fn answer(mut options: Options, outline: Option<usize>) -> Result<Option<Value>> {
    let input = std::io::read_to_string(std::io::stdin())
        .map_err(|error| Error::io("read", "standard input", error))?;
    let event: Event = serde_json::from_str(input.trim_start_matches('\u{feff}')).map_err(|error| {
        Error::new(ErrorKind::Usage, format!("standard input holds no event of a hook: {error}"))
            .with_hint("`cfdb init --agent` has the host run this command")
    })?;
    let is_edit = event.hook_event_name == "PostToolUse" && EDITORS.contains(&event.tool_name.as_str());
    let is_whole = ["offset", "limit"].iter().all(|name| event.tool_input[name].is_null());
    let is_read = event.hook_event_name == "PreToolUse" && event.tool_name == "Read" && is_whole;
    let outline = outline.filter(|_| is_read);
    if !is_edit && outline.is_none() {
        return Ok(None);
    }

    let here = real(event.cwd.as_deref().unwrap_or(Utf8Path::new(".")));
    let file = event.tool_input["file_path"].as_str().map(|path| real(&here.join(path)));
    options.workspace =
        options.workspace.or_else(|| Some(project_root(file.as_deref().unwrap_or(&here), &here)));
    // Never dropped: the process ends next, which frees a loaded graph faster.
    let cfdb = &*Box::leak(Box::new(Cfdb::open(options)?));
    let Ok(file) = file.as_deref().unwrap_or(cfdb.workspace()).strip_prefix(cfdb.workspace()) else {
        return Ok(None);
    };

    if let Some(lines) = outline {
        return Ok(cfdb.outline_if_long(file.as_str(), lines)?.map(|outline| {
            let reason = format!("{file} is long, so here is its outline. Read what you need with offset and limit.\n{outline}");
            json!({ "hookSpecificOutput": {
                "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason,
            } })
        }));
    }
    let found = cfdb.after_edit(file.as_str())?;
    let mut reply = serde_json::Map::new();
    if !found.problems.is_empty() {
        reply.insert("decision".to_owned(), "block".into());
        reply.insert("reason".to_owned(), format!("cfdb, since the last commit:\n{}", found.problems).into());
    }
    if !found.advice.is_empty() {
        let context = json!({ "hookEventName": "PostToolUse", "additionalContext": found.advice });
        reply.insert("hookSpecificOutput".to_owned(), context);
    }
    Ok((!reply.is_empty()).then(|| reply.into()))
}

/// The agent may stand in any folder, so the root is the nearest above the file that has cfdb's settings.
fn project_root(file: &Utf8Path, here: &Utf8Path) -> Utf8PathBuf {
    let is_top = |folder: &Utf8Path| folder.join(".git").exists();
    let depth = file.ancestors().position(is_top).map_or(usize::MAX, |depth| depth + 1);
    // The examples of rules have settings of their own.
    let mut folders =
        file.ancestors().take(depth).filter(|folder| !folder.iter().any(|part| part == ".cfdb"));
    let has_settings = |folder: &&Utf8Path| {
        ["config.toml", "rules", "predicates"].iter().any(|it| folder.join(".cfdb").join(it).exists())
    };
    let named =
        std::env::var("CLAUDE_PROJECT_DIR").ok().filter(|folder| !folder.is_empty()).map(Utf8PathBuf::from);
    let top = here.ancestors().find(|folder| is_top(folder)).unwrap_or(here);
    folders.find(has_settings).map(Utf8Path::to_owned).or(named).unwrap_or_else(|| top.to_owned())
}

/// A path without links, as the workspace's root is, though its last part need not exist.
fn real(path: &Utf8Path) -> Utf8PathBuf {
    let in_folder = || Some(path.parent()?.canonicalize_utf8().ok()?.join(path.file_name()?));
    path.canonicalize_utf8().ok().or_else(in_folder).unwrap_or_else(|| path.to_owned())
}
