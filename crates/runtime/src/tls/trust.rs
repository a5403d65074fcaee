//! Whether a peer's certificates lead to an authority that we trust.
//!
//! As in Node, the handshake only proves that the peer holds its certificate's key. The chain is
//! judged straight after, before a byte of the program's is sent or delivered, so that a program
//! can learn the verdict and overrule it. For that reason no session is ever resumed.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::verify_server_cert_signed_by_trust_anchor;
use rustls::crypto::{self, CryptoProvider};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::server::{ParsedCertificate, WebPkiClientVerifier};
use rustls::{
    CertificateError, DigitallySignedStruct, DistinguishedName, Error, RootCertStore, SignatureScheme,
};

use super::certificate::parse;

#[allow(deprecated, reason = "ring has no post-quantum key exchange, but is far smaller than aws-lc")]
pub static PROVIDER: LazyLock<Arc<CryptoProvider>> =
    LazyLock::new(|| crypto::ring::default_provider().into());

/// The system's, so that its updates and its owner's additions count without a new Pancake.
pub static SYSTEM_ROOTS: LazyLock<Vec<CertificateDer>> =
    LazyLock::new(|| rustls_native_certs::load_native_certs().certs);

pub struct Authorities {
    certificates: Vec<CertificateDer<'static>>,
    roots: Arc<RootCertStore>,
}

/// OpenSSL's code and message, which programs match on.
pub type Verdict = (&'static str, &'static str);

const EXPIRED: Verdict = ("CERT_HAS_EXPIRED", "certificate has expired");
const EARLY: Verdict = ("CERT_NOT_YET_VALID", "certificate is not yet valid");

fn is_self_issued(certificate: &CertificateDer) -> bool {
    parse(certificate).is_some_and(|it| it.subject().as_raw() == it.issuer().as_raw())
}

impl Authorities {
    pub fn new(certificates: Vec<CertificateDer<'static>>) -> Authorities {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates.iter().cloned());
        Authorities { certificates, roots: roots.into() }
    }

    /// It does not look at names.
    pub fn judge(&self, chain: &[CertificateDer], is_client: bool, now: Duration) -> Result<(), Verdict> {
        let (leaf, others) =
            chain.split_first().ok_or(("UNABLE_TO_GET_ISSUER_CERT", "unable to get issuer certificate"))?;
        if is_self_issued(leaf) {
            // webpki takes no authority as a peer, and that is what most self-signed certificates say they are.
            let known = parse(leaf).filter(|_| self.certificates.iter().any(|it| it == leaf));
            let known = known.ok_or(("DEPTH_ZERO_SELF_SIGNED_CERT", "self-signed certificate"))?;
            return match now.as_secs() as i64 {
                now if now < known.validity().not_before.timestamp() => Err(EARLY),
                now if now > known.validity().not_after.timestamp() => Err(EXPIRED),
                _ => Ok(()),
            };
        }
        self.find_path(leaf, others, is_client, UnixTime::since_unix_epoch(now)).map_err(|error| {
            let Error::InvalidCertificate(error) = error else {
                return ("CERT_REJECTED", "certificate rejected");
            };
            match error {
                CertificateError::Expired | CertificateError::ExpiredContext { .. } => EXPIRED,
                CertificateError::NotValidYet | CertificateError::NotValidYetContext { .. } => EARLY,
                CertificateError::BadSignature => ("CERT_SIGNATURE_FAILURE", "certificate signature failure"),
                CertificateError::InvalidPurpose | CertificateError::InvalidPurposeContext { .. } => {
                    ("INVALID_PURPOSE", "unsuitable certificate purpose")
                }
                CertificateError::UnknownIssuer => match others.last().map(is_self_issued) {
                    None => ("UNABLE_TO_VERIFY_LEAF_SIGNATURE", "unable to verify the first certificate"),
                    Some(true) => {
                        ("SELF_SIGNED_CERT_IN_CHAIN", "self-signed certificate in certificate chain")
                    }
                    Some(false) => {
                        ("UNABLE_TO_GET_ISSUER_CERT_LOCALLY", "unable to get local issuer certificate")
                    }
                },
                _ => ("CERT_REJECTED", "certificate rejected"),
            }
        })
    }

    fn find_path(
        &self,
        leaf: &CertificateDer,
        others: &[CertificateDer],
        is_client: bool,
        now: UnixTime,
    ) -> Result<(), Error> {
        if is_client {
            let verifier = WebPkiClientVerifier::builder_with_provider(self.roots.clone(), PROVIDER.clone());
            let verifier = verifier.build().map_err(|_| CertificateError::UnknownIssuer)?;
            return verifier.verify_client_cert(leaf, others, now).map(drop);
        }
        let (leaf, algorithms) =
            (ParsedCertificate::try_from(leaf)?, PROVIDER.signature_verification_algorithms);
        verify_server_cert_signed_by_trust_anchor(&leaf, &self.roots, others, now, algorithms.all)
    }
}

/// Checks the signatures of a handshake, and leaves the chain to [`Authorities::judge`].
#[derive(Debug)]
pub struct ProofOfKey;

/// The methods that the traits for the two sides have in common.
macro_rules! signature_checks {
    () => {
        fn verify_tls12_signature(
            &self,
            message: &[u8],
            certificate: &CertificateDer,
            signed: &DigitallySignedStruct,
        ) -> Result<HandshakeSignatureValid, Error> {
            crypto::verify_tls12_signature(
                message,
                certificate,
                signed,
                &PROVIDER.signature_verification_algorithms,
            )
        }

        fn verify_tls13_signature(
            &self,
            message: &[u8],
            certificate: &CertificateDer,
            signed: &DigitallySignedStruct,
        ) -> Result<HandshakeSignatureValid, Error> {
            // By the bare key, since webpki cannot read a certificate of X.509 version 1.
            let key = parse(certificate).ok_or(CertificateError::BadEncoding)?.public_key().raw.to_vec();
            let algorithms = &PROVIDER.signature_verification_algorithms;
            crypto::verify_tls13_signature_with_raw_key(message, &key.into(), signed, algorithms)
        }

        fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
            PROVIDER.signature_verification_algorithms.supported_schemes()
        }
    };
}

impl ServerCertVerifier for ProofOfKey {
    fn verify_server_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: &ServerName,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        Ok(ServerCertVerified::assertion())
    }

    signature_checks!();
}

impl ClientCertVerifier for ProofOfKey {
    fn client_auth_mandatory(&self) -> bool {
        false
    }

    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        _: &CertificateDer,
        _: &[CertificateDer],
        _: UnixTime,
    ) -> Result<ClientCertVerified, Error> {
        Ok(ClientCertVerified::assertion())
    }

    signature_checks!();
}
