//! From a specifier to a file. Every path that leaves here is absolute and has no symbolic links.
//!
//! A specifier that is simply a file's path is settled here. The rest go to `oxc_resolver`, which is
//! made on first use.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use oxc_resolver::{Resolution, ResolveError, ResolveOptions, ResolverGeneric};
use pancake_eval::{Attributes, Completion, ErrorKind, SourceFile, Thrown, Vm, key};
use url::Url;

use super::confined::Confined;
use super::{built_in, file_url};
use crate::errors::{coded_error, throw_coded, unsupported};
use crate::permissions::require_loadable;
use crate::{Permissions, State};

type Resolver = ResolverGeneric<Confined>;

#[derive(Default)]
pub struct Resolvers {
    for_require: OnceCell<Resolver>,
    for_import: OnceCell<Resolver>,
}

fn new_resolver(permissions: &Permissions, is_import: bool) -> Resolver {
    let conditions = ["node", "module-sync", if is_import { "import" } else { "require" }];
    Resolver::new_with_file_system(
        Confined(permissions.clone()),
        ResolveOptions {
            condition_names: conditions.map(String::from).into(),
            fully_specified: is_import,
            node_path: !is_import,
            // An entry of "imports" may name one.
            builtin_modules: true,
            ..ResolveOptions::default()
        },
    )
}

fn look_up(resolver: &Resolver, folder: &Path, specifier: &str) -> Result<Resolution, ResolveError> {
    // The program may have made or removed files since the resolver last looked.
    let cached = resolver.resolve(folder, specifier).ok().filter(|found| found.path().is_file());
    cached.map(Ok).unwrap_or_else(|| {
        resolver.clear_cache();
        resolver.resolve(folder, specifier)
    })
}

/// Any failure but that there is no such file.
fn refusal(vm: &Vm, error: ResolveError, context: &str) -> Thrown {
    let (kind, code, message) = match &error {
        ResolveError::PackagePathNotExported { subpath, package_json_path, .. } => {
            let (code, manifest) = ("ERR_PACKAGE_PATH_NOT_EXPORTED", package_json_path.display());
            let message = match subpath.as_str() {
                "." => format!("No \"exports\" main defined in {manifest}"),
                _ => format!("Package subpath '{subpath}' is not defined by \"exports\" in {manifest}"),
            };
            (ErrorKind::Error, code, message)
        }
        ResolveError::PackageImportNotDefined(..) => {
            (ErrorKind::Type, "ERR_PACKAGE_IMPORT_NOT_DEFINED", error.to_string())
        }
        ResolveError::InvalidPackageTarget(..) => {
            (ErrorKind::Error, "ERR_INVALID_PACKAGE_TARGET", error.to_string())
        }
        ResolveError::InvalidModuleSpecifier(..) | ResolveError::Specifier(_) => {
            (ErrorKind::Type, "ERR_INVALID_MODULE_SPECIFIER", error.to_string())
        }
        ResolveError::Json(json) => {
            let message = format!("Invalid package config {}: {}", json.path.display(), json.message);
            (ErrorKind::Error, "ERR_INVALID_PACKAGE_CONFIG", message)
        }
        _ => (ErrorKind::Error, "ERR_INVALID_PACKAGE_CONFIG", error.to_string()),
    };
    throw_coded(vm, kind, code, message + context)
}

pub fn is_path(specifier: &str) -> bool {
    matches!(specifier.split('/').next(), Some("." | "..")) || Path::new(specifier).is_absolute()
}

pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}

/// The `node_modules` folders in which code in `folder` finds packages, nearest first.
pub fn package_folders(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let owners = folder.ancestors().filter(|folder| !folder.ends_with("node_modules"));
    owners.map(|folder| folder.join("node_modules"))
}

fn file_with_suffix<'a>(path: &Path, suffixes: impl IntoIterator<Item = &'a str>) -> Option<PathBuf> {
    let mut candidates = suffixes.into_iter().map(|suffix| {
        let mut name = path.as_os_str().to_owned();
        name.push(suffix);
        PathBuf::from(name)
    });
    candidates.find(|candidate| candidate.is_file())?.canonicalize().ok()
}

/// The file that CommonJS means by a path: it may lack its extension, or be a folder.
pub fn complete_path(path: &Path) -> Option<PathBuf> {
    file_with_suffix(path, ["", ".js", ".json"]).or_else(|| {
        new_resolver(&Permissions::all(), false)
            .resolve(path.canonicalize().ok()?, "./")
            .ok()
            .map(Resolution::into_path_buf)
    })
}

/// A file's path or a built-in module's name. `extensions` are those of `require.extensions`.
pub fn for_require(
    vm: &Vm,
    specifier: &str,
    folder: &Path,
    extensions: &[String],
) -> Completion<Option<String>> {
    let text = |path: &Path| Ok(Some(path.to_string_lossy().into_owned()));
    let suffixes = std::iter::once("").chain(extensions.iter().map(String::as_str));
    if is_path(specifier) {
        require_loadable(vm, &folder.join(specifier))?;
        if let Some(file) = file_with_suffix(&folder.join(specifier), suffixes) {
            return require_loadable(vm, &file).and_then(|()| text(&file));
        }
    }
    let state = State::of(vm);
    let resolver =
        state.modules.resolvers.for_require.get_or_init(|| new_resolver(&state.options.permissions, false));
    match look_up(resolver, folder, specifier) {
        Ok(found) if found.query().or(found.fragment()).is_none() => text(found.path()),
        Err(ResolveError::Builtin { resolved, .. }) => Ok(Some(resolved)),
        Ok(_) | Err(ResolveError::NotFound(_) | ResolveError::IOError(_)) => Ok(None),
        Err(error) => Err(refusal(vm, error, "")),
    }
}

/// Source with no file, such as `[eval]`, is taken to be in the working directory.
pub fn url_of(name: &str) -> Option<Url> {
    file_url(name).or_else(|| Url::from_file_path(std::path::absolute(name).ok()?).ok())
}

fn base_of(referrer: &SourceFile) -> Option<Url> {
    url_of(&referrer.origin.as_deref().unwrap_or(referrer).name)
}

fn path_of(referrer: &SourceFile) -> PathBuf {
    base_of(referrer).and_then(|base| base.to_file_path().ok()).unwrap_or_default()
}

/// The URL that a specifier means. Unless it names a package, there need be no such file.
pub fn to_url(vm: &Vm, specifier: &str, referrer: &SourceFile) -> Completion<Url> {
    let url = match built_in::name_of(specifier) {
        Some(name) => Url::parse(&format!("node:{name}")).ok(),
        None if is_path(specifier) => base_of(referrer).and_then(|base| base.join(specifier).ok()),
        None => return Url::parse(specifier).or_else(|_| package_url(vm, specifier, referrer)),
    };
    url.ok_or_else(|| invalid_specifier(vm, specifier))
}

fn invalid_specifier(vm: &Vm, specifier: &str) -> Thrown {
    throw_coded(
        vm,
        ErrorKind::Type,
        "ERR_INVALID_MODULE_SPECIFIER",
        format!("Invalid module \"{specifier}\""),
    )
}

fn package_url(vm: &Vm, specifier: &str, referrer: &SourceFile) -> Completion<Url> {
    let (state, importer) = (State::of(vm), path_of(referrer));
    let (folder, context) = (folder_of(&importer), format!(" imported from {}", importer.display()));
    let (path, query) = match look_up(
        state.modules.resolvers.for_import.get_or_init(|| new_resolver(&state.options.permissions, true)),
        folder,
        specifier,
    ) {
        Ok(found) => (found.path().into(), [found.query(), found.fragment()].into_iter().flatten().collect()),
        Err(ResolveError::Builtin { resolved, .. }) => return to_url(vm, &resolved, referrer),
        Err(ResolveError::NotFound(_)) if specifier.starts_with('#') => {
            let message = format!("Package import specifier \"{specifier}\" is not defined{context}");
            return Err(throw_coded(vm, ErrorKind::Type, "ERR_PACKAGE_IMPORT_NOT_DEFINED", message));
        }
        Err(ResolveError::NotFound(_) | ResolveError::IOError(_)) => {
            let parts = specifier.split('/').take(1 + usize::from(specifier.starts_with('@')));
            let package = parts.collect::<Vec<_>>().join("/");
            let is_there = |path: PathBuf| path.is_dir() && state.options.permissions.may_load(&path);
            let home = package_folders(folder).find(|home| is_there(home.join(&package)));
            let Some(home) = home.filter(|_| package != specifier) else {
                let message = format!("Cannot find package '{package}'{context}");
                return Err(throw_coded(vm, ErrorKind::Error, "ERR_MODULE_NOT_FOUND", message));
            };
            (home.join(specifier), String::new())
        }
        Err(error) => return Err(refusal(vm, error, &context)),
    };
    let url = Url::from_file_path(path).ok().and_then(|url| url.join(&query).ok());
    url.ok_or_else(|| invalid_specifier(vm, specifier))
}

/// The file at a URL that is being imported.
pub fn file_at(vm: &Vm, url: &Url, referrer: &SourceFile) -> Completion<PathBuf> {
    if url.scheme() != "file" {
        let message = format!(
            "Only URLs with a scheme in: file, data, and node are supported by the default ESM loader. \
             Received protocol '{}:'",
            url.scheme()
        );
        return Err(throw_coded(vm, ErrorKind::Error, "ERR_UNSUPPORTED_ESM_URL_SCHEME", message));
    }
    let path = url.to_file_path().map_err(|()| unsupported(vm, &format!("importing from {url}")))?;
    require_loadable(vm, &path)?;
    let (code, problem) = match path.canonicalize() {
        Ok(path) if !path.is_dir() => return Ok(path),
        Ok(_) => (
            "ERR_UNSUPPORTED_DIR_IMPORT",
            format!("Directory import '{}' is not supported resolving ES modules", path.display()),
        ),
        Err(_) => ("ERR_MODULE_NOT_FOUND", format!("Cannot find module '{}'", path.display())),
    };
    let message = format!("{problem} imported from {}", path_of(referrer).display());
    let error = coded_error(vm, ErrorKind::Error, code, message);
    error.insert(key!("url"), url.as_str(), Attributes::ALL);
    Err(vm.throw(error))
}
