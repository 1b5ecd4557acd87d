//! Writes the index of the standard library: `std_index LIBRARY OUTPUT`. `cargo xtask std-index` runs it.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, library, output] = &Vec::from_iter(std::env::args())[..] else {
        return Err("usage: std_index LIBRARY OUTPUT".into());
    };
    Ok(std::fs::write(output, cfdb_rust::build_std_index(library.as_ref())?)?)
}
