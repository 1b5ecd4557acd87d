//! The models in `.prisma` files.

use std::collections::BTreeMap;

#[derive(Default)]
pub(super) struct Model {
    pub table: String,
    pub fields: BTreeMap<String, Field>,
}

pub(super) struct Field {
    pub column: String,
    /// Without `?` or `[]`. It is a relation if this names a model.
    pub ty: String,
    /// The fields that hold a relation's key, on this side.
    pub keys: Vec<String>,
    /// Prisma sets it on each write.
    pub is_stamped: bool,
}

/// Adds each `model` and `view` by its name.
pub(super) fn read(text: &str, models: &mut BTreeMap<String, Model>) {
    let mut open: Option<(&str, Model)> = None;
    for line in text.lines().map(without_comment) {
        let mut words = line.split(|c: char| c.is_whitespace() || c == '{').filter(|word| !word.is_empty());
        match (words.next(), words.next(), &mut open) {
            (Some("model" | "view"), Some(name), None) => {
                open = Some((name, Model { table: name.to_owned(), ..Model::default() }));
            }
            (Some("}"), ..) => models.extend(open.take().map(|(name, model)| (name.to_owned(), model))),
            (Some(first), _, Some((_, model))) if first.starts_with("@@") => {
                mapped(line, "@@map(").into_iter().for_each(|table| table.clone_into(&mut model.table));
            }
            (Some(name), Some(ty), Some((_, model))) => {
                let keys = line.split_once("fields:").and_then(|(_, rest)| rest.split(['[', ']']).nth(1));
                let field = Field {
                    column: mapped(line, "@map(").unwrap_or(name).to_owned(),
                    ty: ty.trim_end_matches(['?', '[', ']']).to_owned(),
                    keys: keys
                        .into_iter()
                        .flat_map(|it| it.split(','))
                        .map(|it| it.trim().to_owned())
                        .collect(),
                    is_stamped: line.contains("@updatedAt"),
                };
                model.fields.insert(name.to_owned(), field);
            }
            _ => {}
        }
    }
}

fn mapped<'a>(line: &'a str, attribute: &str) -> Option<&'a str> {
    line.split_once(attribute)?.1.split('"').nth(1)
}

fn without_comment(line: &str) -> &str {
    let mut starts = line.match_indices("//").map(|(at, _)| at);
    starts.find(|&at| line[..at].matches('"').count().is_multiple_of(2)).map_or(line, |at| &line[..at])
}
