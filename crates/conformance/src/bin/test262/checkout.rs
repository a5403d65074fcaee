//! Finding the suite, and the tests in it.

use std::fs::{self, File};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use crate::Fallible;

/// The folder that holds `harness` and `test`.
pub fn open(suite: &Path) -> Fallible<PathBuf> {
    let folder = if suite.is_file() { unpack(suite)? } else { suite.to_owned() };
    let root = [folder.join("test262"), folder].into_iter().find(|root| root.join("harness").is_dir());
    Ok(root.ok_or_else(|| format!("{} is not a test262 checkout", suite.display()))?.canonicalize()?)
}

fn unpack(archive: &Path) -> Fallible<PathBuf> {
    let metadata = archive.metadata()?;
    let stamp = metadata.modified()?.duration_since(UNIX_EPOCH)?.as_secs();
    let name = format!("../../target/test262-{}-{stamp}", metadata.len());
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
    if !folder.exists() {
        let mut tar = Vec::new();
        lzma_rs::xz_decompress(&mut BufReader::new(File::open(archive)?), &mut tar)?;
        // An interrupted run must not leave half a suite under the final name.
        let partial = folder.with_extension("partial");
        tar::Archive::new(tar.as_slice()).unpack(&partial)?;
        fs::rename(partial, &folder)?;
    }
    Ok(folder)
}

/// Sorted paths from the `test` folder, with forward slashes.
pub fn list_tests(root: &Path, filters: &[String]) -> Fallible<Vec<String>> {
    let folder = root.join("test");
    let mut paths = Vec::new();
    for entry in walkdir::WalkDir::new(&folder) {
        let path = entry?.path().strip_prefix(&folder)?.to_string_lossy().replace('\\', "/");
        let is_test = path.ends_with(".js") && !path.contains("_FIXTURE");
        if is_test && (filters.is_empty() || filters.iter().any(|filter| path.contains(filter))) {
            paths.push(path);
        }
    }
    paths.sort();
    Ok(paths)
}
