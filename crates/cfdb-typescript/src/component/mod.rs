//! A Vue, Svelte or Astro file as one script, with the way back to each place in the file.
//!
//! ```text
//! <li v-for="a in all" @click="pick(a)"><Row :a /></li>
//!
//! for (const a of all) { [{onClick: () => { pick(a) }}]; [Row, {a: a}]; }
//! ```
//!
//! The file's own code is copied as it is. The arrays around it carry a [`Mark`], which says what each stands for.

mod astro;
mod code;
mod markup;
mod names;
mod svelte;
mod vue;
mod writer;

use std::ops::Range;

pub(crate) use self::names::{camel_case, component_name, pascal_case, words};
use self::writer::Writer;
use crate::syntax::{Dialect, Segment};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Framework {
    Vue,
    Svelte,
    Astro,
}

/// A component as a script: first the code that runs once, then the code of each instance, then the markup.
pub(crate) struct Translation {
    pub text: String,
    /// `text` with what is no valid token, such as `my-button`, masked for the parser.
    pub masked: String,
    pub segments: Vec<Segment>,
    pub dialect: Dialect,
    /// Where in `text` the code of an instance starts, and where the markup does.
    pub instance_start: usize,
    pub markup_start: usize,
    pub unread: Vec<Unread>,
    /// By the offset of the array's `[`.
    marks: Vec<(usize, Mark)>,
}

/// What an array in a translation stands for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark {
    /// `[Name, {attributes}]`.
    Component,
    /// `[{attributes}]`, of an element such as `<div>`.
    Element,
    /// `[Name]`.
    ClosingTag,
    /// Values that the markup uses up.
    Shown,
    /// `[target]`, which a two-way binding writes.
    Bound,
    /// `[<T>() => 0]`, with the component's type parameters.
    Generic,
}

/// A part of a file that is left out of its translation.
pub(crate) struct Unread {
    pub range: Range<usize>,
    pub message: String,
    /// It is broken, and not merely in another language.
    pub is_error: bool,
}

impl Framework {
    pub fn of(path: &str) -> Option<Self> {
        match path.rsplit_once('.')?.1 {
            "vue" => Some(Self::Vue),
            "svelte" => Some(Self::Svelte),
            "astro" => Some(Self::Astro),
            _ => None,
        }
    }

    /// Translates the source of the component that is called `name`.
    pub fn translate(self, source: &str, name: &str) -> Translation {
        let mut writer = Writer::new(source);
        match self {
            Self::Vue => vue::translate(&mut writer),
            Self::Svelte => svelte::translate(&mut writer, name),
            Self::Astro => astro::translate(&mut writer),
        }
        writer.finish()
    }
}

impl Translation {
    pub fn mark_at(&self, offset: usize) -> Option<Mark> {
        self.marks.binary_search_by_key(&offset, |(at, _)| *at).ok().map(|found| self.marks[found].1)
    }
}
