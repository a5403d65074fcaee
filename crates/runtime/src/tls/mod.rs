//! `pancake:tls`, which `js/types/tls.d.ts` describes: rustls as a transport over an open connection.

mod certificate;
mod context;
mod transport;
mod trust;

use std::cell::{Ref, RefCell};
use std::rc::Rc;

use data_encoding::BASE64;
use pancake_eval::{Call, Completion, ErrorKind, Intrinsic, Object, Payload, Value, Vm, key, trace_fields};
use rustls::{AlertDescription, Error, InvalidMessage, ProtocolVersion};

use self::context::Context;
use self::transport::{Secured, Session};
use crate::State;
use crate::api::buffer::{Encoding, require_data};
use crate::api::class::record;
use crate::api::method;
use crate::errors::{coded_error, invalid_type, option, require_this};
use crate::net::Connection;
use crate::permissions::Access;

pub static BINDING: Intrinsic = Intrinsic::object(&[
    method("createContext", 6, context::create),
    method("secure", 3, secure),
    method("systemRoots", 0, |vm, _| {
        Access::Network.require(vm, "the system's certificates")?;
        Ok(vm.new_array(trust::SYSTEM_ROOTS.iter().map(|der| BASE64.encode(der).into())).into())
    }),
]);

static SESSION: Intrinsic = Intrinsic::object(&[
    method("agreement", 0, agreement),
    method("judge", 1, judge),
    method("error", 0, |vm, call| {
        Ok(session(vm, call)?.error.as_ref().map_or(Value::UNDEFINED, |error| tls_error(vm, error).into()))
    }),
    method("peerCertificate", 1, |vm, call| {
        let index = vm.to_length(call.arg(0))? as usize;
        let session = session(vm, call)?;
        let found = session.tls.peer_certificates().and_then(|chain| chain.get(index));
        found.map_or(Ok(Value::UNDEFINED), |der| certificate::describe(vm, der))
    }),
]);

struct SessionHandle(Rc<RefCell<Session>>);

trace_fields!(SessionHandle {});

impl Payload for SessionHandle {}

fn session<'a>(vm: &Vm, call: Call<'a>) -> Completion<Ref<'a, Session>> {
    Ok(require_this::<SessionHandle>(vm, call, "Session")?.0.borrow())
}

fn require_context<'a>(vm: &Vm, value: &'a Value) -> Completion<&'a Context> {
    value.payload().ok_or_else(|| invalid_type(vm, "context", "an instance of SecureContext", value))
}

/// With OpenSSL's code, where it has a like one.
fn tls_error(vm: &Vm, error: &Error) -> Object {
    let code = match error {
        Error::InvalidMessage(
            InvalidMessage::InvalidContentType | InvalidMessage::UnknownProtocolVersion,
        ) => "WRONG_VERSION_NUMBER",
        Error::AlertReceived(AlertDescription::ProtocolVersion) => "TLSV1_ALERT_PROTOCOL_VERSION",
        Error::AlertReceived(AlertDescription::CertificateRequired) => "TLSV13_ALERT_CERTIFICATE_REQUIRED",
        Error::AlertReceived(AlertDescription::NoApplicationProtocol) => {
            "TLSV1_ALERT_NO_APPLICATION_PROTOCOL"
        }
        Error::AlertReceived(AlertDescription::UnknownCA) => "TLSV1_ALERT_UNKNOWN_CA",
        Error::AlertReceived(_) => "SSL/TLS_ALERT_HANDSHAKE_FAILURE",
        Error::NoApplicationProtocol => "NO_APPLICATION_PROTOCOL",
        Error::PeerIncompatible(_) => "UNSUPPORTED_PROTOCOL",
        Error::DecryptError => "DECRYPTION_FAILED_OR_BAD_RECORD_MAC",
        _ => "PROTOCOL_ERROR",
    };
    coded_error(vm, ErrorKind::Error, &format!("ERR_SSL_{code}"), format!("TLS: {error}"))
}

/// `(connection, context, options)`
fn secure(vm: &Vm, call: Call) -> Completion<Value> {
    let (context, get) = (require_context(vm, call.arg(1))?, |key| option(vm, call.arg(2), key));
    let bytes = |name, value: &Value| require_data(vm, name, value, Encoding::Utf8);
    let protocols = vm.list_from_array_like(&get(key!("protocols"))?)?;
    let protocols = protocols.iter().map(|it| bytes("ALPNProtocols", it)).collect::<Completion<Vec<_>>>()?;
    if protocols.len() > 100 || protocols.iter().any(|name| !(1..256).contains(&name.len())) {
        return Err(vm.range_error("ALPNProtocols takes up to 100 names of 1 to 255 bytes"));
    }
    let incoming = bytes("received", &get(key!("received"))?)?.into();
    let tls = match get(key!("isServer"))?.to_boolean() {
        true => context.server(get(key!("requestCert"))?.to_boolean(), protocols),
        false => context.client(&vm.to_string(&get(key!("servername"))?)?.to_string(), protocols),
    };
    let tls = tls.map_err(|error| vm.throw(tls_error(vm, &error)))?;
    let session = Rc::new(RefCell::new(Session { tls, error: None }));
    if let Some(connection) = Connection::behind(call.arg(0)) {
        connection.wrap(vm, |inner| Box::new(Secured { inner, session: session.clone(), incoming }));
    }
    Ok(Object::with_payload(Some(&vm.intrinsic(&SESSION)), SessionHandle(session)).into())
}

fn agreement(vm: &Vm, call: Call) -> Completion<Value> {
    let tls = &session(vm, call)?.tls;
    let or_false = |text: Option<String>| text.map_or(Value::FALSE, Value::from);
    let name = match tls {
        rustls::Connection::Server(server) => server.server_name(),
        rustls::Connection::Client(_) => None,
    };
    let version =
        if tls.protocol_version() == Some(ProtocolVersion::TLSv1_2) { "TLSv1.2" } else { "TLSv1.3" };
    let cipher = tls.negotiated_cipher_suite().and_then(|suite| suite.suite().as_str());
    let entries = [
        ("version", version.into()),
        ("cipher", or_false(cipher.map(|name| name.replace("TLS13_", "TLS_")))),
        ("protocol", or_false(tls.alpn_protocol().map(|name| String::from_utf8_lossy(name).into()))),
        ("servername", or_false(name.map(Into::into))),
    ];
    Ok(record(vm, entries).into())
}

fn judge(vm: &Vm, call: Call) -> Completion<Value> {
    let (tls, authorities) = (&session(vm, call)?.tls, require_context(vm, call.arg(0))?.authorities());
    let is_client = matches!(tls, rustls::Connection::Server(_));
    let now = State::of(vm).clock.wall_time();
    let verdict = authorities.judge(tls.peer_certificates().unwrap_or_default(), is_client, now).err();
    Ok(verdict.map_or(Value::UNDEFINED, |(code, text)| coded_error(vm, ErrorKind::Error, code, text).into()))
}
