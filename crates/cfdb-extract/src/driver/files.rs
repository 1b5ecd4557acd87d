//! The numbers of files, which last for one run.

use std::cell::OnceCell;

const PAGE: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A row of one file's summary. Rows have no order, since an edit may change theirs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct At<Id> {
    pub file: FileId,
    pub id: Id,
}

/// Values for a few of many files, each made when it is first asked for.
pub struct FileMap<T> {
    pages: Vec<OnceCell<Page<T>>>,
}

type Page<T> = Box<[OnceCell<Box<T>>; PAGE]>;

impl FileId {
    pub fn at<Id>(self, id: Id) -> At<Id> {
        At { file: self, id }
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl<T> FileMap<T> {
    pub fn new(file_count: usize) -> Self {
        Self { pages: (0..file_count.div_ceil(PAGE)).map(|_| OnceCell::new()).collect() }
    }

    #[inline]
    pub fn get_or_make(&self, file: FileId, make: impl FnOnce() -> T) -> &T {
        let page =
            self.pages[file.index() / PAGE].get_or_init(|| Box::new([const { OnceCell::new() }; PAGE]));
        page[file.index() % PAGE].get_or_init(|| Box::new(make()))
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = (FileId, &T)> {
        let pages =
            (0..).step_by(PAGE).zip(&self.pages).filter_map(|(first, page)| Some((first, page.get()?)));
        let cells = pages.flat_map(|(first, page)| (first..).zip(page.iter()));
        cells.filter_map(|(file, cell)| Some((FileId(file), &**cell.get()?)))
    }
}
