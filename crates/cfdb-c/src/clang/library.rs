//! The calls into libclang.

#![allow(unsafe_code, reason = "libclang has only a C interface")]
#![allow(non_upper_case_globals, reason = "libclang names its constants so")]

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{CStr, CString};
use std::ptr::null_mut;
use std::sync::Arc;

use cfdb_core::Sources;
use clang_sys::*;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Binding;

pub(super) struct Library {
    shared: Arc<SharedLibrary>,
    pub version: String,
}

/// A walk of one translation unit, which must outlive it.
struct Walk<'w> {
    sources: &'w Sources,
    /// The index in `texts` of each file that has been met, if it is the workspace's.
    files: FxHashMap<CXFile, Option<usize>>,
    texts: &'w [(&'w str, &'w str)],
    found: BTreeMap<usize, BTreeSet<Binding>>,
}

impl Library {
    pub fn load() -> Result<Arc<Self>, String> {
        let shared = Arc::new(load_manually()?);
        if shared.version() < Some(Version::V9_0) {
            return Err(format!("{} is older than version 9", shared.path().display()));
        }
        set_library(Some(Arc::clone(&shared)));
        // SAFETY: the library is loaded on this thread.
        let version = text(unsafe { clang_getClangVersion() });
        Ok(Arc::new(Self { shared, version }))
    }

    /// Parses the first of `texts`, which are paths of the workspace with their contents. Gives the bindings by path.
    ///
    /// Errors in the code leave their names unbound, as does a unit that libclang cannot read at all.
    pub fn read(
        &self,
        sources: &Sources,
        texts: &[(&str, &str)],
        arguments: &[String],
    ) -> Vec<(String, Vec<Binding>)> {
        set_library(Some(Arc::clone(&self.shared)));
        let c_string = |text: &str| CString::new(text).unwrap_or_default();

        let arguments = Vec::from_iter(arguments.iter().map(|it| c_string(it)));
        let arguments = Vec::from_iter(arguments.iter().map(|it| it.as_ptr()));
        let paths =
            Vec::from_iter(texts.iter().map(|(path, _)| c_string(sources.root().join(path).as_str())));
        let mut unsaved = Vec::from_iter(paths.iter().zip(texts).map(|(path, (_, text))| CXUnsavedFile {
            Filename: path.as_ptr(),
            Contents: text.as_ptr().cast(),
            Length: text.len() as _,
        }));
        let mut walk = Walk { sources, files: FxHashMap::default(), texts, found: BTreeMap::new() };
        // SAFETY: each pointer is to a value of this function, with its length beside it. The unit's cursors and
        // files are used only before it is disposed of.
        unsafe {
            let index = clang_createIndex(0, 0);
            let unit = clang_parseTranslationUnit(
                index,
                paths[0].as_ptr(),
                arguments.as_ptr(),
                arguments.len() as _,
                unsaved.as_mut_ptr(),
                unsaved.len() as _,
                CXTranslationUnit_KeepGoing,
            );
            if !unit.is_null() {
                clang_visitChildren(clang_getTranslationUnitCursor(unit), visit, (&raw mut walk).cast());
                clang_disposeTranslationUnit(unit);
            }
            clang_disposeIndex(index);
        }
        walk.found.into_iter().map(|(at, found)| (texts[at].0.to_owned(), Vec::from_iter(found))).collect()
    }
}

extern "C" fn visit(cursor: CXCursor, _parent: CXCursor, walk: CXClientData) -> CXChildVisitResult {
    // SAFETY: `Library::read` passes its walk, and the cursor is of the unit that is being walked.
    let (walk, is_declaration) =
        unsafe { (&mut *walk.cast::<Walk<'_>>(), clang_isDeclaration(cursor.kind) != 0) };
    if is_declaration && walk.place(cursor).is_none() {
        return CXChildVisit_Continue;
    }
    if matches!(cursor.kind, CXCursor_DeclRefExpr | CXCursor_MemberRefExpr)
        && let Some((file, binding)) = walk.binding(cursor)
    {
        walk.found.entry(file).or_default().insert(binding);
    }
    CXChildVisit_Recurse
}

impl Walk<'_> {
    /// The file and the offset of a cursor in the workspace.
    fn place(&mut self, cursor: CXCursor) -> Option<(usize, u32)> {
        let (mut file, mut offset) = (null_mut(), 0);
        // SAFETY: the unit is alive, and libclang allows null for what is not wanted.
        unsafe {
            clang_getFileLocation(
                clang_getCursorLocation(cursor),
                &mut file,
                null_mut(),
                null_mut(),
                &mut offset,
            )
        };
        // One file has a handle for each way in which its path was spelt.
        let index = self.files.entry(file).or_insert_with(|| {
            // SAFETY: the handle is of the live unit, or null, which has no name.
            let path = self.sources.relative(text(unsafe { clang_getFileName(file) }));
            self.texts.iter().position(|(own, _)| *own == path)
        });
        Some(((*index)?, offset))
    }

    fn binding(&mut self, cursor: CXCursor) -> Option<(usize, Binding)> {
        // SAFETY: the unit is alive, and each of these takes any cursor.
        unsafe {
            let callee = clang_getCursorReferenced(cursor);
            let is_function =
                matches!(callee.kind, CXCursor_FunctionDecl | CXCursor_CXXMethod | CXCursor_FunctionTemplate);
            if !is_function || clang_isInvalidDeclaration(callee) != 0 {
                return None;
            }
            let (file, offset) = self.place(cursor)?;
            let template = clang_getSpecializedCursorTemplate(callee);
            let declarations =
                [clang_getCursorDefinition(callee), clang_getCursorDefinition(template), callee];
            let name: SmolStr = text(clang_getCursorSpelling(callee)).into();
            // A function of the compiler's own counts as declared where it is first used.
            let is_built_in =
                ["__builtin_", "__sync_", "__atomic_"].iter().any(|start| name.starts_with(start));
            let declared = declarations.into_iter().find_map(|it| self.place(it)).filter(|_| !is_built_in);
            Some((
                file,
                Binding {
                    offset,
                    name,
                    qname: qname(callee),
                    is_virtual: clang_CXXMethod_isVirtual(callee) != 0,
                    declared: declared.map(|(file, offset)| (self.texts[file].0.into(), offset)),
                },
            ))
        }
    }
}

fn qname(mut cursor: CXCursor) -> SmolStr {
    let mut parts = Vec::new();
    // SAFETY: the cursor's unit is alive, and each of these takes any cursor.
    unsafe {
        while clang_isDeclaration(cursor.kind) != 0 {
            let name = text(clang_getCursorSpelling(cursor));
            // libclang spells an unnamed type as `(unnamed struct at …)`.
            if !name.is_empty() && !name.starts_with('(') && clang_Cursor_isInlineNamespace(cursor) == 0 {
                parts.push(name);
            }
            cursor = clang_getCursorSemanticParent(cursor);
        }
    }
    parts.reverse();
    parts.join("::").into()
}

fn text(string: CXString) -> String {
    // SAFETY: libclang has just given the string, which is copied before it is disposed of.
    unsafe {
        let bytes = clang_getCString(string);
        let text = if bytes.is_null() {
            String::new()
        } else {
            CStr::from_ptr(bytes).to_string_lossy().into_owned()
        };
        clang_disposeString(string);
        text
    }
}
