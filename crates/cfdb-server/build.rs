//! Embeds the page: its own files as they are, and its libraries, which npm installs as
//! `page/package-lock.json` pins them. No library's install script runs.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::{env, fs};

use serde_json::Value;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

// cfdb:allow(one-list-of-languages) it is the page's, and not that of a workspace which is read
const MANIFEST: &str = "package.json";

/// The files of `page/` that say which libraries there are. They are not served.
const RECIPE: [&str; 3] = [MANIFEST, "package-lock.json", "libraries.js"];

/// What is made from those: the name under which each file is served, and its path below npm's folder.
const MADE: [(&str, &str); 3] = [
    ("libraries.js", "bundle.js"),
    ("layout-worker.js", "node_modules/elkjs/lib/elk-worker.min.js"),
    ("licenses.txt", "licenses.txt"),
];

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=page");
    let Err(error) = embed() else { return ExitCode::SUCCESS };
    eprintln!("cannot build the page of `cfdb serve`: {error}");
    eprintln!("Its libraries come from npm, which must be on PATH, and reach its registry the first time.");
    ExitCode::FAILURE
}

fn embed() -> Result<()> {
    let page = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("page");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let libraries = out.join("libraries");
    make_libraries(&page, &libraries)?;

    let mut files = Vec::from(MADE.map(|(name, path)| (name.to_owned(), libraries.join(path))));
    collect(&page, "", &mut files)?;
    files.sort();
    let entries = files.iter().map(|(name, path)| format!("({name:?}, include_str!({path:?})),\n"));
    Ok(fs::write(out.join("page.rs"), format!("&[\n{}]", String::from_iter(entries)))?)
}

fn collect(folder: &Path, prefix: &str, files: &mut Vec<(String, PathBuf)>) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        let name = format!("{prefix}{}", path.file_name().unwrap_or_default().display());
        // cfdb:allow(one-list-of-languages) these are the page's own files
        let is_served = [".html", ".css", ".js", ".svg"].iter().any(|ending| name.ends_with(ending));
        // cfdb:allow(one-list-of-languages) an editor may want the libraries installed here
        if path.is_dir() && name != "node_modules" {
            collect(&path, &format!("{name}/"), files)?;
        } else if is_served && path.is_file() && !RECIPE.contains(&name.as_str()) {
            files.push((name, path));
        }
    }
    Ok(())
}

/// Does nothing if `folder` was made from the same recipe, by this script as it is now.
fn make_libraries(page: &Path, folder: &Path) -> Result<()> {
    let mut recipe = include_str!("build.rs").to_owned();
    fs::create_dir_all(folder)?;
    for name in RECIPE {
        let text = fs::read_to_string(page.join(name))?;
        fs::write(folder.join(name), &text)?;
        recipe += &text;
    }
    let stamp = folder.join("made-from");
    if fs::read_to_string(&stamp).is_ok_and(|earlier| earlier == recipe) {
        return Ok(());
    }
    fs::write(&stamp, "")?;
    let install =
        "ci --prefix=. --omit=dev --include=optional --ignore-scripts --prefer-offline --no-audit --no-fund";
    run(Path::new("npm"), install, folder)?;
    let bundle = "libraries.js --bundle --format=esm --minify --outfile=bundle.js";
    run(&folder.join("node_modules/.bin/esbuild"), bundle, folder)?;
    fs::write(folder.join("licenses.txt"), licences(folder)?)?;
    Ok(fs::write(stamp, recipe)?)
}

fn run(program: &Path, args: &str, folder: &Path) -> Result<()> {
    let failed = |why: String| format!("`{} {args}` failed: {why}", program.display());
    let output = Command::new(program).args(args.split(' ')).current_dir(folder).output();
    let output = output.map_err(|error| failed(error.to_string()))?;
    if !output.status.success() {
        return Err(failed(String::from_utf8_lossy(&output.stderr).into_owned()).into());
    }
    Ok(())
}

/// Each installed package's licence, and where its source is. The bundler is not shipped.
fn licences(folder: &Path) -> Result<String> {
    let read = |path: PathBuf| -> Result<Value> { Ok(serde_json::from_slice(&fs::read(path)?)?) };
    let lock = read(folder.join("package-lock.json"))?;
    let mut text = "The page of `cfdb serve` holds these libraries.\n".to_owned();
    for (path, entry) in lock["packages"].as_object().into_iter().flatten() {
        if path.is_empty() || path.contains("esbuild") || entry["dev"] == true {
            continue;
        }
        let package = folder.join(path);
        let about = read(package.join(MANIFEST))?;
        let source = about["repository"].get("url").unwrap_or(&about["repository"]);
        let [name, version, licence, source] = [&about["name"], &about["version"], &about["license"], source]
            .map(|value| value.as_str().unwrap_or_default());
        let file = ["LICENSE", "LICENSE.md"].map(|it| package.join(it)).into_iter().find(|it| it.exists());
        text += &format!("\n======== {name} {version} ({licence}) ========\nSource: {source}\n\n");
        text += &fs::read_to_string(file.ok_or_else(|| format!("{name} has no LICENSE"))?)?;
    }
    Ok(text)
}
