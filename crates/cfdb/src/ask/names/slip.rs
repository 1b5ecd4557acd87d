//! Tells a slip of the hand from another name, where a name that cannot be seen may still exist.

/// The name that a word is a slip for, if there is one.
pub(super) fn meant<'a>(word: &str, names: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    names.into_iter().filter(|name| is_slip(word, name)).min()
}

/// Real names differ little too, as `getItem` and `setItem` or `parse` and `parser` do. So a slip is two
/// letters swapped, a letter doubled or not, a wrong case or one wrong letter inside a word.
fn is_slip(word: &str, name: &str) -> bool {
    if word == name || word.len().abs_diff(name.len()) > 1 || word.len().min(name.len()) < 3 {
        return false;
    }
    let (a, b): (Vec<char>, Vec<char>) = (word.chars().collect(), name.chars().collect());
    let (short, long) = if a.len() <= b.len() { (&a, &b) } else { (&b, &a) };
    let at = short.iter().zip(long).take_while(|(a, b)| a == b).count();
    let is_inside_word = |text: &[char]| at > 0 && text[at].is_lowercase() && text[at - 1] != '_';
    if short.len() != long.len() {
        let is_doubled = at > 0 && long[at] == long[at - 1] && long[at].is_alphabetic();
        let is_inner = short.len() >= 5 && at < short.len() && is_inside_word(long);
        return short[at..] == long[at + 1..] && (is_doubled || is_inner);
    }
    let is_swap = at + 1 < a.len() && (a[at], a[at + 1]) == (b[at + 1], b[at]) && a[at + 2..] == b[at + 2..];
    let is_wrong_case = at > 0 && word.eq_ignore_ascii_case(name);
    let is_wrong_letter = a.len() >= 6 && at + 1 < a.len() && a[at + 1..] == b[at + 1..];
    is_swap || is_wrong_case || is_wrong_letter && is_inside_word(&a) && is_inside_word(&b)
}

#[cfg(test)]
mod tests {
    #[test]
    fn slips_are_told_from_neighbours() {
        let slips = "nwo now|exti exit|lenn len|as_strr as_str|to_strnig to_string|useEfect useEffect|\
            useeffect useEffect|cloneDeap cloneDeep|conect connect|ééa éaé";
        let neighbours = "now now|min max|setItem getItem|parser parse|users user|sha1 sha2|as_u16 as_i16|\
            scaleX scaleY|readUInt readInt|Router router|readFileSync readFile|sort short|useGet useSet";
        for (pairs, is_slip) in [(slips, true), (neighbours, false)] {
            for (word, name) in pairs.split('|').filter_map(|pair| pair.split_once(' ')) {
                assert_eq!(super::is_slip(word, name), is_slip, "{word} {name}");
            }
        }
    }
}
