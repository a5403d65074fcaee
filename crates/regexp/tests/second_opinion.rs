//! Seeded random patterns, matched here and by `regress`.
//!
//! They leave out what `regress` gets wrong: duplicate names, U+017F and U+212A under `i`, and
//! repeats of groups that can match nothing, on which it can run out of memory.

use pancake_regexp::{Flags, Input, Matcher, Regex};

struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % bound
    }

    /// One of the space-separated words.
    fn pick(&mut self, words: &'static str) -> &'static str {
        words.split(' ').nth(self.below(words.split(' ').count())).unwrap()
    }

    fn disjunction(&mut self, depth: usize) -> String {
        let count = [1, 1, 1, 2, 3, 6][self.below(6)];
        let alternative = |_| (0..self.below(4)).map(|_| self.term(depth)).collect::<String>();
        (0..count).map(alternative).collect::<Vec<_>>().join("|")
    }

    fn term(&mut self, depth: usize) -> String {
        match self.below(if depth == 0 { 7 } else { 10 }) {
            0 => self.pick(r"^ $ \b \B").into(),
            1..=6 => {
                let atom = self.pick(r"a a b b c ab é 世 . \w \W \s \d [ab] [^a] [b-é]");
                format!("{atom}{}", self.pick("      * + ? *? +? ?? {2} {1,2} {0,2}? {2,}"))
            }
            7 => format!("({}{})", self.pick("?= ?! ?<= ?<!"), self.disjunction(depth - 1)),
            8 => format!("({}{})", self.pick(" ?:"), self.disjunction(depth - 1)),
            _ => {
                let (kind, body) = (self.pick(" ?:"), self.disjunction(depth - 1));
                format!("(?:{}({kind}{body})){}", self.pick("a b ."), self.pick("* + ? *? {1,2}"))
            }
        }
    }
}

#[test]
fn agrees_with_regress() {
    let mut random = Random(1);
    let mut matcher = Matcher::new();
    for _ in 0..3000 {
        let (pattern, flags) = (random.disjunction(2), random.pick("u iu mu su"));
        let ours =
            Regex::new(&pattern.encode_utf16().collect::<Vec<_>>(), Flags::parse(flags).unwrap()).unwrap();
        let theirs = regress::Regex::with_flags(&pattern, flags).unwrap();
        for _ in 0..6 {
            let text: String =
                (0..random.below(7)).map(|_| random.pick("a a a b b c A É é 1 \n - 世 😀")).collect();
            let wide: Vec<_> = text.encode_utf16().collect();
            let narrow: Option<Vec<u8>> = wide.iter().map(|&unit| unit.try_into().ok()).collect();
            let expected =
                theirs.find_from_utf16(&wide, 0).next().map(|found| found.groups().collect::<Vec<_>>());
            for input in
                [Some(Input::Utf16(&wide)), narrow.as_deref().map(Input::Latin1)].into_iter().flatten()
            {
                let found = matcher.find(&ours, input, 0, false, &mut || false).unwrap();
                let captures =
                    found.then(|| (0..ours.capture_count()).map(|index| matcher.capture(index)).collect());
                assert_eq!(captures, expected, "/{pattern}/{flags} on {text:?}");
            }
        }
    }
}
