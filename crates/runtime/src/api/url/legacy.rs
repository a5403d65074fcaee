//! `url.parse`, `url.format` and `url.resolve`, which are older than the URL standard and take
//! relative references too.

use pancake_eval::{Attributes, Call, Completion, Intrinsic, Member, Object, Value, Vm};
use percent_encoding::{AsciiSet, utf8_percent_encode};

use super::querystring::{COMPONENT, PARSE, STRINGIFY};
use super::{decoded, invalid_url, text};
use crate::api::method;
use crate::errors::{invalid_type, require_string};

pub static LEGACY_URL: Intrinsic =
    Intrinsic::constructor("Url", 0, |vm, _| Parts::default().into_object(vm, false), &PROTOTYPE);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &LEGACY_URL),
    method("format", 0, |vm, call| format(vm, call.this())),
    method("resolve", 1, |vm, call| resolve(vm, call.this(), call.arg(0))),
]);

const CREDENTIALS: &AsciiSet = &COMPONENT.remove(b':');

/// An empty part is absent.
#[derive(Default, Clone)]
struct Parts {
    /// With its colon. The search and the hash have their marks too.
    protocol: String,
    slashes: bool,
    auth: String,
    /// With its port.
    host: Option<String>,
    pathname: String,
    search: String,
    hash: String,
}

fn needs_slashes(protocol: &str) -> bool {
    matches!(protocol, "http:" | "https:" | "ftp:" | "gopher:" | "file:" | "ws:" | "wss:")
}

fn split_port(host: &str) -> (&str, &str) {
    host.rsplit_once(':')
        .filter(|(_, port)| port.bytes().all(|byte| byte.is_ascii_digit()))
        .unwrap_or((host, ""))
}

/// Cuts the text off at the mark, and returns the end, mark and all.
fn take_from(text: &mut String, mark: char) -> String {
    text.split_off(text.find(mark).unwrap_or(text.len()))
}

impl Parts {
    fn parse(vm: &Vm, input: &str, slashes_mean_host: bool) -> Completion<Parts> {
        let mut parts = Parts::default();
        let trimmed = input.trim_matches(|letter| matches!(letter, '\0'..=' ' | '\u{a0}' | '\u{feff}'));
        let (front, back) = trimmed.split_at(trimmed.find(['?', '#']).unwrap_or(trimmed.len()));
        let whole = front.replace('\\', "/") + back;
        let mut rest = whole.as_str();
        let is_scheme =
            |scheme: &str| scheme.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
        if let Some((scheme, after)) =
            rest.split_once(':').filter(|(scheme, _)| !scheme.is_empty() && is_scheme(scheme))
        {
            (parts.protocol, rest) = (scheme.to_ascii_lowercase() + ":", after);
        }
        let (has_protocol, is_script) = (!parts.protocol.is_empty(), parts.protocol == "javascript:");
        if let Some(after) = rest.strip_prefix("//").filter(|_| !is_script) {
            let has_credentials = after.split('/').next().is_some_and(|authority| authority.contains('@'));
            if has_protocol || slashes_mean_host || has_credentials {
                (parts.slashes, rest) = (true, after);
            }
        }
        if parts.slashes || (has_protocol && !is_script && !needs_slashes(&parts.protocol)) {
            rest = parts.read_authority(rest).ok_or_else(|| invalid_url(vm, input, None))?;
        }
        for letter in rest.chars() {
            if !is_script && "\t\n\r \"'<>\\^`{|}".contains(letter) {
                parts.pathname += percent_encoding::percent_encode_byte(letter as u8);
            } else {
                parts.pathname.push(letter);
            }
        }
        parts.hash = take_from(&mut parts.pathname, '#');
        parts.search = take_from(&mut parts.pathname, '?');
        let has_host = parts.host.as_ref().is_some_and(|host| !host.is_empty());
        let is_rootless = !parts.pathname.is_empty() && !parts.pathname.starts_with('/');
        if has_host && (is_rootless || (parts.pathname.is_empty() && needs_slashes(&parts.protocol))) {
            parts.pathname.insert(0, '/');
        }
        Ok(parts)
    }

    /// Returns what follows, or `None` if the host is not valid.
    fn read_authority<'a>(&mut self, mut rest: &'a str) -> Option<&'a str> {
        if let Some(at) = rest[..rest.find(['/', '?', '#']).unwrap_or(rest.len())].rfind('@') {
            (self.auth, rest) = (decoded(&rest[..at]), &rest[at + 1..]);
        }
        let (host, rest) =
            rest.split_at(rest.find(|letter| "/?# \"%';<>\\^`{|}".contains(letter)).unwrap_or(rest.len()));
        let host = host.replace(['\t', '\n', '\r'], "").to_lowercase();
        let (name, port) = split_port(&host);
        let is_address = name.starts_with('[') && name.ends_with(']');
        if !is_address && name.contains(|letter: char| letter.is_ascii_control() || "[]:".contains(letter)) {
            return None;
        }
        let name = if name.is_ascii() { name.into() } else { url::Host::parse(name).ok()?.to_string() };
        self.host = Some(if port.is_empty() { name } else { format!("{name}:{port}") });
        Some(rest)
    }

    fn from_object(vm: &Vm, object: &Object) -> Completion<Parts> {
        let read = |name: &str| {
            let value = vm.get(object, &name.into())?;
            if value.to_boolean() { text(vm, &value) } else { Ok(String::new()) }
        };
        let marked = |mark, part: String| {
            if part.is_empty() || part.starts_with(mark) { part } else { format!("{mark}{part}") }
        };
        let (mut protocol, mut host, mut search) = (read("protocol")?, read("host")?, read("search")?);
        if !protocol.is_empty() && !protocol.ends_with(':') {
            protocol.push(':');
        }
        if host.is_empty() {
            let (name, port) = (read("hostname")?, read("port")?);
            host = if name.contains(':') && !name.starts_with('[') { format!("[{name}]") } else { name };
            if !host.is_empty() && !port.is_empty() {
                host = format!("{host}:{port}");
            }
        }
        if search.is_empty() {
            let query = vm.get(object, &"query".into())?;
            search = text(vm, &vm.call(vm.intrinsic(&STRINGIFY).as_value(), &Value::UNDEFINED, &[query])?)?;
        }
        Ok(Parts {
            protocol,
            slashes: !read("slashes")?.is_empty(),
            auth: read("auth")?,
            host: Some(host),
            pathname: read("pathname")?.replace('#', "%23").replace('?', "%3F"),
            search: marked('?', search.replace('#', "%23")),
            hash: marked('#', read("hash")?),
        })
    }

    fn of(vm: &Vm, value: &Value, slashes_mean_host: bool) -> Completion<Parts> {
        match value.as_object() {
            Some(object) => Parts::from_object(vm, object),
            None if value.as_string().is_some() => Parts::parse(vm, &text(vm, value)?, slashes_mean_host),
            None => Err(invalid_type(vm, "urlObject", "one of type object or string", value)),
        }
    }

    fn href(&self) -> String {
        let (mut href, host) = (self.protocol.clone(), self.host.as_deref().unwrap_or(""));
        let has_authority = self.slashes || (needs_slashes(&self.protocol) && !host.is_empty());
        if has_authority || self.protocol == "file:" {
            href += "//";
        }
        if !self.auth.is_empty() && !host.is_empty() {
            href.extend(utf8_percent_encode(&self.auth, CREDENTIALS).chain(["@"]));
        }
        let root = if has_authority && !self.pathname.is_empty() && !self.pathname.starts_with('/') {
            "/"
        } else {
            ""
        };
        href + host + root + &self.pathname + &self.search + &self.hash
    }

    fn into_object(self, vm: &Vm, parses_query: bool) -> Completion<Value> {
        let part = |text: &str| if text.is_empty() { Value::NULL } else { text.into() };
        let (name, port) = split_port(self.host.as_deref().unwrap_or(""));
        let mut query = self.search.strip_prefix('?').map_or(Value::NULL, Value::from);
        if parses_query {
            query = vm.call(vm.intrinsic(&PARSE).as_value(), &Value::UNDEFINED, &[query])?;
        }
        let object = Object::with_prototype(Some(&vm.intrinsic(&PROTOTYPE)));
        for (key, value) in [
            ("protocol", part(&self.protocol)),
            ("slashes", if self.slashes { Value::TRUE } else { Value::NULL }),
            ("auth", part(&self.auth)),
            ("host", self.host.as_deref().map_or(Value::NULL, Value::from)),
            ("port", part(port)),
            ("hostname", self.host.as_ref().map_or(Value::NULL, |_| name.trim_matches(['[', ']']).into())),
            ("hash", part(&self.hash)),
            ("search", part(&self.search)),
            ("query", query),
            ("pathname", part(&self.pathname)),
            ("path", part(&[&*self.pathname, &self.search].concat())),
            ("href", self.href().into()),
        ] {
            object.insert(&key.into(), value, Attributes::ALL);
        }
        Ok(object.into())
    }

    /// <https://www.rfc-editor.org/rfc/rfc3986#section-5.2.2>
    fn join(self, mut target: Parts) -> Parts {
        if !target.protocol.is_empty() && target.protocol != self.protocol {
            return target;
        }
        target.protocol = self.protocol;
        if target.host.is_none() {
            (target.slashes, target.auth, target.host) = (self.slashes, self.auth, self.host);
            if target.pathname.is_empty() {
                target.pathname = self.pathname;
                target.search = if target.search.is_empty() { self.search } else { target.search };
                return target;
            }
            if !target.pathname.starts_with('/') {
                let folder = self.pathname.rfind('/').map(|end| &self.pathname[..=end]);
                target.pathname.insert_str(0, folder.unwrap_or(if target.host.is_some() { "/" } else { "" }));
            }
        } else if target.pathname.is_empty() && needs_slashes(&target.protocol) {
            target.pathname.push('/');
        }
        target.pathname = without_dots(&target.pathname);
        target
    }
}

/// A relative path keeps the `..` that lead out of it.
fn without_dots(path: &str) -> String {
    let (root, relative) = path.split_at(usize::from(path.starts_with('/')));
    let mut segments = Vec::new();
    for segment in relative.split('/') {
        match segment {
            "." => {}
            ".." if !root.is_empty() || segments.last().is_some_and(|&last| last != "..") => {
                segments.pop();
            }
            _ => segments.push(segment),
        }
    }
    segments.extend(matches!(relative.rsplit('/').next(), Some("." | "..")).then_some(""));
    root.to_string() + &segments.join("/")
}

pub fn parse(vm: &Vm, call: Call) -> Completion<Value> {
    if vm.ordinary_has_instance(vm.intrinsic(&LEGACY_URL).as_value(), call.arg(0))? {
        return Ok(call.arg(0).clone());
    }
    Parts::parse(vm, &require_string(vm, "url", call.arg(0))?, call.arg(2).to_boolean())?
        .into_object(vm, call.arg(1).to_boolean())
}

pub fn format(vm: &Vm, url: &Value) -> Completion<Value> {
    Ok(Parts::of(vm, url, false)?.href().into())
}

pub fn resolve(vm: &Vm, base: &Value, target: &Value) -> Completion<Value> {
    let read = |url| Parts::parse(vm, &Parts::of(vm, url, true)?.href(), true);
    Ok(read(base)?.join(read(target)?).href().into())
}
