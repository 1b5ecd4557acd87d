//! The places at which a JSONL dump says that it does not know.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use serde_json::Value;

use super::graph::text;

#[derive(Default)]
pub struct Doubts {
    /// The file, the line and the name of each unbound use.
    unbound: BTreeSet<(String, u64, String)>,
    /// The attributes of each gap that blocks.
    gaps: Vec<Value>,
}

impl Doubts {
    pub fn parse(jsonl: &str) -> Result<Self> {
        let mut doubts = Self::default();
        for line in
            jsonl.lines().filter(|line| line.contains("\"unbound\":") || line.contains("\"label\":\"Gap\""))
        {
            let fact: Value = line.parse().with_context(|| format!("not a fact: {line}"))?;
            let props = &fact["props"];
            if fact["label"] == "Gap" && props["is_blocking"] == true {
                doubts.gaps.push(props.clone());
            } else if !text(&props["unbound"]).is_empty() {
                let name = text(&props[if fact["label"] == "CallSite" { "callee_name" } else { "name" }]);
                doubts.unbound.insert((text(&props["file"]), props["line"].as_u64().unwrap_or(0), name));
            }
        }
        Ok(doubts)
    }

    /// Whether a name is an unbound use on a line, or lies in a gap there that could hold it.
    pub fn cover(&self, file: &str, line: u64, name: &str) -> bool {
        let holds = |gap: &Value| {
            let names = gap["names"].as_array().map_or(&[][..], Vec::as_slice);
            gap["file"] == file
                && (gap["line"].as_u64()..=gap["end_line"].as_u64()).contains(&Some(line))
                && (names.is_empty() || names.iter().any(|it| it == name))
        };
        self.unbound.contains(&(file.to_owned(), line, name.to_owned())) || self.gaps.iter().any(holds)
    }
}
