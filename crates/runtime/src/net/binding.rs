//! `pancake:net`, which `js/types/net.d.ts` describes.

use std::borrow::Cow;
use std::net::SocketAddr;
use std::rc::{Rc, Weak};
use std::time::Duration;

use pancake_eval::{
    Call, Completion, ErrorKind, Intrinsic, Member, Object, Payload, Value, Vm, key, trace_fields,
};
use socket2::TcpKeepalive;

use super::errors::{check_access, network_error};
use super::listener::Listener;
use super::lookup::{self, parse_ip};
use super::socket::ListenOptions;
use super::{Address, Connection, Transport, loopback, with_lent_bytes};
use crate::api::buffer::{Encoding, new_buffer, require_data};
use crate::api::checks::text;
use crate::api::class::record;
use crate::api::method;
use crate::errors::{option, require_this, throw_coded};
use crate::event_loop::Watcher;
use crate::{EventLoop, Phase};

pub static BINDING: Intrinsic = Intrinsic::object(&[
    method("addressFamily", 1, lookup::address_family),
    method("lookup", 3, lookup::lookup),
    method("lostTime", 0, |vm, _| Ok((EventLoop::of(vm).lost_time().as_secs_f64() * 1000.0).into())),
    method("connect", 4, connect),
    method("listen", 4, listen),
    method("lentBytes", 1, |vm, call| {
        with_lent_bytes(vm.to_length(call.arg(0))? as usize, |bytes| new_buffer(vm, bytes).map(Value::from))
    }),
]);

static CONNECTION: Intrinsic = Intrinsic::object(&[
    method("setOwner", 1, |vm, call| on_connection(vm, call, |it| it.set_owner(vm, call.arg(0)))),
    method("lendTo", 1, |vm, call| on_connection(vm, call, |it| it.state().borrower = call.arg(0).clone())),
    method("setReading", 1, |vm, call| {
        on_connection(vm, call, |it| it.change(vm, |state| state.is_reading = call.arg(0).to_boolean()))
    }),
    method("keepAlive", 1, |vm, call| {
        on_connection(vm, call, |it| it.change(vm, |state| state.is_referenced = call.arg(0).to_boolean()))
    }),
    method("write", 2, write),
    method("shutdown", 0, |vm, call| on_connection(vm, call, |it| it.shut_down(vm))),
    method("close", 1, |vm, call| on_connection(vm, call, |it| it.close(vm)).map(|_| after_close(vm, call))),
    method("resetOnClose", 0, |vm, call| {
        on_transport(vm, call, |transport| {
            transport.reset_on_drop();
            None
        })
    }),
    method("setNoDelay", 1, |vm, call| {
        on_transport(vm, call, |it| it.socket()?.set_tcp_nodelay(call.arg(0).to_boolean()).ok().and(None))
    }),
    method("setKeepAlive", 2, set_keep_alive),
    method("localAddress", 0, |vm, call| on_transport(vm, call, |it| address_value(vm, it.local_address()))),
    method("remoteAddress", 0, |vm, call| {
        on_transport(vm, call, |it| address_value(vm, it.remote_address()))
    }),
    Member::getter("bytesRead", |vm, call| {
        Ok((Connection::of(vm, call)?.map_or(0, |it| it.state().bytes_read) as f64).into())
    }),
    Member::getter("bytesWritten", |vm, call| {
        Ok((Connection::of(vm, call)?.map_or(0, |it| it.state().bytes_written) as f64).into())
    }),
]);

static LISTENER: Intrinsic = Intrinsic::object(&[
    method("keepAlive", 1, |vm, call| {
        listener(vm, call)?.inspect(|it| it.watch().keep_alive(call.arg(0).to_boolean()));
        Ok(Value::UNDEFINED)
    }),
    method("close", 1, |vm, call| {
        listener(vm, call)?.inspect(|it| it.close(vm));
        Ok(after_close(vm, call))
    }),
    method("localAddress", 0, |vm, call| {
        Ok(address_value(vm, listener(vm, call)?.and_then(|it| it.local_address())).unwrap_or_default())
    }),
]);

/// Weak, since the loop owns what is open, and that holds rooted values.
struct ConnectionHandle(Weak<Connection>);
struct ListenerHandle(Weak<Listener>);

trace_fields!(ConnectionHandle {});
trace_fields!(ListenerHandle {});

impl Payload for ConnectionHandle {}
impl Payload for ListenerHandle {}

impl Connection {
    /// The `handle` of a `net.Socket`.
    pub fn into_value(self: Rc<Self>, vm: &Vm) -> Value {
        Object::with_payload(Some(&vm.intrinsic(&CONNECTION)), ConnectionHandle(Rc::downgrade(&self))).into()
    }

    /// The open connection of a `handle`.
    #[cfg(feature = "network")]
    pub fn behind(handle: &Value) -> Option<Rc<Connection>> {
        handle.payload::<ConnectionHandle>()?.0.upgrade()
    }

    /// `None` once it is closed.
    fn of(vm: &Vm, call: Call) -> Completion<Option<Rc<Connection>>> {
        Ok(require_this::<ConnectionHandle>(vm, call, "Connection")?.0.upgrade())
    }
}

fn listener(vm: &Vm, call: Call) -> Completion<Option<Rc<Listener>>> {
    Ok(require_this::<ListenerHandle>(vm, call, "Listener")?.0.upgrade())
}

fn on_connection(vm: &Vm, call: Call, act: impl FnOnce(&Connection)) -> Completion<Value> {
    Connection::of(vm, call)?.inspect(|connection| act(connection));
    Ok(Value::UNDEFINED)
}

fn on_transport(
    vm: &Vm,
    call: Call,
    act: impl FnOnce(&mut dyn Transport) -> Option<Value>,
) -> Completion<Value> {
    Ok(Connection::of(vm, call)?.and_then(|it| act(it.state().transport.as_deref_mut()?)).unwrap_or_default())
}

fn after_close(vm: &Vm, call: Call) -> Value {
    if call.arg(0).is_callable() {
        let done = call.arg(0).clone();
        EventLoop::of(vm)
            .defer(vm, Phase::Close, "close", move |vm| vm.call(&done, &Value::UNDEFINED, &[]).map(drop));
    }
    Value::UNDEFINED
}

fn address_value(vm: &Vm, address: Option<SocketAddr>) -> Option<Value> {
    let (ip, port) = (address?.ip(), u32::from(address?.port()));
    let family = if ip.is_ipv4() { "IPv4" } else { "IPv6" };
    Some(
        record(vm, [("address", ip.to_string().into()), ("family", family.into()), ("port", port.into())])
            .into(),
    )
}

fn inet_address(vm: &Vm, call: Call, index: usize) -> Completion<SocketAddr> {
    let name = text(vm, call, index)?;
    let ip = parse_ip(&name).ok_or_else(|| {
        let message = format!("Invalid IP address: {name}");
        throw_coded(vm, ErrorKind::Type, "ERR_INVALID_IP_ADDRESS", message)
    })?;
    Ok(SocketAddr::new(ip, call.arg(index + 1).as_number().unwrap_or(0.0) as u16))
}

fn address(vm: &Vm, call: Call) -> Completion<Address> {
    match call.arg(1).is_undefined() {
        true => Ok(Address::Path(text(vm, call, 0)?.into())),
        false => inet_address(vm, call, 0).map(Address::Inet),
    }
}

fn connect(vm: &Vm, call: Call) -> Completion<Value> {
    let to = address(vm, call)?;
    let from = call.arg(2).as_string().map(|_| inet_address(vm, call, 2)).transpose()?;
    let transport = check_access(vm, &to).and_then(|()| loopback::connect(vm, &to, from));
    Ok(Connection::open(vm, transport, Some(to)).into_value(vm))
}

fn listen(vm: &Vm, call: Call) -> Completion<Value> {
    let (at, given) = (address(vm, call)?, call.arg(2));
    let backlog = option(vm, given, key!("backlog"))?.as_number().filter(|&backlog| backlog > 0.0);
    let options = ListenOptions {
        // The system lowers this to its own limit.
        backlog: backlog.unwrap_or(65535.0) as i32,
        ipv6_only: option(vm, given, key!("ipv6Only"))?.to_boolean(),
        reuse_port: option(vm, given, key!("reusePort"))?.to_boolean(),
    };
    let listener = check_access(vm, &at)
        .and_then(|()| loopback::listen(vm, &at, options))
        .and_then(|acceptor| Listener::open(vm, acceptor, call.arg(3)))
        .map_err(|error| vm.throw(network_error(vm, &error, "listen", Some(&at))))?;
    Ok(Object::with_payload(Some(&vm.intrinsic(&LISTENER)), ListenerHandle(Rc::downgrade(&listener))).into())
}

fn set_keep_alive(vm: &Vm, call: Call) -> Completion<Value> {
    let idle = call.arg(1).as_number().filter(|&seconds| seconds >= 1.0 && call.arg(0).to_boolean());
    on_transport(vm, call, |transport| {
        let socket = transport.socket()?;
        let _ = match idle {
            Some(idle) => {
                socket.set_tcp_keepalive(&TcpKeepalive::new().with_time(Duration::from_secs(idle as u64)))
            }
            None => socket.set_keepalive(call.arg(0).to_boolean()),
        };
        None
    })
}

fn bytes_of<'a>(vm: &Vm, chunk: &'a Value, encoding: &Value) -> Completion<Cow<'a, [u8]>> {
    match chunk.as_string() {
        Some(text) if text.is_empty() => Ok(Cow::default()),
        Some(text) if encoding.strict_equals(&key!("latin1").to_value()) => Ok(Encoding::Latin1.encode(text)),
        Some(text) => Ok(Encoding::of(vm, encoding)?.encode(text)),
        None => require_data(vm, "chunk", chunk, Encoding::Utf8).map(Cow::from),
    }
}

fn write(vm: &Vm, call: Call) -> Completion<Value> {
    let mut bytes = bytes_of(vm, call.arg(0), call.arg(1))?;
    for index in (2..call.args().len()).step_by(2) {
        let more = bytes_of(vm, call.arg(index), call.arg(index + 1))?;
        match &mut bytes {
            _ if more.is_empty() => {}
            Cow::Borrowed(first) => {
                // The spare room is for the short parts that usually follow.
                let mut joined = Vec::with_capacity(first.len() + more.len() + 512);
                joined.extend_from_slice(first);
                joined.extend_from_slice(&more);
                bytes = joined.into();
            }
            Cow::Owned(joined) => joined.extend_from_slice(&more),
        }
    }
    Ok(Connection::of(vm, call)?.is_some_and(|connection| connection.write(vm, &bytes)).into())
}
