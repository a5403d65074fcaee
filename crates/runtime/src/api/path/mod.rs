//! `node:path`.

mod rules;

use pancake_eval::{Attributes, Call, Completion, Intrinsic, Member, Value, Vm, key};

use self::rules::{Parts, Style};
use super::class::{export, lacking, record};
use super::{method, process};
use crate::errors::{check_total_length, require_object, require_string};

pub static POSIX: Intrinsic = Intrinsic::object(&members::<false>());
pub static WIN32: Intrinsic = Intrinsic::object(&members::<true>());
pub static NATIVE: &Intrinsic = if cfg!(windows) { &WIN32 } else { &POSIX };

const fn members<const WINDOWS: bool>() -> [Member; 16] {
    [
        method("resolve", 0, |vm, call| Ok(resolve(vm, style(WINDOWS), paths(vm, call)?)?.into())),
        method("normalize", 1, |vm, call| Ok(style(WINDOWS).normalize(&path(vm, call)?).into())),
        method("isAbsolute", 1, |vm, call| Ok(style(WINDOWS).is_absolute(&path(vm, call)?).into())),
        method("join", 0, |vm, call| {
            check_total_length(vm, call.args())?;
            let paths = call.args().iter().map(|path| require_string(vm, "path", path));
            Ok(style(WINDOWS).join(&paths.collect::<Completion<Vec<_>>>()?).into())
        }),
        method("relative", 2, |vm, call| relative(vm, call, style(WINDOWS))),
        method("toNamespacedPath", 1, |vm, call| namespaced(vm, call, style(WINDOWS))),
        method("dirname", 1, |vm, call| Ok(style(WINDOWS).folder_name(&path(vm, call)?).into())),
        method("basename", 2, |vm, call| base_name(vm, call, style(WINDOWS))),
        method("extname", 1, |vm, call| Ok(style(WINDOWS).parse(&path(vm, call)?).extension.into())),
        method("format", 1, |vm, call| format(vm, call, style(WINDOWS))),
        method("parse", 1, |vm, call| parse(vm, call, style(WINDOWS))),
        lacking("matchesGlob"),
        Member::string("sep", if WINDOWS { "\\" } else { "/" }).with(Attributes::ALL),
        Member::string("delimiter", if WINDOWS { ";" } else { ":" }).with(Attributes::ALL),
        export("win32", &WIN32),
        export("posix", &POSIX),
    ]
}

fn style(is_windows: bool) -> Style {
    Style { is_windows }
}

fn path(vm: &Vm, call: Call) -> Completion<String> {
    require_string(vm, "path", call.arg(0))
}

fn paths(vm: &Vm, call: Call) -> Completion<Vec<String>> {
    check_total_length(vm, call.args())?;
    let check = |(index, path): (usize, &Value)| match path.as_string() {
        Some(path) => Ok(path.to_string()),
        None => require_string(vm, &format!("paths[{index}]"), path),
    };
    call.args().iter().enumerate().map(check).collect()
}

fn resolve(vm: &Vm, style: Style, mut paths: Vec<String>) -> Completion<String> {
    if style.is_windows || !paths.iter().any(|path| style.is_absolute(path)) {
        paths.insert(0, process::working_directory(vm)?);
    }
    Ok(style.resolve(&paths))
}

fn relative(vm: &Vm, call: Call, style: Style) -> Completion<Value> {
    let resolved = |index, name| resolve(vm, style, vec![require_string(vm, name, call.arg(index))?]);
    Ok(style.relative(&resolved(0, "from")?, &resolved(1, "to")?).into())
}

fn namespaced(vm: &Vm, call: Call, style: Style) -> Completion<Value> {
    match call.arg(0).as_string().filter(|path| style.is_windows && !path.is_empty()) {
        Some(path) => Ok(style.with_namespace(resolve(vm, style, vec![path.to_string()])?).into()),
        None => Ok(call.arg(0).clone()),
    }
}

fn base_name(vm: &Vm, call: Call, style: Style) -> Completion<Value> {
    let suffix =
        if call.arg(1).is_undefined() { String::new() } else { require_string(vm, "suffix", call.arg(1))? };
    Ok(style.base_name(&path(vm, call)?, &suffix).into())
}

fn parse(vm: &Vm, call: Call, style: Style) -> Completion<Value> {
    let path = path(vm, call)?;
    let Parts { root, folder, base, extension } = style.parse(&path);
    let name = &base[..base.len() - extension.len()];
    let parts = [("root", root), ("dir", folder), ("base", base), ("ext", extension), ("name", name)];
    Ok(record(vm, parts.map(|(name, text)| (name, text.into()))).into())
}

fn format(vm: &Vm, call: Call, style: Style) -> Completion<Value> {
    let parts = require_object(vm, "pathObject", call.arg(0))?;
    let part = |key| {
        let value = vm.get(parts, key)?;
        if value.to_boolean() { vm.to_string(&value).map(|text| text.to_string()) } else { Ok(String::new()) }
    };
    let (root, folder, mut base) = (part(key!("root"))?, part(key!("dir"))?, part(key!("base"))?);
    if base.is_empty() {
        let extension = part(key!("ext"))?;
        let dot = if extension.is_empty() || extension.starts_with('.') { "" } else { "." };
        base = part(key!("name"))? + dot + &extension;
    }
    let start = if folder.is_empty() || folder == root { root } else { folder + style.separator() };
    Ok((start + &base).into())
}
