//! `--source`: the text at each row's place.

use std::collections::{BTreeMap, BTreeSet};

use cfdb_core::schema::ItemKind;
use cfdb_core::{Error, ErrorKind, Label, Node, Place, Result, Warning, key};

use crate::report::Table;
use crate::snapshot::Snapshot;

const COLUMNS: [&str; 2] = ["source_line", "source"];

/// Adds an item's whole span to a row that is placed at its name, and to any other row its line
/// with `margin` more on each side. A query chooses its rows' places freely, so only indexed files are read.
pub(crate) fn attach(table: &mut Table, snapshot: &Snapshot<'_>, margin: usize) -> Result<Vec<Warning>> {
    if let Some(taken) = COLUMNS.iter().find(|name| table.columns.iter().any(|column| column == *name)) {
        let message = format!("--source adds a column `{taken}`, and the query already returns one");
        return Err(Error::new(ErrorKind::Usage, message).with_hint("give that column another name with AS"));
    }
    let columns = table.place_columns();
    let places: Vec<Option<Place>> =
        table.rows.iter().map(|row| Table::place(columns.as_ref(), row)).collect();
    let wanted: BTreeSet<&str> = places.iter().flatten().map(|place| place.file.as_str()).collect();

    let (files, items) = (snapshot.nodes(Label::FILE)?, snapshot.nodes(Label::ITEM)?);
    let indexed = files.nodes.iter().map(|file| file.get(key::PATH)).filter(|path| wanted.contains(path));
    let texts: BTreeMap<&str, Option<String>> = indexed.map(|path| (path, snapshot.source(path))).collect();
    let lines: BTreeMap<&str, Vec<&str>> =
        texts.iter().filter_map(|(path, text)| Some((*path, text.as_ref()?.lines().collect()))).collect();
    let mut declared = BTreeMap::<(&str, usize), Vec<&Node>>::new();
    for item in items
        .nodes
        .iter()
        .filter(|item| wanted.contains(item.get(key::FILE)) && item.get(key::KIND) != ItemKind::TopLevel)
    {
        declared.entry((item.get(key::FILE), number(item, "line"))).or_default().push(item);
    }

    table.columns.extend(COLUMNS.map(str::to_owned));
    for (row, place) in table.rows.iter_mut().zip(&places) {
        let excerpt = place.as_ref().filter(|place| place.line > 0).and_then(|place| {
            let on_line = declared.get(&(place.file.as_str(), place.line)).into_iter().flatten();
            let named = on_line.filter(|item| place.col == 0 || place.col == number(item, "col"));
            let (first, last) = match named.max_by_key(|item| item.get(key::END_LINE)) {
                Some(item) => {
                    (number(item, "start_line").min(place.line), number(item, "end_line").max(place.line))
                }
                None => (place.line.saturating_sub(margin), place.line.saturating_add(margin)),
            };
            let lines = lines.get(place.file.as_str()).filter(|lines| place.line <= lines.len())?;
            Some((first.max(1), lines[first.max(1) - 1..last.min(lines.len())].join("\n")))
        });
        let (first, text) = excerpt.unwrap_or_default();
        row.extend(COLUMNS.map(str::to_owned).into_iter().zip([first.into(), text.into()]));
    }

    let mut warnings = Vec::new();
    for &file in wanted.iter().filter(|file| !lines.contains_key(*file)) {
        warnings.push(match texts.contains_key(file) {
            true => Warning::new(
                "stale_source",
                format!("{file} no longer matches the snapshot, so its source is left out"),
            ),
            false => {
                Warning::new("no_source", format!("{file} is not an indexed source file, so it is not read"))
            }
        });
    }
    if !places.is_empty() && places.iter().flatten().all(|place| place.line == 0) {
        warnings.push(Warning::new(
            "no_source",
            "--source needs rows with a `file` and a `line`, or whole nodes",
        ));
    }
    Ok(warnings)
}

fn number(node: &Node, name: &str) -> usize {
    usize::try_from(node.int(name)).unwrap_or(0)
}
