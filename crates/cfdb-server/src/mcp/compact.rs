//! Replies for a reader whose context is dear: the library's, without what is empty or said twice.

use cfdb::{Error, Warning};
use serde_json::{Value, json};

/// About 8,000 tokens.
const LARGEST_REPLY: usize = 24_000;

/// Of warnings in one list, and of refreshed files.
const LISTED: usize = 10;

/// Of an error's message, and of its hint.
const LONGEST_TEXT: usize = 2_000;

/// Takes the reply of `query`, `run` or `check`.
pub(super) fn reply(mut reply: Value, refreshed: &[String]) -> Value {
    for rule in reply.get_mut("rules").and_then(Value::as_array_mut).into_iter().flatten() {
        mark_cuts(rule);
        let is_clean = rule["verdict"] == "pass" && rule["total"] == 0;
        let is_kept = |name: &str, value: &Value| match name {
            "id" | "verdict" => true,
            "findings" | "diagnostics" | "columns" | "file" => false,
            "summary" | "help" | "severity" if is_clean => false,
            _ => ![json!(0), json!(false), json!(""), json!([])].contains(value),
        };
        rule.as_object_mut().into_iter().for_each(|rule| rule.retain(|name, value| is_kept(name, value)));
    }
    mark_cuts(&mut reply);
    reply.as_object_mut().into_iter().for_each(|reply| reply.retain(|name, _| name != "diagnostics"));
    if !refreshed.is_empty() {
        let more = (refreshed.len() > LISTED).then(|| format!("and {} more", refreshed.len() - LISTED));
        reply["meta"]["refreshed"] = refreshed.iter().take(LISTED).cloned().chain(more).collect();
    }
    reply
}

/// A lower limit on rows, if a reply of this many bytes is too long and has rows to lose.
pub(super) fn rows_that_fit(reply: &Value, bytes: usize) -> Option<usize> {
    let tables = reply["rules"].as_array().into_iter().flatten().chain([reply]);
    let rows = tables.filter_map(|table| table["rows"].as_array()).map(Vec::len).max()?;
    // A tenth is left spare, as rows differ in length.
    (bytes > LARGEST_REPLY && rows > 0).then(|| rows * (LARGEST_REPLY / 10 * 9) / bytes)
}

pub(super) fn error(mut error: Error) -> String {
    // The message already names the place, and the caller has the query.
    error.place = None;
    for text in [&mut error.message, &mut error.hint] {
        if text.len() > LONGEST_TEXT {
            text.replace_range(text.floor_char_boundary(LONGEST_TEXT).., "…");
        }
    }
    json!({ "error": error }).to_string()
}

/// Shortens a long list of warnings, and puts one first that says if rows are missing.
fn mark_cuts(table: &mut Value) {
    let (shown, total) = (table["rows"].as_array().map_or(0, Vec::len), table["total"].clone());
    let next = table["offset"].as_u64().unwrap_or(0) + shown as u64;
    let is_truncated = table["truncated"] == true;
    let Some(warnings) = table["warnings"].as_array_mut() else { return };
    if warnings.len() > LISTED {
        let more = warnings.drain(LISTED..).count();
        warnings.push(json!(Warning::new("more_warnings", format!("{more} more are not shown"))));
    }
    if is_truncated {
        let message = format!("only {shown} of {total} rows are shown; offset={next} gives more");
        warnings.insert(0, json!(Warning::new("truncated", message)));
    }
}
