//! The spellings of a component's name.

/// The name of the component in a file: `UserCard` for `user-card.vue` and for `user-card/index.vue`.
pub(crate) fn component_name(path: &str) -> String {
    let mut segments = path.rsplit('/');
    let file = segments.next().unwrap_or_default();
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    let stem = [".client", ".server"].iter().find_map(|mode| stem.strip_suffix(mode)).unwrap_or(stem);
    let name = pascal_case(segments.next().filter(|_| stem == "index").unwrap_or(stem));
    if name.is_empty() { "default".to_owned() } else { name }
}

/// The words of a name, which punctuation or a change of case sets apart.
pub(crate) fn words(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for part in name.split(|c: char| !c.is_alphanumeric()).filter(|part| !part.is_empty()) {
        let (chars, mut start): (Vec<_>, _) = (part.char_indices().collect(), 0);
        for (at, &(offset, c)) in chars.iter().enumerate().skip(1) {
            let ends_acronym = chars.get(at + 1).is_some_and(|(_, next)| next.is_lowercase());
            if c.is_uppercase() && (!chars[at - 1].1.is_uppercase() || ends_acronym) {
                words.push(&part[start..offset]);
                start = offset;
            }
        }
        words.push(&part[start..]);
    }
    words
}

pub(crate) fn pascal_case(name: &str) -> String {
    words(name).into_iter().map(capitalized).collect()
}

/// A name with each `-x` as `X`.
pub(crate) fn camel_case(name: &str) -> String {
    let mut parts = name.split('-');
    parts.next().map(str::to_owned).into_iter().chain(parts.map(capitalized)).collect()
}

fn capitalized(word: &str) -> String {
    let mut chars = word.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}
