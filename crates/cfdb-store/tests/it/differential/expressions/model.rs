//! What each function and operator means, on JSON values.

use std::cmp::Ordering;
use std::collections::BTreeMap;
use std::sync::Mutex;

use regex::Regex;
use serde_json::{Value, json};

/// One way to write an expression: its type, its text, and its value.
///
/// In the text, `a/b(` is a function of two names, and `«x»` is an operand: a **b**oolean, an **i**nteger, a
/// **f**loat, a **s**tring, a **r**egex, a list of strings (**w**ords), or a **p**osition, which is an integer
/// that is not the literal 0. Within one form, `t` is one type, `o` is that type if it is a scalar, `n` if it
/// is a number, and `l`, `O` and `N` are lists of those. `I` is a list of integers.
/// The value is `None` where the query may fail.
pub type Form = (char, &'static str, fn(&[Value]) -> Option<Value>);

/// These are NULL if an operand is.
pub const STRICT: &[Form] = &[
    ('b', "(NOT «b»)", |a| of(a[0] == false)),
    ('b', "(«b» XOR «b»)", |a| of(a[0] != a[1])),
    ('b', "(«t» = «t»)", |a| of(order(&a[0], &a[1]).is_eq())),
    ('b', "(«t» <> «t»)", |a| of(order(&a[0], &a[1]).is_ne())),
    ('b', "(«t» < «t»)", |a| of(order(&a[0], &a[1]).is_lt())),
    ('b', "(«t» <= «t»)", |a| of(order(&a[0], &a[1]).is_le())),
    ('b', "(«t» > «t»)", |a| of(order(&a[0], &a[1]).is_gt())),
    ('b', "(«t» >= «t»)", |a| of(order(&a[0], &a[1]).is_ge())),
    ('b', "(«s» STARTS WITH «s»)", |a| of(s(&a[0]).starts_with(s(&a[1])))),
    ('b', "(«s» ENDS WITH «s»)", |a| of(s(&a[0]).ends_with(s(&a[1])))),
    ('b', "(«s» CONTAINS «s»)", |a| of(s(&a[0]).contains(s(&a[1])))),
    ('b', "(«s» =~ «r»)", is_full_match),
    ('b', "starts_with/prefix(«s», «s»)", |a| of(s(&a[0]).starts_with(s(&a[1])))),
    ('b', "ends_with/suffix(«s», «s»)", |a| of(s(&a[0]).ends_with(s(&a[1])))),
    ('b', "contains(«s», «s»)", |a| of(s(&a[0]).contains(s(&a[1])))),
    ('b', "regexp_full_match(«s», «r»)", is_full_match),
    ('b', "regexp_matches(«s», «r»)", |a| of(regex(&a[1]).is_match(s(&a[0])))),
    ('b', "list_contains/list_has/array_contains/array_has(«l», «t»)", |a| of(has(&a[0], &a[1]))),
    ('b', "list_has_all(«l», «l»)", |a| of(known(&a[1]).all(|x| has(&a[0], x)))),
    ('b', "list_has_any(«l», «l»)", |a| of(known(&a[1]).any(|x| has(&a[0], x)))),
    ('b', "isEmpty/isempty(«l»)", |a| of(l(&a[0]).is_empty())),
    ('b', "toBoolean/to_bool(toString(«b»))", |a| Some(a[0].clone())),
    ('b', "toBoolean(«i»)", |a| of(a[0] != 0)),
    // Numbers.
    ('n', "(«n» + «n»)", |a| number(a, i64::checked_add, |x, y| x + y)),
    ('n', "(«n» - «n»)", |a| number(a, i64::checked_sub, |x, y| x - y)),
    ('n', "(«n» * «n»)", |a| number(a, i64::checked_mul, |x, y| x * y)),
    ('n', "(«n» / «n»)", |a| number(a, i64::checked_div, |x, y| x / y)),
    ('n', "(«n» % «n»)", |a| number(a, i64::checked_rem, |x, y| x % y)),
    ('n', "(- «n»)", |a| number(a, |x, _| x.checked_neg(), |x, _| -x)),
    ('n', "abs(«n»)", |a| number(a, |x, _| x.checked_abs(), |x, _| x.abs())),
    ('n', "floor(«n»)", |a| number(a, |x, _| Some(x), |x, _| x.floor())),
    ('n', "ceil/ceiling(«n»)", |a| number(a, |x, _| Some(x), |x, _| x.ceil())),
    ('i', "sign(«n»)", |a| of(f(&a[0]).partial_cmp(&0.0)? as i64)),
    ('f', "(«f» ^ «f»)", |a| float(f(&a[0]).powf(f(&a[1])))),
    ('f', "pow(«f», «f»)", |a| float(f(&a[0]).powf(f(&a[1])))),
    ('f', "sqrt(abs(«n»))", |a| float(f(&a[0]).abs().sqrt())),
    ('f', "round(cbrt(«f»), 6)", |a| float((f(&a[0]).cbrt() * 1e6).round() / 1e6)),
    ('f', "ln(abs(«n») + 1)", |a| float((f(&a[0]).abs() + 1.0).ln())),
    ('f', "log/log10(abs(«n») + 1)", |a| float((f(&a[0]).abs() + 1.0).log10())),
    ('f', "log2(abs(«n») + 1)", |a| float((f(&a[0]).abs() + 1.0).log2())),
    ('f', "sin(«f»)", |a| float(f(&a[0]).sin())),
    ('f', "cos(«f»)", |a| float(f(&a[0]).cos())),
    ('f', "tan(«f»)", |a| float(f(&a[0]).tan())),
    ('f', "asin(«n» % 1)", |a| float((f(&a[0]) % 1.0).asin())),
    ('f', "acos(«n» % 1)", |a| float((f(&a[0]) % 1.0).acos())),
    ('f', "atan(«f»)", |a| float(f(&a[0]).atan())),
    ('f', "atan2(«f», abs(«n»))", |a| float(f(&a[0]).atan2(f(&a[1]).abs()))),
    ('f', "pi()", |_| float(std::f64::consts::PI)),
    ('f', "round(«f»)", |a| float(f(&a[0]).round())),
    ('f', "round(«f», «i»)", |a| {
        float((f(&a[0]) * 10_f64.powf(f(&a[1]))).round() / 10_f64.powf(f(&a[1])))
    }),
    ('i', "bitwise_and(«i», «i»)", |a| of(i(&a[0]) & i(&a[1]))),
    ('i', "bitwise_or(«i», «i»)", |a| of(i(&a[0]) | i(&a[1]))),
    ('i', "bitwise_xor(«i», «i»)", |a| of(i(&a[0]) ^ i(&a[1]))),
    ('i', "bitshift_left(«i», «i»)", |a| of(i(&a[0]).wrapping_shl(i(&a[1]) as u32))),
    ('i', "bitshift_right(«i», «i»)", |a| of(i(&a[0]).wrapping_shr(i(&a[1]) as u32))),
    // Conversions.
    ('i', "toInteger/tointeger(«n»)", |a| whole(f(&a[0]).trunc())),
    ('i', "toInteger(«b»)", |a| of(i64::from(a[0] == true))),
    ('i', "toInteger(toString(«n»))", |a| whole(text(&a[0])?.parse::<f64>().ok()?.trunc())),
    ('i', "to_int64(«n»)", |a| whole(f(&a[0]).round_ties_even())),
    ('i', "CAST(«n» AS INT32)", |a| whole(f(&a[0]).round_ties_even())),
    ('f', "toFloat/to_float/to_double(«n»)", |a| float(f(&a[0]))),
    ('f', "toFloat(toString(«n»))", |a| float(text(&a[0])?.parse().ok()?)),
    ('f', "CAST(«n» AS FLOAT)", |a| float(f(&a[0]))),
    ('s', "toString/to_string/string(«o»)", |a| of(a[0].as_bool().map_or(text(&a[0])?, |b| b.to_string()))),
    ('s', "toString(«O»)", |a| of(text(&a[0])?)),
    ('s', "CAST(«o» AS STRING)", |a| of(text(&a[0])?)),
    // Strings.
    ('s', "(«s» + «s» + '')", |a| of([s(&a[0]), s(&a[1])].concat())),
    ('s', "(«o» + ':' + «s»)", |a| of(format!("{}:{}", text(&a[0])?, s(&a[1])))),
    ('i', "size/length(«s»)", |a| of(characters(&a[0]).len())),
    ('i', "levenshtein(«s», «s»)", |a| of(distance(s(&a[0]).as_bytes(), s(&a[1]).as_bytes()))),
    ('s', "lower/toLower/lcase(«s»)", |a| of(s(&a[0]).to_lowercase())),
    ('s', "upper/toUpper/ucase(«s»)", |a| of(s(&a[0]).to_uppercase())),
    ('s', "initcap(«s»)", |a| of(part(&a[0], 1, 1).to_uppercase() + &part(&a[0], 2, -1).to_lowercase())),
    ('s', "trim(«s»)", |a| of(s(&a[0]).trim_ascii())),
    ('s', "ltrim(«s»)", |a| of(s(&a[0]).trim_ascii_start())),
    ('s', "rtrim(«s»)", |a| of(s(&a[0]).trim_ascii_end())),
    ('s', "reverse(«s» + '')", |a| of(characters(&a[0]).into_iter().rev().collect::<String>())),
    ('s', "left(«s», «i»)", |a| of(part(&a[0], 1, i(&a[1]) - i64::from(i(&a[1]) < 0)))),
    ('s', "right(«s», «i»)", |a| match i(&a[1]) {
        0 => of(""),
        count => of(part(&a[0], i64::from(count < 0) - count, -1)),
    }),
    ('s', "substring/substr(«s», «p»)", |a| {
        of(if i(&a[1]) < 1 { String::new() } else { part(&a[0], i(&a[1]), -1) })
    }),
    ('s', "substring(«s», «p», «i»)", |a| match (i(&a[1]), i(&a[2])) {
        (from @ 1.., length @ 1..) => of(part(&a[0], from, from + length - 1)),
        _ => of(""),
    }),
    ('s', "(«s» + '')[«p»]", |a| of(part(&a[0], i(&a[1]), i(&a[1])))),
    ('s', "(«s» + '')[«p»..«p»]", |a| of(part(&a[0], i(&a[1]), i(&a[2])))),
    ('s', "repeat(«s», «i» % 4)", |a| of(s(&a[0]).repeat((i(&a[1]) % 4).max(0) as usize))),
    ('s', "lpad(«s», «i» % 30, «s»)", |a| of(padded(a).into_iter().rev().collect::<String>())),
    ('s', "rpad(«s», «i» % 30, «s»)", |a| of(padded(a).concat())),
    ('s', "replace(«s», «s», «s»)", |a| match s(&a[1]) {
        "" => Some(a[0].clone()),
        old => of(s(&a[0]).replace(old, s(&a[2]))),
    }),
    ('s', r"regexp_replace(«s», «r», '<\\0>')", |a| of(regex(&a[1]).replace(s(&a[0]), "<${0}>"))),
    ('s', "regexp_replace(«s», «r», 'é', 'g')", |a| of(regex(&a[1]).replace_all(s(&a[0]), "é"))),
    ('s', "regexp_extract(«s», «r»)", |a| of(matches(a).into_iter().next().unwrap_or_default())),
    ('s', "regexp_extract(«s», '(.)(b|é)', 1)", |a| {
        of(regex(&json!("(.)(b|é)")).captures(s(&a[0])).map_or("", |found| found.extract::<2>().1[0]))
    }),
    ('w', "regexp_extract_all(«s», «r»)", |a| of(matches(a))),
    ('w', "regexp_split_to_array(«s», «r»)", |a| {
        let parts = Vec::from_iter(regex(&a[1]).split(s(&a[0])).filter(|part| !part.is_empty()));
        of(parts).filter(|_| !matches(a).contains(&""))
    }),
    ('w', "split/string_split/str_split/string_to_array(«s», «s»)", |a| of(split(a))),
    ('s', "split_part(«s», «s», «i»)", |a| {
        let at = usize::try_from(i(&a[2]) - 1).unwrap_or(usize::MAX);
        of(split(a).get(at).cloned().unwrap_or_default())
    }),
    ('s', "list_to_string(«s», «O»)", |a| of(texts(l(&a[1]))?.join(s(&a[0])))),
    // Lists.
    ('i', "size/length/cardinality(«l»)", |a| of(l(&a[0]).len())),
    ('t', "(«l»)[«p»]", |a| Some(element(&a[0], i(&a[1])))),
    ('t', "list_extract/list_element/array_extract(«l», «p»)", |a| Some(element(&a[0], i(&a[1])))),
    ('t', "head(«l»)", |a| Some(element(&a[0], 1))),
    ('t', "last(«l»)", |a| Some(element(&a[0], -1))),
    ('l', "tail(«l»)", |a| of(slice(l(&a[0]), 2, -1))),
    ('l', "(«l»)[«p»..«p»]", |a| of(slice(l(&a[0]), i(&a[1]), i(&a[2])))),
    ('l', "list_slice/array_slice(«l», «p», «p»)", |a| of(slice(l(&a[0]), i(&a[1]), i(&a[2])))),
    ('l', "(«l» + «l»)", |a| of([l(&a[0]), l(&a[1])].concat())),
    ('O', "(([] + «O») + «o»)", |a| of([l(&a[0]), &a[1..]].concat())),
    ('O', "(«o» + ([] + «O»))", |a| of([&a[..1], l(&a[1])].concat())),
    ('l', "list_concat/list_cat/array_concat/array_cat(«l», «l»)", |a| of([l(&a[0]), l(&a[1])].concat())),
    ('l', "list_append/array_append(«l», «t»)", |a| of([l(&a[0]), &a[1..]].concat())),
    ('l', "list_prepend/array_prepend(«l», «t»)", |a| of([&a[1..], l(&a[0])].concat())),
    ('l', "reverse/list_reverse(«l»)", |a| Some(l(&a[0]).iter().rev().cloned().collect())),
    ('l', "list_distinct(«l»)", |a| of(distinct(l(&a[0])))),
    ('i', "list_unique(«l»)", |a| of(distinct(l(&a[0])).len())),
    ('i', "list_position/list_indexof/array_position/array_indexof(«l», «t»)", |a| {
        of(l(&a[0]).iter().position(|x| order(x, &a[1]).is_eq()).map_or(0, |at| at + 1))
    }),
    ('O', "list_sort(«O»)", |a| of(sorted(&a[0], |x, y| y.is_null().cmp(&x.is_null()).then(order(x, y))))),
    ('O', "list_sort(«O», 'ASC', 'NULLS LAST')", |a| of(sorted(&a[0], order))),
    ('O', "list_reverse_sort(«O»)", |a| of(sorted(&a[0], |x, y| order(y, x)))),
    ('o', "list_min(«O»)", |a| Some(least(l(&a[0])))),
    ('o', "list_max(«O»)", |a| Some(greatest(l(&a[0])))),
    ('t', "list_any_value(«l»)", |a| Some(known(&a[0]).next().cloned().unwrap_or_default())),
    ('n', "list_sum(«N»)", |a| fold(l(&a[0]), 0, i64::checked_add, |x, y| x + y)),
    ('n', "list_product(«N»)", |a| fold(l(&a[0]), 1, i64::checked_mul, |x, y| x * y)),
    ('n', "list_reduce(«N», (total, x) -> total * 2 - x)", |a| {
        let step = |total: Value, x: &Value| match [total, x.clone()] {
            both if both.contains(&Value::Null) => Some(Value::Null),
            both => number(&both, |x, y| x.checked_mul(2)?.checked_sub(y), |x, y| x * 2.0 - y),
        };
        l(&a[0]).iter().skip(1).try_fold(element(&a[0], 1), step)
    }),
    ('s', "list_reduce(«w», (all, x) -> concat(x, all))", |a| match l(&a[0]) {
        [] | [_] => Some(element(&a[0], 1)),
        all => of(texts(all)?.into_iter().rev().collect::<String>()),
    }),
    ('I', "range(«i» % 9, «i» % 9)", |a| Some((i(&a[0]) % 9..=i(&a[1]) % 9).collect())),
    ('I', "range(«i» % 9, «i» % 9, -2)", |a| {
        Some((i(&a[1]) % 9..=i(&a[0]) % 9).rev().step_by(2).collect())
    }),
];

/// These see their NULLs.
pub const TOLERANT: &[Form] = &[
    ('b', "(«b» AND «b»)", |a| Some(decided_by(false, a))),
    ('b', "(«b» OR «b» OR «b»)", |a| Some(decided_by(true, a))),
    ('b', "(«t» IS NULL)", |a| of(a[0].is_null())),
    ('b', "(«t» IS NOT NULL)", |a| of(!a[0].is_null())),
    ('b', "(«t» IN «l»)", |a| Some(is_in(a))),
    ('b', "(«t» NOT IN «l»)", |a| Some(is_in(a).as_bool().map(|is_in| !is_in).into())),
    ('t', "CASE WHEN «b» THEN «t» END", |a| Some(if a[0] == true { a[1].clone() } else { Value::Null })),
    ('t', "CASE WHEN «b» THEN «t» ELSE «t» END", |a| Some(a[if a[0] == true { 1 } else { 2 }].clone())),
    ('t', "CASE WHEN «b» THEN «t» WHEN «b» THEN «t» ELSE «t» END", |a| {
        Some(a[[0, 2].into_iter().find(|&at| a[at] == true).map_or(4, |at| at + 1)].clone())
    }),
    ('t', "CASE «i» WHEN 1 THEN «t» ELSE «t» END", |a| Some(a[if a[0] == 1 { 1 } else { 2 }].clone())),
    ('t', "coalesce/ifnull(«t», «t»)", |a| Some(a[usize::from(a[0].is_null())].clone())),
    ('s', "nullif(«s», «s»)", |a| Some(if a[0] == a[1] { Value::Null } else { a[0].clone() })),
    ('i', "nullif(«i» + 0, «f»)", |a| {
        Some(if order(&a[0], &a[1]).is_eq() { Value::Null } else { a[0].clone() })
    }),
    ('o', "least(«o», «o», «o»)", |a| Some(least(a))),
    ('o', "greatest(«o», «o»)", |a| Some(greatest(a))),
    ('s', "concat(«o», «s»)", |a| of(texts(a)?.concat())),
    ('s', "concat_ws('é', «s», «o», «s»)", |a| of(texts(a)?.join("é"))),
    ('l', "[«t»]", |a| of(a)),
    ('l', "[«t», «t», «t»]", |a| of(a)),
    ('t', "{a: «s», b: «t»}.b", |a| Some(a[1].clone())),
    ('t', "struct_extract([{a: «t», b: 1}, {b: 2, a: «t»}][2], 'a')", |a| Some(a[1].clone())),
    ('l', "map_extract/element_at(map(['a', 'b'], [«t», «t»]), 'b')", |a| {
        of(&a[1..]).filter(|_| !a.contains(&Value::Null))
    }),
    ('l', "map_values(map([1, 2], [«t», «t»]))", |a| of(a).filter(|_| !a.contains(&Value::Null))),
];

/// Aggregates, whose operands are the values of all the rows, none of them NULL.
pub const AGGREGATES: &[Form] = &[
    ('i', "count(«t»)", |a| of(a.len())),
    ('i', "count(DISTINCT «t»)", |a| of(distinct(a).len())),
    ('n', "sum(«n»)", |a| fold(a, 0, i64::checked_add, |x, y| x + y)),
    ('n', "sum(DISTINCT «n»)", |a| fold(&distinct(a), 0, i64::checked_add, |x, y| x + y)),
    ('f', "avg(«n»)", |a| of(a.iter().map(f).sum::<f64>() / a.len() as f64)),
    ('o', "min(«o»)", |a| Some(least(a))),
    ('o', "max(«o»)", |a| Some(greatest(a))),
    ('O', "list_sort(collect(«o»))", |a| of(sorted(&json!(a), order))),
    ('O', "list_sort(collect(DISTINCT «o»))", |a| of(sorted(&json!(distinct(a)), order))),
    ('n', "percentiledisc(«n», 0.5)", |a| {
        Some(element(&json!(sorted(&json!(a), order)), (a.len() as i64 + 1) / 2))
    }),
    ('f', "percentilecont(«n», 0.5)", |a| match sorted(&json!(a), order) {
        all if all.is_empty() => Some(Value::Null),
        all => float((f(&all[(all.len() - 1) / 2]) + f(&all[all.len() / 2])) / 2.0),
    }),
];

/// Within lists, NULL equals NULL and comes last.
pub fn order(a: &Value, b: &Value) -> Ordering {
    match (a, b) {
        (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
        (Value::Number(_), Value::Number(_)) => f(a).partial_cmp(&f(b)).unwrap(),
        (Value::String(a), Value::String(b)) => a.cmp(b),
        (Value::Array(a), Value::Array(b)) => a
            .iter()
            .zip(b)
            .map(|(a, b)| order(a, b))
            .find(|order| order.is_ne())
            .unwrap_or(a.len().cmp(&b.len())),
        _ => a.is_null().cmp(&b.is_null()),
    }
}

fn of(value: impl Into<Value>) -> Option<Value> {
    Some(value.into())
}

fn float(number: f64) -> Option<Value> {
    number.is_finite().then(|| number.into())
}

fn whole(number: f64) -> Option<Value> {
    (number.abs() < 1e15).then(|| (number as i64).into())
}

fn s(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn i(value: &Value) -> i64 {
    value.as_i64().unwrap()
}

fn f(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn l(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// Of one operand or two.
fn number(a: &[Value], ints: fn(i64, i64) -> Option<i64>, floats: fn(f64, f64) -> f64) -> Option<Value> {
    let (x, y) = (&a[0], &a[a.len() - 1]);
    if x.is_i64() && y.is_i64() { of(ints(i(x), i(y))?) } else { float(floats(f(x), f(y))) }
}

fn fold(
    all: &[Value],
    start: i64,
    ints: fn(i64, i64) -> Option<i64>,
    floats: fn(f64, f64) -> f64,
) -> Option<Value> {
    all.iter()
        .filter(|x| !x.is_null())
        .try_fold(json!(start), |total, x| number(&[total, x.clone()], ints, floats))
}

fn decided_by(flag: bool, all: &[Value]) -> Value {
    match all.contains(&json!(flag)) {
        false if all.contains(&Value::Null) => Value::Null,
        is_decided => json!(is_decided == flag),
    }
}

fn is_in(a: &[Value]) -> Value {
    let test = |x: &Value| (!x.is_null() && !a[0].is_null()).then(|| order(x, &a[0]).is_eq()).into();
    a[1].as_array().map_or(Value::Null, |list| decided_by(true, &Vec::from_iter(list.iter().map(test))))
}

fn known(list: &Value) -> impl Iterator<Item = &Value> {
    l(list).iter().filter(|x| !x.is_null())
}

fn has(list: &Value, value: &Value) -> bool {
    known(list).any(|x| order(x, value).is_eq())
}

fn distinct(all: &[Value]) -> Vec<Value> {
    let mut kept: Vec<Value> = Vec::new();
    for x in all {
        if !x.is_null() && !kept.iter().any(|y| order(x, y).is_eq()) {
            kept.push(x.clone());
        }
    }
    kept
}

fn sorted(list: &Value, order: fn(&Value, &Value) -> Ordering) -> Vec<Value> {
    let mut all = l(list).to_vec();
    all.sort_by(order);
    all
}

fn least(all: &[Value]) -> Value {
    all.iter().min_by(|x, y| order(x, y)).cloned().unwrap_or_default()
}

fn greatest(all: &[Value]) -> Value {
    all.iter().filter(|x| !x.is_null()).max_by(|x, y| order(x, y)).cloned().unwrap_or_default()
}

/// Positions count from 1, or back from -1, and both ends belong to the slice.
fn slice<T: Clone>(all: &[T], from: i64, to: i64) -> Vec<T> {
    let [from, to] = [from, to].map(|at| if at < 0 { all.len() as i64 + at + 1 } else { at });
    (1..).zip(all).filter(|(at, _)| (from..=to).contains(at)).map(|(_, x)| x.clone()).collect()
}

fn element(list: &Value, at: i64) -> Value {
    slice(l(list), at, at).pop().unwrap_or_default()
}

/// An accent belongs to the letter before it.
fn characters(text: &Value) -> Vec<String> {
    let mut all: Vec<String> = Vec::new();
    for c in s(text).chars() {
        match all.last_mut() {
            Some(last) if c == '\u{301}' => last.push(c),
            _ => all.push(c.into()),
        }
    }
    all
}

fn part(text: &Value, from: i64, to: i64) -> String {
    slice(&characters(text), from, to).concat()
}

/// What is kept of a string, and its padding.
fn padded(a: &[Value]) -> [String; 2] {
    let width = (i(&a[1]) % 30).max(0) as usize;
    let kept: String = s(&a[0]).chars().take(width).collect();
    let padding = s(&a[2]).chars().cycle().take(width - kept.chars().count()).collect();
    [kept, padding]
}

/// Empty parts are dropped, apart from the last.
fn split(a: &[Value]) -> Vec<String> {
    if s(&a[1]).is_empty() {
        return s(&a[0]).chars().map(String::from).collect();
    }
    let all: Vec<&str> = s(&a[0]).split(s(&a[1])).collect();
    let is_kept = |(at, part): &(usize, &&str)| !part.is_empty() || at + 1 == all.len();
    all.iter().enumerate().filter(is_kept).map(|(_, part)| (*part).to_owned()).collect()
}

fn text(value: &Value) -> Option<String> {
    Some(match value {
        Value::Null => String::new(),
        Value::Bool(flag) => (if *flag { "True" } else { "False" }).to_owned(),
        Value::String(text) => text.clone(),
        Value::Array(all) => format!("[{}]", all.iter().map(text).collect::<Option<Vec<_>>>()?.join(",")),
        _ if value.is_i64() => value.to_string(),
        _ => {
            // Near a half, the fifteenth digit may go either way.
            let digits = format!("{:.16e}", f(value).abs());
            let rounded: f64 = format!("{:.14e}", f(value)).parse().unwrap();
            if ("35"..="65").contains(&&digits[16..18])
                || (rounded != 0.0 && !(1e-200..1e14).contains(&rounded.abs()))
            {
                return None;
            }
            if rounded.fract() == 0.0 { format!("{}.0", rounded as i64) } else { rounded.to_string() }
        }
    })
}

fn texts(all: &[Value]) -> Option<Vec<String>> {
    all.iter().filter(|x| !x.is_null()).map(text).collect()
}

fn distance(a: &[u8], b: &[u8]) -> usize {
    let mut row: Vec<usize> = (0..=b.len()).collect();
    for x in a {
        let mut next = vec![row[0] + 1];
        for (at, y) in b.iter().enumerate() {
            next.push((row[at] + usize::from(x != y)).min(row[at + 1] + 1).min(next[at] + 1));
        }
        row = next;
    }
    row[b.len()]
}

fn regex(pattern: &Value) -> Regex {
    static COMPILED: Mutex<BTreeMap<String, Regex>> = Mutex::new(BTreeMap::new());
    let mut compiled = COMPILED.lock().unwrap();
    compiled.entry(s(pattern).to_owned()).or_insert_with(|| Regex::new(s(pattern)).unwrap()).clone()
}

fn is_full_match(a: &[Value]) -> Option<Value> {
    of(regex(&json!(format!("^(?:{})$", s(&a[1])))).is_match(s(&a[0])))
}

/// An empty match may follow another match.
fn matches(a: &[Value]) -> Vec<&str> {
    let (text, regex) = (s(&a[0]), regex(&a[1]));
    let (mut at, mut all) = (0, Vec::new());
    while let Some(found) = (at <= text.len()).then(|| regex.find_at(text, at)).flatten() {
        all.push(found.as_str());
        at = found.end()
            + if found.is_empty() { text[found.end()..].chars().next().map_or(1, char::len_utf8) } else { 0 };
    }
    all
}
