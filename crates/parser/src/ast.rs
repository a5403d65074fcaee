//! The resolved AST: all that the evaluator knows of a program.
//!
//! Every node is a [`Kind`] and a list of children. Patterns, classes, optional chains, `with`,
//! `yield*` and the like are spelled with temporaries and the forms below, so the evaluator has
//! few cases and one generic pass can prepare any expression for a suspension.
//!
//! What must stay true:
//! - Unless its kind says otherwise, a node evaluates each child once, left to right, then acts.
//! - Any node may stand as a statement. A node whose value is used holds no `Return`, `Break`,
//!   `Continue`, `Jump` or `Suspend` that could leave it.
//! - Nodes sit in one flat list, so dropping a script never recurses. A node may have several
//!   parents.
//! - Flat source gives a shallow tree: a long operator chain is cut up with a temporary.

use std::ops::Range;
use std::rc::Rc;

use num_bigint::BigInt;

pub use crate::scope::EvalSite;

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $name(pub u32);

        impl $name {
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    )*};
}

ids! {
    /// Into [`Script::nodes`].
    NodeId;
    /// Into [`Script::functions`].
    FunctionId;
    /// Into [`Script::strings`]. Equal strings have equal ids.
    StringId;
    /// Into [`Function::variables`] of the function that the node is in.
    VariableId;
    /// Into [`Function::scopes`] of the function that the node is in.
    ScopeId;
    /// A word of the frame. Slot 0 receives `this` and the next ones the arguments. The rest
    /// start as `undefined`.
    Slot;
    /// Names a [`Kind::Labeled`] node within its function.
    Label;
}

/// One parsed source text: a script, a module, a CommonJS file or the text of an `eval`.
#[derive(Debug, Default)]
pub struct Script {
    pub nodes: Vec<Node>,
    /// The children of all nodes; each node owns a range.
    pub children: Vec<NodeId>,
    /// The first is the top level.
    pub functions: Vec<Function>,
    /// Names and literals, as UTF-16.
    pub strings: Vec<Box<[u16]>>,
    pub big_ints: Vec<BigInt>,
    pub templates: Vec<Template>,
    pub eval_sites: Vec<Rc<EvalSite>>,
    /// What a script, or a sloppy `eval` whose `var`s are global, declares before it runs.
    pub globals: Globals,
    pub module: Option<Module>,
}

impl Script {
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.index()]
    }

    pub fn children(&self, id: NodeId) -> &[NodeId] {
        let Range { start, end } = self.node(id).children;
        &self.children[start as usize..end as usize]
    }

    pub fn string(&self, id: StringId) -> &[u16] {
        &self.strings[id.index()]
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    /// The byte offset that V8 would report for an error here: the property name of `a.b` and
    /// `a.b()`, the start of `f()`, `new F` and `throw`, the operator of `a + b`.
    pub position: u32,
    pub children: Range<u32>,
    /// Whether a [`Kind::Suspend`] is at or below this node. Besides `Suspend` itself, only a
    /// `Sequence`, `Scope`, `If`, `Loop`, `Switch`, `Labeled`, `TryCatch`, `TryFinally` or
    /// `Closing` can be so marked. Its value is then unused, and its tests do not suspend.
    pub suspends: bool,
}

/// What a node does. Its children are listed in brackets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    // Constants.
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    String(StringId),
    /// Into [`Script::big_ints`].
    BigInt(u32),
    /// A new object each time.
    RegExp {
        pattern: StringId,
        flags: StringId,
    },
    /// The frozen strings of a tagged template, the same each time. Into [`Script::templates`].
    TemplateObject(u32),

    // Names.
    /// Reads a temporary.
    Temporary(Slot),
    /// `[value]`, which is also the result.
    SetTemporary(Slot),
    /// Reads a variable. `checked` if it may still be in its dead zone.
    Variable {
        id: VariableId,
        checked: bool,
    },
    /// `[value]`, which is also the result. Initialising is an unchecked assignment.
    SetVariable {
        id: VariableId,
        checked: bool,
    },
    /// Reads a global `let`, `const` or `class`, or else a property of the global object.
    Global(StringId),
    /// Like `Global`, for `typeof`: a name that does not exist is `undefined`.
    GlobalOrUndefined(StringId),
    /// `[value]`, which is also the result.
    SetGlobal {
        name: StringId,
        strict: bool,
    },
    DeleteGlobal(StringId),
    /// `[value]`. Ends the dead zone of one of [`Globals::lexicals`].
    InitializeGlobal(StringId),
    /// `[closure]`. Binds one of [`Globals::functions`].
    InitializeGlobalFunction(StringId),
    /// `[value]`. Copies one of [`Globals::block_functions`] out of its block, unless a global
    /// lexical declaration has the name.
    HoistGlobalFunction(StringId),
    /// `[object]`. Whether the object of a `with`, or the one that holds the variables declared
    /// by `eval`, binds the name. Only the former consults `Symbol.unscopables`.
    HasBinding {
        name: StringId,
        is_with: bool,
    },
    /// `[object]`. `GetBindingValue` of an object environment.
    GetBinding {
        name: StringId,
        strict: bool,
    },
    /// `[object, value]`. `SetMutableBinding` of an object environment; the result is `value`.
    SetBinding {
        name: StringId,
        strict: bool,
    },
    /// A new object with no prototype, for the variables that `eval` declares.
    NewBindings,
    /// `[body]`, whose result is the node's. Sets the scope up first: see [`Scope`].
    Scope(ScopeId),
    /// Replaces the scope's record, if it has one, with a copy: the next turn of a `for (let ...)`.
    RenewScope(ScopeId),

    // What a call passed.
    /// The running function.
    Callee,
    /// Replaces slot 0 as a sloppy function must: a primitive by its wrapper, nothing by the
    /// global object.
    CoerceThis,
    GlobalThis,
    /// Throws unless the class constructor that is running was called with `new`.
    RequireNew,
    ImportMeta,

    // Operators.
    /// `[operand]`
    Unary(UnaryOperator),
    /// `[left, right]`
    Binary(BinaryOperator),
    /// `[operands...]`, two or more, evaluated only until the result is known.
    Logical(LogicalOperator),
    /// `[target]`. `++` or `--` on a `Variable` that may be assigned, a `Global`, a `Get` or a
    /// `GetKeyed`. The target is a place, whose own children are evaluated once.
    Update {
        increment: bool,
        prefix: bool,
        strict: bool,
    },
    /// `[target, value]`. `target op= value` on a `Get` or a `GetKeyed`, which is a place as for
    /// `Update`. It is read before `value` is evaluated.
    Compound {
        operator: BinaryOperator,
        strict: bool,
    },
    /// `[parts...]`. An untagged template: each part goes through `ToString` as soon as it is
    /// evaluated, and they are joined.
    Concatenate,

    // Properties.
    /// `[object]`. The name is never an array index.
    Get(StringId),
    /// `[object, key]`
    GetKeyed,
    /// `[object, value]`; the result is `value`. The name is never an array index.
    Set {
        name: StringId,
        strict: bool,
    },
    /// `[object, key, value]`; the result is `value`.
    SetKeyed {
        strict: bool,
    },
    /// `[object, key]`
    Delete {
        strict: bool,
    },
    /// `[this, key, base]`, where the base is `PrototypeOf` the home object.
    GetSuper,
    /// `[this, key, base, value]`; the result is `value`.
    SetSuper {
        strict: bool,
    },
    /// A new private name, described as `#x`. It is a key that only the next four kinds take.
    /// Private methods live in variables, behind one such name per class as a brand.
    NewPrivateName(StringId),
    /// `[object, name]`. Throws if the object lacks it.
    GetPrivate,
    /// `[object, name, value]`; the result is `value`. Throws if the object lacks it.
    SetPrivate,
    /// `[object, name, value]`. Throws if the object has it already.
    DefinePrivate,
    /// `[object, name]`. `#x in object`.
    HasPrivate,

    // Making objects.
    /// `[key, value, key, value, ...]`. Keys are distinct `String` nodes and no array indices.
    /// What follows the first member of any other sort is added by the kinds below.
    Object,
    /// `[object, key, value]`. Defines an own property, or throws. The key is a `String` or has
    /// been through `ToPropertyKey`.
    Define {
        member: Member,
        enumerable: bool,
    },
    /// `[object, value]`. `__proto__: value` in a literal.
    SetLiteralPrototype,
    /// `[target, source, excluded keys...]`. `CopyDataProperties`; the result is `target`.
    CopyProperties,
    /// `[elements...]`, each an expression, a `Hole` or a `Spread`.
    Array,
    Hole,
    /// `[iterable]`, as a child of `Array` only. It is iterated before the next child is evaluated.
    Spread,
    Closure(FunctionId),
    /// `[function, key]`. Names an anonymous function after a computed key; the result is
    /// `function`. Names known from the source are in [`Function::name`] instead.
    NameFunction(Member),
    /// `[constructor]`, or `[constructor, heritage]` with `extends`. Checks the heritage, and makes
    /// and links the prototype object, which is the result.
    Class,

    // Calls.
    /// `[callee, arguments...]`. `this` is `undefined`, whatever the callee's kind.
    Call,
    /// `[callee, arguments...]`. The callee is a `Get` or `GetKeyed`, whose object is `this`.
    CallMethod,
    /// `[callee, this, arguments...]`
    CallWithThis,
    /// `[callee, this, array]`, for a call with a spread. The array is fresh and has no holes.
    Apply,
    /// `[callee, arguments...]`
    New,
    /// `[callee, new target, arguments...]`, for `super(...)`.
    Construct,
    /// `[callee, new target, array]`
    ConstructWithArray,
    /// `[callee, this, array]`. A direct `eval` if the callee is the realm's own, or else `Apply`.
    /// Into [`Script::eval_sites`].
    Eval(u32),
    /// `[specifier, options]`
    Import,
    /// `[returned, this]`. What a derived constructor returns. `this` is read unchecked.
    DerivedResult,

    // Iteration. An iterator takes `ITERATOR_SLOTS` slots from the one named, whose contents
    // are the evaluator's. It becomes done when it runs out or when stepping it throws.
    /// `[iterable]`
    OpenIterator(Slot),
    /// `[object]`. Starts a `for`-`in`; `null` and `undefined` have no keys.
    OpenKeys(Slot),
    /// Whether there is another value, which goes to `into`. If not, `into` gets `undefined`.
    StepIterator {
        iterator: Slot,
        into: Slot,
    },
    /// As `StepIterator`, after `OpenKeys`.
    StepKeys {
        iterator: Slot,
        into: Slot,
    },
    /// Steps the iterator without reading the value: a hole in a pattern.
    SkipIterator(Slot),
    /// An array of all that the iterator has left.
    DrainIterator(Slot),
    /// `[body]`. However the body ends, closes the iterator unless it is done.
    Closing(Slot),
    /// `[iterable]`. The iterator object itself, for `yield*` and `for await`, which are spelled
    /// with plain calls. An async one wraps a sync one if need be.
    GetIterator {
        is_async: bool,
    },

    // `using`. A list of resources is an opaque value.
    NewResources,
    /// `[resources, value]`. `AddDisposableResource`; the result is `value`.
    AddResource {
        is_async: bool,
    },
    /// `[resources, error]`. Notes an error, suppressing any noted before.
    FailResources,
    /// `[resources]`. Disposes, last first, until something must be awaited: that goes to `into`
    /// and the result is `true`. When none is left, throws the noted error or gives `false`.
    DisposeResources {
        into: Slot,
    },

    // Control.
    /// A statement starts here, at this point of [`Variable::points`]. Only if statements are marked.
    Statement {
        point: u32,
        end: u32,
    },
    /// `[nodes...]`. The result is the last one's, or `undefined`.
    Sequence,
    /// `[test, then, else]`; the result is the branch's.
    If,
    /// `[test, body, update]`. Catches `Break` and `Continue` from the body.
    Loop {
        test_first: bool,
    },
    /// `[value, test, body, test, body, ...]`. Runs the bodies from the first whose test is
    /// strictly equal to the value, or else from the one whose test is a `Hole`. Catches `Break`.
    Switch,
    /// `[body]`. Catches a `Jump` to the label. A labelled `continue` jumps to the end of a label
    /// around the loop's body.
    Labeled(Label),
    /// Leaves the innermost `Loop` or `Switch`.
    Break,
    /// Goes on with the innermost `Loop`.
    Continue,
    Jump(Label),
    /// `[value]`
    Return,
    /// `[value]`
    Throw,
    /// Throws an error that is known from the source, such as an assignment to a constant.
    ThrowError {
        class: ErrorClass,
        message: StringId,
    },
    /// `[body, handler]`. The thrown value goes to the slot.
    TryCatch(Slot),
    /// `[body, finalizer]`
    TryFinally,
    /// `[value]`. Suspends the function; the value that resumes it goes to `into`.
    ///
    /// Being resumed by `throw` or `return` does just that, unless there is a `mode` slot: it then
    /// gets a [`Resumption`] as a number, and the function goes on.
    Suspend {
        reason: Suspension,
        into: Slot,
        mode: Option<Slot>,
    },
}

pub const ITERATOR_SLOTS: u32 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    Negate,
    /// `+x`
    ToNumber,
    Not,
    BitNot,
    TypeOf,
    ToNumeric,
    /// Adds one to a number or a BigInt.
    Increment,
    Decrement,
    ToString,
    /// The result is a string, a symbol or an array index.
    ToPropertyKey,
    ToObject,
    /// `x === null || x === undefined`
    IsNullish,
    /// The operand, unless it cannot be destructured.
    RequireCoercible,
    /// The operand, unless it is not an object and so no iterator result.
    RequireIteratorResult,
    /// `[[GetPrototypeOf]]` of an object.
    PrototypeOf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Exponent,
    BitAnd,
    BitOr,
    BitXor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    StrictEqual,
    StrictNotEqual,
    In,
    InstanceOf,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LogicalOperator {
    And,
    Or,
    Coalesce,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Member {
    Value,
    Getter,
    Setter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorClass {
    Type,
    Reference,
    Syntax,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Suspension {
    /// A generator has bound its parameters, or a module has made its functions.
    Start,
    Await,
    /// In an async generator, the awaits before and after a `yield` are nodes of their own.
    Yield,
    /// `yield*` in a sync generator: the value is an iterator result, passed on as it is.
    YieldResult,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resumption {
    Next = 0,
    Throw = 1,
    Return = 2,
}

#[derive(Debug)]
pub struct Function {
    pub kind: FunctionKind,
    pub is_async: bool,
    pub is_generator: bool,
    pub strict: bool,
    /// The `name` property, inferred names and `get ` included.
    pub name: StringId,
    /// The `length` property.
    pub length: u32,
    /// The bytes that `toString` gives. For a constructor, the whole class.
    pub source: Range<u32>,
    /// How many arguments go to slots; a rest parameter is not one.
    pub parameter_count: u32,
    /// All slots: `this`, parameters, variables and temporaries.
    pub slot_count: u32,
    /// Filled on entry with an array of the arguments past the parameters.
    pub rest: Option<Slot>,
    /// Filled on entry with the `arguments` object.
    pub arguments: Option<Arguments>,
    /// Filled on entry with `new.target`.
    pub new_target: Option<Slot>,
    /// What a closure copies, when it is made, from the function that makes it.
    pub captures: Vec<Holder>,
    pub variables: Vec<Variable>,
    pub scopes: Vec<Scope>,
    /// How many properties `new` should make room for: distinct `this.x =` and class fields.
    pub expected_properties: u32,
    /// A statement. Reaching its end returns `undefined`; a script or `eval` returns its
    /// completion value explicitly.
    pub body: NodeId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    /// Made with the `function` keyword.
    Ordinary,
    Arrow,
    /// Also accessors, and the hidden functions that initialise fields and run static blocks.
    Method,
    BaseConstructor,
    /// It gets no `this`, and ends with a [`Kind::DerivedResult`].
    DerivedConstructor,
    /// A script, module, CommonJS file or `eval`.
    TopLevel,
}

#[derive(Debug)]
pub struct Arguments {
    pub slot: Slot,
    /// For a sloppy function with simple parameters. The object then has a `callee`, and aliases
    /// the parameters that have a cell here: indices into the record of the function's first scope.
    /// Empty if no aliasing can be seen, because the parameters are never assigned and the object
    /// is only read by `.length` or `[i]`, or passed as the second argument of `.apply`.
    pub mapped: Option<Vec<Option<u32>>>,
}

#[derive(Debug)]
pub struct Variable {
    /// Hidden variables have names that no program can write, and `this` is `this`.
    pub name: StringId,
    pub place: Place,
    /// Never assigned once it is initialised, so a value seen then is its value for good. A `var`
    /// starts out initialised, so this is false for one that is assigned at all.
    pub is_constant: bool,
    /// Where a reader would say that it exists. Points count up through the source: one before each
    /// statement, and one after. Empty unless statements are marked.
    pub points: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// A local that nothing shares, or a copy of an outer variable that was certain to be
    /// initialised before the closure was made and is never assigned again.
    Direct(Holder),
    /// A cell of a scope's record, which is on the heap.
    Cell { record: Holder, index: u32 },
    /// Into [`Module::imports`]. Always read as if checked.
    Import(u32),
}

/// A word that a running function can reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Holder {
    Slot(Slot),
    /// Into its own [`Function::captures`].
    Capture(u32),
}

/// What entering a scope does. Most scopes need nothing.
#[derive(Debug, Default)]
pub struct Scope {
    /// Slots to put in their dead zone, because some access to them is checked.
    pub dead_zone: Vec<Slot>,
    pub record: Option<Record>,
}

/// The variables of one scope that closures, `eval`, `arguments` or importers share.
#[derive(Debug)]
pub struct Record {
    /// Where the new record goes.
    pub slot: Slot,
    /// How each cell starts.
    pub cells: Vec<CellStart>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CellStart {
    DeadZone,
    Undefined,
    /// A copy of a slot that the call filled, such as a parameter.
    From(Slot),
}

#[derive(Debug)]
pub struct Template {
    /// `None` where an escape is invalid.
    pub cooked: Vec<Option<StringId>>,
    pub raw: Vec<StringId>,
}

#[derive(Debug, Default)]
pub struct Globals {
    pub variables: Vec<StringId>,
    pub functions: Vec<StringId>,
    /// Sloppy functions in blocks, which are also `var`s unless that would be an error.
    pub block_functions: Vec<StringId>,
    /// Each name, and whether it is a `const`.
    pub lexicals: Vec<(StringId, bool)>,
    /// Declared by `eval`, and so deletable.
    pub configurable: bool,
}

/// A module's top level is a `Scope` around its hoisted functions, a [`Suspension::Start`] and its
/// statements. It `is_async` if it has a top-level `await`.
#[derive(Debug, Default)]
pub struct Module {
    /// In source order, without duplicates.
    pub requests: Vec<ModuleRequest>,
    pub imports: Vec<Import>,
    /// Each exported name and its cell in the record of the top level's first scope.
    pub local_exports: Vec<(StringId, u32)>,
    /// Each name that is passed on from another module, exported imports included.
    pub indirect_exports: Vec<(StringId, Import)>,
    /// The requests of `export * from`.
    pub star_exports: Vec<u32>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct ModuleRequest {
    pub specifier: StringId,
    pub attributes: Vec<(StringId, StringId)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Import {
    /// Into [`Module::requests`].
    pub request: u32,
    /// `None` for the namespace object.
    pub name: Option<StringId>,
    pub position: u32,
}
