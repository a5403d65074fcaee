//! `copyFile` and `cp`.

use std::fs::{self, File, FileTimes, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use pancake_eval::{Completion, Promise, Value, key};
use rustc_hash::FxHashSet;

use super::entries::entries_of;
use super::request::{Outcome, Request, path_value};
use crate::api::buffer::Encoding;
use crate::errors::{require_function, unsupported};
use crate::system_error::{During, SystemError};

pub const EXCLUSIVE: i64 = 1;

fn is_same(file: &Metadata, path: &Path) -> bool {
    path.metadata().is_ok_and(|other| (file.dev(), file.ino()) == (other.dev(), other.ino()))
}

fn copy(source: &Path, target: &Path, is_exclusive: bool) -> Outcome<()> {
    let copy = || -> io::Result<()> {
        let original = source.metadata()?;
        if original.is_dir() {
            return Err(Errno::EISDIR.into());
        }
        if is_exclusive {
            File::create_new(target)?;
        }
        // Copying a file onto itself would empty it.
        if is_same(&original, target) { Ok(()) } else { fs::copy(source, target).map(drop) }
    };
    copy().between("copyfile", source, target)
}

pub fn copy_file(request: Request) -> Completion<Value> {
    let (source, target) = (request.path(0, "src")?, request.path(1, "dest")?);
    let mode = request.integer_or("mode", &request.arg(2), 0..=3, 0)?;
    request.perform(move || copy(&source, &target, mode & EXCLUSIVE != 0))
}

struct TreeCopy {
    is_recursive: bool,
    overwrites: bool,
    fails_if_present: bool,
    follows_links: bool,
    keeps_times: bool,
    keeps_link_text: bool,
    /// The sources that the filter turned down.
    skipped: FxHashSet<PathBuf>,
}

pub fn copy_tree(request: Request) -> Completion<Value> {
    let (source, target) = (request.path(0, "src")?, request.path(1, "dest")?);
    let mut tree = TreeCopy {
        is_recursive: request.flag(2, key!("recursive"), false)?,
        overwrites: request.flag(2, key!("force"), true)?,
        fails_if_present: request.flag(2, key!("errorOnExist"), false)?,
        follows_links: request.flag(2, key!("dereference"), false)?,
        keeps_times: request.flag(2, key!("preserveTimestamps"), false)?,
        keeps_link_text: request.flag(2, key!("verbatimSymlinks"), false)?,
        skipped: FxHashSet::default(),
    };
    let filter = request.option(2, key!("filter"))?;
    if !filter.is_undefined() {
        tree.ask(&request, require_function(request.vm, "options.filter", &filter)?, &source, &target)?;
    }
    request.perform(move || tree.start(&source, &target))
}

fn refuse<T>(code: &'static str, errno: Errno, path: &Path, reason: &str) -> Outcome<T> {
    Err(SystemError::refusal(code, errno, "cp", path, reason))
}

impl TreeCopy {
    fn examine(&self, path: &Path) -> Outcome<Metadata> {
        if self.follows_links {
            path.metadata().on("stat", path)
        } else {
            path.symlink_metadata().on("lstat", path)
        }
    }

    /// The filter is JavaScript, so it is asked about every entry before the copy starts.
    fn ask(&mut self, request: &Request, filter: &Value, source: &Path, target: &Path) -> Completion<()> {
        let (vm, text) = (request.vm, |path| path_value(request.vm, path, Some(Encoding::Utf8)));
        let answer = vm.call(filter, &Value::UNDEFINED, &[text(source)?, text(target)?])?;
        if answer.payload::<Promise>().is_some() {
            return Err(unsupported(vm, "asynchronous filters in fs.cp()"));
        }
        if !answer.to_boolean() {
            self.skipped.insert(source.into());
        } else if self.examine(source).is_ok_and(|found| found.is_dir()) {
            for (name, _) in entries_of(source).unwrap_or_default() {
                self.ask(request, filter, &source.join(&name), &target.join(&name))?;
            }
        }
        Ok(())
    }

    fn start(&self, source: &Path, target: &Path) -> Outcome<()> {
        let (original, whole) = (self.examine(source)?, std::path::absolute(target).on("cp", target)?);
        let nearest = whole.ancestors().find_map(|path| path.canonicalize().ok()).unwrap_or_default();
        if nearest.ancestors().any(|path| is_same(&original, path)) {
            return refuse(
                "ERR_FS_CP_EINVAL",
                Errno::EINVAL,
                target,
                "Cannot copy onto or into the source itself:",
            );
        }
        if original.is_dir() && !self.is_recursive {
            return refuse(
                "ERR_FS_EISDIR",
                Errno::EISDIR,
                source,
                "Recursive option not enabled, cannot copy a directory:",
            );
        }
        whole.parent().map_or(Ok(()), |folder| fs::create_dir_all(folder).on("mkdir", folder))?;
        self.copy(source, target)
    }

    /// The system's limit on the length of a path bounds the recursion.
    fn copy(&self, source: &Path, target: &Path) -> Outcome<()> {
        if self.skipped.contains(source) {
            return Ok(());
        }
        let (original, present) = (self.examine(source)?, self.examine(target).ok());
        match (original.is_dir(), present.as_ref().map(Metadata::is_dir)) {
            (true, Some(false)) => refuse(
                "ERR_FS_CP_DIR_TO_NON_DIR",
                Errno::EISDIR,
                target,
                "Cannot overwrite non-directory with directory:",
            ),
            (false, Some(true)) => refuse(
                "ERR_FS_CP_NON_DIR_TO_DIR",
                Errno::ENOTDIR,
                target,
                "Cannot overwrite directory with non-directory:",
            ),
            (true, _) => {
                fs::create_dir_all(target).on("mkdir", target)?;
                for (name, _) in entries_of(source)? {
                    self.copy(&source.join(&name), &target.join(&name))?;
                }
                match present {
                    Some(_) => Ok(()),
                    None => fs::set_permissions(target, original.permissions()).on("chmod", target),
                }
            }
            (false, Some(_)) if !self.overwrites && self.fails_if_present => {
                refuse("ERR_FS_CP_EEXIST", Errno::EEXIST, target, "Target already exists:")
            }
            (false, Some(_)) if !self.overwrites => Ok(()),
            (false, _) => self.copy_leaf(source, target, &original, present.as_ref()),
        }
    }

    fn copy_leaf(
        &self,
        source: &Path,
        target: &Path,
        original: &Metadata,
        present: Option<&Metadata>,
    ) -> Outcome<()> {
        // A link that is in the way is replaced, and not written through.
        if present.is_some_and(Metadata::is_symlink) {
            fs::remove_file(target).on("unlink", target)?;
        }
        if original.is_symlink() {
            let mut text = fs::read_link(source).on("readlink", source)?;
            if !self.keeps_link_text {
                text = std::path::absolute(source.with_file_name(&text)).on("readlink", source)?;
            }
            return std::os::unix::fs::symlink(&text, target).between("symlink", &text, target);
        }
        copy(source, target, false)?;
        let keep_times = || {
            File::open(target)?.set_times(
                FileTimes::new().set_accessed(original.accessed()?).set_modified(original.modified()?),
            )
        };
        if self.keeps_times { keep_times().on("utime", target) } else { Ok(()) }
    }
}
