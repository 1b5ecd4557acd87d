//! React Native's files for each platform: an import of `./menu` may be of `menu.ios.ts`.

use super::Packages;

const PLATFORMS: [&str; 6] = ["native", "ios", "android", "web", "macos", "windows"];
const EXTENSIONS: [&str; 4] = ["ts", "tsx", "js", "jsx"];

impl Packages {
    pub fn have_platforms(&self) -> bool {
        self.all
            .iter()
            .any(|it| ["react-native", "expo"].iter().any(|name| it.dependencies.contains_key(*name)))
    }
}

/// The paths that a file with this stem may have on each platform.
pub(crate) fn platform_files(stem: &str) -> impl Iterator<Item = String> {
    PLATFORMS.iter().flat_map(move |platform| EXTENSIONS.map(|ending| format!("{stem}.{platform}.{ending}")))
}

/// The path of an imported script without its platform and extension, unless the specifier picks one file.
pub(crate) fn shared_stem<'p>(path: &'p str, specifier: &str) -> Option<&'p str> {
    let last = specifier.rsplit('.').next()?;
    if PLATFORMS.contains(&last) || EXTENSIONS.contains(&last) {
        return None;
    }
    let stem = path.strip_suffix(".d.ts").or_else(|| Some(path.rsplit_once('.')?.0))?;
    Some(
        stem.rsplit_once('.')
            .filter(|(_, platform)| PLATFORMS.contains(platform))
            .map_or(stem, |split| split.0),
    )
}
