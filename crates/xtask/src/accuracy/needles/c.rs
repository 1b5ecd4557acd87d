//! What to ban in C and C++, the ways to spell a call of it, and where one may stand.

use cfdb_extract::accounting::Syntax;
use fastrand::Rng;

use super::{Ban, Source};

/// Functions of POSIX that no file spells. Each spelling is both C and C++.
pub(super) fn bans(files: &[Source]) -> Vec<Ban> {
    let is_unspelt = |end: &&str| !files.iter().any(|(_, text)| text.contains(&format!("get{end}")));
    let ban = |end| Ban {
        qnames: vec![format!("get{end}")],
        spellings: vec![
            format!("get{end}();"),
            format!("(get{end})();"),
            format!("(*get{end})();"),
            format!("{{ void *needle[] = {{ (void *)&get{end} }}; }}"),
            format!("if (get{end}()) {{}}"),
            format!("\n#define NEEDLE get{end}\nNEEDLE();"),
            format!("\n#define NEEDLE(end) get##end()\nNEEDLE({end});"),
            format!("\n#define NEEDLE(f, ...) f(__VA_ARGS__)\nNEEDLE(get{end});"),
            format!("\n#ifdef NEEDLE_PLATFORM\nget{end}();\n#endif\n"),
            format!(
                "\n#if NEEDLE_LEVEL > 2\n#define NEEDLE() get{end}()\n#else\n#define NEEDLE() 0\n#endif\nNEEDLE();"
            ),
            format!("UNKNOWN_NEEDLE(get{end}());"),
        ],
    };
    ["pgrp", "egid", "hostid", "ppid"].into_iter().filter(is_unspelt).map(ban).collect()
}

/// Puts a statement before a `return` that no macro has as its argument, or else in a function at the end.
pub(super) fn plant(_: &str, text: &str, statement: &str, random: &mut Rng) -> (String, usize) {
    let tokens = Syntax::C.tokens(text);
    let is_place = |&at: &usize| {
        let mut around = std::iter::successors(tokens.all[at].parent, |&open| tokens.all[open].parent);
        tokens.text(at) == "return"
            && matches!(tokens.before(at, 1), ";" | "{" | "}")
            && around.all(|open| tokens.text(open) == "{")
    };
    match random.choice(Vec::from_iter((0..tokens.all.len()).filter(is_place))).map(|at| &tokens.all[at]) {
        Some(token) => ([&text[..token.offset], statement, " ", &text[token.offset..]].concat(), token.line),
        None => {
            (format!("{text}\nstatic void planted(void) {{ {statement} }}\n"), text.matches('\n').count() + 2)
        }
    }
}
