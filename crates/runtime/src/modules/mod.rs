//! Loading files as CommonJS modules, ES modules or JSON.
//!
//! [`resolve`] turns a specifier into a file, [`source`] reads and compiles that, and [`commonjs`]
//! and [`esm`] each keep one kind of module. [`built_in`] lists the `node:` ones.

pub mod built_in;
pub mod commonjs;
mod confined;
pub mod esm;
mod export_names;
pub mod layer;
pub mod resolve;
pub mod source;
pub mod stand_in;

use std::cell::{OnceCell, RefCell};
use std::path::PathBuf;
use std::rc::Rc;

use pancake_eval::{Held, Module, Object, SourceFile};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// A classic script, whose declarations are global.
    Script,
    CommonJs,
    Module,
    Json,
}

#[derive(Default)]
pub struct Modules {
    layer: layer::Loaded,
    /// What `import` has loaded, by URL.
    records: RefCell<FxHashMap<String, Module>>,
    resolvers: resolve::Resolvers,
    /// What the nearest `package.json` says, by folder.
    package_types: RefCell<FxHashMap<PathBuf, Option<Format>>>,
    /// The files that the host itself has asked to run.
    pub entries: RefCell<FxHashSet<PathBuf>>,
    /// `require.main`
    main: OnceCell<Object>,
    /// By the names that stack traces give them.
    pub sources: RefCell<FxHashMap<String, Rc<SourceFile>>>,
    /// Those outlive their code, so the heap is told of them here.
    held_sources: RefCell<FxHashMap<String, Held>>,
}

/// The path of a source that stack traces call `name`, which for an ES module is a URL.
pub fn path_of(name: &str) -> PathBuf {
    file_url(name).and_then(|url| url.to_file_path().ok()).unwrap_or_else(|| name.into())
}

fn file_url(text: &str) -> Option<url::Url> {
    url::Url::parse(text).ok().filter(|url| url.scheme() == "file")
}
