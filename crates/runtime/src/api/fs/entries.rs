//! Operations on names: listing, making, moving and removing files, folders and links.

use std::collections::VecDeque;
use std::fs::{self, DirBuilder, FileType, Permissions};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};

use nix::errno::Errno;
use nix::fcntl::{AT_FDCWD, OFlag};
use nix::sys::stat::{UtimensatFlags, utimensat};
use nix::unistd::AccessFlags;
use pancake_eval::{Completion, Value, key};

use super::descriptors::{new_length, open_file};
use super::request::{Outcome, Request, path_value};
use super::stats::new_dirent;
use crate::State;
use crate::api::buffer::Encoding;
use crate::errors::{require_integer, require_mode};
use crate::system_error::{During, SystemError};

pub fn exists(request: Request) -> Completion<Value> {
    let path = request.vm.attempt(request.path(0, "path"))?.ok();
    request.with_no_error().run(|| Ok(path.is_some_and(|path| path.exists())), |_, exists| Ok(exists.into()))
}

pub fn access(request: Request) -> Completion<Value> {
    let (path, mode) = (request.path(0, "path")?, request.integer_or("mode", &request.arg(1), 0..=7, 0)?);
    request.perform(move || {
        nix::unistd::access(&path, AccessFlags::from_bits_truncate(mode as _)).on("access", &path)
    })
}

pub fn chmod(request: Request) -> Completion<Value> {
    let (path, mode) = (request.path(0, "path")?, require_mode(request.vm, "mode", &request.arg(1))?);
    request.perform(move || fs::set_permissions(&path, Permissions::from_mode(mode)).on("chmod", &path))
}

pub fn chown(request: Request) -> Completion<Value> {
    let id = |index, name| require_integer(request.vm, name, &request.arg(index), -1..=u32::MAX.into());
    let (path, user, group) = (request.path(0, "path")?, id(1, "uid")?.try_into(), id(2, "gid")?.try_into());
    request.perform(move || std::os::unix::fs::chown(&path, user.ok(), group.ok()).on("chown", &path))
}

pub fn set_times(request: Request) -> Completion<Value> {
    let (path, accessed, modified) = (request.path(0, "path")?, request.time(1)?, request.time(2)?);
    request.perform(move || {
        utimensat(AT_FDCWD, &path, &accessed, &modified, UtimensatFlags::FollowSymlink).on("utime", &path)
    })
}

pub fn truncate(request: Request) -> Completion<Value> {
    let (path, length) = (request.path(0, "path")?, new_length(&request)?);
    request.perform(move || open_file(&path, OFlag::O_RDWR, 0)?.set_len(length).during("ftruncate"))
}

pub fn link(request: Request) -> Completion<Value> {
    let (old, new) = (request.path(0, "existingPath")?, request.path(1, "newPath")?);
    request.perform(move || fs::hard_link(&old, &new).between("link", &old, &new))
}

pub fn symlink(request: Request) -> Completion<Value> {
    let (target, path) = (request.path(0, "target")?, request.path(1, "path")?);
    request.perform(move || std::os::unix::fs::symlink(&target, &path).between("symlink", &target, &path))
}

pub fn rename(request: Request) -> Completion<Value> {
    let (old, new) = (request.path(0, "oldPath")?, request.path(1, "newPath")?);
    request.perform(move || fs::rename(&old, &new).between("rename", &old, &new))
}

pub fn unlink(request: Request) -> Completion<Value> {
    let path = request.path(0, "path")?;
    request.perform(move || fs::remove_file(&path).on("unlink", &path))
}

/// Work whose result is a path, in the encoding that the second argument asks for.
fn find_path(
    request: Request,
    work: impl FnOnce() -> Outcome<PathBuf> + Send + 'static,
) -> Completion<Value> {
    let encoding = request.encoding(1, Some(Encoding::Utf8))?;
    request.run(work, move |vm, path| path_value(vm, &path, encoding))
}

pub fn read_link(request: Request) -> Completion<Value> {
    let path = request.path(0, "path")?;
    find_path(request, move || fs::read_link(&path).on("readlink", &path))
}

pub fn native_real_path(request: Request) -> Completion<Value> {
    let path = request.path(0, "path")?;
    find_path(request, move || path.canonicalize().on("realpath", &path))
}

/// Its error names the first part of the path that is not there.
pub fn real_path(request: Request) -> Completion<Value> {
    let path = Path::new(".").join(request.path(0, "path")?);
    find_path(request, move || {
        path.canonicalize().or_else(|error| {
            let whole = std::path::absolute(&path).unwrap_or(path);
            Err(error).on("lstat", first_missing(&whole).unwrap_or(&whole))
        })
    })
}

fn first_missing(path: &Path) -> Option<&Path> {
    path.ancestors().take_while(|part| !part.as_os_str().is_empty() && !part.exists()).last()
}

pub fn make_temporary_folder(request: Request) -> Completion<Value> {
    const LETTERS: &[u8; 62] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    let (prefix, seed) = (request.path(0, "prefix")?, State::of(request.vm).clock.random());
    let with_suffix = move |suffix: &str| {
        let mut name = prefix.clone().into_os_string();
        name.push(suffix);
        PathBuf::from(name)
    };
    find_path(request, move || {
        let mut hasher = DefaultHasher::new();
        loop {
            seed.hash(&mut hasher);
            let letters =
                (0..6).map(|place| LETTERS[(hasher.finish() / 62u64.pow(place) % 62) as usize] as char);
            let path = with_suffix(&letters.collect::<String>());
            match DirBuilder::new().mode(0o700).create(&path).on("mkdtemp", &with_suffix("XXXXXX")) {
                Err(error) if error.errno == Errno::EEXIST => {}
                made => return made.map(|()| path),
            }
        }
    })
}

pub fn make_folder(request: Request) -> Completion<Value> {
    let (path, is_recursive) = (request.path(0, "path")?, request.flag(1, key!("recursive"), false)?);
    let mode = if request.arg(1).is_object() { request.option(1, key!("mode"))? } else { request.arg(1) };
    let mode = request.mode_or(&mode, 0o777)?;
    let work = move || {
        let first_made = is_recursive.then(|| first_missing(&path)).flatten();
        let nonempty = if path.as_os_str().is_empty() { Err(Errno::ENOENT) } else { Ok(()) };
        nonempty.on("mkdir", &path)?;
        DirBuilder::new().recursive(is_recursive).mode(mode).create(&path).on("mkdir", &path)?;
        Ok(first_made.map(Path::to_owned))
    };
    request.run(work, |vm, made| {
        made.map_or(Ok(Value::UNDEFINED), |path| path_value(vm, &path, Some(Encoding::Utf8)))
    })
}

pub fn remove_folder(request: Request) -> Completion<Value> {
    let (path, is_recursive) = (request.path(0, "path")?, request.flag(1, key!("recursive"), false)?);
    request.perform(move || {
        if is_recursive { fs::remove_dir_all(&path) } else { fs::remove_dir(&path) }.on("rmdir", &path)
    })
}

pub fn remove(request: Request) -> Completion<Value> {
    let path = request.path(0, "path")?;
    let (is_recursive, is_forced) =
        (request.flag(1, key!("recursive"), false)?, request.flag(1, key!("force"), false)?);
    request.perform(move || {
        let removed = fs::symlink_metadata(&path).on("lstat", &path).and_then(|found| match found.is_dir() {
            true if is_recursive => fs::remove_dir_all(&path).on("rm", &path),
            true => Err(SystemError::refusal(
                "ERR_FS_EISDIR",
                Errno::EISDIR,
                "rm",
                &path,
                "Path is a directory: rm returned EISDIR (is a directory)",
            )),
            false => fs::remove_file(&path).on("unlink", &path),
        });
        removed.or_else(|error| if is_forced && error.errno == Errno::ENOENT { Ok(()) } else { Err(error) })
    })
}

/// A folder's entries, in order of name.
pub fn entries_of(folder: &Path) -> Outcome<Vec<(PathBuf, FileType)>> {
    let describe = |entry: fs::DirEntry| Ok((PathBuf::from(entry.file_name()), entry.file_type()?));
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| describe(entry?)).collect());
    let mut entries: Vec<(PathBuf, FileType)> = entries.on("scandir", folder)?;
    entries.sort_unstable_by(|(left, _), (right, _)| left.as_os_str().cmp(right.as_os_str()));
    Ok(entries)
}

pub fn list(request: Request) -> Completion<Value> {
    let (root, encoding) = (request.path(0, "path")?, request.encoding(1, Some(Encoding::Utf8))?);
    let is_recursive = request.flag(1, key!("recursive"), false)?;
    let has_types = request.option(1, key!("withFileTypes"))?.to_boolean();
    let work = move || {
        // Each folder by its path, and by its path from the root.
        let (mut listed, mut waiting) = (Vec::new(), VecDeque::from([(root, PathBuf::new())]));
        while let Some((folder, relative)) = waiting.pop_front() {
            let entries = entries_of(&folder)?;
            for (name, _) in entries.iter().filter(|(_, kind)| is_recursive && kind.is_dir()) {
                let inner = folder.join(name);
                waiting.push_back((inner.strip_prefix(".").unwrap_or(&inner).into(), relative.join(name)));
            }
            listed.push((if has_types { folder } else { relative }, entries));
        }
        Ok(listed)
    };
    request.run(work, move |vm, listed| {
        let mut values = Vec::new();
        for (folder, entries) in listed {
            let parent = path_value(vm, &folder, Some(Encoding::Utf8))?;
            for (name, kind) in entries {
                values.push(match has_types {
                    true => new_dirent(vm, path_value(vm, &name, encoding)?, &parent, kind),
                    false => path_value(vm, &folder.join(name), encoding)?,
                });
            }
        }
        Ok(vm.new_array(values).into())
    })
}
