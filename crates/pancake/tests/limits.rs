//! `--timeout`, `--max-heap` and `--sandbox`.

#![cfg(unix)]

mod common;

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use common::{Run, pancake, run};

/// Nothing that these would print may appear.
fn guarded(options: [&str; 2], code: &str) -> Run {
    let code = format!(
        "process.on('exit', () => console.log('exit')).on('uncaughtException', () => console.log('uncaught'));
        (() => {{ try {{ {code} }} catch {{ console.log('catch') }} }})()"
    );
    run(pancake().args(options).args(["-e", &code]), "")
}

#[test]
fn the_time_out_stops_everything() {
    let endless = [
        "try { for (;;); } finally { console.log('finally') }",
        "/^(a+)+\\1$/.test('a'.repeat(99) + 'b')",
        "Array.prototype.includes.call({ length: 2 ** 53 - 1 }, 1)",
        "(async () => { for (;;) await 0 })()",
        "(function again() { process.nextTick(again) })()",
        "setTimeout(() => {}, 1e9)",
        "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0)",
        "require('child_process').spawnSync('sleep', ['1000'])",
        "require('vm').runInThisContext('for (;;);', { timeout: 1e6 })",
        "for (;;) try { require('vm').runInThisContext('for (;;);', { timeout: 1 }) } catch {}",
        "new (require('worker_threads').Worker)('for (;;);', { eval: true })",
        "process.removeAllListeners('exit').on('exit', () => { for (;;); })",
        "(3n ** 500000000n).toString()",
    ];
    for code in endless {
        let ran = guarded(["--timeout", "100"], code);
        let message = "pancake: the program timed out at the time limit of 100 ms, which --timeout sets\n";
        assert_eq!((ran.code, &*ran.stdout, &*ran.stderr), (Some(124), "", message), "{code}");
    }
    assert_eq!(guarded(["--timeout", "100000"], "").stdout, "exit\n");
}

#[test]
fn the_heap_limit_counts_everything() {
    let runaway = [
        "for (let list; ; ) list = { list }",
        "for (const all = []; ; ) all.push(0)",
        "for (const all = new Map(); ; ) all.set(all.size, 0)",
        "for (const all = []; ; ) all.push('x'.repeat(1e5).toUpperCase())",
        "for (const all = []; ; ) all.push(new Uint8Array(1e5))",
        "for (const all = []; ; ) all.push(1n << BigInt(1e6 + all.length))",
        "for (let text = 'x'; ; ) text += text",
        "'x'.repeat(5e8)",
        "new ArrayBuffer(4e9)",
        "new ArrayBuffer(0, { maxByteLength: 1e8 }).resize(1e8)",
        "Array(400).fill('x'.repeat(1e6)).join()",
        "structuredClone(Array(1e5).fill('x'.repeat(1e6)))",
        "[...(function* () { for (;;) yield 0 })()]",
        "for (;;) queueMicrotask(Object)",
        "for (;;) process.nextTick(Object)",
        "for (;;) setTimeout(Object)",
        "for (let count = 0, bytes = Buffer.alloc(1e6); count < 99; count++) require('zlib').gzip(bytes, Object)",
        "for (const { port1, port2 } = new MessageChannel(), text = 'x'.repeat(1e5); port2; ) port1.postMessage(text)",
        "for (const text = 'x'.repeat(1e5); ; ) require('fs').writeFile('/dev/null', text, Object)",
    ];
    runaway.into_iter().for_each(assert_out_of_memory);
}

fn assert_out_of_memory(code: &str) {
    let ran = guarded(["--max-heap", "16"], code);
    let message =
        "pancake: the program ran out of memory at the heap limit of 16 MB, which --max-heap sets\n";
    assert_eq!((ran.code, &*ran.stdout, &*ran.stderr), (Some(5), "", message), "{code}");
}

#[test]
fn the_heap_limit_counts_what_host_functions_copy() {
    let runaway = [
        "require('crypto').pbkdf2Sync('a', 'b', 1, 2e9, 'sha1')",
        "require('crypto').scryptSync('a', 'b', 8, { N: 2 ** 21, maxmem: 2 ** 32 })",
        "for (;;) require('crypto').hkdf('sha1', long, '', '', 8, Object)",
        "require('crypto').randomBytes(2e9)",
        "for (const bytes = Buffer.alloc(1e6); ; ) require('crypto').randomFill(bytes, Object)",
        "require('path').join(...many)",
        "require('path').resolve(...many)",
        "require('util').parseArgs({ args: many })",
        "require('util').inspect(many, { maxArrayLength: null, maxStringLength: null })",
        "require('vm').compileFunction('', many)",
        "console.table(Array(1e5).fill(long))",
        "new URLSearchParams(many.map((text) => ['a', text]))",
        "new Headers(many.map((text) => ['a', text]))",
        "for (let headers = new Headers(), count = 0; ; ) headers.set(long + count++, '')",
        "for (;;) performance.mark(long)",
        "for (let count = 0; ; ) module._compile('//' + long, 'file' + count++)",
        "for (let count = 0; ; ) console.time(long + count++)",
        "for (let target = new EventTarget(), count = 0; ; ) target.addEventListener(long + count++, Object)",
        "for (const all = []; ; ) all.push(new (require('vm').Script)('//' + long))",
        "for (const all = []; ; ) all.push(Object.assign(new URL('a:b'), { hash: long }))",
        "for (const all = []; ; all.at(-1).write('a')) all.push(require('zlib').createGzip())",
        "require('zlib').brotliCompressSync(long, { params: { 2: 30, 6: 1 } })",
        "require('child_process').spawnSync('cat', ['/dev/zero'], { maxBuffer: Infinity })",
        "require('child_process').spawnSync('true', many)",
        "require('child_process').spawnSync('true', { env: { ...many } })",
        "require('fs').writevSync(require('fs').openSync('/dev/null', 'w'), Array(2e3).fill(Buffer.alloc(1e6)))",
    ];
    for code in runaway {
        assert_out_of_memory(&format!("const long = 'x'.repeat(1e6), many = Array(400).fill(long); {code}"));
    }
}

#[test]
fn garbage_near_the_limit_is_collected_seldom() {
    let code =
        "const kept = new ArrayBuffer(15.5 * 2 ** 20); for (let i = 0; i < 1e4; i++) new ArrayBuffer(1e4)";
    let ran = run(pancake().args(["--max-heap", "16", "--gc-stats", "-e", code]), "");
    let collections: u32 = ran.stderr.split(' ').nth(1).unwrap().parse().expect(&ran.stderr);
    assert!(ran.code == Some(0) && collections < 100, "{}", ran.stderr);
}

#[test]
fn a_worker_has_the_heap_limit() {
    let code = "new (require('worker_threads').Worker)('for (let l; ; ) l = [l]', { eval: true })";
    let ran = run(pancake().args(["--max-heap", "16", "-e", code]), "");
    assert_eq!(ran.code, Some(1));
    assert!(ran.stderr.contains("ERR_WORKER_OUT_OF_MEMORY") && ran.stderr.contains("16 MB (--max-heap)"));
}

#[test]
#[cfg(target_os = "linux")]
fn the_default_respects_the_address_space() {
    let script =
        "ulimit -v 2000000; exec \"$0\" -e 'for (const all = []; ; ) all.push(new Array(1e5).fill(0))'";
    let ran = run(Command::new("sh").args(["-c", script, env!("CARGO_BIN_EXE_pancake")]), "");
    assert!(ran.code == Some(5) && ran.stderr.contains("--max-heap"), "{}", ran.stderr);
}

#[test]
fn the_sandbox_denies_all_but_its_own_modules() {
    let top = tempfile::tempdir().unwrap();
    let files = [
        ("package.json", "not JSON, and never read"),
        ("secret.js", "module.exports = 'secret'"),
        ("node_modules/above/index.js", ""),
        ("app-too/index.js", ""),
        ("app/main.js", include_str!("fixtures/sandbox.js")),
        ("app/lib/own.js", "module.exports = 'own'"),
        ("app/node_modules/inside/package.json", r#"{ "main": "code.js" }"#),
        ("app/node_modules/inside/code.js", "module.exports = 'inside'"),
        ("app/node_modules/pointing/package.json", r#"{ "main": "../../../secret.js" }"#),
    ];
    for (name, text) in files {
        let path = top.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, text)).unwrap();
    }
    symlink("../secret.js", top.path().join("app/link.js")).unwrap();
    symlink("../../node_modules/above", top.path().join("app/node_modules/linked")).unwrap();
    let ran = run(pancake().current_dir(&top).args(["--sandbox", "app/main.js"]), "input");
    assert_eq!((ran.code, &*ran.stdout, &*ran.stderr), (Some(0), "worker done\nmain done input\n", ""));
}
