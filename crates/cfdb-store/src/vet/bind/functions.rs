//! The functions that a query may call. What is not here reads the engine's own state, gives another
//! answer each time, or does not exist. The differential test must cover each of them.

use crate::vet::syntax::Expr;
use crate::vet::types::Ty;

/// Each row is a result, the parameters, and the functions that share them. Parameters after `|` may
/// be left out, and one before `*` may be repeated.
///
/// The letters stand for a **b**oolean, an **i**nteger, a **f**loat, a **s**tring, a **r**egex, a list
/// of strings (**w**ords), a **D**ate, a **T**imestamp, an **I**nterval, any of those three
/// (**c**alendar), a **p**ath, and **a**nything. Within one call, `t` is one type, `n` is that type if
/// it is a number, `l` is a list of it, `q` is a string or a list, and `d` is a dictionary.
/// In a result, `1` and `2` are the types of those arguments, and `k` and `v` list a dictionary's keys
/// and values.
const FUNCTIONS: &[(char, &str, &str)] = &[
    ('b', "ss", "starts_with ends_with"),
    ('b', "sr", "regexp_matches regexp_full_match"),
    ('b', "lt", "list_contains"),
    ('b', "ll", "list_has_all list_has_any"),
    ('b', "p", "is_trail is_acyclic"),
    ('b', "a", "to_bool"),
    ('i', "ss", "levenshtein"),
    ('i', "lt", "list_position"),
    ('i', "l", "list_unique"),
    ('i', "a", "size to_int64 tointeger"),
    ('i', "|a", "count"),
    ('i', "ii", "bitwise_and bitwise_or bitwise_xor bitshift_left bitshift_right"),
    ('i', "n", "sign"),
    ('f', "", "pi"),
    ('f', "n", "avg"),
    ('f', "nf", "percentilecont"),
    ('f', "f", "sqrt cbrt ln log log2 log10 sin cos tan asin acos atan"),
    ('f', "ff", "pow atan2"),
    ('f', "f|i", "round"),
    ('f', "a", "to_double"),
    ('s', "s", "lower upper initcap trim ltrim rtrim md5 sha256"),
    ('s', "si", "left right repeat"),
    ('s', "sis", "lpad rpad"),
    ('s', "si|i", "substring"),
    ('s', "sss", "replace"),
    ('s', "srs|s", "regexp_replace"),
    ('s', "ssi", "split_part"),
    ('s', "sr|i", "regexp_extract"),
    ('s', "a", "to_string typeof"),
    ('s', "a*", "concat"),
    ('s', "sa*", "concat_ws"),
    ('s', "sl", "list_to_string"),
    ('w', "ss", "string_split"),
    ('w', "sr|i", "regexp_extract_all"),
    ('w', "sr", "regexp_split_to_array"),
    // It fails the query with its argument as the message.
    ('a', "s", "error"),
    ('t', "n", "abs ceil floor sum"),
    ('t', "nf", "percentiledisc"),
    ('t', "t", "min max"),
    ('t', "l", "list_min list_max list_sum list_product list_any_value"),
    ('1', "tt", "nullif"),
    ('1', "q", "reverse"),
    ('l', "l", "list_reverse list_distinct"),
    ('l', "l|ss", "list_sort"),
    ('l', "l|s", "list_reverse_sort"),
    ('l', "ll", "list_concat"),
    ('l', "lt", "list_append list_prepend"),
    ('l', "tt|t", "range"),
    ('D', "a", "date"),
    ('D', "iii", "make_date"),
    ('D', "", "current_date"),
    ('T', "a", "timestamp"),
    ('T', "f", "to_timestamp"),
    ('T', "i", "epoch_ms"),
    ('T', "", "current_timestamp"),
    ('I', "a", "interval"),
    ('I', "i", "to_years to_months to_days to_hours to_minutes to_seconds"),
    ('i', "T", "to_epoch_ms"),
    ('i', "sc", "date_part"),
    ('2', "sc", "date_trunc"),
    ('s', "c", "dayname monthname"),
    ('d', "aa", "map"),
    ('d', "n", "histogram"),
    ('k', "d", "map_keys"),
    ('v', "d", "map_values"),
    ('v', "dt", "map_extract"),
];

/// Each function that has other names, and then those names. Some are Neo4j's.
const ALIASES: &[(&str, &str)] = &[
    ("ceil", "ceiling"),
    ("coalesce", "ifnull"),
    ("date", "to_date"),
    ("date_part", "datepart"),
    ("date_trunc", "datetrunc"),
    ("ends_with", "suffix"),
    ("id", "elementId"),
    ("interval", "duration"),
    ("isempty", "isEmpty"),
    ("label", "type"),
    ("list_append", "array_append"),
    ("list_concat", "list_cat array_concat array_cat"),
    ("list_contains", "list_has array_contains array_has"),
    ("list_extract", "list_element array_extract"),
    ("list_position", "list_indexof array_position array_indexof"),
    ("list_prepend", "array_prepend"),
    ("list_slice", "array_slice"),
    ("lower", "toLower lcase"),
    ("map_extract", "element_at"),
    ("rels", "relationships"),
    ("size", "cardinality"),
    ("starts_with", "prefix"),
    ("string_split", "split str_split string_to_array"),
    ("substring", "substr"),
    ("to_bool", "toBoolean"),
    ("to_double", "toFloat to_float"),
    ("to_string", "toString string"),
    ("tointeger", "toInteger"),
    ("upper", "toUpper ucase"),
];

/// Those that `call` binds by hand.
const SPECIAL: &str = "coalesce collect contains greatest head id label labels last least length list_extract \
    list_filter list_reduce list_slice list_transform nodes properties rels struct_extract tail";

pub(in crate::vet) struct Signature {
    name: &'static str,
    result: char,
    parameters: &'static str,
}

/// The name of every function that a query may call. Case does not matter in them.
pub fn functions() -> impl Iterator<Item = &'static str> {
    let others = ALIASES.iter().map(|row| row.1);
    others.chain(FUNCTIONS.iter().map(|row| row.2)).chain([SPECIAL]).flat_map(str::split_whitespace)
}

/// The usual name of a function, if there is such a function.
pub(super) fn canonical(name: &str) -> Option<&'static str> {
    let name = functions().find(|known| known.eq_ignore_ascii_case(name))?;
    Some(ALIASES.iter().find(|row| row.1.split(' ').any(|alias| alias == name)).map_or(name, |row| row.0))
}

pub(in crate::vet) fn signature(name: &str) -> Option<Signature> {
    FUNCTIONS.iter().find_map(|&(result, parameters, names)| {
        Some(Signature { name: names.split(' ').find(|known| *known == name)?, result, parameters })
    })
}

impl Signature {
    pub(super) fn takes(&self, count: usize) -> bool {
        let least = self.parameters.chars().take_while(char::is_ascii_alphabetic).count();
        count >= least && (count == 0 || self.letters().nth(count - 1).is_some())
    }

    /// The letter of each parameter.
    pub(in crate::vet) fn letters(&self) -> impl Iterator<Item = char> {
        let repeated = self.parameters.strip_suffix('*').and_then(|letters| letters.chars().last());
        self.parameters.chars().filter(char::is_ascii_alphabetic).chain(repeated.into_iter().cycle())
    }

    /// The type that the function wants for one of these arguments, as far as they are bound.
    pub(in crate::vet) fn parameter(&self, at: usize, args: &[Expr]) -> Ty {
        match (self.letters().nth(at).unwrap_or('a'), &args[at].ty) {
            ('c', Ty::Unknown | Ty::Str) => Ty::Timestamp,
            ('a' | 'c' | 'd' | 'p' | 'q', own) => own.clone(),
            (letter, _) => self.of_letter(letter, args),
        }
    }

    pub(super) fn result(&self, args: &[Expr]) -> Ty {
        let dictionary = |key: Ty, value: Ty| Ty::Dictionary(Box::new(key), Box::new(value));
        match (self.result, args) {
            ('1', [first, ..]) => first.ty.clone(),
            ('2', _) => self.parameter(1, args),
            ('d', [keys, values]) => dictionary(keys.ty.element(), values.ty.element()),
            ('d', _) => dictionary(Ty::Str, Ty::Int),
            ('k', [Expr { ty: Ty::Dictionary(part, _), .. }, ..])
            | ('v', [Expr { ty: Ty::Dictionary(_, part), .. }, ..]) => part.clone().list(),
            (letter, _) => self.of_letter(letter, args),
        }
    }

    fn of_letter(&self, letter: char, args: &[Expr]) -> Ty {
        match letter {
            'b' => Ty::Bool,
            'i' => Ty::Int,
            'f' => Ty::Float,
            's' | 'r' => Ty::Str,
            'w' => Ty::Str.list(),
            'D' => Ty::Date,
            'T' => Ty::Timestamp,
            'I' => Ty::Interval,
            't' | 'n' => self.shared(args),
            'l' => self.shared(args).list(),
            _ => Ty::Unknown,
        }
    }

    /// What `t` stands for.
    fn shared(&self, args: &[Expr]) -> Ty {
        let mut shared = Ty::Unknown;
        for (letter, arg) in self.letters().zip(args) {
            match (letter, &arg.ty) {
                ('t' | 'n', ty) => shared = shared.join(ty),
                ('l', Ty::List(element)) => shared = shared.join(element),
                ('d', Ty::Dictionary(key, _)) if **key != Ty::Unknown => return (**key).clone(),
                _ => {}
            }
        }
        let is_number = self.parameters.contains('n') || matches!(self.name, "list_sum" | "list_product");
        if self.name == "range" || (is_number && shared != Ty::Float) { Ty::Int } else { shared }
    }
}
