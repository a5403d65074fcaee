//! Host names to addresses, by the system's resolver.

use std::net::IpAddr;

use dns_lookup::{AddrInfoHints, LookupError, LookupErrorKind, getaddrinfo};
use nix::libc;
use pancake_eval::{Attributes, Call, Completion, Value, Vm, key};

use crate::EventLoop;
use crate::api::checks::text;
use crate::permissions::Access;
use crate::system_error::failed_call;

/// An IPv6 address may end in a zone, such as `%eth0`.
pub fn parse_ip(text: &str) -> Option<IpAddr> {
    match text.split_once('%') {
        Some((address, zone)) => address.parse().ok().filter(|_| !zone.is_empty()).map(IpAddr::V6),
        None => text.parse().ok(),
    }
}

pub fn address_family(vm: &Vm, call: Call) -> Completion<Value> {
    Ok(parse_ip(&text(vm, call, 0)?).map_or(0, |address| if address.is_ipv4() { 4 } else { 6 }).into())
}

fn resolve(hostname: &str, family: i32) -> Result<Vec<IpAddr>, LookupError> {
    let hints = AddrInfoHints { socktype: libc::SOCK_STREAM, address: family, flags: 0, protocol: 0 };
    let mut addresses = Vec::new();
    for found in getaddrinfo(Some(hostname), None, Some(hints))?.flatten() {
        if !addresses.contains(&found.sockaddr.ip()) {
            addresses.push(found.sockaddr.ip());
        }
    }
    Ok(addresses)
}

pub fn lookup(vm: &Vm, call: Call) -> Completion<Value> {
    let (hostname, callback) = (text(vm, call, 0)?, call.arg(2).clone());
    if !Access::Network.is_granted(vm) {
        Access::Network.deny_later(vm, "dns.lookup", &callback);
        return Ok(Value::UNDEFINED);
    }
    let family = match call.arg(1).as_number() {
        Some(4.0) => libc::AF_INET,
        Some(6.0) => libc::AF_INET6,
        _ => libc::AF_UNSPEC,
    };
    let ascii = url::Host::parse(&hostname).map_or_else(|_| hostname.clone(), |host| host.to_string());
    let done = move |vm: &Vm, found: Result<Vec<IpAddr>, LookupError>| {
        let arguments = match found {
            Ok(found) if !found.is_empty() => {
                vec![Value::NULL, vm.new_array(found.iter().map(|ip| ip.to_string().into())).into()]
            }
            failure => {
                let (errno, code) = match failure.map_err(|error| error.kind()) {
                    Err(LookupErrorKind::Again) => (-3001, "EAI_AGAIN"),
                    Err(LookupErrorKind::Fail | LookupErrorKind::System) => (-3004, "EAI_FAIL"),
                    _ => (-3008, "ENOTFOUND"),
                };
                let error =
                    failed_call(vm, &format!("getaddrinfo {code} {hostname}"), errno, code, "getaddrinfo");
                error.insert(key!("hostname"), hostname, Attributes::ALL);
                vec![error.into()]
            }
        };
        vm.call(&callback, &Value::UNDEFINED, &arguments).map(drop)
    };
    EventLoop::of(vm).start_operation(vm, "dns.lookup", None, move || resolve(&ascii, family), done)?;
    Ok(Value::UNDEFINED)
}
