//! Embeds the ready rules, with their examples, and the catalog. `rules` and `queries` are links to
//! the repository's folders, which `cargo package` follows.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let here = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
    let mut code = String::new();
    for (constant, folder, is_deep) in [("RULES", "rules", true), ("QUERIES", "queries", false)] {
        println!("cargo::rerun-if-changed={folder}");
        let mut names = Vec::new();
        collect(&here.join(folder), "", is_deep, &mut names)?;
        names.sort();
        code += &format!("pub(crate) const {constant}: &[(&str, &str)] = &[\n");
        for name in names {
            let path = format!("concat!(env!(\"CARGO_MANIFEST_DIR\"), {:?})", format!("/{folder}/{name}"));
            code += &format!("    ({name:?}, include_str!({path})),\n");
        }
        code += "];\n";
    }
    fs::write(PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join("bundled.rs"), code)?;

    // So that this crate's own tests find the engine, wherever cargo keeps its build files.
    println!("cargo::rerun-if-env-changed=LBUG_LIBRARY_DIR");
    if let Ok(engine) = env::var("LBUG_LIBRARY_DIR") {
        println!("cargo::rustc-link-arg=-Wl,-rpath,{engine}");
    }
    Ok(())
}

fn collect(folder: &Path, prefix: &str, is_deep: bool, names: &mut Vec<String>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = format!("{prefix}{}", path.file_name().unwrap_or_default().to_string_lossy());
        if is_deep && path.is_dir() {
            collect(&path, &format!("{name}/"), is_deep, names)?;
        } else if is_deep || name.ends_with(".cypher") {
            names.push(name);
        }
    }
    Ok(())
}
