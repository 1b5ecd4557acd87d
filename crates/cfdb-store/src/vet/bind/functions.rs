//! The engine's functions that a query may call as they are. What is not here or in `call` reads
//! the engine's own state, gives another answer each time, or does not exist.

use crate::vet::types::Ty;

/// Each row is a result, the arguments, and the functions that share them. The letters stand for a
/// **b**oolean, an **i**nteger, a **f**loat, a **s**tring, a **r**egex, a **l**ist, a list of
/// strings (**w**ords) and **a**nything; in a result, also for the type of the first argument (**1**)
/// and of its **e**lements. Arguments past those given are anything.
const FUNCTIONS: &[(char, &str, &str)] = &[
    ('b', "ss", "starts_with ends_with prefix suffix"),
    ('b', "sr", "regexp_matches regexp_full_match"),
    ('b', "l", "list_contains list_has array_contains array_has"),
    ('b', "ll", "list_has_all list_has_any"),
    ('b', "a", "is_trail is_acyclic to_bool"),
    ('i', "ss", "levenshtein"),
    ('i', "l", "list_position list_indexof array_position array_indexof list_unique"),
    ('i', "a", "size cardinality count to_int64 to_epoch_ms date_part datepart"),
    ('i', "ii", "bitwise_and bitwise_or bitwise_xor bitshift_left bitshift_right"),
    ('i', "f", "sign"),
    (
        'f',
        "ff",
        "avg sqrt cbrt ln log log2 log10 pow round pi sin cos tan asin acos atan atan2 percentilecont",
    ),
    ('f', "a", "to_double to_float"),
    ('s', "s", "lower upper tolower toupper lcase ucase initcap trim ltrim rtrim md5 sha256"),
    // It fails the query with its argument as the message.
    ('s', "s", "error"),
    ('s', "si", "left right repeat"),
    ('s', "sis", "lpad rpad"),
    ('s', "sii", "substring substr"),
    ('s', "sss", "replace regexp_replace"),
    ('s', "ssi", "split_part"),
    ('s', "sri", "regexp_extract"),
    ('s', "a", "concat concat_ws list_to_string typeof dayname monthname"),
    ('w', "ss", "string_split str_split string_to_array"),
    ('w', "sri", "regexp_extract_all regexp_split_to_array"),
    ('1', "f", "abs ceil ceiling floor sum percentiledisc"),
    ('1', "a", "min max nullif reverse"),
    ('1', "lss", "list_sort list_reverse_sort list_reverse list_distinct"),
    ('1', "lii", "list_slice array_slice"),
    ('1', "ll", "list_concat list_cat array_concat array_cat"),
    ('1', "l", "list_append list_prepend array_append array_prepend"),
    ('e', "l", "list_min list_max list_sum list_product list_any_value"),
    ('e', "ai", "list_extract list_element array_extract"),
    (
        'a',
        "a",
        "date timestamp interval duration make_date to_timestamp epoch_ms date_trunc datetrunc to_date",
    ),
    ('a', "a", "to_years to_months to_days to_hours to_minutes to_seconds current_date current_timestamp"),
    ('a', "a", "map map_keys map_values map_extract element_at struct_extract histogram"),
];

/// Other names, most of them Neo4j's.
const ALIASES: &[(&str, &str)] = &[
    ("type", "label"),
    ("elementid", "id"),
    ("split", "string_split"),
    ("tostring", "to_string"),
    ("string", "to_string"),
    ("tointeger", "to_int64"),
    ("tofloat", "to_double"),
    ("toboolean", "to_bool"),
    ("relationships", "rels"),
    ("ifnull", "coalesce"),
];

/// Those that `call` binds by hand.
const SPECIAL: &str = "coalesce collect contains greatest head id isEmpty label labels last least length list_filter \
    list_reduce list_transform nodes properties range rels tail toInteger toFloat toString split type";

pub(super) struct Signature {
    result: char,
    arguments: &'static str,
}

pub(super) fn canonical(name: &str) -> &str {
    ALIASES.iter().find(|(alias, _)| *alias == name).map_or(name, |(_, name)| name)
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    FUNCTIONS.iter().map(|row| row.2).chain([SPECIAL]).flat_map(str::split_whitespace)
}

pub(super) fn signature(name: &str) -> Option<Signature> {
    let row = FUNCTIONS.iter().find(|row| row.2.split(' ').any(|known| known == name));
    row.map(|&(result, arguments, _)| Signature { result, arguments })
}

impl Signature {
    pub(super) fn argument(&self, at: usize) -> Ty {
        self.arguments.chars().nth(at).map_or(Ty::Unknown, of_letter)
    }

    pub(super) fn regex(&self) -> Option<usize> {
        self.arguments.find('r')
    }

    pub(super) fn result(&self, first: &Ty) -> Ty {
        match self.result {
            '1' => first.clone(),
            'e' => first.element(),
            letter => of_letter(letter),
        }
    }
}

fn of_letter(letter: char) -> Ty {
    match letter {
        'b' => Ty::Bool,
        'i' => Ty::Int,
        'f' => Ty::Float,
        's' | 'r' => Ty::Str,
        'l' => Ty::Unknown.list(),
        'w' => Ty::Str.list(),
        _ => Ty::Unknown,
    }
}
