//! Modules that popular packages load for a feature that few of their users turn on. They load, and
//! each function throws an error that names it.

use pancake_eval::{Attributes, Intrinsic, Member, Value};

use super::class::{export, lacking};
use super::method;

pub static HTTP2: Intrinsic = Intrinsic::object(&[
    lacking("connect"),
    export("constants", &HTTP2_CONSTANTS),
    lacking("createSecureServer"),
    lacking("createServer"),
]);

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
