//! Paths as text, by the rules of POSIX or of Windows. Nothing here looks at a disk.

#[derive(Clone, Copy)]
pub struct Style {
    pub is_windows: bool,
}

/// What a path starts with.
struct Root {
    /// A drive such as `C:` or a share such as `\\host\share`, with its separators made regular.
    device: String,
    is_absolute: bool,
    /// Of its text in the path.
    length: usize,
}

#[derive(Default)]
pub struct Parts<'a> {
    pub root: &'a str,
    pub folder: &'a str,
    pub base: &'a str,
    pub extension: &'a str,
}

impl Style {
    pub fn separator(self) -> &'static str {
        if self.is_windows { "\\" } else { "/" }
    }

    fn separators(self) -> &'static [char] {
        if self.is_windows { &['\\', '/'] } else { &['/'] }
    }

    fn is_same(self, left: &str, right: &str) -> bool {
        left == right || (self.is_windows && left.to_lowercase() == right.to_lowercase())
    }

    fn drive(self, path: &str) -> &str {
        match path.as_bytes() {
            [letter, b':', ..] if self.is_windows && letter.is_ascii_alphabetic() => &path[..2],
            _ => "",
        }
    }

    /// The regular form of `\\host\share`, and the length of its text.
    fn share(self, path: &str) -> Option<(String, usize)> {
        let separators = Some(self.separators()).filter(|_| self.is_windows)?;
        let (host, rest) = path.strip_prefix(separators)?.strip_prefix(separators)?.split_once(separators)?;
        let rest = rest.trim_start_matches(separators);
        let name = rest.split(separators).next().filter(|name| !name.is_empty() && !host.is_empty())?;
        Some((format!("\\\\{host}\\{name}"), path.len() - rest.len() + name.len()))
    }

    fn root(self, path: &str) -> Root {
        let (drive, share) = (self.drive(path), self.share(path));
        let is_share = share.is_some();
        let (device, length) = share.unwrap_or((drive.into(), drive.len()));
        let has_separator = path[length..].starts_with(self.separators());
        Root { device, is_absolute: is_share || has_separator, length: length + usize::from(has_separator) }
    }

    pub fn is_absolute(self, path: &str) -> bool {
        self.root(path).is_absolute
    }

    /// The names in some paths, after `.` and `..` have had their effect.
    fn names<'a>(self, tails: impl IntoIterator<Item = &'a str>, is_absolute: bool) -> Vec<&'a str> {
        let mut names = Vec::new();
        for name in tails.into_iter().flat_map(|tail| tail.split(self.separators())) {
            match name {
                "" | "." => {}
                ".." if names.last().is_some_and(|&last| last != "..") => drop(names.pop()),
                ".." if is_absolute => {}
                _ => names.push(name),
            }
        }
        names
    }

    fn assemble(self, device: &str, is_absolute: bool, names: &[&str]) -> String {
        let start = if is_absolute {
            self.separator()
        } else if names.is_empty() {
            "."
        } else {
            ""
        };
        [device, start, &names.join(self.separator())].concat()
    }

    pub fn normalize(self, path: &str) -> String {
        let root = self.root(path);
        let names = self.names([&path[root.length..]], root.is_absolute);
        let mut text = self.assemble(&root.device, root.is_absolute, &names);
        if path.ends_with(self.separators()) && !text.ends_with(self.separator()) {
            text += self.separator();
        }
        // Dropping what stood before a `C:` must not turn a relative path into one on that drive.
        let gains_drive = root.length == 0 && !self.drive(&text).is_empty();
        if gains_drive { format!(".\\{text}") } else { text }
    }

    pub fn join(self, paths: &[String]) -> String {
        let paths: Vec<&str> = paths.iter().map(String::as_str).filter(|path| !path.is_empty()).collect();
        let joined = paths.join(self.separator());
        // Only the first path can begin a share's name.
        let is_accidental_share =
            self.share(&joined).is_some() && self.share(&format!("{}\\x", paths[0])).is_none();
        self.normalize(&joined[usize::from(is_accidental_share)..])
    }

    /// `paths` starts with the working directory, unless one of the others is absolute.
    pub fn resolve(self, paths: &[String]) -> String {
        let (mut device, mut is_absolute, mut tails) = (String::new(), false, Vec::new());
        for path in paths.iter().rev() {
            let root = self.root(path);
            if device.is_empty() {
                device = root.device;
            } else if !root.device.is_empty() && !self.is_same(&device, &root.device) {
                continue;
            }
            if !is_absolute {
                tails.push(&path[root.length..]);
                is_absolute = root.is_absolute;
            }
        }
        self.assemble(&device, is_absolute, &self.names(tails.into_iter().rev(), is_absolute))
    }

    /// Both have been resolved.
    pub fn relative(self, from: &str, to: &str) -> String {
        let (from_root, to_root) = (self.root(from), self.root(to));
        if !self.is_same(&from_root.device, &to_root.device) {
            return to.into();
        }
        let (from, to) =
            (self.names([&from[from_root.length..]], true), self.names([&to[to_root.length..]], true));
        let shared = from.iter().zip(&to).take_while(|(left, right)| self.is_same(left, right)).count();
        [&vec![".."; from.len() - shared], &to[shared..]].concat().join(self.separator())
    }

    pub fn parse(self, path: &str) -> Parts<'_> {
        let (root, tail) = path.split_at(self.root(path).length);
        let tail = tail.trim_end_matches(self.separators());
        let (folder, base) = tail.rsplit_once(self.separators()).unwrap_or(("", tail));
        let dot = base.rfind('.').filter(|&at| at > 0 && base != "..");
        Parts {
            root,
            folder: &path[..root.len() + folder.len()],
            base,
            extension: dot.map_or("", |at| &base[at..]),
        }
    }

    pub fn folder_name(self, path: &str) -> &str {
        match self.parse(path) {
            Parts { folder: "", .. } => ".",
            Parts { folder: "/", base, .. }
                if !self.is_windows && !base.is_empty() && path.starts_with("//") =>
            {
                "//"
            }
            parts => parts.folder,
        }
    }

    pub fn base_name<'a>(self, path: &'a str, suffix: &str) -> &'a str {
        let tail = path[self.drive(path).len()..].trim_end_matches(self.separators());
        let base = tail.rsplit(self.separators()).next().unwrap_or(tail);
        base.strip_suffix(suffix).filter(|stem| !stem.is_empty() || path == suffix).unwrap_or(base)
    }

    /// The form of a resolved Windows path that has no limit on its length.
    pub fn with_namespace(self, path: String) -> String {
        match path.strip_prefix("\\\\") {
            Some(rest) if !rest.starts_with(['?', '.']) => format!("\\\\?\\UNC\\{rest}"),
            None if !self.drive(&path).is_empty() => format!("\\\\?\\{path}"),
            _ => path,
        }
    }
}
