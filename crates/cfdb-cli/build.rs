//! Tells the binary where the engine's shared library is: beside it once installed, and otherwise
//! where it was linked from.

use std::env;

fn main() {
    println!("cargo::rerun-if-env-changed=LBUG_LIBRARY_DIR");
    let Ok(engine) = env::var("LBUG_LIBRARY_DIR") else { return };
    let is_macos = env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "macos");
    let origin = if is_macos { "@executable_path" } else { "$ORIGIN" };
    println!("cargo::rustc-link-arg=-Wl,-rpath,{origin}/../lib/cfdb");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{engine}");
}
