//! Turns the spans that facts give for a rename into edits, and proves that these change no binding.
//!
//! A query with a parameter of the type `new_name` lists the spans. What only the text can tell is added here.

mod names;
mod refusals;
mod shapes;
mod spans;
mod verify;

use std::collections::BTreeSet;

use cfdb_core::{Error, ErrorKind, Label, Layer, Node, Place, Result, Warning, key};
use serde_json::{Value, json};

use self::names::Names;
use self::spans::{Page, Span};
use super::edits::{self, Edit};
use crate::ParamType;
use crate::ask::family;
use crate::ask::question::Question;
use crate::report::{Row, Table};
use crate::snapshot::{Origin, Snapshot, Wants};
use crate::workspace::languages::{self, Language, qualifier};

const COLUMNS: [&str; 7] = ["file", "line", "col", "end_col", "text", "kind", "is_doubtful"];

struct Rename<'a> {
    qname: &'a str,
    old: String,
    /// Empty if the spans are only to be listed.
    new: &'a str,
    /// The declarations that are renamed.
    family: Vec<Node>,
    /// The types that they are members of.
    owners: Vec<Node>,
    /// Those of the owners that other types may match without saying so.
    shapes: Vec<shapes::Shape>,
    language: &'static dyn Language,
}

/// Does nothing unless the question is about a rename.
pub(super) fn complete(
    question: &Question,
    table: &mut Table,
    snapshot: &Snapshot<'_>,
) -> Result<Vec<Warning>> {
    let text_of = |ty| question.value_of(ty).and_then(Value::as_str);
    let (Some(new), Some(qname)) = (text_of(ParamType::NewName), text_of(ParamType::Symbol)) else {
        return Ok(Vec::new());
    };
    if table.columns != COLUMNS {
        let message = format!("a query with a `new_name` must return {}", COLUMNS.join(", "));
        return Err(Error::new(ErrorKind::Query, message).at(Place::new(&question.rule.file, 0, 0)));
    }
    let (family, new) = (family::of(snapshot, qname)?, new.trim());
    let Some(first) = family.iter().find(|it| it.get(key::QNAME) == qname) else {
        let cause = "it is a module, whose name is also that of a file, or it belongs to a dependency";
        return if new.is_empty() { Ok(Vec::new()) } else { Err(refusal(qname, new, cause)) };
    };
    let owners = family::owners(snapshot, &family)?.into_iter().map(|(owner, _)| owner).collect();
    let mut rename = Rename {
        qname,
        old: first.get(key::NAME).to_owned(),
        new,
        language: languages::ALL.of_node(first),
        owners: snapshot.nodes_among(Label::ITEM, &owners)?,
        shapes: Vec::new(),
        family,
    };
    let (mut warnings, mut lookalikes) = (Vec::new(), Vec::new());
    if !new.is_empty() {
        if !matches!(snapshot.origin, Origin::WorkingTree(_)) {
            return Err(rename.refuse("only the working tree of one project can be renamed in"));
        }
        refusals::by_declarations(&rename, snapshot, &mut warnings)?;
        rename.shapes = shapes::of_owners(&rename, snapshot)?;
        lookalikes = shapes::lookalikes(&rename, &rename.shapes, snapshot)?;
    }

    let names = Names::read(snapshot, &rename)?;
    let spans = rename.spans(table, snapshot, &names, lookalikes)?;
    if !new.is_empty() {
        refusals::by_scopes(&rename, &names)?;
        shapes::refuse_loose_member(&rename, &spans, snapshot)?;
        let edit = |span: &Span| Edit {
            place: span.place.clone(),
            end_col: span.end_col(),
            replacement: span.replacement.clone(),
        };
        let texts = edits::apply(spans.iter().filter(|it| !it.is_doubtful).map(edit).collect(), snapshot)?;
        let mut after = snapshot.open_edited(texts.into_iter().map(|(file, [_, new])| (file, new)))?;
        after.ensure(&Wants::layers([Layer::Base, Layer::References]))?;
        verify::same_bindings(&rename, (snapshot, &names), &after)?;
        table.columns.push("replacement".to_owned());
    }
    let row = |span: &Span| -> Row {
        let Span { place, text, kind, is_doubtful, replacement } = span;
        let cells =
            json!([place.file, place.line, place.col, span.end_col(), text, kind, is_doubtful, replacement]);
        table.columns.iter().cloned().zip(cells.as_array().into_iter().flatten().cloned()).collect()
    };
    table.rows = spans.iter().map(row).collect();
    Ok(warnings)
}

impl Rename<'_> {
    /// The spans of the rows as the text has them, and those that no fact stands at, added to `spans`.
    fn spans(
        &self,
        table: &Table,
        snapshot: &Snapshot<'_>,
        names: &Names,
        mut spans: Vec<Span>,
    ) -> Result<Vec<Span>> {
        let listed: Vec<Span> = table.rows.iter().map(|row| Span::of(row, self.new)).collect();
        let mut files: BTreeSet<&str> = listed.iter().map(|span| span.place.file.as_str()).collect();
        let all = snapshot.nodes(Label::FILE)?;
        if !self.new.is_empty() {
            let is_kin = |path: &&str| self.language.spec().language_of(path).is_some();
            files.extend(all.nodes.iter().map(|file| file.get(key::PATH)).filter(is_kin));
        }
        for file in files {
            let own = Vec::from_iter(listed.iter().filter(|span| span.place.file == file).cloned());
            match snapshot.source(file).filter(|text| text.contains(&self.old)) {
                Some(text) => spans.extend(Page::new(self, names, file, &text).complete(own)?),
                None => spans.extend(own),
            }
        }
        // Where a place has several rows, a sure one stands for all.
        spans.sort_by(|a, b| (&a.place, a.is_doubtful).cmp(&(&b.place, b.is_doubtful)));
        spans.dedup_by(|a, b| a.place == b.place);
        Ok(spans)
    }

    fn has(&self, node: &Node) -> bool {
        self.family.iter().any(|it| it.id == node.id)
    }

    /// Whether it belongs to a type, and so is named after a dot or as a key.
    fn is_member(&self) -> bool {
        self.family.iter().any(|it| !is_top_level(it))
    }

    /// Whether its language matches types by their members.
    fn is_structural(&self) -> bool {
        self.family.iter().chain(&self.owners).any(|it| it.get(key::IS_STRUCTURAL))
    }

    fn refuse(&self, cause: &str) -> Error {
        refusal(self.qname, self.new, cause)
    }
}

fn is_top_level(declared: &Node) -> bool {
    let (scope, module) = (qualifier(declared.get(key::QNAME)), declared.get(key::MODULE_QPATH));
    // Where qnames do not start with their module, a function's scope is a namespace.
    let is_in_namespace =
        !scope.starts_with(module) && declared.get(key::KIND) == cfdb_core::schema::ItemKind::Fn;
    declared.label == Label::ITEM && (scope == module || is_in_namespace)
}

fn refusal(qname: &str, new: &str, cause: &str) -> Error {
    Error::new(ErrorKind::Usage, format!("`{qname}` cannot be renamed to `{new}`: {cause}"))
}
