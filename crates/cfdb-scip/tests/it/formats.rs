//! Each way to write the same index, and to save the same source, gives the same facts.

use cfdb_core::{Facts, Label, key};
use cfdb_scip::proto::{Message, MultiLineRange, SingleLineRange};

use crate::names::SHOP;
use crate::support::{Project, uses, utf16};

const WIDE: &str = "//- a.java\n/*😀*/ class «É=`É`#» { void «f=`É`#f().»() { \"é😀\"; «f|`É`#f().»(); } }\n";

fn clean(marked: &str) -> Facts {
    Project::new(marked).extract().unwrap()
}

#[test]
fn columns_may_count_in_any_encoding_whether_or_not_it_is_declared() {
    assert_eq!(clean(WIDE).nodes_of(Label::CALL_SITE).next().unwrap().get(key::COL), 34);
    let widths: [fn(&str) -> usize; 3] = [str::len, utf16, |text| text.chars().count()];
    for (encoding, width) in (1..).zip(widths) {
        let mut project = Project::counted(WIDE, width);
        assert_eq!(project.extract().unwrap(), clean(WIDE), "undeclared {encoding}");
        project.index.documents[0].position_encoding = encoding;
        assert_eq!(project.extract().unwrap(), clean(WIDE), "declared {encoding}");
        project.index.documents[0].position_encoding = encoding % 3 + 1;
        assert!(project.extract().is_err(), "{encoding} is declared as another");
    }
}

#[test]
fn the_source_may_be_saved_in_any_way() {
    let project = Project::new(SHOP);
    let text = project.read("shop/Till.java");
    let wide = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin = text.replace("é😀", "é  ").chars().map(|c| c as u8).collect();
    let texts = [text.replace('\n', "\r\n"), format!("\u{feff}{text}"), text.trim_end().to_owned()];
    for bytes in texts.map(String::into_bytes).into_iter().chain([wide, latin]) {
        project.save("shop/Till.java", bytes, -60);
        assert_eq!(uses(&project.extract().unwrap(), Label::CALL_SITE), uses(&clean(SHOP), Label::CALL_SITE));
    }
    // Some indexers count the byte order mark.
    assert_eq!(clean(&WIDE.replace("/*", "\u{feff}/*")), clean(WIDE));
}

#[test]
fn ranges_may_be_typed_and_an_enclosing_one_goes_before_the_layout() {
    let marked = "//- a.java\nvoid «f=f().»()\n«g|g().»();\nvoid «g=g().»() {}\n";
    assert_eq!(uses(&clean(marked), Label::CALL_SITE), ["2 <top-level> call g > g"]);
    let (mut plain, mut typed) = (Project::new(marked), Project::new(marked));
    plain.index.documents[0].occurrences[0].enclosing_range = vec![0, 0, 1, 4];
    let occurrences = &mut typed.index.documents[0].occurrences;
    for (at, occurrence) in occurrences.iter_mut().enumerate() {
        let [line, start_character, end_character] = std::mem::take(&mut occurrence.range)[..] else {
            panic!()
        };
        if at == 0 {
            occurrence.multi_line_range =
                Some(MultiLineRange { start_line: line, start_character, end_line: line, end_character });
        } else {
            occurrence.single_line_range = Some(SingleLineRange { line, start_character, end_character });
        }
    }
    occurrences[0].multi_line_enclosing_range =
        Some(MultiLineRange { end_line: 1, end_character: 4, ..Default::default() });
    assert_eq!(uses(&plain.extract().unwrap(), Label::CALL_SITE), ["2 f call g > g"]);
    assert_eq!(typed.extract().unwrap(), plain.extract().unwrap());
}

#[test]
fn an_index_from_another_machine_finds_its_folder_and_reads_nothing_outside() {
    let mut project = Project::new(&SHOP.replace("//- shop/", "//- my server/"));
    let expected = project.extract().unwrap();
    project.index.metadata.as_mut().unwrap().project_root = "file:///build/repo/my%20server".to_owned();
    let documents = &mut project.index.documents;
    documents.iter_mut().for_each(|it| it.relative_path = it.relative_path.replace("my server/", ""));
    let outside = cfdb_scip::proto::Document {
        relative_path: "../../cache/Main.java".to_owned(),
        ..documents[0].clone()
    };
    documents.reverse();
    documents.extend([outside, documents[0].clone()]);
    assert_eq!(project.extract().unwrap(), expected);
}

#[test]
fn damage_is_an_error_or_leaves_sound_facts() {
    let project = Project::new(SHOP);
    let bytes = project.index.encode_to_vec();
    for (wrong, cause) in [
        (&bytes[..bytes.len() - 9], "is damaged"),
        (b"{\"documents\": []}", "is no SCIP index"),
        (b"", "no metadata"),
    ] {
        let message = project.extract_bytes(wrong).unwrap_err().message;
        assert!(message.contains("index.scip") && message.contains(cause), "{message}");
    }
    let rounds = std::env::var("CFDB_FUZZ_ROUNDS").map_or(200, |rounds| rounds.parse().unwrap());
    let (mut random, text, mut accepted) = (fastrand::Rng::with_seed(1), project.read("shop/Till.java"), 0);
    for _ in 0..rounds {
        let (mut index, mut source) = (bytes.clone(), text.clone().into_bytes());
        let damaged = if random.bool() { &mut index } else { &mut source };
        for _ in 0..random.usize(1..4) {
            let at = random.usize(..damaged.len());
            damaged[at] = random.choice(*b"\x00\x01\x7f\xff\"'`(){}[]#./:=\\<").unwrap();
        }
        project.save("shop/Till.java", source, -60);
        accepted += usize::from(project.extract_bytes(&index).is_ok());
    }
    assert!(accepted > 0 && accepted < rounds, "{accepted}");
}
