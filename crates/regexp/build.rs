//! Lists the emoji sequences, which ICU4X lacks, one to a line. Doing so here keeps the names and
//! shortcodes of the `emojis` crate out of the binary.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    assert_eq!(emojis::UNICODE_VERSION.major(), 17, "emoji data must be of the same version as ICU4X's");
    let mut lines = String::new();
    for emoji in emojis::iter() {
        let variants: Vec<_> = emoji.skin_tones().map_or_else(|| vec![emoji], Iterator::collect);
        for variant in variants {
            lines.push_str(variant.as_str());
            lines.push('\n');
        }
    }
    println!("cargo::rerun-if-changed=build.rs");
    let directory = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&directory).join("emoji.txt"), lines)
}
