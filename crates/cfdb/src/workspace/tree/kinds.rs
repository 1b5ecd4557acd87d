//! What a file is, by its name.

use std::path::Path;

use cfdb_core::language::Spec;

use crate::workspace::languages;

#[derive(Clone, Copy)]
pub(super) enum FileKind {
    /// With its `language`.
    Source(&'static str),
    /// With its family, as is a data file.
    Manifest(&'static str),
    Data(&'static str),
    /// Source in a language that is not read.
    OtherLanguage(&'static str),
}

impl FileKind {
    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension().and_then(|it| it.to_str()).unwrap_or_default();
        let family =
            |has: &dyn Fn(&Spec) -> bool| languages::specs().find(|spec| has(spec)).map(Spec::family);
        (family(&|spec| spec.manifests.iter().any(|manifest| languages::is_named(path, manifest)))
            .map(Self::Manifest))
        .or_else(|| languages::specs().find_map(|spec| spec.language_of(path)).map(Self::Source))
        .or_else(|| family(&|spec| spec.data_extensions.contains(&extension)).map(Self::Data))
        .or_else(|| languages::unread_of_extension(extension).map(Self::OtherLanguage))
    }

    /// As [`FileKind::of`], where only these families are read.
    pub fn among(path: &Path, families: &[&str]) -> Option<Self> {
        match Self::of(path)? {
            Self::Source(language) if !families.contains(&languages::family(language)) => {
                Some(Self::OtherLanguage(language))
            }
            Self::Manifest(family) | Self::Data(family) if !families.contains(&family) => None,
            kind => Some(kind),
        }
    }

    /// The language of a source file or a manifest.
    pub fn language(self) -> Option<&'static str> {
        match self {
            Self::Source(language) | Self::Manifest(language) => Some(language),
            Self::Data(_) | Self::OtherLanguage(_) => None,
        }
    }
}

pub(crate) fn is_source(path: &Path) -> bool {
    languages::ALL.of_file(path).is_some()
}
