//! The file system as the resolver may see it: what cannot be loaded is not there.

use std::io;
use std::path::{Path, PathBuf};

use oxc_resolver::{FileMetadata, FileSystem, FileSystemOs, ResolveError};

use crate::Permissions;

pub struct Confined(pub Permissions);

impl Confined {
    fn reach(&self, path: &Path) -> io::Result<FileSystemOs> {
        if self.0.may_load(path) { Ok(FileSystemOs::new()) } else { Err(io::ErrorKind::NotFound.into()) }
    }

    /// The resolver also passes through the folders above the one that is granted.
    fn pass(&self, path: &Path) -> io::Result<FileSystemOs> {
        let folder = self.0.modules.as_ref().and_then(|folder| folder.canonicalize().ok());
        if folder.is_some_and(|it| it.starts_with(path)) { Ok(FileSystemOs::new()) } else { self.reach(path) }
    }
}

impl FileSystem for Confined {
    fn new() -> Confined {
        Confined(Permissions::default())
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.reach(path)?.read(path)
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        FileSystem::read_to_string(&self.reach(path)?, path)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        FileSystem::metadata(&self.pass(path)?, path)
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        FileSystem::symlink_metadata(&self.pass(path)?, path)
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        FileSystem::read_link(&self.pass(path)?, path)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        FileSystem::canonicalize(&self.pass(path)?, path)
    }
}
