//! Rows that describe edits, as a unified diff.

use std::collections::BTreeMap;

use cfdb_core::{Error, ErrorKind, Label, Place, Result, Warning, key};
use serde_json::Value;

use crate::report::{Row, Table, text};
use crate::snapshot::Snapshot;
use crate::workspace::patch::diff_of_file;

const COLUMNS: [&str; 5] = ["file", "line", "col", "end_col", "replacement"];

/// A warning lists at most this many doubtful places.
const LISTED_PLACES: usize = 50;

/// Replaces the characters of a line from `place.col` up to `end_col`.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Edit {
    pub place: Place,
    pub end_col: usize,
    pub replacement: String,
}

/// The rows that are `is_doubtful` stay out of it, and become warnings.
pub(super) fn patch(table: &Table, snapshot: &Snapshot<'_>, warnings: &mut Vec<Warning>) -> Result<String> {
    if let Some(missing) = COLUMNS.iter().find(|name| !table.columns.iter().any(|column| column == *name)) {
        let message =
            format!("the format `patch` needs rows that describe edits, and these have no `{missing}`");
        return Err(Error::new(ErrorKind::Usage, message)
            .with_hint(format!("give `rename-sites` a `new_name`, or return {}", COLUMNS.join(", "))));
    }
    let (mut edits, mut doubtful) = (Vec::new(), BTreeMap::<String, Vec<String>>::new());
    for row in &table.rows {
        let edit = Edit::of(row).ok_or_else(|| {
            Error::new(ErrorKind::Query, format!("this row describes no edit: {}", Value::from(row.clone())))
        })?;
        match row.get("is_doubtful").and_then(Value::as_bool) {
            Some(true) => {
                let kind = row.get("kind").map(Table::text).unwrap_or_default();
                doubtful.entry(kind).or_default().push(edit.place.to_string());
            }
            _ => edits.push(edit),
        }
    }
    warnings.extend(doubtful.into_iter().map(|(kind, places)| {
        let number = text::count(places.len(), "doubtful place");
        let places = text::some_of(places, LISTED_PLACES);
        Warning::new("doubtful", format!("the patch leaves out {number} of the kind `{kind}`: {places}"))
    }));
    let root = snapshot.context.workspace();
    Ok(apply(edits, snapshot)?.iter().map(|(file, [old, new])| diff_of_file(root, file, old, new)).collect())
}

/// The text of each file that the edits change, before and after them.
pub(super) fn apply(mut edits: Vec<Edit>, snapshot: &Snapshot<'_>) -> Result<BTreeMap<String, [String; 2]>> {
    edits.sort();
    edits.dedup();
    let (files, mut texts) = (snapshot.nodes(Label::FILE)?, BTreeMap::new());
    for edits in edits.chunk_by(|a, b| a.place.file == b.place.file) {
        let file = &edits[0].place.file;
        let refuse = |fault: &str, place: &Place| Error::new(ErrorKind::Usage, fault).at(place.clone());
        let is_exact = |text: &String| {
            let hash = blake3::hash(text.as_bytes()).to_string();
            files.nodes.iter().any(|it| it.get(key::PATH) == file && it.get(key::CHECKSUM) == hash)
        };
        let old = snapshot.source(file).filter(is_exact).ok_or_else(|| {
            refuse("this is no source file in UTF-8 that is still as the facts saw it", &edits[0].place)
        })?;
        let mark = old.len() - old.trim_start_matches('\u{feff}').len();
        let lines = Vec::from_iter(old[mark..].split_inclusive('\n').scan(mark, |start, line| {
            Some((std::mem::replace(start, *start + line.len()), line.trim_end_matches(['\r', '\n'])))
        }));
        let (mut new, mut copied) = (String::new(), 0);
        for Edit { place, end_col, replacement } in edits {
            let offset = |col: usize| {
                let (start, line) = lines.get(place.line.checked_sub(1)?)?;
                Some(
                    start
                        + line
                            .char_indices()
                            .map(|(at, _)| at)
                            .chain([line.len()])
                            .nth(col.checked_sub(1)?)?,
                )
            };
            let span = offset(place.col).zip(offset(*end_col)).filter(|(start, end)| start <= end);
            let (start, end) =
                span.ok_or_else(|| refuse("the span of this edit is not in its line", place))?;
            let kept = old.get(copied..start).ok_or_else(|| refuse("this edit overlaps another", place))?;
            new.extend([kept, replacement]);
            copied = end;
        }
        new += &old[copied..];
        if new != old {
            texts.insert(file.clone(), [old, new]);
        }
    }
    Ok(texts)
}

impl Edit {
    fn of(row: &Row) -> Option<Self> {
        let number = |name: &str| usize::try_from(row.get(name)?.as_u64()?).ok();
        Some(Self {
            place: Place::new(row.get("file")?.as_str()?, number("line")?, number("col")?),
            end_col: number("end_col")?,
            replacement: row.get("replacement")?.as_str()?.to_owned(),
        })
    }
}
