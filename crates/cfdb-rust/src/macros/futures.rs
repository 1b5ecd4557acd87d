//! `select!`, `join!` and `try_join!`, as plain code with the same names and types.

use super::template::fill;
use crate::syntax::{Token, Tokens, split};

/// Each `pattern = future, if condition => handler` becomes a `match` on what the future gives.
pub(super) fn select(input: &[Token]) -> Option<Vec<Token>> {
    let (place, mut arms, mut at) = (input.first()?.place, Vec::new(), after_bias(input));
    while at < input.len() {
        let arrow = input.trees(at).find(|&at| input.is_fat_arrow(at))?;
        let is_block =
            input.word(arrow + 2) == "{" && !matches!(input.word(input.after(arrow + 2)), "." | "?");
        let end = if is_block { input.after(arrow + 2) } else { split::expression_end(input, arrow + 2)? };
        let (head, handler) = (&input[at..arrow], input.get(arrow + 2..end)?);
        arms.extend(match head.trees(0).find(|&at| head.word(at) == "=" && !is_in_range(head, at)) {
            Some(equals) => {
                let comma = split::expression_end(head, equals + 1)?;
                let pieces = [
                    &head[..equals],
                    &head[equals + 1..comma],
                    head.get(comma + 1..).unwrap_or_default(),
                    handler,
                ];
                fill("_ $c => match ($b).await { $a => $d },", &pieces, place)
            }
            // `else`, `complete` or `default`.
            None if head.len() == 1 => fill("_ => $a,", &[handler], place),
            None => return None,
        });
        at = end + usize::from(input.word(end) == ",");
    }
    Some(fill("match () { $a }", &[&arms], place))
}

pub(super) fn join(input: &[Token], can_fail: bool) -> Option<Vec<Token>> {
    let (place, mut awaited, mut count, mut at) = (input.first()?.place, Vec::new(), 0, after_bias(input));
    while at < input.len() {
        let end =
            split::expression_end(input, at).filter(|&end| end == input.len() || input.word(end) == ",")?;
        awaited.extend(fill("($a).await,", &[&input[at..end]], place));
        (at, count) = (end + 1, count + 1);
    }
    let each = |wrap: &str| String::from_iter((0..count).map(|at| format!("{wrap}(__joined{at}),")));
    let (ok, error) = ("::core::result::Result::Ok", "::core::result::Result::Err");
    let code = match can_fail {
        true => format!(
            "match ($a) {{ ({}) => {ok}(({})), ({error}(__error), ..) => {error}(__error) }}",
            each(ok),
            each("")
        ),
        false => "($a)".to_owned(),
    };
    Some(fill(&code, &[&awaited], place))
}

fn after_bias(input: &[Token]) -> usize {
    if input.word(0) == "biased" && input.word(1) == ";" { 2 } else { 0 }
}

/// Whether the `=` at `at` is that of `..=`.
fn is_in_range(tokens: &[Token], at: usize) -> bool {
    at > 1 && tokens[at - 1].is_joint() && tokens.word(at - 1) == "." && tokens.word(at - 2) == "."
}
