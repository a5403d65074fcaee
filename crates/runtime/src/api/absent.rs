//! Modules that popular packages load for a feature that few of their users turn on. They load, and
//! each function throws an error that names it.

use pancake_eval::{Attributes, Intrinsic, Member, Value};

use super::class::{export, lacking, refuse};
use super::method;

pub static HTTP2: Intrinsic = Intrinsic::object(&[
    export("Http2ServerRequest", &HTTP2_REQUEST),
    export("Http2ServerResponse", &HTTP2_RESPONSE),
    lacking("connect"),
    export("constants", &HTTP2_CONSTANTS),
    lacking("createSecureServer"),
    lacking("createServer"),
]);

// Packages test values against these with `instanceof`.
static HTTP2_REQUEST: Intrinsic = Intrinsic::constructor("Http2ServerRequest", 0, refuse, &REQUEST_PROTOTYPE);
static HTTP2_RESPONSE: Intrinsic =
    Intrinsic::constructor("Http2ServerResponse", 0, refuse, &RESPONSE_PROTOTYPE);
static REQUEST_PROTOTYPE: Intrinsic = Intrinsic::object(&[]);
static RESPONSE_PROTOTYPE: Intrinsic = Intrinsic::object(&[]);

/// Packages read these as they load.
static HTTP2_CONSTANTS: Intrinsic = Intrinsic::object(&[
    Member::string("HTTP2_HEADER_AUTHORITY", ":authority").with(Attributes::ALL),
    Member::string("HTTP2_HEADER_METHOD", ":method").with(Attributes::ALL),
    Member::string("HTTP2_HEADER_PATH", ":path").with(Attributes::ALL),
    Member::string("HTTP2_HEADER_SCHEME", ":scheme").with(Attributes::ALL),
    Member::string("HTTP2_HEADER_STATUS", ":status").with(Attributes::ALL),
]);

pub static V8: Intrinsic = Intrinsic::object(&[
    lacking("deserialize"),
    lacking("getHeapSnapshot"),
    lacking("getHeapStatistics"),
    lacking("serialize"),
    lacking("setFlagsFromString"),
    export("startupSnapshot", &STARTUP_SNAPSHOT),
    lacking("writeHeapSnapshot"),
]);

static STARTUP_SNAPSHOT: Intrinsic =
    Intrinsic::object(&[method("isBuildingSnapshot", 0, |_, _| Ok(Value::FALSE))]);
