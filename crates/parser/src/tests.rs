use crate::ast::{FunctionId, Holder, Kind, Place, Script, Slot};
use crate::{Goal, ParseError, ParseErrorKind, Source, parse, stack_address};

const BODY: Goal = Goal::FunctionBody(&[]);

fn try_parse(text: &str, goal: Goal) -> Result<Script, ParseError> {
    parse(
        &text.to_owned().into(),
        goal,
        crate::Options { stack_limit: stack_address() - (1 << 20), marks_statements: false },
    )
}

fn parsed(text: &str, goal: Goal) -> Script {
    try_parse(text, goal).unwrap_or_else(|error| panic!("{text}: {error:?}"))
}

/// The outline of one of the functions of a CommonJS file.
fn outline(text: &str, function: u32) -> String {
    parsed(text, BODY).outline(FunctionId(function))
}

fn text(units: &[u16]) -> String {
    String::from_utf16_lossy(units)
}

#[test]
fn ordinary_code_needs_no_temporaries() {
    assert_eq!(
        outline("for (var i = 0; i < 9; i++) { a[i] = -1; o.x += !0; o.f(i, void 0) }", 0),
        "(do (i= 0) (Loop (Less i 9) (do (SetKeyed ::a i -1) (Add= (.x ::o) true) \
         (CallMethod (.f ::o) i undefined)) (Update i)))"
    );
    assert_eq!(
        outline("return { a, b: [1, , c['d']] }", 0),
        r#"(Return (Object "a" ::a "b" (Array 1 Hole (.d ::c))))"#
    );
}

#[test]
fn a_capture_is_copied_only_if_it_is_set_first_and_never_again() {
    assert_eq!(outline("const k = 1; f(() => k)", 1), "(Return k^0)");
    assert_eq!(outline("var k = 1; f(() => k)", 1), "(Return k^0)");
    assert_eq!(outline("let k = 1; f(() => k); k++", 1), "(Return k@^0)");
    assert_eq!(outline("const k = 1; function f() { return k }", 1), "(Return k@^0?)");
    assert_eq!(outline("while (a) { var k = 1; f(() => k) }", 1), "(Return k@^0)");
    assert_eq!(outline("switch (a) { case 1: const k = 1; case 2: f(() => k) }", 1), "(Return k@^0?)");
}

#[test]
fn each_turn_of_a_loop_has_its_own_variable() {
    assert_eq!(
        outline("for (let i = 0; ; i++) f(() => i)", 0),
        "(Scope (do (i@%1= 0) RenewScope (Loop true (Call ::f fn1) (do RenewScope (Update i@%1)))))"
    );
}

#[test]
fn finished_scopes_give_their_slots_back() {
    let script = parsed("{ let a = 1, b = 2 } { let c = 3 }", BODY);
    assert_eq!(script.functions[0].slot_count, 3);
}

#[test]
fn operands_before_a_suspension_are_saved() {
    assert_eq!(outline("async () => a + await b", 1), "(do (%2= ::a) (Await>%1 ::b) (Return (Add %2 %1)))");
    assert_eq!(
        outline("async () => { while (await a) continue }", 1),
        "(Loop true (do (Await>%1 ::a) (If %1 undefined Break) Continue) undefined)"
    );
}

#[test]
fn an_optional_chain_is_one_branch() {
    assert_eq!(
        outline("a?.b.c?.(1)", 0),
        "(If (Or (IsNullish (%1= ::a)) (IsNullish (%1= (.c (%2= (.b %1)))))) undefined (CallWithThis %1 %2 1))"
    );
}

#[test]
fn parameters_are_aliased_only_if_that_can_be_seen() {
    let mapped = |text| parsed(text, BODY).functions.remove(1).arguments.expect("it is used").mapped;
    assert_eq!(mapped("(function (a) { f.apply(arguments[0], arguments) })"), Some(vec![]));
    assert_eq!(mapped("(function (a) { f(arguments) })"), Some(vec![Some(0)]));
    assert_eq!(mapped("(function (a, a) { a = arguments.length })"), Some(vec![None, Some(0)]));
    assert_eq!(mapped("(function (a = 1) { f(arguments) })"), None);
}

#[test]
fn a_direct_eval_sees_the_scopes_around_it() {
    let outer = parsed("(function (a) { let b; eval(a) })", Goal::Script);
    let site = Goal::DirectEval(&outer.eval_sites[0]);
    let inner = parsed("a + b", site);
    assert_eq!(inner.outline(FunctionId(0)), "(Scope (do (%1= (Add a@^0? b@^0?)) (Return %1)))");
    let record = outer.functions[1].scopes[0].record.as_ref().expect("eval shares every variable");
    assert_eq!(inner.functions[0].captures, [Holder::Slot(record.slot)]);

    assert!(parsed("var c; function d() {}", site).globals.variables.is_empty());
    assert!(try_parse("new.target; var a", site).is_ok());
    assert_eq!(try_parse("var b", site).unwrap_err().message, "Identifier 'b' has already been declared");
    assert_eq!(try_parse("super.x", site).unwrap_err().message, "'super' keyword unexpected here");

    let nested = parsed("eval('')", site);
    assert!(parsed("var e = b", Goal::DirectEval(&nested.eval_sites[0])).globals.variables.is_empty());
}

#[test]
fn a_direct_eval_sees_its_class() {
    let outer = parsed("class A extends B { #x; get #y() {} constructor() { eval('') } }", Goal::Script);
    let site = Goal::DirectEval(&outer.eval_sites[0]);
    assert!(try_parse("super(); super.a; this.#x = this.#y; this.#y = 1", site).is_ok());
    assert!(try_parse("this.#z", site).is_err());
}

#[test]
fn a_script_lists_its_globals() {
    let script = parsed("var a, f; function f() {} const c = 1; { function g() {} }", Goal::Script);
    let names = |ids: &[_]| ids.iter().map(|&id| text(script.string(id))).collect::<Vec<_>>();
    assert_eq!(names(&script.globals.variables), ["a"]);
    assert_eq!(names(&script.globals.functions), ["f"]);
    assert_eq!(names(&script.globals.block_functions), ["g"]);
    assert!(matches!(script.globals.lexicals[..], [(_, true)]));
}

#[test]
fn a_module_lists_its_links() {
    let script =
        parsed("import a from 'x'; export { a }; export * from 'x'; export let b = await a", Goal::Module);
    let module = script.module.as_ref().expect("it is a module");
    assert_eq!((module.requests.len(), module.indirect_exports.len(), module.star_exports.len()), (1, 1, 1));
    assert!(matches!(module.local_exports[..], [(_, 0)]));
    assert!(script.functions[0].is_async);
    assert_eq!(script.functions[0].variables[0].place, Place::Import(0));
}

#[test]
fn a_dynamic_function_must_keep_its_shape() {
    let dynamic = |parameters: &str, body: &str| {
        let head = format!("function anonymous({parameters}\n) ");
        try_parse(&format!("{head}{{\n{body}\n}}"), Goal::DynamicFunction { body_start: head.len() as u32 })
    };
    let script = dynamic("a", "return anonymous").expect("it is valid");
    assert_eq!(script.outline(FunctionId(1)), "(Return ::anonymous)");
    assert!(dynamic("/*", "*/) {").is_err());
    assert!(dynamic("", "} function other() {").is_err());
}

#[test]
fn literals_keep_lone_surrogates() {
    let source = Source::from_utf16(&[0x27, 0xD800, 0x27]);
    let script = parse(&source, Goal::IndirectEval, crate::Options::default()).expect("it is valid");
    assert!(script.strings.iter().any(|string| **string == [0xD800]));
}

#[test]
fn valid_forms_that_swc_rejects_are_accepted() {
    assert_eq!(outline(r#""\ud83d\u{de00}""#, 0), "\"😀\"");
    assert_eq!(outline("f() = g()", 0), "(do (Call ::f) ReferenceError undefined)");
    for text in [
        "if (a) function f() {}",
        "for (using a = b; ; ) ;",
        "{ using a = b in c }",
        "f()++; for (f() in a) ;",
        "for (var a = b ? c in d : e in f = g, h) ;",
        "a = () => {}\n/b/.test(c)",
        "'use strict' + 1; with (a) ;",
    ] {
        parsed(text, Goal::Script);
    }
}

#[test]
fn errors_are_worded_as_v8_words_them() {
    use ParseErrorKind::{Incomplete, Invalid, ModuleSyntax};
    for (text, kind, message) in [
        ("f(1));", Invalid, "Unexpected token ')'"),
        ("a b", Invalid, "Unexpected identifier 'b'"),
        ("for (a; b) ;", Invalid, "Unexpected token ')'"),
        ("let x; { var x }", Invalid, "Identifier 'x' has already been declared"),
        ("'a", Invalid, "Invalid or unexpected token"),
        ("'a'; 'use strict'; with (a) ;", Invalid, "Strict mode code may not include a with statement"),
        ("a.#b", Invalid, "Private field '#b' must be declared in an enclosing class"),
        (
            "f(“a”)",
            Invalid,
            "Invalid or unexpected token: “ (U+201C) is a curly quote; use a straight \" instead",
        ),
        ("if (a) {", Incomplete, "Unexpected end of input"),
        ("`a", Incomplete, "Unexpected end of input"),
        ("import a from 'a'", ModuleSyntax, "Cannot use import statement outside a module"),
        ("f(await g())", ModuleSyntax, crate::syntax::AWAIT_OUTSIDE_ASYNC),
    ] {
        let error = try_parse(text, Goal::Script).expect_err(text);
        assert_eq!((error.kind, &*error.message), (kind, message), "{text}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    for (open, close) in [("(", ")"), ("{", "}"), ("- ", ""), ("a => ", ""), ("`${", "}`"), ("if (a) ", "")] {
        let text = format!("{}1{}", open.repeat(50_000), close.repeat(50_000));
        assert_eq!(try_parse(&text, BODY).expect_err(open).kind, ParseErrorKind::TooDeep);
    }
}

#[test]
fn a_long_chain_gives_a_shallow_tree() {
    for link in ["+a", "||a", ".b", ".b()", "?.b"] {
        let text = format!("a{}", link.repeat(50_000));
        let script = parsed(&text, BODY);
        let mut depths = Vec::<u32>::new();
        for node in &script.nodes {
            let children = &script.children[node.children.start as usize..node.children.end as usize];
            depths.push(1 + children.iter().map(|child| depths[child.index()]).max().unwrap_or(0));
        }
        assert!(depths.iter().all(|&depth| depth < 50), "{link}");
        assert!(script.nodes.iter().all(|node| node.kind != Kind::Temporary(Slot(2))), "{link}");
        assert_eq!(try_parse(&(text + ")"), BODY).expect_err(link).message, "Unexpected token ')'");
    }
}
