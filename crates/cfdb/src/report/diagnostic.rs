//! The one form in which findings, warnings and errors are shown.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use cfdb_core::{Error, Place, Warning};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct Diagnostic {
    pub severity: Severity,
    /// A finding's rule id, or the kind of any other diagnostic.
    pub code: String,
    pub message: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub help: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
    /// For a finding: stays the same when the code moves.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub fingerprint: String,
    /// For a finding that comes from a path: the steps of that.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<PathStep>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct PathStep {
    pub name: String,
    /// None for what is outside the workspace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    #[default]
    Error,
    Warning,
}

impl Diagnostic {
    pub(crate) fn new(severity: Severity, code: &str, message: impl Into<String>) -> Self {
        Self { severity, code: code.to_owned(), message: message.into(), ..Self::default() }
    }

    pub(crate) fn at(mut self, place: Place) -> Self {
        self.place = Some(place);
        self
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = help.into();
        self
    }

    /// On one line, with its place and its help.
    pub fn to_warning(&self) -> Warning {
        let place = self.place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
        let help = if self.help.is_empty() { String::new() } else { format!("; {}", self.help) };
        Warning::new(&self.code, format!("{place}{}{help}", self.message))
    }

    /// As rustc would show it.
    pub fn render(&self, is_coloured: bool) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let mut title = level.primary_title(&self.message);
        if !self.code.is_empty() {
            title = title.id(&self.code);
        }
        let mut group = Group::with_title(title);
        match &self.place {
            Some(place) if place.text.trim().is_empty() => {
                let mut origin = Origin::path(&place.file);
                if place.line > 0 {
                    origin = origin.line(place.line);
                }
                if place.col > 0 {
                    origin = origin.char_column(place.col);
                }
                group = group.element(origin);
            }
            Some(place) => {
                let text = &place.text;
                let offset = |chars: usize| text.char_indices().nth(chars).map_or(text.len(), |(at, _)| at);
                let span = match place.col.checked_sub(1) {
                    Some(before) => offset(before)..offset(before.saturating_add(place.len)),
                    None => text.len() - text.trim_start().len()..text.trim_end().len(),
                };
                let snippet = Snippet::source(text).line_start(place.line).path(&place.file);
                group = group.element(snippet.annotation(AnnotationKind::Primary.span(span)));
            }
            None => {}
        }
        if !self.path.is_empty() {
            let step = |PathStep { name, place }: &PathStep| match place {
                Some(place) => format!("{name} ({}:{})", place.file, place.line),
                None => name.clone(),
            };
            let steps = Vec::from_iter(self.path.iter().map(step)).join("\n-> ");
            group = group.element(Level::NOTE.with_name("path").message(steps));
        }
        if !self.help.is_empty() {
            group = group.element(Level::HELP.message(&self.help));
        }
        if is_coloured { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

impl From<&Error> for Diagnostic {
    fn from(error: &Error) -> Self {
        let place = error.place.as_deref().cloned();
        let prefix = place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
        let message = error.message.strip_prefix(&prefix).unwrap_or(&error.message).to_owned();
        Self { message, help: error.hint.clone(), place, ..Self::default() }
    }
}

impl From<&Warning> for Diagnostic {
    fn from(warning: &Warning) -> Self {
        Self::new(Severity::Warning, &warning.code, &warning.message)
    }
}
