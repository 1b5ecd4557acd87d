//! What to ban in C#, the ways to spell a call of it, and where one may stand.

use cfdb_extract::accounting::{Syntax, Token};
use fastrand::Rng;

use super::{Ban, Source};

/// A static and an instance method of the base library that no file spells.
pub(super) fn bans(files: &[Source]) -> Vec<Ban> {
    let is_unspelt = |name: &&str| !files.iter().any(|(_, text)| text.contains(name));
    let ban = |(function, method)| {
        let (gc, process) = ("global::System.GC", "global::System.Diagnostics.Process");
        Ban {
            qnames: vec![format!("System.GC.{function}"), format!("System.Diagnostics.Process.{method}")],
            spellings: vec![
                format!("{gc}.{function}();"),
                format!("Needle.{function}();"),
                format!("{function}();"),
                format!("{{ global::System.Action needle = {gc}.{function}; needle(); }}"),
                format!("{{ void Local() => Needle.{function}(); }}"),
                format!("new {process}().{method}();"),
                format!("{{ var needle = {process}.GetCurrentProcess(); needle?.{method}(); }}"),
                format!("foreach (var needle in {process}.GetProcesses()) needle.{method}();"),
                format!(
                    "global::System.Array.ForEach({process}.GetProcesses(), needle => needle.{method}());"
                ),
                format!("if (new object() is {process} {{ Id: > 0 }} needle) needle.{method}();"),
                format!("\n#if NEEDLE\n#else\n{gc}.{function}();\n#endif\n"),
            ],
        }
    };
    let functions = ["WaitForPendingFinalizers", "CancelFullGCNotification", "EndNoGCRegion"]
        .into_iter()
        .filter(is_unspelt);
    functions
        .zip(["BeginErrorReadLine", "CancelOutputRead"].into_iter().filter(is_unspelt))
        .map(ban)
        .collect()
}

/// Puts a statement before a `return`, or else in a class at the end. Two directives go first.
pub(super) fn plant(_: &str, text: &str, statement: &str, random: &mut Rng) -> (String, usize) {
    let tokens = Syntax::CSharp.tokens(text);
    let is_statement = |&(at, token): &(usize, &Token<'_>)| {
        token.text == "return" && matches!(tokens.before(at, 1), ";" | "{" | "}")
    };
    let (mut planted, line) =
        match random.choice(Vec::from_iter(tokens.all.iter().enumerate().filter(is_statement))) {
            Some((_, token)) => {
                ([&text[..token.offset], statement, " ", &text[token.offset..]].concat(), token.line)
            }
            None => (
                format!("{text}\nfile class Planted {{ void Run() {{ {statement} }} }}\n"),
                text.matches('\n').count() + 2,
            ),
        };
    planted.insert_str(
        text.len() - text.trim_start_matches('\u{feff}').len(),
        "using Needle = System.GC; using static System.GC;\n",
    );
    (planted, line + 1)
}
