//! The records of a trace. Users keep these, so a change that an older trace would not survive
//! needs a new [`VERSION`] and a migration. `docs/trace-format.md` explains each field.

use serde::{Deserialize, Serialize};

pub const VERSION: u32 = 1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Detail {
    Tasks,
    #[default]
    Calls,
    Statements,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    #[serde(flatten)]
    pub event: Happening,
    /// Only a step has a number and a sentence. Other records change the state that it shows.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<u64>,
    /// Milliseconds on the program's clock.
    #[serde(default)]
    pub time: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Position>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    pub file: usize,
    pub line: u32,
    pub column: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum Happening {
    Start {
        version: u32,
        program: String,
        detail: Detail,
    },
    Source {
        file: usize,
        name: String,
        source: String,
    },
    Push {
        name: String,
        label: String,
        frame: u64,
        kind: FrameKind,
        arguments: Vec<Shown>,
        #[serde(default, skip_serializing_if = "is_false")]
        resumes: bool,
    },
    Pop {
        name: String,
        frame: u64,
        how: Leaving,
        #[serde(skip_serializing_if = "Option::is_none")]
        value: Option<Shown>,
    },
    Statement {
        frame: u64,
    },
    Print {
        stream: String,
        output: String,
    },
    Wait {
        wait: u64,
        kind: WaitKind,
        #[serde(flatten)]
        job: Job,
        #[serde(skip_serializing_if = "Option::is_none")]
        delay: Option<u32>,
        #[serde(default, skip_serializing_if = "is_false")]
        repeats: bool,
    },
    Cancel {
        wait: u64,
    },
    Settle {
        promise: u64,
        state: String,
        value: Shown,
    },
    Enqueue {
        queue: String,
        id: u64,
        #[serde(flatten)]
        job: Job,
        #[serde(skip_serializing_if = "Option::is_none")]
        wait: Option<u64>,
    },
    Dequeue {
        queue: String,
        id: u64,
    },
    Empty,
    Sleep,
    Variables {
        frame: u64,
        variables: Vec<Entry>,
    },
    Object(HeapObject),
    Sweep {
        objects: Vec<u64>,
    },
    Unfinished {
        wait: u64,
    },
    Limit {
        steps: u64,
    },
    End {
        code: i32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FrameKind {
    Function,
    /// A built-in, or a function of Node's.
    Host,
    /// A function of a package.
    Library,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Leaving {
    Return,
    Throw,
    Await,
    Yield,
    Start,
    Stop,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum WaitKind {
    Timer,
    Io,
    Promise,
}

/// Work that is waiting, or ready.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// What scheduled it, such as `setTimeout`.
    pub cause: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub callback: Option<Shown>,
    /// The suspended frame that it will resume.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub promise: Option<u64>,
    /// It is the business of a library or of the host.
    #[serde(default, skip_serializing_if = "is_false")]
    pub folded: bool,
}

/// A value, as text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Shown {
    #[serde(rename = "type")]
    pub kind: String,
    pub text: String,
    /// The id of the object that it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<u64>,
}

/// A variable, a property or an element.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    pub value: Shown,
    #[serde(default, skip_serializing_if = "is_false")]
    pub captured: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HeapObject {
    pub id: u64,
    pub kind: String,
    pub label: String,
    pub entries: Vec<Entry>,
    /// How many entries are left out.
    pub more: usize,
}

fn is_false(flag: &bool) -> bool {
    !flag
}
