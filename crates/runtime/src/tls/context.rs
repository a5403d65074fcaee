//! A secure context: who we are, whom we trust, and which versions we speak.

use std::cell::OnceCell;
use std::sync::Arc;

use pancake_eval::{Call, Completion, ErrorKind, Object, Payload, Value, Vm, trace_fields};
use rustls::client::Resumption;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use rustls::server::NoServerSessionStorage;
use rustls::sign::{CertifiedKey, SingleCertAndKey};
use rustls::version::{TLS12, TLS13};
use rustls::{
    ClientConfig, ClientConnection, Connection, Error, InconsistentKeys, ServerConfig, ServerConnection,
    SupportedProtocolVersion,
};

use super::trust::{Authorities, PROVIDER, ProofOfKey, SYSTEM_ROOTS};
use crate::api::checks::text;
use crate::errors::throw_coded;

pub struct Context {
    identity: Option<Arc<CertifiedKey>>,
    versions: Vec<&'static SupportedProtocolVersion>,
    given: Vec<CertificateDer<'static>>,
    adds_system_roots: bool,
    /// Made on first use, since a server seldom needs the system's.
    authorities: OnceCell<Authorities>,
}

trace_fields!(Context {});

impl Payload for Context {}

fn certificates(pem: &str) -> Vec<CertificateDer<'static>> {
    CertificateDer::pem_slice_iter(pem.as_bytes()).filter_map(Result::ok).collect()
}

fn identity(chain: &str, key: &str) -> Result<CertifiedKey, (&'static str, &'static str)> {
    const BAD_KEY: (&str, &str) = (
        "ERR_OSSL_UNSUPPORTED",
        "The key is no unencrypted RSA (2048 bits or more), ECDSA or Ed25519 key in PEM",
    );
    let chain = certificates(chain);
    if chain.is_empty() {
        return Err(("ERR_OSSL_PEM_NO_START_LINE", "The cert has no certificate in PEM"));
    }
    let key = PrivateKeyDer::from_pem_slice(key.as_bytes()).map_err(|_| BAD_KEY)?;
    let identity =
        CertifiedKey::new(chain, PROVIDER.key_provider.load_private_key(key).map_err(|_| BAD_KEY)?);
    match identity.keys_match() {
        Err(Error::InconsistentKeys(InconsistentKeys::KeyMismatch)) => {
            Err(("ERR_OSSL_X509_KEY_VALUES_MISMATCH", "The key is not that of the certificate"))
        }
        _ => Ok(identity),
    }
}

/// `(cert, key, ca, addsSystemRoots, speaks12, speaks13)`
pub fn create(vm: &Vm, call: Call) -> Completion<Value> {
    let (chain, key) = (text(vm, call, 0)?, text(vm, call, 1)?);
    let identity = (!chain.is_empty() && !key.is_empty()).then(|| identity(&chain, &key)).transpose();
    let identity = identity.map_err(|(code, message)| throw_coded(vm, ErrorKind::Error, code, message))?;
    let versions = [(&TLS13, 5), (&TLS12, 4)].into_iter().filter(|&(_, index)| call.arg(index).to_boolean());
    let context = Context {
        identity: identity.map(Arc::new),
        versions: versions.map(|(version, _)| version).collect(),
        given: certificates(&text(vm, call, 2)?),
        adds_system_roots: call.arg(3).to_boolean(),
        authorities: OnceCell::new(),
    };
    Ok(Object::with_payload(None, context).into())
}

impl Context {
    pub fn authorities(&self) -> &Authorities {
        self.authorities.get_or_init(|| {
            let system = if self.adds_system_roots { &SYSTEM_ROOTS[..] } else { &[] };
            Authorities::new([&self.given, system].concat())
        })
    }

    fn resolver(&self) -> Option<Arc<SingleCertAndKey>> {
        self.identity.clone().map(|identity| Arc::new(identity.into()))
    }

    pub fn client(&self, name: &str, protocols: Vec<Vec<u8>>) -> Result<Connection, Error> {
        let builder = ClientConfig::builder_with_provider(PROVIDER.clone())
            .with_protocol_versions(&self.versions)?
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(ProofOfKey));
        let mut config = match self.resolver() {
            Some(resolver) => builder.with_client_cert_resolver(resolver),
            None => builder.with_no_client_auth(),
        };
        (config.alpn_protocols, config.resumption) = (protocols, Resumption::disabled());
        // The name only goes into the greeting, and an address is left out of that.
        let name = ServerName::try_from(name.to_string()).unwrap_or(std::net::Ipv4Addr::UNSPECIFIED.into());
        ClientConnection::new(config.into(), name).map(Connection::from)
    }

    pub fn server(&self, asks_certificate: bool, protocols: Vec<Vec<u8>>) -> Result<Connection, Error> {
        let resolver =
            self.resolver().ok_or_else(|| Error::General("the server has no cert and key".into()))?;
        let builder =
            ServerConfig::builder_with_provider(PROVIDER.clone()).with_protocol_versions(&self.versions)?;
        let builder = match asks_certificate {
            true => builder.with_client_cert_verifier(Arc::new(ProofOfKey)),
            false => builder.with_no_client_auth(),
        };
        let mut config = builder.with_cert_resolver(resolver);
        (config.alpn_protocols, config.send_tls13_tickets) = (protocols, 0);
        config.session_storage = Arc::new(NoServerSessionStorage {});
        ServerConnection::new(config.into()).map(Connection::from)
    }
}
