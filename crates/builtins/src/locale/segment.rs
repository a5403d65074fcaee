//! Graphemes, words and sentences. <https://tc39.es/ecma402/#segmenter-objects>
//!
//! `segment` finds every boundary in one pass. Iterating and `containing` only look them up.

use std::cell::Cell;

use icu_locale::Locale;
use icu_properties::props::{EnumeratedProperty, GeneralCategory, Script, SentenceBreak};
use pancake_eval::{
    Call, Completion, Field, Handle, Intrinsic, JsString, Member, Object, Payload, Value, Vm, charge, key,
    trace_fields,
};
use unicode_segmentation::UnicodeSegmentation;

use super::options::Options;
use super::service::{Record, Service, construct, this};
use super::{tags, unsupported};
use crate::control::iterator;

pub(super) static CONSTRUCTOR: Intrinsic =
    Intrinsic::constructor("Segmenter", 0, construct::<Segmenter>, &PROTOTYPE)
        .with_members(Segmenter::STATICS);

static PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::object("constructor", &CONSTRUCTOR),
    Member::group(Segmenter::COMMON),
    Member::method("segment", 1, segment),
]);

static SEGMENTS_PROTOTYPE: Intrinsic = Intrinsic::object(&[
    Member::method("containing", 1, containing),
    Member::method("@@iterator", 0, iterate),
]);

static ITERATOR_PROTOTYPE: Intrinsic =
    Intrinsic::object(&[Member::iterator_next(step), Member::tag("Segmenter String Iterator")])
        .extending(&iterator::PROTOTYPE);

struct Segmenter {
    locale: String,
    granularity: &'static str,
}

struct Boundaries {
    input: Field<JsString>,
    /// Where each segment ends, in code units.
    ends: Vec<u32>,
    are_words: bool,
}

struct Segments(Field<Handle<Boundaries>>);

struct SegmentIterator {
    boundaries: Field<Handle<Boundaries>>,
    next: Cell<usize>,
}

trace_fields!(Boundaries { input });
trace_fields!(Segments { 0 });
trace_fields!(SegmentIterator { boundaries });

impl Payload for Segments {}
impl Payload for SegmentIterator {}

impl Service for Segmenter {
    const TAG: &str = "Intl.Segmenter";

    fn prototype() -> &'static Intrinsic {
        &PROTOTYPE
    }

    fn supports(locale: &Locale) -> bool {
        tags::has_language(locale)
    }

    fn read(vm: &Vm, locales: &Value, options: &Value) -> Completion<Segmenter> {
        let (locale, options) = (tags::first_locale(vm, locales)?, Options::new(vm, options)?);
        options.locale_matcher()?;
        let granularity = options.word_or_first(key!("granularity"), &["grapheme", "word", "sentence"])?;
        let locale = locale.map(|locale| Locale::from(locale.id));
        // Greek ends a question with a semicolon, which the library's rules do not know.
        if granularity == "sentence"
            && locale.as_ref().is_some_and(|locale| locale.id.language.as_str() == "el")
        {
            return Err(unsupported(vm, "value sentence for option granularity in locale el"));
        }
        Ok(Segmenter { locale: tags::resolved(locale.as_ref()), granularity })
    }

    fn resolve(&self, _: &Vm, resolved: &Record) {
        resolved.add(key!("locale"), self.locale.as_str()).add(key!("granularity"), self.granularity);
    }
}

fn segment(vm: &Vm, call: Call) -> Completion<Value> {
    let (granularity, input) = (this::<Segmenter>(vm, call)?.granularity, vm.to_string(call.arg(0))?);
    // For each unit, up to three bytes of text and one end.
    vm.make_room(input.len() * (3 + size_of::<u32>()))?;
    // A lone surrogate becomes U+FFFD, which is as long and follows the same rules.
    let text = input.to_string();
    let ends = match granularity {
        "grapheme" => ends(vm, text.graphemes(true)),
        "sentence" => ends(vm, mute_repeats(&text).split_sentence_bounds()),
        _ if text.chars().zip(text.chars().skip(1)).any(|(a, b)| is_unspaced(a) && is_unspaced(b)) => Err(
            unsupported(vm, "value word for option granularity in a script that has no spaces between words"),
        ),
        _ => ends(vm, text.split_word_bounds().flat_map(split_hangul).flat_map(str::split_word_bounds)),
    }?;
    charge(ends.capacity() * size_of::<u32>());
    let boundaries =
        Handle::new(Boundaries { input: Field::new(&input), ends, are_words: granularity == "word" });
    Ok(Object::with_payload(Some(&vm.intrinsic(&SEGMENTS_PROTOTYPE)), Segments(Field::new(&boundaries)))
        .into())
}

fn ends<'a>(vm: &Vm, segments: impl Iterator<Item = &'a str>) -> Completion<Vec<u32>> {
    let mut end = 0;
    segments
        .map(|segment| {
            end += segment.encode_utf16().count() as u32;
            vm.poll().map(|()| end)
        })
        .collect()
}

/// Whether only a dictionary could find the words among such letters.
fn is_unspaced(letter: char) -> bool {
    use Script as S;
    const SCRIPTS: [Script; 7] = [S::Han, S::Hiragana, S::Katakana, S::Thai, S::Lao, S::Khmer, S::Myanmar];
    matches!(letter, 'ー' | 'ｰ') || SCRIPTS.contains(&Script::for_char(letter))
}

/// As in V8, Korean syllables never share a word with other letters or with digits.
/// What is cut off may no longer be one word, and has to be split again.
fn split_hangul(mut word: &str) -> impl Iterator<Item = &str> {
    let is_syllable = |letter| ('가'..='힣').contains(&letter);
    std::iter::from_fn(move || {
        let starts_korean = is_syllable(word.chars().next()?);
        let end = word.find(|letter| is_syllable(letter) != starts_korean && !is_attached(letter));
        let piece;
        (piece, word) = word.split_at(end.unwrap_or(word.len()));
        Some(piece)
    })
}

/// Whether the rules treat a character as part of the one before it.
fn is_attached(character: char) -> bool {
    matches!(SentenceBreak::for_char(character), SentenceBreak::Extend | SentenceBreak::Format)
}

/// The library looks ahead afresh from each space or bracket after a full stop, in quadratic time.
/// A run of either means what its first does, so the rest become marks, which the library skips.
fn mute_repeats(text: &str) -> String {
    let mut last = SentenceBreak::Other;
    let mute = |character: char| {
        let class = SentenceBreak::for_char(character);
        if class == last && matches!(class, SentenceBreak::Sp | SentenceBreak::Close) {
            return if character.len_utf16() == 1 { '\u{300}' } else { '\u{e0100}' };
        }
        if !is_attached(character) {
            last = class;
        }
        character
    };
    text.chars().map(mute).collect()
}

fn is_word_like(segment: &str) -> bool {
    let is_digit = |character| GeneralCategory::for_char(character) == GeneralCategory::DecimalNumber;
    segment.starts_with("__")
        || segment
            .chars()
            .any(|character| (character.is_alphabetic() && !is_attached(character)) || is_digit(character))
}

impl Boundaries {
    /// <https://tc39.es/ecma402/#sec-createsegmentdataobject>
    fn nth(&self, vm: &Vm, position: usize) -> Option<Value> {
        let end = *self.ends.get(position)?;
        let start = position.checked_sub(1).map_or(0, |before| self.ends[before]);
        let segment = self.input.get().slice(start as usize..end as usize);
        let is_word_like = self.are_words.then(|| is_word_like(&segment.to_string()));
        let data = Record::new(vm);
        data.add(key!("segment"), segment)
            .add(key!("index"), start)
            .add(key!("input"), self.input.get())
            .add_some(key!("isWordLike"), is_word_like);
        Some(data.into())
    }
}

fn containing(vm: &Vm, call: Call) -> Completion<Value> {
    let boundaries = vm.this_payload::<Segments>(call, "Segments")?.0.get();
    let index = vm.to_integer(call.arg(0))?;
    let position = boundaries.ends.partition_point(|&end| f64::from(end) <= index);
    Ok(boundaries.nth(vm, position).filter(|_| index >= 0.0).unwrap_or_default())
}

fn iterate(vm: &Vm, call: Call) -> Completion<Value> {
    let boundaries = Field::new(&vm.this_payload::<Segments>(call, "Segments")?.0.get());
    let iterator = SegmentIterator { boundaries, next: Cell::new(0) };
    Ok(Object::with_payload(Some(&vm.intrinsic(&ITERATOR_PROTOTYPE)), iterator).into())
}

fn step(vm: &Vm, this: &Value) -> Completion<Option<Value>> {
    let SegmentIterator { boundaries, next } = iterator::receiver(vm, this, "Segmenter String Iterator")?;
    Ok(boundaries.get().nth(vm, next.replace(next.get() + 1)))
}
