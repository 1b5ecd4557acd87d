//! `test`: a rule's rows on its examples must be exactly the marked lines.

mod examples;

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8PathBuf;
use cfdb_core::{Error, ErrorKind, Layer, Place, Result};
use serde::{Deserialize, Serialize};

use self::examples::Examples;
use crate::ask::question::Ask;
use crate::ask::rule::{self, RuleFile};
use crate::report::text::count;
use crate::report::{Diagnostic, Severity};
use crate::snapshot::{Target, Wants};
use crate::{Cfdb, CheckRequest, Verdict};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TestRequest {
    /// As for `check`.
    pub rules: Vec<Utf8PathBuf>,
    /// Let a rule that has no examples pass, with a warning.
    pub allow_untested: bool,
    #[serde(flatten)]
    pub ask: Ask,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TestReply {
    pub rules: Vec<TestedRule>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TestedRule {
    pub id: String,
    /// `unknown` if it has no examples, or if those could not be read whole.
    pub verdict: Verdict,
    /// How many lines are marked to match, and how many not to.
    pub matches: usize,
    pub near_misses: usize,
    pub diagnostics: Vec<Diagnostic>,
}

impl Cfdb {
    pub fn test(&self, request: &TestRequest) -> Result<TestReply> {
        let mut opened = BTreeMap::new();
        let mut reply = TestReply::default();
        for file in rule::rule_files(&self.context, &request.rules)? {
            self.context.progress(&format!("testing {}", file.id));
            let mut tested = TestedRule { id: file.id.clone(), ..TestedRule::default() };
            if let Err(error) = self.test_rule(&file, request, &mut opened, &mut tested) {
                tested.verdict = Verdict::Error;
                tested
                    .diagnostics
                    .push(Diagnostic { code: "broken_rule".to_owned(), ..Diagnostic::from(&error) });
            }
            reply.rules.push(tested);
        }
        Ok(reply)
    }

    fn test_rule(
        &self,
        file: &RuleFile,
        TestRequest { ask, allow_untested, .. }: &TestRequest,
        opened: &mut BTreeMap<Utf8PathBuf, Examples>,
        tested: &mut TestedRule,
    ) -> Result<()> {
        let (rule, id) = (file.rule.as_ref().map_err(Clone::clone)?, &file.id);
        let Some(path) = &file.path else {
            return Err(Error::new(ErrorKind::Usage, format!("`{id}` is not a file in this workspace"))
                .with_hint("`cfdb init` writes it, with its examples"));
        };
        let named =
            rule.examples.as_ref().map_or_else(|| format!("{id}.examples"), |field| field.value.clone());
        let folder = path.parent().unwrap_or(path).join(&named);
        let untested = |fault: String| {
            let help = format!(
                "put source files in {folder}, and mark lines with `// cfdb:match` and `// cfdb:no-match`"
            );
            Diagnostic::new(Severity::Warning, "untested", fault)
                .at(Place::new(&file.file, 0, 0))
                .with_help(help)
        };
        let examples = match (folder.canonicalize_utf8(), &rule.examples) {
            (Ok(full), _) => match opened.entry(full) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    let examples = Examples::open(self, entry.key())?;
                    // Several rules may share them, and one extraction is quicker than one for each.
                    if rule.examples.is_some() {
                        examples.cfdb.context.with_snapshot(Target::WorkingTree, |snapshot| {
                            snapshot.ensure(&Wants::layers(Layer::EXTRACTED))
                        })?;
                    }
                    entry.insert(examples)
                }
            },
            (Err(error), Some(field)) => {
                return Err(Error::io("open", &folder, error).at(field.place.clone()));
            }
            (Err(_), None) => {
                tested.verdict = if *allow_untested { Verdict::Pass } else { Verdict::Unknown };
                tested.diagnostics.push(untested(format!("`{id}` has no examples")));
                return Ok(());
            }
        };

        let mut request =
            CheckRequest { rules: vec![path.clone()], ask: ask.clone(), ..CheckRequest::default() };
        request.ask.limit = None;
        request.ask.params.retain(|name, _| rule.text.contains(&format!("${name}")));
        let checked = examples.cfdb.check(&request)?.rules.pop().unwrap_or_default();
        let notes = checked
            .diagnostics
            .into_iter()
            .map(|note| Diagnostic { place: note.place.map(|place| examples.original(place)), ..note });
        let notes: Vec<Diagnostic> = notes.collect();
        if checked.verdict == Verdict::Error {
            (tested.verdict, tested.diagnostics) = (Verdict::Error, notes);
            return Ok(());
        }

        let mut found = BTreeSet::new();
        let mut wrong = Vec::new();
        let marks = examples.marks(id);
        for finding in checked.findings {
            let place = finding
                .place
                .filter(|place| place.line > 0)
                .map(|place| examples.original(place))
                .ok_or_else(|| {
                    let error = Error::new(
                        ErrorKind::Query,
                        format!("a row has no place, so no mark can stand for it: {}", finding.message),
                    );
                    error.at(Place::new(&file.file, 0, 0)).with_hint("return columns named `file` and `line`")
                })?;
            let mark =
                marks.iter().find(|mark| (&mark.place.file, mark.place.line) == (&place.file, place.line));
            if found.insert((place.file.clone(), place.line)) && !mark.is_some_and(|mark| mark.must_match) {
                let fault = if mark.is_some() { "is marked not to match" } else { "is not marked" };
                wrong.push(
                    Diagnostic::new(
                        Severity::Error,
                        "extra",
                        format!("`{id}` matches a line that {fault}: {}", finding.message),
                    )
                    .at(place),
                );
            }
        }
        let has_extra = !wrong.is_empty();
        let missed = marks
            .iter()
            .filter(|mark| mark.must_match && !found.contains(&(mark.place.file.clone(), mark.place.line)));
        wrong.extend(missed.map(|mark| {
            Diagnostic::new(Severity::Error, "missed", format!("`{id}` misses this line"))
                .at(mark.place.clone())
        }));

        tested.matches = marks.iter().filter(|mark| mark.must_match).count();
        tested.near_misses = marks.len() - tested.matches;
        let gaps = examples.blocking_gaps()?;
        // A line that could not be read or bound on this machine is not the rule's fault.
        if has_extra || !wrong.is_empty() && (gaps.is_empty() || !examples.lacks_dependencies()?) {
            (tested.verdict, tested.diagnostics) = (Verdict::Fail, [wrong, gaps, notes].concat());
        } else if !gaps.is_empty() {
            (tested.verdict, tested.diagnostics) = (Verdict::Unknown, gaps);
        } else if tested.matches == 0 {
            tested.verdict = Verdict::Unknown;
            tested.diagnostics.push(untested(format!("no example shows that `{id}` can match")));
        }
        Ok(())
    }
}

impl TestReply {
    pub fn exit_code(&self) -> u8 {
        self.rules.iter().map(|rule| rule.verdict).max().unwrap_or_default().exit_code()
    }

    /// What `cfdb test` prints.
    pub fn render(&self, is_coloured: bool) -> String {
        let diagnostics =
            self.rules.iter().flat_map(|rule| &rule.diagnostics).map(|d| d.render(is_coloured) + "\n\n");
        let verdicts = self.rules.iter().map(|rule| {
            format!(
                "{:<7} {} ({} to match, {} not to)\n",
                rule.verdict.name(),
                rule.id,
                count(rule.matches, "line"),
                rule.near_misses
            )
        });
        diagnostics.chain(verdicts).collect()
    }
}
