//! Expands `macro_rules!` macros, working straight on the tokens of their definitions.

mod diesel;
mod futures;
mod matcher;
mod paste;
mod template;
mod transcribe;

use crate::syntax::lexer::synthesize;
use crate::syntax::{Name, Place, Token, Tokens, attrs, split};

/// How many expansions may nest. rustc's default is 128.
pub(crate) const MAX_DEPTH: usize = 256;
/// How many tokens one invocation may produce, with all that it invokes in turn.
pub(crate) const BUDGET: usize = 1_000_000;

const ASYNC_CRATES: [&str; 2] = ["tokio", "futures_util"];
pub(crate) const DIESEL_CRATES: [&str; 2] = ["diesel", "diesel_derives"];

/// What the tokens that come from the macro's own body are marked with.
pub(crate) struct Stamp {
    pub expansion: u32,
    /// The key of the unit that `$crate` stands for.
    pub unit: Name,
    /// The invocation's place, which the tokens of a dependency's macro take.
    pub site: Place,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Failure {
    NoRuleMatches,
    /// The rule that matches cannot be transcribed.
    Malformed,
    TooLarge,
}

/// The output of the first rule that matches, and that rule's number. The output is paid from `budget`.
pub(crate) fn expand(
    rules: &[Token],
    input: &[Token],
    stamp: &Stamp,
    budget: &mut usize,
) -> Result<(Vec<Token>, usize), Failure> {
    for (number, (pattern, body)) in arms(rules).enumerate() {
        if let Some(bindings) = matcher::bind(pattern, input) {
            let output = transcribe::transcribe(body, Some(&bindings), stamp, *budget);
            // An expansion to nothing must cost something too, or a macro could branch for ever.
            *budget = budget.saturating_sub(output.as_ref().map_or(0, Vec::len) + 16);
            *budget *= usize::from(!matches!(output, Err(Failure::TooLarge)));
            return Ok((output?, number));
        }
    }
    Err(Failure::NoRuleMatches)
}

/// Each rule's body with placeholders for its variables, to be searched where nothing invokes it.
pub(crate) fn sketches(rules: &[Token], stamp: &Stamp) -> Vec<Vec<Token>> {
    arms(rules)
        .map(|(_, body)| transcribe::transcribe(body, None, stamp, BUDGET).unwrap_or_default())
        .collect()
}

/// The output of a well-known macro of the crate `home`.
///
/// Statics come without the machinery that the real rules wrap them in.
pub(crate) fn well_known(home: &str, name: &str, input: &[Token]) -> Option<Vec<Token>> {
    let (before, after) = match name {
        "paste" => return paste::expand(input),
        "item" | "expr" if matches!(home, "paste" | "pastey") => return paste::expand(input),
        "select" | "select_biased" if ASYNC_CRATES.contains(&home) => return futures::select(input),
        "join" | "try_join" if ASYNC_CRATES.contains(&home) => {
            return futures::join(input, name == "try_join");
        }
        "table" | "table_proc" | "view" if DIESEL_CRATES.contains(&home) => return diesel::table(input),
        "define_sql_function" | "sql_function" | "sql_function_proc" if DIESEL_CRATES.contains(&home) => {
            return diesel::function(input);
        }
        "thread_local" => ("::std::thread::LocalKey<", ">"),
        "lazy_static" => ("::std::sync::LazyLock<", ">"),
        _ => return None,
    };
    let (mut output, mut at) = (Vec::new(), 0);
    while at < input.len() {
        let keyword = split::visibility_end(input, attrs::outer_end(input, at));
        let name = keyword + 1 + usize::from(input.word(keyword + 1) == "ref");
        let equals = split::type_end(input, name + 2).filter(|_| input.word(keyword) == "static")?;
        let end = input.trees(equals).find(|&at| input.word(at) == ";").unwrap_or(input.len());
        let glue = |code| synthesize(code, Place { is_foreign: true, ..input[name].place });
        let pieces = [
            &input[at..=keyword],
            &input[name..name + 2],
            &glue(before),
            &input[name + 2..equals],
            &glue(after),
        ];
        output.extend(pieces.into_iter().chain([&input[equals..end], &glue(";")]).flatten().cloned());
        at = end + 1;
    }
    Some(output)
}

fn arms(rules: &[Token]) -> impl Iterator<Item = (&[Token], &[Token])> {
    let arrows = rules.trees(0).filter(|&at| rules[at].is_open() && rules.is_fat_arrow(rules.after(at)));
    arrows.map(|at| (rules.inside(at), rules.inside(rules.after(at) + 2)))
}

/// What follows the group of a `$(…)`.
struct Repetition<'a> {
    separator: &'a [Token],
    operator: &'a str,
    end: usize,
}

impl<'a> Repetition<'a> {
    fn at(tokens: &'a [Token], dollar: usize) -> Option<Self> {
        if tokens.word(dollar) != "$" || tokens.word(dollar + 1) != "(" {
            return None;
        }
        let is_operator = |at: usize| matches!(tokens.word(at), "*" | "+" | "?");
        let start = tokens.after(dollar + 1);
        let operator = if is_operator(start) { start } else { start + tokens.operator_len(start) };
        is_operator(operator).then(|| Self {
            separator: &tokens[start..operator],
            operator: tokens.word(operator),
            end: operator + 1,
        })
    }
}
