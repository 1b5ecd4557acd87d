//! An index that no longer matches its source.

use cfdb_core::Label;

use crate::support::{Project, uses};

const SOURCE: &str = "//- a.java
class «Cart=Cart#» {
    int «add=Cart#add().»(int «sum=local 0») { return «sum|local 0»; }
    int «run=Cart#run().»() { return «add|Cart#add().»(1); }
}
";

#[test]
fn an_edit_is_an_error_that_names_its_place() {
    for (old, new, seconds, expected) in [
        ("class", "\nclass", -60, "a.java:1:7: it has a name here, beyond the end"),
        ("return add", "return  add", -60, "a.java:3:24: it has a name here that is only part of a word"),
        ("add(1)", "adder(1)", -60, "a.java:3:24: it has a name here that is only part of a word"),
        ("int add", "int sub", -60, "a.java:2:9: it defines `add` here, where the source has `sub`"),
        ("add(1)", "now(1)", 60, "a.java:3:24: it has `add` here, where the source has `now`"),
        ("return sum", "return now", 60, "a.java:2:31: it has `sum` here, where the source has `now`"),
        ("}\n}\n", "}\n}\nclass Till {}\n", 60, "a.java:5:7: it lacks the declaration of `Till`"),
    ] {
        let project = Project::new(SOURCE);
        project.save("a.java", project.read("a.java").replace(old, new), seconds);
        let message = project.extract().unwrap_err().message;
        let cause = format!("{}/index.scip does not match the source: ", project.root);
        assert!(message.contains(&cause) && message.replace(&cause, "").starts_with(expected), "{message}");
    }
}

#[test]
fn an_edit_that_cannot_be_told_from_an_indexers_ways_leaves_its_names_unbound() {
    let project = Project::new(SOURCE);
    let edited = project
        .read("a.java")
        .replace("add(1); }", "now(1); later(); }")
        .replace("return sum", "return now()");
    project.save("a.java", edited, -60);
    assert_eq!(
        uses(&project.extract().unwrap(), Label::CALL_SITE),
        ["2 add call now ?name", "3 run call now ?supposed > Cart.add", "3 run call later ?name"]
    );
}

#[test]
fn a_missing_file_and_another_text_are_errors() {
    let mut project = Project::new(&format!("{SOURCE}//- b.java\n"));
    project.index.documents[0].text = project.read("a.java").replace('\n', "\r\n");
    project.extract().unwrap();
    project.save("a.java", project.read("a.java").replace("(1)", "(2)"), -60);
    assert!(project.extract().unwrap_err().message.starts_with("a.java:3: "));
    std::fs::remove_file(project.root.join("a.java")).unwrap();
    assert!(project.extract().unwrap_err().message.contains("the file cannot be read"));
    std::fs::remove_file(project.root.join("b.java")).unwrap();
    assert!(project.extract().unwrap_err().message.starts_with("none of the files"));
}
