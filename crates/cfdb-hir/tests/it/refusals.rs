use std::process::Command;

use crate::Sample;

/// The helper prints no fact, and an error that has all of `words`.
#[track_caller]
fn check(command: &mut Command, words: &[&str]) {
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0), "{said}");
    assert!(words.iter().all(|word| said.contains(word)), "{said}");
}

#[test]
fn without_the_source_of_std() {
    let sample = Sample::new();
    check(sample.command().env("RUST_SRC_PATH", sample.0.path()), &["rustup component add rust-src"]);
}

#[test]
fn with_a_missing_dependency() {
    let sample = Sample::new();
    std::fs::remove_dir_all(sample.0.path().join("workspace/outside")).unwrap();
    check(&mut sample.command(), &["cannot resolve", "outside"]);
}

#[test]
fn with_a_build_script_that_fails() {
    let sample = Sample::new();
    sample.write("shop/build.rs", "fn main() { panic!(\"out of ink\") }");
    check(&mut sample.command(), &["build script", "out of ink"]);
}

#[test]
fn with_a_proc_macro_that_does_not_compile() {
    let sample = Sample::new();
    sample.write("weave/src/lib.rs", "const BROKEN: u8 = missing_name;");
    check(&mut sample.command(), &["proc macro", "weave"]);
}

#[test]
fn but_a_feature_that_does_not_build_only_warns() {
    let sample = Sample::new();
    sample.write("shop/build.rs", "fn main() { assert!(!cfg!(feature = \"gift\")) }");
    let output = sample.run();
    assert!(output.contains("hir_default_features") && !output.contains("shop::gift"));
}
