//! The comments that turn ESLint's rules off.

use cfdb_core::language::Allowance;

pub(in crate::language) fn allowances(source: &str) -> Vec<Allowance> {
    let (mut found, mut line, mut counted) = (Vec::<Allowance>::new(), 1, 0);
    for (at, _) in source.match_indices("eslint") {
        let before = source[..at].trim_end();
        let ends = [("//", "\n"), ("/*", "*/"), ("<!--", "-->")];
        let Some((_, end)) = ends.into_iter().find(|(start, _)| before.ends_with(start)) else { continue };
        line += breaks(&source[std::mem::replace(&mut counted, at)..at]);
        let (comment, after) = source[at..].split_once(end).unwrap_or((&source[at..], ""));
        let directive = comment.split(" --").next().unwrap_or_default();
        let (word, list) = directive.split_once(char::is_whitespace).unwrap_or((directive, ""));
        let entries = list.split(',').map(|entry| entry.trim().replace(['"', '\''], ""));
        let mut lints = Vec::from_iter(entries.filter(|entry| !entry.is_empty()));
        let lines = match word {
            "eslint-disable-line" => {
                line..=line + rest_of_import(before.rsplit('\n').next().unwrap_or_default(), &source[at..])
            }
            "eslint-disable-next-line" => {
                let next = if end == "\n" { after } else { after.split_once('\n').unwrap_or_default().1 };
                let first = line + breaks(comment) + 1;
                first..=first + rest_of_import(next, next)
            }
            "eslint-disable" if end != "\n" => line..=u32::MAX,
            "eslint-enable" if end != "\n" => {
                enable(&mut found, &lints, line);
                continue;
            }
            "eslint" if end != "\n" => {
                let settings = lints.iter().filter_map(|entry| entry.split_once(':'));
                let off = settings.filter(|(_, level)| matches!(level.trim(), "off" | "0"));
                lints = off.map(|(name, _)| name.trim().to_owned()).collect();
                if lints.is_empty() {
                    continue;
                }
                1..=u32::MAX
            }
            _ => continue,
        };
        found.push(Allowance { lints, lines });
    }
    found
}

/// Ends the open allowances of some lints, or of all.
fn enable(found: &mut Vec<Allowance>, lints: &[String], line: u32) {
    let mut still_off = Vec::new();
    for open in found.iter_mut().filter(|it| *it.lines.end() == u32::MAX) {
        let others =
            Vec::from_iter(open.lints.iter().filter(|it| !lints.is_empty() && !lints.contains(it)).cloned());
        open.lines = *open.lines.start()..=line;
        still_off.extend((!others.is_empty()).then_some(Allowance { lints: others, lines: line..=u32::MAX }));
    }
    found.append(&mut still_off);
}

/// How many more lines an import takes that starts on a line. ESLint reports it at its start, and cfdb at each name.
fn rest_of_import(line: &str, from_there: &str) -> u32 {
    let first = line.lines().next().unwrap_or_default().trim_start();
    let starts = ["import ", "export {", "export type {"].iter().any(|start| first.starts_with(start));
    let is_open = starts && first.contains('{') && !first.contains('}');
    from_there.split_once('}').filter(|_| is_open).map_or(0, |(inside, _)| breaks(inside))
}

fn breaks(text: &str) -> u32 {
    u32::try_from(text.matches('\n').count()).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_form_of_comment_covers_its_lines() {
        let source = "// eslint-disable-next-line a, b -- why\r\nimport {\r\n  x,\r\n} from 'y';\nf(); // eslint-disable-line\n\
            /* eslint-disable c, d */\ng();\n/* eslint-enable c */\n// eslint-disable e\n/* eslint f: \"off\", g: 2 */";
        let found =
            Vec::from_iter(super::allowances(source).into_iter().map(|it| (it.lints.join(" "), it.lines)));
        let expected =
            [("a b", 2..=4), ("", 5..=5), ("c d", 6..=8), ("d", 8..=u32::MAX), ("f", 1..=u32::MAX)];
        assert_eq!(found, expected.map(|(lints, lines)| (lints.to_owned(), lines)));
    }
}
