//! What to ban in Go, the ways to spell a call of it, and where one may stand.

use cfdb_extract::accounting::Syntax;
use fastrand::Rng;

use super::{Ban, Source};

/// Functions and methods of the standard library that no file spells. The package is imported as `needle`.
pub(super) fn bans(files: &[Source]) -> Vec<Ban> {
    let is_unspelt = |name: &&str| !files.iter().any(|(_, text)| text.contains(name));
    let ban = |(function, method)| Ban {
        qnames: vec![format!("os.{function}"), format!("os.ProcessState.{method}")],
        spellings: vec![
            format!("needle.{function}()"),
            format!("(needle.{function})()"),
            format!("go needle.{function}()"),
            format!("defer func() {{ needle.{function}() }}()"),
            format!("{{ call := needle.{function}; call() }}"),
            format!("_ = []any{{needle.{function}}}"),
            format!("(&needle.ProcessState{{}}).{method}()"),
            format!("(*needle.ProcessState).{method}(nil)"),
            format!("struct{{ *needle.ProcessState }}{{}}.{method}()"),
            format!(
                "{{ process, _ := needle.FindProcess(1); state, _ := process.Wait(); _ = state.{method} }}"
            ),
            format!("for _, state := range map[int]*needle.ProcessState{{}} {{ state.{method}() }}"),
        ],
    };
    let functions = ["Getegid", "Getgroups", "Getpagesize", "Clearenv"].into_iter().filter(is_unspelt);
    functions.zip(["SysUsage", "SystemTime", "UserTime"].into_iter().filter(is_unspelt)).map(ban).collect()
}

/// Puts a statement before a `return`, or else in a function at the end. The import joins the package's line.
pub(super) fn plant(_: &str, text: &str, statement: &str, random: &mut Rng) -> (String, usize) {
    let tokens = Syntax::Go.tokens(text);
    let (mut planted, line) = match random
        .choice(Vec::from_iter(tokens.all.iter().filter(|token| token.text == "return")))
    {
        Some(token) => ([&text[..token.offset], statement, "; ", &text[token.offset..]].concat(), token.line),
        None => (format!("{text}\nfunc _() {{ {statement} }}\n"), text.matches('\n').count() + 2),
    };
    planted.insert_str(
        tokens.all.get(1).map_or(0, |name| name.offset + name.text.len()),
        "; import needle \"os\"",
    );
    (planted, line)
}
