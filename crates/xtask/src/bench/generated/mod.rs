//! Writes a Rust workspace of any size, the same each time. It compiles, and has no outside dependency.
//!
//! Each module is `module.txt` with functions made of the parts of `statements.txt`. They call into
//! earlier modules of their own crate and of the crates that it depends on.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use fastrand::Rng;

use crate::shell;

const MODULE: &str = include_str!("module.txt");
const STATEMENTS: &str = include_str!("statements.txt");
/// The first statement of each function.
const OPENING: &str = "    let mut total = input.len();\n";

const NOUNS: &str = "account batch cache channel cursor digest entry event filter frame graph header index \
    invoice journal ledger member order packet policy queue record report route schema segment session \
    signal stream ticket token window";
const VERBS: &str = "apply build check collect count decode encode fetch flush load measure merge parse \
    rank render resolve scan settle split store update verify";

/// Lays out at least so many lines, and returns a file of a crate that others depend on.
pub fn write(root: &Path, lines: usize) -> Result<PathBuf> {
    let mut generator = Generator {
        rng: Rng::with_seed(1),
        nouns: NOUNS.split_whitespace().collect(),
        verbs: VERBS.split_whitespace().collect(),
        statements: STATEMENTS.split_inclusive("\n\n").collect(),
        crates: Vec::new(),
        lines: 0,
    };
    while generator.lines < lines {
        generator.write_crate(root)?;
    }
    fs::write(root.join("Cargo.toml"), "[workspace]\nresolver = \"3\"\nmembers = [\"crates/*\"]\n")?;
    shell::run(shell::cargo(&["generate-lockfile", "--offline", "--quiet"]).current_dir(root))?;
    let (name, modules) = generator.crates.get(generator.crates.len() / 4).context("no crate was written")?;
    Ok(root.join(format!("crates/{name}/src/{}.rs", modules[0].name)))
}

/// Adds a statement to a function of a generated file.
pub fn edit_body(file: &Path) -> Result<()> {
    let statement = format!("{OPENING}    total += input.find('!').unwrap();\n");
    Ok(fs::write(file, fs::read_to_string(file)?.replacen(OPENING, &statement, 1))?)
}

struct Generator {
    rng: Rng,
    nouns: Vec<&'static str>,
    verbs: Vec<&'static str>,
    statements: Vec<&'static str>,
    /// Each crate's name and modules.
    crates: Vec<(String, Vec<Module>)>,
    lines: usize,
}

#[derive(Clone)]
struct Module {
    name: String,
    /// The name of its main type, which begins the names of its other types.
    ty: String,
    functions: Vec<String>,
}

impl Generator {
    fn write_crate(&mut self, root: &Path) -> Result<()> {
        let name = format!("{}_{}", self.noun(), self.crates.len());
        let folder = root.join("crates").join(&name);
        fs::create_dir_all(folder.join("src"))?;

        let mut manifest = format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n\n[dependencies]\n");
        // The modules that this crate's code can name, each with the start of its path.
        let mut visible: Vec<(&str, Module)> = Vec::new();
        let count = self.rng.usize(2..7);
        let dependencies = self.rng.choose_multiple(self.crates.iter(), count).into_iter().cloned();
        let dependencies: Vec<(String, Vec<Module>)> = dependencies.collect();
        for (dependency, modules) in &dependencies {
            manifest += &format!("{dependency} = {{ path = \"../{dependency}\" }}\n");
            visible.extend(modules.iter().take(8).map(|module| (dependency.as_str(), module.clone())));
        }
        fs::write(folder.join("Cargo.toml"), manifest)?;

        let (mut modules, mut library) = (Vec::<Module>::new(), String::new());
        for _ in 0..self.rng.usize(10..60) {
            let (first, second) = (self.noun(), self.noun());
            let name = format!("{first}_{second}");
            if modules.iter().all(|module| module.name != name) {
                let mut module =
                    Module { name, ty: capital(first) + &capital(second), functions: Vec::new() };
                let text = self.module(&mut module, &visible);
                self.lines += text.lines().count();
                fs::write(folder.join(format!("src/{}.rs", module.name)), text)?;
                library += &format!("pub mod {0};\npub use {0}::{1};\n", module.name, module.ty);
                visible.push(("crate", module.clone()));
                modules.push(module);
            }
        }
        fs::write(folder.join("src/lib.rs"), library)?;
        self.crates.push((name, modules));
        Ok(())
    }

    /// The text of a module, whose functions it adds to `module`.
    fn module(&mut self, module: &mut Module, visible: &[(&str, Module)]) -> String {
        let mut used = self.rng.choose_multiple(visible.iter(), 4);
        used.sort_by_key(|(_, other)| &other.name);
        used.dedup_by_key(|(_, other)| &other.name);
        used.retain(|(_, other)| other.name != module.name);
        let imports: String = used.iter().map(|(start, it)| format!("use {start}::{};\n", it.name)).collect();

        let (mut functions, mut tests) = (String::new(), String::new());
        for _ in 0..self.rng.usize(6..30) {
            let verb = self.verbs[self.rng.usize(..self.verbs.len())];
            let name = format!("{verb}_{}", self.noun());
            if module.functions.contains(&name) {
                continue;
            }
            let body: String = (0..self.rng.usize(2..7)).map(|_| self.statement(module, &used)).collect();
            functions += &format!(
                "/// Returns how much of the input counts, or why it cannot be read.\n\
                 pub fn {name}(input: &str, limit: usize) -> io::Result<usize> {{\n{OPENING}{body}    Ok(total.min(limit))\n}}\n\n"
            );
            if self.rng.bool() {
                tests += &format!(
                    "\n    #[test]\n    fn {name}_keeps_to_its_limit() {{\n        \
                     let total = {name}(\"a=1 b=2\", 9).unwrap_or(0);\n        assert!(total <= 9);\n    }}\n"
                );
            }
            module.functions.push(name);
        }
        let text = MODULE.replace("$IMPORTS", &imports).replace("$FUNCTIONS", &functions);
        text.replace("$TESTS", &tests).replace("$Own", &module.ty)
    }

    fn statement(&mut self, own: &Module, used: &[&(&str, Module)]) -> String {
        let other = self.rng.choice(used).map(|(_, other)| other).filter(|_| self.rng.u8(..3) > 0);
        let (start, module) =
            other.map_or((String::new(), own), |other| (format!("{}::", other.name), other));
        let function = self.rng.choice(&module.functions).map_or("width", String::as_str);
        let statement = self.statements[self.rng.usize(..self.statements.len())];
        let statement = statement.replace("$function", &format!("{start}{function}"));
        let statement = statement.replace("$Other", &format!("{start}{}", module.ty));
        statement.replace("$noun", self.noun()).replace("$number", &self.rng.u8(2..).to_string())
    }

    fn noun(&mut self) -> &'static str {
        self.nouns[self.rng.usize(..self.nouns.len())]
    }
}

fn capital(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}

#[cfg(test)]
mod tests {
    use crate::bench::Checkout;
    use crate::shell;

    #[test]
    fn a_generated_workspace_compiles_after_an_edit() {
        let checkout = Checkout::empty("generated").unwrap();
        super::edit_body(&super::write(&checkout.workspace, 30_000).unwrap()).unwrap();
        assert!(checkout.workspace.join("crates").read_dir().unwrap().count() > 1);
        let mut check = shell::cargo(&["check", "--quiet", "--offline", "--tests", "--target-dir"]);
        check.arg(checkout.builds()).env("RUSTFLAGS", "-Awarnings").current_dir(&checkout.workspace);
        shell::run(&mut check).unwrap();
    }
}
