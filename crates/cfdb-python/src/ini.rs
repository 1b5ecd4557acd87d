//! The settings files that Python's `configparser` reads.

/// Each section's name, and its keys with their values, in the file's order. A value may have several lines.
pub(crate) struct Ini(pub Vec<(String, Vec<(String, String)>)>);

impl Ini {
    pub fn parse(text: &str) -> Self {
        let mut sections = Vec::<(String, Vec<(String, String)>)>::new();
        for line in text.lines().filter(|line| !line.trim_start().starts_with(['#', ';'])) {
            let keys = sections.last_mut().map(|section| &mut section.1);
            if line.starts_with([' ', '\t']) {
                keys.and_then(|keys| keys.last_mut())
                    .into_iter()
                    .for_each(|(_, value)| value.extend(["\n", line.trim()]));
            } else if let Some(name) = line.trim().strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
                sections.push((name.to_owned(), Vec::new()));
            } else if let Some((keys, (key, value))) = keys.zip(line.split_once(['=', ':'])) {
                keys.push((key.trim().to_owned(), value.trim().to_owned()));
            }
        }
        Self(sections)
    }

    pub fn section<'i>(&'i self, name: &str) -> impl Iterator<Item = (&'i str, &'i str)> + use<'i> {
        let keys = self.0.iter().find(|section| section.0 == name).into_iter().flat_map(|section| &section.1);
        keys.map(|(key, value)| (key.as_str(), value.trim()))
    }

    /// Empty if it is not there.
    pub fn get(&self, section: &str, key: &str) -> &str {
        self.section(section).find(|entry| entry.0 == key).map_or("", |entry| entry.1)
    }
}
