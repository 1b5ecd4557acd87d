//! The warnings that a connection has had.

use std::collections::BTreeSet;

use serde_json::Value;

/// Each by its [`identity`].
#[derive(Clone, Default)]
pub(super) struct Told(BTreeSet<String>);

impl Told {
    /// Takes the warnings that were told out of a reply, and gives their codes, which still qualify the answer.
    pub fn take_repeats(&self, reply: &mut Value) -> BTreeSet<String> {
        let (mut codes, mut seen) = (BTreeSet::new(), BTreeSet::new());
        let mut sift = |part: &mut Value| {
            let Some(warnings) = part.get_mut("warnings").and_then(Value::as_array_mut) else { return };
            warnings.retain(|warning| {
                let (text, code) = (identity(warning), warning["code"].as_str().unwrap_or_default());
                // These are a part of the answer, and not about it.
                let is_told = self.0.contains(&text) && !matches!(code, "doubtful" | "broken_rule");
                codes.extend(is_told.then(|| code.to_owned()));
                !is_told && seen.insert(text)
            });
        };
        reply.get_mut("rules").and_then(Value::as_array_mut).into_iter().flatten().for_each(&mut sift);
        sift(reply);
        codes
    }

    /// Notes the warnings of a reply that is sent.
    pub fn note(&mut self, reply: &Value) {
        let parts = reply["rules"].as_array().into_iter().flatten().chain([reply]);
        self.0.extend(parts.filter_map(|part| part["warnings"].as_array()).flatten().map(identity));
    }
}

/// Generated code could use nearly any symbol, so its warning is the same whichever that is.
fn identity(warning: &Value) -> String {
    if warning["code"] == "generated_code" { &warning["code"] } else { warning }.to_string()
}
