//! The places that a log spells, and what it says of each. Tools differ little in how they write these.

use std::sync::LazyLock;

use regex::Regex;

/// A message takes at most this many lines of the log, and this many characters.
const MESSAGE_LINES: usize = 5;
const MESSAGE_LENGTH: usize = 300;

/// The end of a file's name, and then `:1:2`, `(1,2)` or `", line 1`.
static PLACE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(\.[A-Za-z]\w*)(?:\?[^\s:]*)?(?::(\d{1,9})(?::(\d{1,9}))?|\((\d{1,9}),(\d{1,9})\)|", line (\d{1,9}))"#,
    )
});
/// The first line of what went wrong.
static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\s*(E {2,}|● |(error|warning|panic|fatal error)(\[\w+\])?: |(Uncaught )?[\w.]*(Error|Exception)\b( \[\w+\])?(:|$)|thread .*panicked)",
    )
});
/// A line of quoted source, or of marks under it.
static QUOTE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(>?\s*\d*\s*\||[\^~]+\s*$|at )"));
static LABEL: LazyLock<Regex> = LazyLock::new(|| pattern(r"\|[\s|_-]*\^+ (\S.*)"));
static COLOUR: LazyLock<Regex> = LazyLock::new(|| pattern(r"\x1b\[[0-9;]*[A-Za-z]"));
/// What a CI service puts before each line.
static STAMP: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\d{4}-\d\d-\d\dT[\d:.]+Z "));

pub(super) struct Log {
    lines: Vec<String>,
    pub frames: Vec<Frame>,
}

/// One place, as the log spells it.
pub(super) struct Frame {
    /// The word that ends in the file's name, with `/` between its folders.
    pub path: String,
    /// Its line of the log, up to the end of that word.
    pub head: String,
    pub line: usize,
    pub col: usize,
    /// The index of its line in the log.
    at: usize,
    /// What its own line says of it.
    remark: String,
    /// It is in a traceback, which names the error last.
    is_before_error: bool,
}

impl Log {
    pub fn read(text: &str) -> Self {
        let text = COLOUR.replace_all(text.trim_start_matches('\u{feff}'), "");
        let lines: Vec<String> = STAMP.replace_all(&text, "").lines().map(str::to_owned).collect();
        let mut frames = Vec::new();
        for (at, text) in lines.iter().enumerate() {
            let is_quote = QUOTE.is_match(text) && text.contains('|');
            frames.extend(
                PLACE.captures_iter(text).filter(|_| !is_quote).filter_map(|it| Frame::new(text, at, &it)),
            );
        }
        Self { lines, frames }
    }

    /// Whether the log has these words, and not merely as a part of longer ones.
    pub fn mentions(&self, words: &str) -> bool {
        let is_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
        let has = |line: &String| {
            let mut found = line.match_indices(words);
            found.any(|(at, _)| {
                !line[..at].ends_with(is_name) && !line[at + words.len()..].starts_with(is_name)
            })
        };
        !words.is_empty() && self.lines.iter().any(has)
    }

    /// For each of these frames, what went wrong there. Of a stack of frames, only the nearest to the error gets that.
    pub fn messages(&self, frames: &[&Frame]) -> Vec<String> {
        let message = |(index, frame): (usize, &&Frame)| {
            let start = index.checked_sub(1).map_or(0, |previous| frames[previous].at + 1).min(frame.at);
            let end = frames.get(index + 1).map_or(self.lines.len(), |next| next.at);
            let above = (start..=frame.at).rev().find(|&at| self.is_heading(at));
            let parts = match above {
                _ if frame.is_before_error => (frame.at..end)
                    .find(|&at| self.is_heading(at))
                    .map(|at| self.block(at))
                    .unwrap_or_default(),
                // The remark of a report with such lines is only the error's class.
                Some(at) if self.is_explanation(at) => self
                    .block((start..=at).rev().take_while(|&at| self.is_explanation(at)).last().unwrap_or(at)),
                _ if !frame.remark.is_empty() => vec![frame.remark.as_str()],
                Some(at) => {
                    let quoted = self.lines[frame.at + 1..].iter().take_while(|line| QUOTE.is_match(line));
                    let label =
                        quoted.filter_map(|line| Some(LABEL.captures(line)?.get(1)?.as_str())).take(1);
                    self.block(at).into_iter().chain(label).collect()
                }
                None => Vec::new(),
            };
            parts.join("; ").chars().take(MESSAGE_LENGTH).collect()
        };
        frames.iter().enumerate().map(message).collect()
    }

    fn is_heading(&self, at: usize) -> bool {
        let leads_to_place =
            || self.lines.get(at + 1).is_some_and(|next| next.trim_start().starts_with("--> "));
        HEADING.is_match(&self.lines[at]) || leads_to_place()
    }

    fn is_explanation(&self, at: usize) -> bool {
        self.lines[at].starts_with("E  ")
    }

    /// A heading, and the lines after it up to the first place or quoted source.
    fn block(&self, heading: usize) -> Vec<&str> {
        let is_title = self.lines[heading].trim_start().starts_with('●');
        let is_detail = |line: &&String| {
            let is_end = ["note: ", "stack backtrace", "goroutine ", "Traceback"]
                .iter()
                .any(|it| line.starts_with(it));
            let goes_on =
                if self.is_explanation(heading) { line.starts_with('E') } else { !line.trim().is_empty() };
            (goes_on || is_title) && !is_end && !PLACE.is_match(line) && !QUOTE.is_match(line)
        };
        let details = self.lines[heading + 1..].iter().take_while(is_detail);
        // A heading that ends in its place says nothing else.
        let own = Some(&self.lines[heading]).filter(|line| !(line.ends_with(':') && PLACE.is_match(line)));
        let lines =
            own.into_iter().chain(details).map(|line| line.strip_prefix("E  ").unwrap_or(line).trim());
        lines.filter(|line| line.len() > 1).take(MESSAGE_LINES).collect()
    }
}

impl Frame {
    fn new(text: &str, at: usize, found: &regex::Captures<'_>) -> Option<Self> {
        let number = |groups: &[usize]| {
            groups.iter().find_map(|&group| found.get(group)?.as_str().parse::<usize>().ok())
        };
        let end = found.get(1)?.end();
        // No path is longer, and a minified line may hold thousands of places.
        let head = text[text.ceil_char_boundary(end.saturating_sub(1024))..end]
            .replace('\\', "/")
            .replace("%20", " ");
        let word = head.rsplit([' ', '\t', '"', '\'', '`']).next()?;
        let is_unclosed = word.matches('(').count() > word.matches(')').count();
        let path = if is_unclosed { word.split_once('(')?.1 } else { word };
        let rest = &text[found.get(0)?.end()..];
        let remark = rest.strip_prefix(": ").or(rest.strip_prefix(" - ")).unwrap_or_default().trim();
        let names_function = remark.strip_prefix("in ").is_some_and(|name| !name.contains(' '));
        Some(Self {
            path: path.trim_start_matches("file://").to_owned(),
            line: number(&[2, 4, 6]).filter(|line| *line > 0)?,
            col: number(&[3, 5]).unwrap_or(0),
            at,
            remark: if names_function {
                String::new()
            } else {
                remark.chars().take(MESSAGE_LENGTH).collect()
            },
            is_before_error: names_function || found.get(6).is_some(),
            head,
        })
    }
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

#[cfg(test)]
mod tests {
    /// Each frame, as `path:line:col message`.
    fn read(text: &str) -> Vec<String> {
        let log = super::Log::read(text);
        let messages = log.messages(&Vec::from_iter(&log.frames));
        let frames = log.frames.iter().zip(messages);
        frames
            .map(|(it, message)| format!("{}:{}:{} {message}", it.path, it.line, it.col).trim().to_owned())
            .collect()
    }

    #[test]
    fn each_tool_gives_its_places_and_its_message() {
        let cases: &[(&str, &[&str])] = &[
            (
                "\x1b[1merror[E0308]\x1b[0m: mismatched types\n --> src/lib.rs:2:5\n  |\n2 |     \"a.rs:1\"\n  |     ^^^ expected `u32`\n  |\nnote: defined here\n --> src/b.rs:7:1\n",
                &[
                    "src/lib.rs:2:5 error[E0308]: mismatched types; expected `u32`",
                    "src/b.rs:7:1 note: defined here",
                ],
            ),
            (
                "thread 't' (7) panicked at src/lib.rs:9:5:\r\nassertion failed\r\n  left: 1\r\nstack backtrace:\r\n 0: shop::pay\r\n    at ./src/pay.rs:3:1",
                &["src/lib.rs:9:5 assertion failed; left: 1", "./src/pay.rs:3:1"],
            ),
            (
                "src\\a.ts(3,7): error TS2322: Bad type.\nsrc/b.ts:4:1 - error TS2304: No name.",
                &["src/a.ts:3:7 error TS2322: Bad type.", "src/b.ts:4:1 error TS2304: No name."],
            ),
            (
                "TypeError: boom\n    at pay (file:///w/(app)/a.mjs:2:9)\n    at node:internal/main:1:1\n    at /w/b.js:5:1",
                &["/w/(app)/a.mjs:2:9 TypeError: boom", "/w/b.js:5:1"],
            ),
            (
                " FAIL  a.test.ts > adds\nAssertionError: expected 1 to be 2\n\n- Expected\n ❯ src/a.test.ts:5:13\n  5|   expect(1)",
                &["src/a.test.ts:5:13 AssertionError: expected 1 to be 2"],
            ),
            (
                "  ● cart › adds\n\n    Expected: 2\n    Received: 1\n\n    > 5 |   expect(1)\n\n      at Object.toBe (src/a.test.js:5:13)",
                &["src/a.test.js:5:13 ● cart › adds; Expected: 2; Received: 1"],
            ),
            (
                "Traceback (most recent call last):\n  File \"/w/a.py\", line 8, in <module>\n    pay()\n  File \"/w/b.py\", line 2, in pay\n    1 / 0\nZeroDivisionError: division by zero",
                &["/w/a.py:8:0", "/w/b.py:2:0 ZeroDivisionError: division by zero"],
            ),
            (
                ">       assert f() == 2\nE       assert 1 == 2\nE        +  where 1 = f()\n\ntests/test_a.py:4: AssertionError",
                &["tests/test_a.py:4:0 assert 1 == 2; +  where 1 = f()"],
            ),
            (
                "tests/test_a.py:4: in test_a\n    f()\nE   KeyError: 'x'",
                &["tests/test_a.py:4:0 KeyError: 'x'"],
            ),
            (
                "--- FAIL: TestAdd (0.00s)\n    cart_test.go:12: got 1\npanic: boom\n\ngoroutine 1 [running]:\nmain.main()\n\t/w/main.go:6 +0x1d",
                &["cart_test.go:12:0 got 1", "/w/main.go:6:0 panic: boom"],
            ),
        ];
        for (text, expected) in cases {
            assert_eq!(read(text), *expected, "{text}");
        }
    }
}
