//! From a specifier to a file. Every path that leaves here is absolute and has no symbolic links.

use std::path::{Path, PathBuf};

use pancake_eval::{Completion, ErrorKind, SourceFile, Vm};
use url::Url;

use crate::errors::{throw_coded, unsupported};

fn is_path(specifier: &str) -> bool {
    matches!(specifier.split('/').next(), Some("." | "..")) || Path::new(specifier).is_absolute()
}

fn no_packages(vm: &Vm, specifier: &str) -> pancake_eval::Thrown {
    unsupported(vm, &format!("package resolution, which '{specifier}' needs"))
}

/// The file that CommonJS means by a path: it may lack its extension, or be a folder.
pub fn complete_path(path: &Path) -> Option<PathBuf> {
    let with_suffix = |suffix: &str| {
        let mut name = path.as_os_str().to_owned();
        name.push(suffix);
        PathBuf::from(name)
    };
    let mut candidates = ["", ".js", ".json", "/index.js", "/index.json"].into_iter().map(with_suffix);
    candidates.find(|candidate| candidate.is_file())?.canonicalize().ok()
}

pub fn for_require(vm: &Vm, specifier: &str, parent: &Path) -> Completion<PathBuf> {
    if !is_path(specifier) {
        return Err(no_packages(vm, specifier));
    }
    complete_path(&parent.parent().unwrap_or(parent).join(specifier)).ok_or_else(|| {
        let message = format!("Cannot find module '{specifier}'\nRequire stack:\n- {}", parent.display());
        throw_coded(vm, ErrorKind::Error, "MODULE_NOT_FOUND", message)
    })
}

/// Source with no file, such as `[eval]`, is taken to be in the working directory.
pub fn url_of(name: &str) -> Option<Url> {
    let url = Url::parse(name).ok().filter(|url| url.scheme() == "file");
    url.or_else(|| Url::from_file_path(std::path::absolute(name).ok()?).ok())
}

/// The URL that a specifier means, whether or not there is such a file.
pub fn to_url(vm: &Vm, specifier: &str, referrer: &SourceFile) -> Completion<Url> {
    if !is_path(specifier) {
        return Url::parse(specifier).map_err(|_| no_packages(vm, specifier));
    }
    let base = url_of(&referrer.origin.as_deref().unwrap_or(referrer).name);
    base.and_then(|base| base.join(specifier).ok()).ok_or_else(|| {
        throw_coded(
            vm,
            ErrorKind::Type,
            "ERR_INVALID_MODULE_SPECIFIER",
            format!("Invalid module \"{specifier}\""),
        )
    })
}

/// The file, and what follows its name in the URL. Each such query gives a module of its own.
pub fn for_import(vm: &Vm, specifier: &str, referrer: &SourceFile) -> Completion<(PathBuf, String)> {
    let url = to_url(vm, specifier, referrer)?;
    let path = url.to_file_path().ok().filter(|_| url.scheme() == "file");
    let path = path.ok_or_else(|| unsupported(vm, &format!("importing from {url}")))?;
    let (code, problem) = match path.canonicalize() {
        Ok(path) if !path.is_dir() => return Ok((path, url[url::Position::AfterPath..].into())),
        Ok(_) => ("ERR_UNSUPPORTED_DIR_IMPORT", "Cannot import the directory"),
        Err(_) => ("ERR_MODULE_NOT_FOUND", "Cannot find module"),
    };
    let message = format!("{problem} '{}' imported from {}", path.display(), referrer.name);
    Err(throw_coded(vm, ErrorKind::Error, code, message))
}
