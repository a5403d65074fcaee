//! The engine as its callers see it. Expected values are the specification's, in V8's wording.

use pancake_regexp::{Flags, Input, MAX_NESTING, Matcher, Regex, Stop, validate};

fn units(text: &str) -> Vec<u16> {
    text.encode_utf16().collect()
}

fn regex(pattern: &str, flags: &str) -> Regex {
    Regex::new(&units(pattern), Flags::parse(flags).unwrap()).unwrap()
}

/// The captures joined by commas, with `-` for an unset one. Empty if there is no match.
fn exec(pattern: &str, flags: &str, text: &str) -> String {
    let (regex, text, mut matcher) = (regex(pattern, flags), units(text), Matcher::new());
    if !matcher.find(&regex, Input::Utf16(&text), 0, false, &mut || false).unwrap() {
        return String::new();
    }
    let capture =
        |index| matcher.capture(index).map_or("-".into(), |range| String::from_utf16_lossy(&text[range]));
    (0..regex.capture_count()).map(capture).collect::<Vec<_>>().join(",")
}

#[track_caller]
fn check(cases: &[(&str, &str, &str, &str)]) {
    for &(pattern, flags, text, expected) in cases {
        assert_eq!(exec(pattern, flags, text), expected, "/{pattern}/{flags} on {text:?}");
    }
}

#[test]
fn repeats_and_captures() {
    check(&[
        ("(z)((a+)?(b+)?(c))*", "", "zaacbbbcac", "zaacbbbcac,z,ac,a,-,c"),
        ("(a*)*b", "", "b", "b,-"),
        ("(a*)+b", "", "b", "b,"),
        ("a[a-z]{2,4}?", "", "abcdefghi", "abc"),
        ("(?:ab){2,3}", "", "abababab", "ababab"),
        ("(aa|aabaac|ba|b|c)*", "", "aabaac", "aaba,ba"),
        (r"(\w+)@", "", "ab cd@", "cd@,cd"),
        ("^b.$", "m", "a\nbc\nd", "bc"),
    ]);
}

#[test]
fn lookarounds_and_back_references() {
    check(&[
        (r"(?=(a+))a*b\1", "", "baaabac", "aba,a"),
        (r"(.*?)a(?!(a+)b\2c)\2(.*)", "", "baaabaac", "baaabaac,ba,-,abaac"),
        (r"(?<=(\d+)(\d+))$", "", "1053", ",1,053"),
        (r"(?<=\1(a))b", "", "ab aab", "b,a"),
        (r"(?:(?<x>a)|(?<x>b))\k<x>", "", "bc", ""),
        (r"(?:(?<x>a)|(?<x>b))\k<x>", "i", "bB", "bB,-,b"),
    ]);
}

#[test]
fn letter_case() {
    check(&[
        (r"\w", "i", "\u{17F}", ""),
        (r"\w", "iu", "\u{17F}", "\u{17F}"),
        ("[a-z]", "i", "\u{212A}", ""),
        (r"[^\W]", "iu", "\u{212A}", "\u{212A}"),
        ("ß", "i", "ẞ", ""),
        ("ß", "iu", "ẞ", "ẞ"),
        ("σ+", "i", "Σςσ", "Σςσ"),
        (r"\P{Lu}", "iu", "A", "A"),
        (r"\P{Lu}", "iv", "Aa", ""),
        ("(?i:a)b(?-i:c)", "", "ABc Abc", "Abc"),
    ]);
}

#[test]
fn unicode_and_sets() {
    check(&[
        ("^.$", "", "😀", ""),
        ("^.$", "u", "😀", "😀"),
        (r"\ud83d", "u", "😀", ""),
        ("(.+)(.)", "u", "😀😁", "😀😁,😀,😁"),
        (r"\p{Script=Greek}+", "u", "aβγ", "βγ"),
        (r"[\p{L}--[a-z]]", "v", "abÇ", "Ç"),
        (r"[\w&&[^\d]&&[^_]]", "v", "1_x", "x"),
        (r"[\q{a|abc|ab}]", "v", "abc", "abc"),
        (r"(?<=([\q{bc|abc}]))d", "v", "abcd", "d,abc"),
        (r"\p{RGI_Emoji}", "v", "a👩🏽‍🚀", "👩🏽‍🚀"),
        (r"\p{RGI_Emoji_Flag_Sequence}", "v", "😀🇳🇿", "🇳🇿"),
    ]);
}

#[test]
fn annex_b() {
    check(&[
        (r"\1\8\400", "", "\u{1}8 0", "\u{1}8 0"),
        (r"\c[\c1]", "", "\\c\u{11}", "\\c\u{11}"),
        (r"a{,2}]\k\u{2}", "", "a{,2}]kuu", "a{,2}]kuu"),
        (r"[\d-x]+", "", "1-x", "1-x"),
        ("(?=(a))?a", "", "a", "a,-"),
    ]);
}

#[test]
fn errors() {
    for (pattern, flags, reason) in [
        ("(", "", "Unterminated group"),
        (")", "g", "Unmatched ')'"),
        ("a**", "", "Nothing to repeat"),
        ("[b-a]", "", "Range out of order in character class"),
        ("(?<a>.)(?:x|(?<a>.))", "", "Duplicate capture group name"),
        (r"\k<b>(?<a>.)", "", "Invalid named capture referenced"),
        (r"\p{lu}", "u", "Invalid property name"),
        (r"\p{sc=Hrkt}", "u", "Invalid property name"),
        (r"\p{RGI_Emoji}", "u", "Invalid property name"),
        (r"[^\q{ab}]", "v", "Negated character class may contain strings"),
        ("(?i-i:a)", "", "Repeated flag in flag group"),
    ] {
        let message = format!("Invalid regular expression: /{pattern}/{flags}: {reason}");
        assert_eq!(validate(&units(pattern), flags), Err(message));
    }
    for flags in ["gg", "uv", "x"] {
        assert_eq!(validate(&[], flags), Err("Invalid regular expression flags".into()));
    }
    assert_eq!(Flags::parse("ygd").unwrap().to_string(), "dgy");
}

#[test]
fn names_are_in_source_order() {
    let regex = regex("(?<z>.)(?<𝒜>.)|(?<z>.)", "");
    let names: Vec<_> =
        regex.group_names().iter().map(|group| (group.name.clone(), &group.indices[..])).collect();
    assert_eq!(names, [(units("z"), &[1, 3][..]), (units("𝒜"), &[2])]);
}

#[test]
fn start_and_sticky() {
    let find = |pattern, flags, input, start, sticky| {
        let mut matcher = Matcher::new();
        matcher.find(&regex(pattern, flags), input, start, sticky, &mut || false).unwrap();
        matcher.capture(0)
    };
    let text = Input::Latin1(b"abab");
    assert_eq!(find("ab", "", text, 1, false), Some(2..4));
    assert_eq!(find("ab", "", text, 1, true), None);
    assert_eq!(find("^ab", "", text, 2, true), None);
    assert_eq!(find("", "", text, 4, false), Some(4..4));
    assert_eq!(find("", "", text, 5, false), None);
    assert_eq!(find("", "", text, 5, true), None);
    assert_eq!(find(".", "u", Input::Utf16(&[0xD83D, 0xDE00]), 1, true), Some(0..2));
}

#[test]
fn long_subjects() {
    let pairs = "ab".repeat(100_000);
    assert_eq!(exec("^(a|b)+$", "", &pairs), format!("{pairs},b"));
    assert_eq!(exec("^(?:ab|a)*c", "", &pairs), "");
    assert_eq!(exec(r"^(?:.|\n)*?$", "", &pairs), pairs);
}

#[test]
fn large_patterns() {
    let words: Vec<_> = (0..100_000).map(|number| format!("w{number}")).collect();
    assert_eq!(exec(&format!("^(?:{})$", words.join("|")), "", "w99999"), "w99999");
    assert_eq!(exec("(?:(?:ab){1000000}){1000000}|(?:){99999999999999}c", "", "abc"), "c");
    let error = Regex::new(&units(&r"\p{L}".repeat(20_000)), Flags::parse("u").unwrap()).unwrap_err();
    assert!(error.to_string().ends_with("Regular expression too large"));
}

#[test]
fn the_deepest_nesting_fits_a_small_stack() {
    let run = || {
        for (open, close, flags) in
            [("(x|y?", ")+", ""), ("(?=x|y?", ")", ""), ("[[b]", "]", "v"), ("[", "--b]", "v")]
        {
            let nest = |depth| format!("{}a{}", open.repeat(depth), close.repeat(depth));
            assert!(exec(&format!("{}a?", nest(MAX_NESTING - 1)), flags, "a").starts_with('a'));
            assert!(validate(&units(&nest(100_000)), flags).unwrap_err().ends_with("too deeply nested"));
        }
    };
    std::thread::Builder::new().stack_size(384 << 10).spawn(run).unwrap().join().unwrap();
}

#[test]
fn runaway_matches_stop() {
    let mut matcher = Matcher::new();
    let text = Input::Latin1(&[b'a'; 64]);
    for pattern in [r"(a+)+\d", r"(?:a|aa)*\d", "(?:b?){4000000000}"] {
        assert_eq!(matcher.find(&regex(pattern, ""), text, 0, false, &mut || true), Err(Stop::Interrupted));
    }
    let hungry = regex("(?:|a){4000000000}", "");
    assert_eq!(matcher.find(&hungry, text, 0, false, &mut || false), Err(Stop::TooComplex));
    assert_eq!(matcher.find(&regex("a", ""), text, 0, false, &mut || false), Ok(true));
}
