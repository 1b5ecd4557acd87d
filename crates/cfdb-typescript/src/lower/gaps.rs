//! What is not read of a file, and the names that it spells.

use cfdb_extract::names_in;

use crate::component::Unread;
use crate::summary::Gap;
use crate::syntax::{Lines, MAX_DEPTH, Pos, Tree};

/// Files that are larger are skipped.
const MAX_FILE_BYTES: usize = 8 << 20;
/// A file is minified if more than half of it is in lines of code that are longer than this.
const MAX_LINE_BYTES: usize = 2000;
/// How many of a file's parse errors are reported.
const MAX_ERRORS: usize = 10;
/// How many NULs may stand in the strings at the start of sound source.
const MAX_NULS: usize = 8;

/// A file's text, or the gap that it is.
pub(super) fn source_text(bytes: &[u8]) -> Result<&str, Gap> {
    let is_utf16 = bytes.starts_with(&[0xff, 0xfe]) || bytes.starts_with(&[0xfe, 0xff]);
    let head = &bytes[..bytes.len().min(8000)];
    let text = std::str::from_utf8(bytes);
    let nul_count = head.iter().filter(|&&byte| byte == 0).count();
    if !is_utf16 && nul_count > 0 && (text.is_err() || nul_count > MAX_NULS.max(head.len() / 50)) {
        return Err(unread(bytes, "skipped_file", "the file is binary", false));
    }
    let text = text.map_err(|error| {
        let line = bytes[..error.valid_up_to()].iter().filter(|&&byte| byte == b'\n').count() + 1;
        unread(bytes, "unreadable_file", format!("the file is not valid UTF-8 from line {line}"), true)
    })?;
    let is_dense = |line: &&str| {
        line.len() > MAX_LINE_BYTES
            && line.bytes().filter(|byte| b"(;=".contains(byte)).count() * 100 > line.len()
    };
    if text.lines().filter(is_dense).map(str::len).sum::<usize>() * 2 > text.len() {
        let message = format!("the file is minified: most of it is in lines over {MAX_LINE_BYTES} bytes");
        return Err(unread(bytes, "skipped_file", message, false));
    }
    if text.len() > MAX_FILE_BYTES {
        return Err(unread(bytes, "limit", format!("the file is over {} MiB", MAX_FILE_BYTES >> 20), true));
    }
    Ok(text.strip_prefix('\u{feff}').unwrap_or(text))
}

/// The gap of a whole file whose bytes are at hand.
pub(crate) fn unread(bytes: &[u8], kind: &str, message: impl Into<String>, is_blocking: bool) -> Gap {
    let mut text = String::from_utf8_lossy(bytes).into_owned();
    let end_line = text.lines().count().max(1) as u32;
    // UTF-16 has a NUL beside each ASCII letter.
    if text.contains('\0') {
        text = format!("{text}\n{}", text.replace('\0', ""));
    }
    if text.lines().any(imports_default_of_script) {
        text.push_str("\ndefault");
    }
    Gap { end_line, names: names_in(&text), ..Gap::whole(kind, message, is_blocking) }
}

/// The gaps of a file that was parsed.
///
/// One stray quote or brace changes how text far before and after it is read. So the gaps of a
/// file with an error cover all of it: each runs up to the next, and one leads up to the first.
pub(super) fn in_tree(tree: &Tree<'_>) -> Vec<Gap> {
    let placed =
        |offset, kind, message| Gap { pos: tree.lines.pos(offset), ..Gap::whole(kind, message, true) };
    let errors = tree.errors.iter().take(MAX_ERRORS).map(|error| {
        let text = tree.slice(error.clone()).lines().next().unwrap_or_default().trim();
        let message = match text.chars().take(40).collect::<String>() {
            text if text.is_empty() => "cannot parse: a token is missing".to_owned(),
            text => format!("cannot parse `{text}`"),
        };
        placed(error.start, "parse_error", message)
    });
    let mut gaps: Vec<Gap> = errors.collect();
    if gaps.first().is_some_and(|first| first.pos.line > 1) {
        let message = "the code before a syntax error may be misread";
        gaps.push(Gap { pos: Pos { line: 1, col: 1 }, ..Gap::whole("parse_error", message, false) });
    }
    let too_deep = || format!("syntax that is nested over {MAX_DEPTH} levels deep is left out");
    gaps.extend(tree.too_deep.map(|offset| placed(offset, "limit", too_deep())));
    gaps.sort_by_key(|gap| gap.pos);

    let mut end_line = tree.lines.count();
    for gap in gaps.iter_mut().rev() {
        gap.end_line = end_line.max(gap.pos.line);
        end_line = gap.pos.line - 1;
        let lines = tree.lines.file().lines().take(gap.end_line as usize).skip(end_line as usize);
        gap.names = names_in(&lines.collect::<Vec<_>>().join("\n"));
        // A blocking gap with no names would stand for any name at all.
        if gap.names.is_empty() {
            gap.names = names_in(tree.lines.file());
        }
    }
    gaps
}

/// The gap of a part of a component that its translation leaves out.
pub(super) fn in_component(source: &str, part: &Unread) -> Gap {
    let (lines, text) = (Lines::new(source), &source[part.range.clone()]);
    let kind = if part.is_error { "parse_error" } else { "skipped_file" };
    let tags = text.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|word| word.contains('-'));
    let tags: Vec<String> = tags.map(crate::component::pascal_case).collect();
    let names = names_in(&format!("{text} {}", tags.join(" ")));
    let is_blocking = part.is_error && !names.is_empty();
    let (pos, end_line) = (lines.pos(part.range.start), lines.line(part.range.end.saturating_sub(1)));
    Gap { pos, end_line: end_line.max(pos.line), names, ..Gap::whole(kind, &part.message, is_blocking) }
}

/// Whether a line may give a script's default export a name of its own choosing.
fn imports_default_of_script(line: &str) -> bool {
    let is_default =
        |rest: &str| rest.starts_with(' ') && !rest.trim_start().starts_with(['{', '*', '"', '\'']);
    let names_component = line.split(['"', '\'']).nth(1).is_some_and(crate::project::is_component);
    let mut imports = line.split("import").skip(1).map(|rest| rest.strip_prefix(" type").unwrap_or(rest));
    line.contains("require(")
        || (line.contains("import(") && !names_component)
        || (imports.any(is_default) && !(names_component && line.matches("import").count() == 1))
}
