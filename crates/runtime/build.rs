//! Lists the files of `js/`, so that `modules/layer.rs` can embed them.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs, io};

fn list(folder: &Path, prefix: &str, rows: &mut String) -> io::Result<()> {
    let mut entries = fs::read_dir(folder)?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
        if entry.file_type()?.is_dir() {
            list(&entry.path(), &format!("{name}/"), rows)?;
        } else if let Some(name) = name.strip_suffix(".js") {
            let _ = writeln!(rows, "({name:?}, include_str!({:?})),", entry.path());
        }
    }
    Ok(())
}

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=js");
    let variable = |name| env::var_os(name).expect("Cargo sets it");
    let mut rows = String::new();
    list(&Path::new(&variable("CARGO_MANIFEST_DIR")).join("js"), "", &mut rows)?;
    fs::write(Path::new(&variable("OUT_DIR")).join("layer.rs"), format!("&[{rows}]"))
}
