//! Lets `cargo run` and `cargo test` find the engine's shared library, in any crate that depends on
//! this one: cargo adds a search path to the loader's only if it lies in the build folder.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-env-changed=LBUG_LIBRARY_DIR");
    let (Some(engine), Some(out)) = (env::var_os("LBUG_LIBRARY_DIR"), env::var_os("OUT_DIR")) else {
        return Ok(());
    };
    // For this crate's own tests, wherever cargo keeps its build files.
    println!("cargo::rustc-link-arg=-Wl,-rpath,{}", engine.display());
    let out = PathBuf::from(out);
    for entry in fs::read_dir(engine)? {
        let (path, name) = entry.map(|entry| (entry.path(), entry.file_name()))?;
        if name.to_str().is_some_and(|name| name == "lbugjs.node" || name.starts_with("liblbug.")) {
            let link = out.join(name);
            if link.symlink_metadata().is_ok() {
                fs::remove_file(&link)?;
            }
            #[cfg(unix)]
            std::os::unix::fs::symlink(path, link)?;
        }
    }
    println!("cargo::rustc-link-search=native={}", out.display());
    Ok(())
}
