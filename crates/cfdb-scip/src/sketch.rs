//! For tests: an index and its source, from one text in which the occurrences are marked.
//!
//! `//- path` starts a file. `«now|shop/Clock#now().»` is a use, and `«now=shop/Clock#now().»` a definition, after
//! which ` < shop/Timer#now().` says what it implements. A symbol is of the package `shop`, unless it starts with
//! another's name and `@`, or with `local `.

use crate::proto::{Document, Index, Metadata, Occurrence, Relationship, SymbolInformation, role};

/// The index, with plain ranges and none that enclose, and each file's path and text. `width` counts a text's columns.
pub fn sketch(marked: &str, width: fn(&str) -> usize) -> (Index, Vec<(String, String)>) {
    let (mut index, mut files) =
        (Index { metadata: Some(Metadata::default()), ..Index::default() }, Vec::new());
    for (path, marked) in marked.split("//- ").skip(1).filter_map(|file| file.split_once('\n')) {
        let mut document = Document { relative_path: path.to_owned(), ..Document::default() };
        let mut pieces = marked.split(['«', '»']);
        let mut text = pieces.next().unwrap_or_default().to_owned();
        while let (Some(mark), Some(after)) = (pieces.next(), pieces.next()) {
            let (name, rest) = mark.split_at(mark.find(['|', '=']).unwrap_or_default());
            let mut symbols = rest[1..].split(" < ").map(whole_symbol);
            let (symbol, start) =
                (symbols.next().unwrap_or_default(), width(text.rsplit('\n').next().unwrap_or_default()));
            let range =
                [text.matches('\n').count(), start, start + width(name)].map(|count| count as i32).to_vec();
            let symbol_roles = if rest.starts_with('=') { role::DEFINITION } else { 0 };
            let relationships =
                symbols.map(|symbol| Relationship { symbol, is_implementation: true }).collect();
            document.symbols.push(SymbolInformation {
                symbol: symbol.clone(),
                relationships,
                ..Default::default()
            });
            document.occurrences.push(Occurrence { range, symbol, symbol_roles, ..Occurrence::default() });
            text.extend([name, after]);
        }
        index.documents.push(document);
        files.push((path.to_owned(), text));
    }
    (index, files)
}

fn whole_symbol(short: &str) -> String {
    match short.rsplit_once('@') {
        _ if short.starts_with("local ") => short.to_owned(),
        Some((package, path)) => format!("sketch . {package} 1 {path}"),
        None => format!("sketch . shop 1 {short}"),
    }
}
