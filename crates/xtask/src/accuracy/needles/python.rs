//! What to ban in Python, the ways to spell a call of it, and where one may stand.

use cfdb_extract::accounting::Syntax;
use fastrand::Rng;

use super::{Ban, Source};

/// Functions of the standard library that no file spells.
pub(super) fn bans(files: &[Source]) -> Vec<Ban> {
    let is_unspelt = |name: &&str| !files.iter().any(|(_, text)| text.contains(name));
    let ban = |name| Ban {
        qnames: vec![format!("os.{name}")],
        spellings: vec![
            format!("import os; os.{name}()"),
            format!("import os.path; os.{name}()"),
            format!("import os as needle; needle.{name}()"),
            format!("from os import {name} as needle; needle()"),
            format!("import os as module; needle = module.{name}; needle()"),
            format!("import os as needle; (lambda: needle.{name}())()"),
            format!("import os as needle; f'{{needle.{name}()}}'"),
            format!("import os as needle; [module.{name}() for module in [needle]]"),
            format!("import os as needle; list(map(needle.{name}, []))"),
            format!("import os as needle; getattr(needle, '{name}')()"),
            format!("__import__('os').{name}()"),
            format!("import importlib; importlib.import_module('os').{name}()"),
        ],
    };
    ["getloadavg", "ctermid", "getpgrp", "getresgid"].into_iter().filter(is_unspelt).map(ban).collect()
}

/// Puts statements before a `return`, a `raise` or an `assert`, or else at the end.
pub(super) fn plant(_: &str, text: &str, statements: &str, random: &mut Rng) -> (String, usize) {
    let tokens = Syntax::Python.tokens(text);
    let places = tokens.all.iter().filter(|token| matches!(token.text, "return" | "raise" | "assert"));
    match random.choice(Vec::from_iter(places)) {
        Some(token) => {
            ([&text[..token.offset], statements, "; ", &text[token.offset..]].concat(), token.line)
        }
        None => (format!("{text}\n{statements}\n"), text.matches('\n').count() + 2),
    }
}
