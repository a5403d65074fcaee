//! `URL` and `node:url`: <https://url.spec.whatwg.org/#url-class>

pub mod file;
mod legacy;
pub mod querystring;
mod search_params;

use std::cell::{Cell, RefCell, RefMut};

use pancake_eval::{
    Attributes, Call, Completion, ErrorKind, Field, Intrinsic, Member, Object, Payload, Thrown, Trace,
    Tracer, Value, Vm, charge, key,
};
use percent_encoding::percent_decode_str;
use url::quirks;

use self::search_params::{SEARCH_PARAMS, SearchParams};
use super::buffer::utf8;
use super::class::{Printer, accessor, export, getter, instance, lacking, printed_form};
use super::method;
use crate::errors::{coded_error, invalid_type, option, require_arguments, require_this};

pub static GLOBALS: &[Member] =
    &[Member::object("URL", &URL), Member::object("URLSearchParams", &SEARCH_PARAMS)];

pub static MODULE: Intrinsic = Intrinsic::object(&[
    export("Url", &legacy::LEGACY_URL),
    method("parse", 3, legacy::parse),
    method("resolve", 2, |vm, call| legacy::resolve(vm, call.arg(0), call.arg(1))),
    lacking("resolveObject"),
    method("format", 2, format),
    export("URL", &URL),
    export("URLSearchParams", &SEARCH_PARAMS),
    method("domainToASCII", 1, |vm, call| Ok(quirks::domain_to_ascii(&text(vm, call.arg(0))?).into())),
    method("domainToUnicode", 1, |vm, call| Ok(quirks::domain_to_unicode(&text(vm, call.arg(0))?).into())),
    method("pathToFileURL", 1, file::from_path),
    method("fileURLToPath", 1, file::to_path),
    method("urlToHttpOptions", 1, to_http_options),
]);

pub static URL: Intrinsic = Intrinsic::constructor("URL", 1, construct, &PROTOTYPE).with_members(&[
    method("canParse", 1, |vm, call| Ok(parse_arguments(vm, call)?.is_some().into())),
    method("parse", 1, |vm, call| {
        Ok(parse_arguments(vm, call)?.map_or(Value::NULL, |url| new_url(vm, url).into()))
    }),
    lacking("createObjectURL"),
    lacking("revokeObjectURL"),
]);

/// A part whose setter leaves the URL as it was if the value is not valid.
macro_rules! part {
    ($get:ident, $set:ident) => {
        accessor(
            stringify!($get),
            |vm, call| Ok(quirks::$get(&this(vm, call)?.parsed()).into()),
            |vm, call| {
                let value = text(vm, call.arg(0))?;
                let _ = this(vm, call)?.change(|url| quirks::$set(url, &value));
                Ok(Value::UNDEFINED)
            },
        )
    };
}

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &URL),
    method("toString", 0, href),
    accessor("href", href, set_href),
    getter("origin", |vm, call| Ok(quirks::origin(&this(vm, call)?.parsed()).into())),
    part!(protocol, set_protocol),
    part!(username, set_username),
    part!(password, set_password),
    part!(host, set_host),
    part!(hostname, set_hostname),
    part!(port, set_port),
    part!(pathname, set_pathname),
    part!(search, set_search),
    getter("searchParams", search_params),
    part!(hash, set_hash),
    method("toJSON", 0, href),
    printed_form(|vm, call| {
        let names =
            "href origin protocol username password host hostname port pathname search searchParams hash";
        Printer(vm, call).class_with(&names.split(' ').collect::<Vec<_>>(), 0.0)
    }),
    Member::tag("URL"),
]);

pub struct Url {
    parsed: RefCell<url::Url>,
    /// Made on first use.
    params: Field,
    /// The params have changed since the query was written. Writing it each time would be quadratic.
    is_query_stale: Cell<bool>,
}

impl Trace for Url {
    fn trace(&self, tracer: &mut Tracer) {
        self.params.trace(tracer);
        tracer.count(self.parsed.borrow().as_str().len());
    }
}

impl Payload for Url {}

impl Url {
    fn new(parsed: url::Url) -> Url {
        charge(parsed.as_str().len());
        Url { parsed: parsed.into(), params: Field::default(), is_query_stale: Cell::new(false) }
    }

    pub fn parsed(&self) -> RefMut<'_, url::Url> {
        let mut parsed = self.parsed.borrow_mut();
        if self.is_query_stale.take()
            && let Some(params) = self.params.get().payload::<SearchParams>()
        {
            parsed.set_query(Some(params.serialize().as_str()).filter(|query| !query.is_empty()));
        }
        parsed
    }

    fn change<T>(&self, edit: impl FnOnce(&mut url::Url) -> T) -> T {
        let mut parsed = self.parsed();
        let before = parsed.as_str().len();
        let outcome = edit(&mut parsed);
        charge(parsed.as_str().len().saturating_sub(before));
        self.params
            .get()
            .payload::<SearchParams>()
            .inspect(|params| params.read(parsed.query().unwrap_or("")));
        outcome
    }
}

pub fn new_url(vm: &Vm, parsed: url::Url) -> Object {
    Object::with_payload(Some(&vm.intrinsic(&PROTOTYPE)), Url::new(parsed))
}

fn this<'a>(vm: &Vm, call: Call<'a>) -> Completion<&'a Url> {
    require_this(vm, call, "URL")
}

/// <https://webidl.spec.whatwg.org/#js-USVString>
fn text(vm: &Vm, value: &Value) -> Completion<String> {
    Ok(utf8(&vm.to_string(value)?).into_owned())
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

#[cold]
fn invalid_url(vm: &Vm, input: &str, base: Option<&str>) -> Thrown {
    let error = coded_error(vm, ErrorKind::Type, "ERR_INVALID_URL", "Invalid URL");
    error.insert(key!("input"), input, Attributes::ALL);
    base.inspect(|&base| error.insert(key!("base"), base, Attributes::ALL));
    vm.throw(error)
}

fn input_and_base(vm: &Vm, call: Call) -> Completion<(String, Option<String>)> {
    require_arguments(vm, call, &["url"])?;
    Ok((text(vm, call.arg(0))?, (!call.arg(1).is_undefined()).then(|| text(vm, call.arg(1))).transpose()?))
}

fn parse(input: &str, base: Option<&str>) -> Option<url::Url> {
    let base = base.map(url::Url::parse).transpose().ok()?;
    url::Url::options().base_url(base.as_ref()).parse(input).ok()
}

fn parse_arguments(vm: &Vm, call: Call) -> Completion<Option<url::Url>> {
    input_and_base(vm, call).map(|(input, base)| parse(&input, base.as_deref()))
}

fn require_valid(vm: &Vm, input: &str, base: Option<&str>) -> Completion<url::Url> {
    parse(input, base).ok_or_else(|| invalid_url(vm, input, base))
}

fn construct(vm: &Vm, call: Call) -> Completion<Value> {
    let (input, base) = input_and_base(vm, call)?;
    instance(vm, call, &PROTOTYPE, Url::new(require_valid(vm, &input, base.as_deref())?))
}

fn href(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(this(vm, call)?.parsed().as_str().into())
}

fn set_href(vm: &Vm, call: Call) -> Completion<Value> {
    let parsed = require_valid(vm, &text(vm, call.arg(0))?, None)?;
    this(vm, call)?.change(|url| *url = parsed);
    Ok(Value::UNDEFINED)
}

fn search_params(vm: &Vm, call: Call) -> Completion<Value> {
    let url = this(vm, call)?;
    if url.params.get().is_undefined() {
        url.params.set(&SearchParams::of_url(vm, call.this()));
        url.change(|_| ());
    }
    Ok(url.params.get())
}

fn format(vm: &Vm, call: Call) -> Completion<Value> {
    let Some(url) = call.arg(0).payload::<Url>() else { return legacy::format(vm, call.arg(0)) };
    let mut url = url.parsed().clone();
    let wants = |key, default| {
        option(vm, call.arg(1), key).map(|it| if it.is_nullish() { default } else { it.to_boolean() })
    };
    if !wants(key!("fragment"), true)? {
        url.set_fragment(None);
    }
    if !wants(key!("search"), true)? {
        url.set_query(None);
    }
    if !wants(key!("auth"), true)? {
        // These fail only for a URL that can have no credentials.
        let _ = (url.set_username(""), url.set_password(None));
    }
    Ok(match url.domain().filter(|_| url.is_special()) {
        Some(domain) if wants(key!("unicode"), false)? => {
            let (before, after) = (&url[..url::Position::BeforeHost], &url[url::Position::AfterHost..]);
            format!("{before}{}{after}", quirks::domain_to_unicode(domain)).into()
        }
        _ => url.as_str().into(),
    })
}

fn to_http_options(vm: &Vm, call: Call) -> Completion<Value> {
    let url = call
        .arg(0)
        .payload::<Url>()
        .ok_or_else(|| invalid_type(vm, "url", "an instance of URL", call.arg(0)))?;
    let (url, options) = (url.parsed().clone(), Object::with_prototype(None));
    let put = |name: &str, value: &str| options.insert(&name.into(), value, Attributes::ALL);
    put("protocol", quirks::protocol(&url));
    put("hostname", quirks::hostname(&url).trim_matches(['[', ']']));
    put("hash", quirks::hash(&url));
    put("search", quirks::search(&url));
    put("pathname", url.path());
    put("path", &[url.path(), quirks::search(&url)].concat());
    put("href", url.as_str());
    url.port().inspect(|&port| options.insert(key!("port"), i32::from(port), Attributes::ALL));
    if !url.username().is_empty() || url.password().is_some() {
        put("auth", &decoded(&format!("{}:{}", url.username(), quirks::password(&url))));
    }
    Ok(options.into())
}
