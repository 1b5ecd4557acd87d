//! What to ban, and the ways to spell a call of it.

use fastrand::Rng;

use super::Source;

pub(super) struct Ban {
    pub qnames: Vec<String>,
    /// Statements, each of which calls one of them.
    pub spellings: Vec<String>,
}

/// The bans to try on Rust, until one finds nothing.
pub(super) fn rust() -> Vec<Ban> {
    let ban = |(module, name)| Ban {
        qnames: vec![format!("std::{module}::{name}")],
        spellings: vec![
            format!("std::{module}::{name}();"),
            format!("::std::{module}::{name}();"),
            format!("{{ use std::{module}::{name} as needle; needle(); }}"),
            format!("{{ use std::{module} as needle; needle::{name}(); }}"),
            format!("{{ use std::{module}::*; {name}(); }}"),
            format!("{{ let needle = std::{module}::{name}; needle(); }}"),
            format!("let _ = || async {{ std::{module}::{name}() }};"),
            format!("let _ = format!(\"{{:?}}\", std::{module}::{name}());"),
            format!("{{ macro_rules! needle {{ () => {{ std::{module}::{name}() }} }} needle!(); }}"),
        ],
    };
    [("process", "abort"), ("thread", "park"), ("hint", "spin_loop"), ("env", "vars_os")].map(ban).into()
}

/// The bans to try on scripts: a standard global and a function of Node's that no file spells.
pub(super) fn scripts(files: &[Source]) -> Vec<Ban> {
    let is_unspelt = |name: &&str| !files.iter().any(|(_, text)| text.contains(name));
    let globals =
        ["queueMicrotask", "structuredClone", "isFinite", "btoa", "unescape"].into_iter().filter(is_unspelt);
    let functions = ["loadavg", "freemem", "endianness", "getPriority"].into_iter().filter(is_unspelt);
    let ban = |(global, function)| Ban {
        qnames: vec![format!("globalThis:{global}"), format!("os:{function}")],
        spellings: vec![
            format!("{global}(0);"),
            format!("{global}?.(0);"),
            format!("{global}.call(null, 0);"),
            format!("globalThis.{global}(0);"),
            format!("globalThis['{global}'](0);"),
            format!("window.{global}(0);"),
            format!("self.{global}(0);"),
            format!("void `${{{global}(0)}}`;"),
            format!("{{ const {{ {global}: needle }} = globalThis; needle(0); }}"),
            format!("{{ const needle = {global}; needle(0); }}"),
            format!("require('node:os').{function}();"),
            format!("{{ const {{ {function}: needle }} = require('os'); needle(); }}"),
            format!("import('node:os').then((needle) => needle.{function}());"),
            format!("void (async () => (await import('os')).{function}())();"),
        ],
    };
    globals.zip(functions).map(ban).collect()
}

impl Ban {
    pub fn rule(&self) -> String {
        format!(
            "MATCH (site:CallSite)-[:CALLS]->(callee:Item) WHERE callee.qname IN ['{}']\n\
             RETURN callee.qname AS callee, site.file AS file, site.line AS line, site.col AS col\n",
            self.qnames.join("', '")
        )
    }

    /// A call that means the same wherever it stands in a text, which may have a `self` of its own.
    pub fn spelling(&self, text: &str, random: &mut Rng) -> &str {
        let may_be_shadowed =
            |call: &str| ["self", "window"].iter().any(|name| call.starts_with(name) && text.contains(name));
        let fitting: Vec<&String> = self.spellings.iter().filter(|call| !may_be_shadowed(call)).collect();
        fitting[random.usize(..fitting.len())]
    }
}
