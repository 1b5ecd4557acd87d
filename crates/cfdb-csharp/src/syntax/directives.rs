//! Finds a file's directives, and the condition of the code between them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use cfdb_core::schema::GapKind;

use super::{Condition, Fault, Guard, Symbols, strings};

/// How many `#if`s and `#elif`s may lead to one branch.
const MAX_DEPTH: usize = 200;

pub(super) struct Directives {
    lines: Vec<Range<usize>>,
    /// They cover the file. Each but the first starts at an `#if`, `#elif`, `#else` or `#endif`.
    regions: Vec<Region>,
}

struct Region {
    span: Range<usize>,
    guard: Guard,
    is_dead: bool,
}

/// An `#if` that has not ended.
struct Open {
    line: Range<usize>,
    outer: Guard,
    /// Under which the next branch is reached.
    rest: Guard,
}

struct Reader<'t> {
    text: &'t str,
    found: Directives,
    faults: Vec<Fault>,
    open: Vec<(Open, usize)>,
    defined: BTreeMap<&'t str, bool>,
    /// What the file defines or undefines only under a condition, and so may have either value.
    unsure: Vec<&'t str>,
}

impl Directives {
    pub fn read(text: &str) -> (Self, Vec<Fault>) {
        let regions = vec![Region { span: 0..text.len(), guard: None, is_dead: false }];
        let (faults, open, defined, unsure) = Default::default();
        let mut reader =
            Reader { text, found: Self { lines: Vec::new(), regions }, faults, open, defined, unsure };
        if text.lines().any(|line| line.trim_start().starts_with('#')) {
            reader.scan();
            reader.note_unreachable();
        }
        (reader.found, reader.faults)
    }

    /// The conditional regions that some configuration compiles.
    pub fn branches(&self) -> Vec<(Range<usize>, Arc<Condition>)> {
        let live = self.regions.iter().filter(|region| !region.is_dead);
        live.filter_map(|region| Some((region.span.clone(), region.guard.clone()?))).collect()
    }

    /// What the parser must not see in a configuration.
    pub fn hidden(&self, symbols: &Symbols) -> impl Iterator<Item = Range<usize>> {
        let is_off =
            |it: &&Region| it.is_dead || it.guard.as_ref().is_some_and(|guard| !symbols.holds(guard));
        self.regions.iter().filter(is_off).map(|region| region.span.clone()).chain(self.lines.iter().cloned())
    }

    pub fn guard_at(&self, offset: usize) -> &Guard {
        &self.regions[self.region_at(offset)].guard
    }

    /// Whether a branch starts or ends in a span.
    pub fn branches_in(&self, span: Range<usize>) -> bool {
        self.region_at(span.start) != self.region_at(span.end)
    }

    fn region_at(&self, offset: usize) -> usize {
        self.regions.partition_point(|region| region.span.start <= offset) - 1
    }
}

impl Reader<'_> {
    /// A `#` is no directive inside a comment or a string.
    fn scan(&mut self) {
        let (text, mut at) = (self.text, 0);
        let line_end = |from: usize| text[from..].find('\n').map_or(text.len(), |length| from + length);
        while at < text.len() {
            let (end, is_dead) = (line_end(at), self.found.regions.last().is_some_and(|it| it.is_dead));
            if text[at..end].trim_start().starts_with('#') {
                self.directive(at..end);
            } else if !is_dead {
                at = strings::end_of_line(text, at) + 1;
                continue;
            }
            at = end + 1;
        }
        for (open, _) in std::mem::take(&mut self.open) {
            self.fault(open.line.start..text.len(), "the `#if` has no `#endif`");
        }
    }

    /// Code under `#if false` is a comment. Any other that no configuration reaches is more likely a slip, and is a gap.
    fn note_unreachable(&mut self) {
        for run in self.found.regions.chunk_by(|a, b| a.is_dead == b.is_dead).filter(|run| run[0].is_dead) {
            let (directive, _) = self.text[run[0].span.clone()].split_once('\n').unwrap_or_default();
            let span = run[0].span.start + directive.len() + 1..run[run.len() - 1].span.end;
            if !directive.split("//").next().is_some_and(|code| code.trim_end().ends_with("if false"))
                && !span.is_empty()
            {
                self.faults.push(Fault {
                    span,
                    message: "no configuration compiles this branch",
                    kind: GapKind::SkippedFile,
                });
            }
        }
    }

    fn directive(&mut self, line: Range<usize>) {
        self.found.lines.push(line.clone());
        let code = self.text[line.clone()].split("//").next().unwrap_or_default().trim_start()[1..].trim();
        let (word, rest) = code.split_at(code.find(|c: char| !c.is_alphabetic()).unwrap_or(code.len()));
        let guard = self.found.regions.last().and_then(|region| region.guard.clone());
        match word {
            "define" | "undef" if guard.is_some() || self.unsure.contains(&rest.trim()) => {
                self.defined.remove(rest.trim());
                self.unsure.push(rest.trim());
            }
            "define" | "undef" => drop(self.defined.insert(rest.trim(), word == "define")),
            "if" => {
                let depth = self.open.last().map_or(0, |(_, depth)| *depth);
                self.open.push((Open { line: line.clone(), outer: guard.clone(), rest: guard }, depth));
                self.branch(line, rest);
            }
            "elif" | "else" | "endif" if self.open.is_empty() => {
                self.fault(line, "the directive has no `#if`")
            }
            "elif" => self.branch(line, rest),
            "else" => {
                let rest = self.open.last().and_then(|(open, _)| open.rest.clone());
                self.start_region(line.start, rest);
            }
            "endif" => {
                let outer = self.open.pop().and_then(|(open, _)| open.outer);
                self.start_region(line.start, outer);
            }
            _ => {}
        }
    }

    fn branch(&mut self, line: Range<usize>, written: &str) {
        let Some((mut open, depth)) = self.open.pop() else { return };
        // What cannot be worked out may be true or false, whatever else is.
        let unknown = || Arc::new(Condition::Symbol(written.trim().into()));
        let condition = Condition::parse(written, &self.defined).unwrap_or_else(unknown);
        let guard = if depth < MAX_DEPTH {
            let guard = Condition::within(&open.rest, Arc::clone(&condition));
            open.rest = Some(Condition::within(&open.rest, Condition::negated(&condition)));
            guard
        } else {
            if !self.faults.iter().any(|fault| fault.kind == GapKind::Limit) {
                let message = "the `#if`s are nested too deeply to be read";
                self.faults.push(Fault { span: line.start..self.text.len(), message, kind: GapKind::Limit });
            }
            Arc::new(Condition::Constant(false))
        };
        self.open.push((open, depth + 1));
        self.start_region(line.start, Some(guard));
    }

    fn start_region(&mut self, start: usize, guard: Guard) {
        if let Some(last) = self.found.regions.last_mut() {
            last.span.end = start;
        }
        let is_dead = guard.as_ref().is_some_and(|guard| Symbols::never(guard));
        self.found.regions.push(Region { span: start..self.text.len(), guard, is_dead });
    }

    fn fault(&mut self, span: Range<usize>, message: &'static str) {
        self.faults.push(Fault { span, message, kind: GapKind::ParseError });
    }
}
