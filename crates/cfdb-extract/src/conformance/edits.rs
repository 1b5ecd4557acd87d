//! Changes to a sample.

use fastrand::Rng;

use super::Sample;

/// A change to the file at a path.
#[derive(Debug, Clone, Copy)]
pub enum Edit<'a> {
    /// Replaces the first occurrence of one text with another.
    Replace(&'a str, &'a str, &'a str),
    Write(&'a str, &'a str),
    Delete(&'a str),
}

impl Edit<'_> {
    /// Says whether it changed anything.
    pub(super) fn apply(self, sample: &mut Sample) -> bool {
        let before = sample.files.remove(self.path());
        let after = match self {
            Self::Replace(_, old, new) => before.as_ref().map(|text| text.replacen(old, new, 1)),
            Self::Write(_, text) => Some(text.to_owned()),
            Self::Delete(_) => None,
        };
        let is_changed = before != after;
        sample.files.extend(after.map(|text| (self.path().to_owned(), text)));
        is_changed
    }

    /// Applies it, or else restores its file, and says which.
    pub(super) fn toggle(self, sample: &mut Sample, original: &Sample) -> String {
        if self.apply(sample) {
            return format!("{self:?}");
        }
        sample.files.remove(self.path());
        sample.files.extend(
            original.files.get_key_value(self.path()).map(|(path, text)| (path.clone(), text.clone())),
        );
        format!("{} was restored", self.path())
    }

    fn path(&self) -> &str {
        let (Self::Replace(path, ..) | Self::Write(path, _) | Self::Delete(path)) = self;
        path
    }
}

/// Deletes, copies or moves a line in one of `paths`, or gives it another word of its file, and says which.
pub(super) fn edit_a_line(sample: &mut Sample, paths: &[String], random: &mut Rng) -> String {
    let path = random.choice(paths).cloned().unwrap_or_default();
    let Some(text) = sample.files.get_mut(&path) else { return String::new() };
    let mut lines: Vec<String> = text.split('\n').map(str::to_owned).collect();
    let (from, to) = (random.usize(..lines.len()), random.usize(..lines.len()));
    let line = lines[from].clone();
    let done = match random.u8(..5) {
        0 => {
            lines.remove(from);
            "deleted".to_owned()
        }
        1 => {
            lines.insert(to, line.clone());
            format!("copied to line {}", to + 1)
        }
        2 => {
            lines.swap(from, to);
            format!("swapped with line {}", to + 1)
        }
        _ => {
            let [old, new] =
                [&line, &*text].map(|text| random.choice(crate::names_in(text)).unwrap_or_default());
            lines[from] = line.replacen(&old, &new, 1);
            format!("given `{new}` for `{old}`")
        }
    };
    *text = lines.join("\n");
    format!("`{line}` in {path} was {done}")
}
