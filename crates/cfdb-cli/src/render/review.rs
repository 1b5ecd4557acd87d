//! The rows of `review` as a comment on a pull request.

use cfdb::{QueryReply, Row, Table};

use super::markdown::{escape, table_head, table_row};

const COLUMNS: [&str; 6] = ["section", "change", "name", "detail", "file", "line"];

/// Each value of `section` that gets a table, with its title and the title of its details.
const SECTIONS: [(&str, &str, &str); 7] = [
    ("public_item", "Public items", "Detail"),
    ("route", "Routes", "Detail"),
    ("entry_point", "Other entry points", "Detail"),
    ("package_dependency", "Dependencies of packages", "Version"),
    ("module_dependency", "Dependencies between modules", "Detail"),
    ("table_access", "Table accesses", "Columns"),
    ("affected_entry", "Entry points that the change reaches", "Leads to"),
];

/// The values of `change`, with the weightiest first.
const CHANGES: [&str; 7] = ["removed", "changed", "moved", "added", "edited", "reaches", "may reach"];

const ROWS: usize = 20;
const WARNINGS: usize = 3;
const CELL_CHARS: usize = 200;
/// GitHub takes a comment of 65,536 characters, and there are seven tables.
const TABLE_BYTES: usize = 8_000;

/// `None` for the rows of any other query.
pub fn comment(reply: &QueryReply) -> Option<String> {
    let rows = &reply.table.rows;
    let is_known = |row: &Row| {
        let section = cell(row, "section");
        section == "affected_tests" || SECTIONS.iter().any(|known| known.0 == section)
    };
    if !reply.table.columns.starts_with(&COLUMNS.map(String::from)) || !rows.iter().all(is_known) {
        return None;
    }
    let of = |section: &'static str| rows.iter().filter(move |row| cell(row, "section") == section);
    let tables: String =
        SECTIONS.iter().map(|&(name, title, detail)| section(title, detail, of(name).collect())).collect();
    let mut page = "## cfdb review\n".to_owned();
    if let Some(tests) = of("affected_tests").next().map(|row| cell(row, "name")) {
        page += &format!(
            "\nThe change reaches {} test{}.\n",
            escape(&tests),
            if tests == "1" { "" } else { "s" }
        );
    }
    if reply.table.truncated {
        page += &format!("\n`--limit` leaves {} of {} rows.\n", rows.len(), reply.table.total);
    } else if tables.is_empty() {
        page += "\nNo public item, entry point, dependency or table access differs, and no entry point is reached.\n";
    }
    page += &tables;
    if !reply.warnings.is_empty() {
        page += &format!("\n### Warnings: {}\n\n", reply.warnings.len());
        let shown = reply.warnings.iter().take(WARNINGS);
        page.extend(shown.map(|warning| format!("- {}\n", escape(&shortened(&warning.message)))));
    }
    Some(page)
}

fn section(title: &str, detail: &str, mut rows: Vec<&Row>) -> String {
    if rows.is_empty() {
        return String::new();
    }
    rows.sort_by_cached_key(|row| CHANGES.iter().position(|&change| change == cell(row, "change")));
    let groups: Vec<&[&Row]> = rows.chunk_by(|a, b| a["change"] == b["change"]).collect();
    let count = |group: &&[&Row]| match cell(group[0], "change").as_str() {
        "reaches" => format!("{} surely", group.len()),
        "may reach" => format!("{} perhaps", group.len()),
        change => format!("{} {}", group.len(), escape(change)),
    };
    let counts = groups.iter().map(count).collect::<Vec<_>>().join(", ");
    let mut text = format!("\n### {title}: {counts}\n\n{}", table_head(&["Change", "Name", detail, "Place"]));
    let mut shown = 0;
    for row in rows.iter().take(ROWS) {
        let place = format!("{}:{}", cell(row, "file"), cell(row, "line"));
        let line = table_row(
            &[cell(row, "change"), cell(row, "name"), cell(row, "detail"), place].map(|it| shortened(&it)),
        );
        if text.len() + line.len() > TABLE_BYTES {
            break;
        }
        text += &line;
        shown += 1;
    }
    if shown < rows.len() {
        text += &format!("\nAnd {} more, which `--format csv` lists.\n", rows.len() - shown);
    }
    text
}

fn cell(row: &Row, column: &str) -> String {
    row.get(column).map(Table::text).unwrap_or_default()
}

fn shortened(text: &str) -> String {
    text.char_indices()
        .nth(CELL_CHARS)
        .map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
