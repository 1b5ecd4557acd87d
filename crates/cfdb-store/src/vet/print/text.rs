//! Strings, regexes, and conversions to and from text.

use super::Printer;
use super::expr::unless;
use super::nulls::call_text;
use super::typed::type_name;
use crate::engine::{EMPTY_SEPARATOR, TOO_LARGE, quote};
use crate::vet::syntax::Expr;
use crate::vet::types::Ty;
use crate::vet::{limits, regex};

/// More characters than any string has.
const ALL: &str = "2147483647";

/// The most characters that `repeat` makes of a long string.
const LONGEST_REPEAT: i64 = 64 * limits::GENERATED;

/// The engine's parser is slow, so a longer float is named by a function over a list, and not repeated.
const LONGEST_REPEATED: usize = 40;

const DECIMAL: &str = r"\s*-?\d+(\.\d*)?\s*";
const NUMBER: &str = r"\s*-?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*";

impl<'a> Printer<'a> {
    /// A value as one of any other type.
    pub(super) fn converted(&mut self, expr: &'a Expr, to: &Ty) -> String {
        match (&expr.ty, to) {
            (Ty::Float, Ty::Str) => match self.operand(expr, u8::MAX) {
                short if short.len() <= LONGEST_REPEATED => float_text(&short),
                long => format!(
                    "list_min({})",
                    self.each(&format!("CAST([{long}] AS DOUBLE[])"), &Ty::Float, float_text)
                ),
            },
            (Ty::List(element), _) if **element == Ty::Float && [Ty::Str, Ty::Str.list()].contains(to) => {
                let list = self.expr(expr);
                let texts = self.each(&list, element, float_text);
                format!("CAST({texts} AS {})", type_name(to).unwrap_or_default())
            }
            (Ty::Int, Ty::Bool) => format!("({} <> 0)", self.operand(expr, u8::MAX)),
            (Ty::Str, Ty::Float) if self.is_in_case => {
                format!("CAST({} AS DOUBLE)", self.number_text(expr, NUMBER))
            }
            (from, _) if from.is_scalar() && from != to || !from.fits(to) => {
                format!("CAST({} AS {})", self.expr(expr), type_name(to).unwrap_or_default())
            }
            _ => self.typed(expr, to),
        }
    }

    /// `toInteger`, which drops a fraction where the engine's cast rounds it.
    pub(super) fn truncated(&mut self, expr: &'a Expr) -> String {
        match expr.ty {
            Ty::Float => format!("CAST({0} - {0} % 1.0 AS INT64)", self.operand(expr, u8::MAX)),
            Ty::Bool => format!("CASE WHEN {0} THEN 1 WHEN NOT {0} THEN 0 END", self.operand(expr, u8::MAX)),
            Ty::Str => {
                // The fraction is cut from the text, since a float cannot hold every whole number.
                let text = self.number_text(expr, DECIMAL);
                let digits = format!(
                    "regexp_replace(coalesce({text}), {}, {})",
                    quote(r"^(\s*-?\d+)\.\d*\s*$"),
                    quote(r"\1")
                );
                format!("CAST({digits} AS INT64)")
            }
            _ => self.converted(expr, &Ty::Int),
        }
    }

    /// `concat`, `concat_ws` and `list_to_string`, which all leave out NULLs.
    pub(super) fn concatenation(&mut self, name: &str, args: &'a [Expr]) -> String {
        if let ("list_to_string", [separator, list]) = (name, args) {
            let element = if list.ty.element() == Ty::Float { Ty::Str } else { list.ty.element() };
            let separator = self.typed(separator, &Ty::Str);
            return format!("list_to_string({separator}, {})", self.converted(list, &element.list()));
        }
        let texts: Vec<String> = args.iter().map(|arg| self.converted(arg, &Ty::Str)).collect();
        match name {
            // After a NULL, the engine's own form drops a separator.
            "concat_ws" => {
                format!("list_to_string({}, CAST([{}] AS STRING[]))", texts[0], texts[1..].join(", "))
            }
            _ => format!("concat({})", texts.join(", ")),
        }
    }

    /// A regex as the engine must get it.
    pub(super) fn regex(&mut self, pattern: &'a Expr) -> String {
        if let Some(literal) = pattern.as_str() {
            return quote(&regex::for_engine(literal));
        }
        let escaped = format!(
            "replace(coalesce({}), {}, {})",
            self.typed(pattern, &Ty::Str),
            quote(r"\\"),
            quote(r"\x5c")
        );
        // An invalid pattern would just match nothing, but extracting with it fails.
        format!("constant_or_null({escaped}, size(regexp_extract_all('', {escaped})))")
    }

    /// A string to be read as a number. The engine works out an arm of a `CASE` even for the rows that the
    /// arm guards against, so there any other string is NULL.
    fn number_text(&mut self, expr: &'a Expr, pattern: &str) -> String {
        let text = self.operand(expr, u8::MAX);
        if self.is_in_case {
            format!("(CASE WHEN {text} =~ {} THEN {text} END)", quote(pattern))
        } else {
            text
        }
    }
}

/// A call on strings that the engine gets wrong, in terms of what it gets right.
pub(super) fn mended(name: &str, args: &[(&str, bool)], call: &Expr) -> Option<String> {
    let most = limits::GENERATED;
    Some(match (name, &Vec::from_iter(args.iter().map(|arg| arg.0))[..]) {
        // The engine crashes on a negative length, and mistakes bytes for characters.
        ("substring", [text, from, length @ ..]) => {
            let rest = match from.parse::<i64>() {
                Ok(1) => (*text).to_owned(),
                Ok(from) => format!("right({text}, {})", 1 - from),
                _ => format!(
                    "right({text}, CASE WHEN {from} > 1 THEN 1 - {from} WHEN {from} = 1 THEN {ALL} WHEN {from} < 1 THEN 0 END)"
                ),
            };
            length.first().map_or(rest.clone(), |length| format!("left({rest}, {})", not_negative(length)))
        }
        ("repeat", [text, count]) => {
            let is_over = format!("{count} > {most} OR size({text}) * {count} > {LONGEST_REPEAT}");
            format!("repeat({text}, {})", unless(&not_negative(count), &is_over, TOO_LARGE))
        }
        ("lpad" | "rpad", [_, width, _]) if call.args[1].as_int().is_none() => {
            let width = unless(width, &format!("{width} > {most}"), TOO_LARGE);
            call_text(name, &[args[0], (&width, args[1].1), args[2]])
        }
        // The engine changes the first letter in place, even to one of another length.
        ("initcap", [text]) => {
            format!("constant_or_null(upper(left({text}, 1)) + lower(right({text}, -1)), {text})")
        }
        // The engine garbles a long string that becomes a short one.
        ("trim" | "ltrim" | "rtrim", [_]) => {
            let space = match name {
                "ltrim" => "'^[[:space:]]+'",
                "rtrim" => "'[[:space:]]+$'",
                _ => "'^[[:space:]]+|[[:space:]]+$'",
            };
            call_text("regexp_replace", &[args[0], (space, false), ("''", false), ("'g'", false)])
        }
        // Where nothing matches, the engine leaves an earlier row's result.
        ("regexp_extract", _) => {
            format!("list_extract(list_append({}, ''), 1)", call_text("regexp_extract_all", args))
        }
        // At an empty match, the engine drops a byte.
        ("regexp_split_to_array", [text, pattern]) => {
            let is_empty = format!("list_contains(regexp_extract_all({text}, {pattern}), '')");
            format!("{name}({}, {pattern})", unless(text, &is_empty, EMPTY_SEPARATOR))
        }
        // With an empty separator, the engine parts the bytes of a character.
        ("string_split" | "split_part", [text, separator, part @ ..])
            if call.args[1].as_str().is_none_or(str::is_empty) =>
        {
            let parts = format!(
                "CASE WHEN {separator} = '' THEN regexp_extract_all({text}, '(?s).') \
                 ELSE string_split({text}, CASE WHEN {separator} <> '' THEN {separator} END) END"
            );
            let Some(at) = part.first() else { return Some(parts) };
            let at = not_negative(at);
            let part = call_text(
                "list_slice",
                &[(&parts, args[0].1 || args[1].1), (&at, args[2].1), (&at, args[2].1)],
            );
            format!("list_to_string('', {part})")
        }
        _ => return None,
    })
}

/// The characters from one position to another. The engine's own form counts back in bytes.
pub(super) fn slice(text: &str, from: &str, to: &str) -> String {
    let head = match to.parse::<i64>() {
        Ok(to) => to.to_string(),
        _ => format!("CASE WHEN {to} = -1 THEN {ALL} WHEN {to} < 0 THEN {to} + 1 ELSE {to} END"),
    };
    let head = format!("left({text}, {head})");
    let skipped = match from.parse::<i64>() {
        Ok(0 | 1) => return head,
        Ok(from) => return format!("right({head}, {})", 1 - from),
        _ => format!("(CASE WHEN {from} < 0 THEN size({text}) + {from} ELSE {from} - 1 END)"),
    };
    format!("right({head}, CASE WHEN {skipped} > 0 THEN - {skipped} WHEN {skipped} <= 0 THEN {ALL} END)")
}

fn not_negative(number: &str) -> String {
    match number.parse::<u64>() {
        Ok(_) => number.to_owned(),
        _ => format!("CASE WHEN {number} < 0 THEN 0 ELSE {number} END"),
    }
}

/// A float with up to 15 significant digits. The engine writes six decimals, whatever the number.
fn float_text(number: &str) -> String {
    let decimals = format!("list_min([300.0, list_max([1.0, 14.0 - floor(log10(abs({number})))])])");
    let decimals = format!("CAST({decimals} AS INT64)");
    // The digits as a whole number, after enough zeros, and before the engine's `.000000`.
    let digits = format!("CAST(round(abs({number}) * pow(10.0, {decimals}), 0) AS STRING)");
    let digits = format!("right(concat(repeat('0', 310), {digits}), 310)");
    let parts = [
        format!("CASE WHEN {number} < 0.0 THEN '-' ELSE '' END"),
        format!("left({digits}, 303 - {decimals})"),
        "'.'".to_owned(),
        format!("right(left({digits}, 303), {decimals})"),
    ];
    let text = format!(
        "CASE WHEN abs({number}) < 1e14 THEN concat({}) ELSE CAST({number} AS STRING) END",
        parts.join(", ")
    );
    format!("regexp_replace(coalesce({text}), {}, {})", quote(r"^(-?)0*(\d+\.\d+?)0*$"), quote(r"\1\2"))
}
