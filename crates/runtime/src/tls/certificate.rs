//! A certificate as the object that `getPeerCertificate` gives.

use std::net::IpAddr;

use data_encoding::HEXUPPER;
use indexmap::IndexMap;
use pancake_eval::{Attributes, Completion, Object, Value, Vm};
use sha1::{Digest, Sha1};
use sha2::{Sha256, Sha512};
use x509_parser::objects::{oid_registry, oid2abbrev};
use x509_parser::prelude::{ASN1Time, GeneralName, X509Certificate, X509Name};

use crate::api::buffer::new_buffer;
use crate::api::class::record;

pub fn parse(der: &[u8]) -> Option<X509Certificate<'_>> {
    x509_parser::parse_x509_certificate(der).ok().map(|(_, certificate)| certificate)
}

fn name(vm: &Vm, name: &X509Name) -> Value {
    let mut parts: IndexMap<String, Vec<Value>> = IndexMap::new();
    for part in name.iter_attributes() {
        let label = match oid2abbrev(part.attr_type(), oid_registry()) {
            Ok("Email") => "emailAddress".into(),
            known => known.map_or_else(|_| part.attr_type().to_id_string(), Into::into),
        };
        parts.entry(label).or_default().push(String::from_utf8_lossy(part.as_slice()).into_owned().into());
    }
    let object = Object::with_prototype(None);
    for (label, mut values) in parts {
        let value = if values.len() == 1 { values.remove(0) } else { vm.new_array(values).into() };
        object.insert(&label.as_str().into(), value, Attributes::ALL);
    }
    object.into()
}

/// A JSON string if it has a character that could make it read as two names of the list.
fn quoted(text: &str) -> String {
    let is_plain = |unit: u16| (0x20..0x7f).contains(&unit) && !b",\"'\\".contains(&(unit as u8));
    if text.encode_utf16().all(is_plain) {
        return text.into();
    }
    let escape = |unit| if is_plain(unit) { char::from(unit as u8).into() } else { format!("\\u{unit:04x}") };
    format!("\"{}\"", text.encode_utf16().map(escape).collect::<String>())
}

fn alternative_name(name: &GeneralName) -> Option<String> {
    Some(match *name {
        GeneralName::DNSName(text) => format!("DNS:{}", quoted(text)),
        GeneralName::RFC822Name(text) => format!("email:{}", quoted(text)),
        GeneralName::URI(text) => format!("URI:{}", quoted(text)),
        GeneralName::IPAddress(&[a, b, c, d]) => format!("IP Address:{}", IpAddr::from([a, b, c, d])),
        GeneralName::IPAddress(bytes) => {
            let groups = bytes.as_chunks().0.iter().map(|&pair| format!("{:X}", u16::from_be_bytes(pair)));
            format!("IP Address:{}", groups.collect::<Vec<_>>().join(":"))
        }
        _ => return None,
    })
}

fn fingerprint(digest: &[u8]) -> Value {
    digest.iter().map(|byte| format!("{byte:02X}")).collect::<Vec<_>>().join(":").into()
}

fn date(time: ASN1Time) -> Value {
    time.to_string().replace("+00:00", "GMT").into()
}

pub fn describe(vm: &Vm, der: &[u8]) -> Completion<Value> {
    let Some(certificate) = parse(der) else { return Ok(vm.new_object().into()) };
    let mut entries =
        vec![("subject", name(vm, certificate.subject())), ("issuer", name(vm, certificate.issuer()))];
    // Names that cannot be read must not pass for none, which would let the subject stand in.
    if let Some(extension) = certificate.subject_alternative_name().transpose() {
        let list = extension.map_or("DNS:\"\"".into(), |it| {
            it.value.general_names.iter().filter_map(alternative_name).collect::<Vec<_>>().join(", ")
        });
        entries.push(("subjectaltname", list.into()));
    }
    entries.extend([
        ("ca", certificate.is_ca().into()),
        ("valid_from", date(certificate.validity().not_before)),
        ("valid_to", date(certificate.validity().not_after)),
        ("fingerprint", fingerprint(&Sha1::digest(der))),
        ("fingerprint256", fingerprint(&Sha256::digest(der))),
        ("fingerprint512", fingerprint(&Sha512::digest(der))),
        ("serialNumber", HEXUPPER.encode(&certificate.serial.to_bytes_be()).into()),
        ("raw", new_buffer(vm, der)?.into()),
    ]);
    Ok(record(vm, entries).into())
}
