//! The names that GORM gives to tables and columns by default.

const UNCOUNTABLE: [&str; 10] =
    ["equipment", "information", "rice", "money", "species", "series", "fish", "sheep", "jeans", "police"];

/// An ending and what takes its place. The first that fits counts.
#[rustfmt::skip]
const ENDINGS: [(&str, &str); 34] = [
    ("person", "people"), ("people", "people"), ("man", "men"), ("men", "men"), ("child", "children"),
    ("children", "children"), ("quiz", "quizzes"), ("matrix", "matrices"), ("vertex", "vertices"), ("index", "indices"),
    ("x", "xes"), ("ch", "ches"), ("ss", "sses"), ("sh", "shes"), ("ay", "ays"), ("ey", "eys"), ("oy", "oys"),
    ("quy", "quies"), ("uy", "uys"), ("y", "ies"), ("ffe", "ffes"), ("fe", "ves"), ("lf", "lves"), ("rf", "rves"),
    ("sis", "ses"), ("ta", "ta"), ("ia", "ia"), ("tum", "ta"), ("ium", "ia"), ("tomato", "tomatoes"), ("bus", "buses"),
    ("alias", "aliases"), ("status", "statuses"), ("s", "s"),
];

/// `user_id` for `UserID`, and `http_server` for `HTTPServer`.
pub(super) fn snake_case(name: &str) -> String {
    let chars = Vec::from_iter(name.replace("IDs", "Ids").replace("URLs", "Urls").chars());
    let mut snake = String::new();
    for (at, c) in chars.iter().enumerate() {
        let (previous, next) = (at.checked_sub(1).map(|before| chars[before]), chars.get(at + 1));
        let starts_word = previous.is_some_and(|previous| {
            c.is_uppercase()
                && previous != '_'
                && (!previous.is_uppercase() || next.is_some_and(|next| next.is_lowercase()))
        });
        snake.extend(starts_word.then_some('_').into_iter().chain(c.to_lowercase()));
    }
    snake
}

pub(super) fn plural(name: &str) -> String {
    let replaced =
        ENDINGS.iter().find_map(|(ending, plural)| Some(format!("{}{plural}", name.strip_suffix(ending)?)));
    match replaced {
        _ if UNCOUNTABLE.contains(&name) || !name.ends_with(char::is_alphabetic) => name.to_owned(),
        Some(plural) => plural,
        None => format!("{name}s"),
    }
}
