//! The replies that are asked for as text.

use cfdb::{CheckReply, QueryReply, ReplyFormat, Result};
use serde_json::Value;

use crate::job::Call;
use crate::worker::garbled;

impl Call {
    pub fn wants_text(&mut self) -> bool {
        self.ask_mut().is_some_and(|ask| ask.format != ReplyFormat::Json)
    }
}

/// Takes the library's reply to a call that [wants text](Call::wants_text).
pub(crate) fn render(call: &Call, reply: Value) -> Result<String> {
    if let Call::Check(_) = call {
        return Ok(serde_json::from_value::<CheckReply>(reply).map_err(garbled)?.compact());
    }
    let reply: QueryReply = serde_json::from_value(reply).map_err(garbled)?;
    let Some(patch) = &reply.patch else { return Ok(reply.compact()) };
    // `git apply` skips what stands before the first file.
    let warnings =
        reply.warnings.iter().map(|it| format!("warning[{}]: {}\n", it.code, it.message.replace('\n', " ")));
    Ok(warnings.collect::<String>() + patch)
}
