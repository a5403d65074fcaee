//! The Unicode properties of `\p{...}`: <https://tc39.es/ecma262/#sec-runtime-semantics-unicodematchproperty-p>.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use icu_properties::props::{BasicEmoji, GeneralCategory, GeneralCategoryGroup, Script};
use icu_properties::script::ScriptWithExtensions;
use icu_properties::{CodePointMapData, CodePointSetData, EmojiSetData, PropertyParser};

use crate::charset::{CharSet, MAX_CHAR};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Property {
    /// The code points up to this one.
    UpTo(u32),
    /// A name that ICU4X knows.
    Binary(String),
    /// A mask of general categories.
    Category(u32),
    Script(Script),
    ScriptExtensions(Script),
    /// One kind of emoji, or all of them.
    Emoji(Option<EmojiKind>),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum EmojiKind {
    Basic,
    Keycap,
    Modifier,
    Flag,
    Tag,
    Joined,
}

impl Property {
    /// Looks up the text between the braces, which must be spelled exactly.
    pub fn named(text: &str) -> Option<Property> {
        if let Some((name, value)) = text.split_once('=') {
            return match name {
                "General_Category" | "gc" => category(value),
                "Script" | "sc" => script(value).map(Property::Script),
                "Script_Extensions" | "scx" => script(value).map(Property::ScriptExtensions),
                _ => None,
            };
        }
        Some(match text {
            "Any" => Property::UpTo(MAX_CHAR),
            "ASCII" => Property::UpTo(0x7F),
            "Assigned" => Property::Category(GeneralCategoryGroup::Unassigned.complement().into()),
            "space" => Property::Binary("White_Space".into()),
            "Basic_Emoji" => Property::Emoji(Some(EmojiKind::Basic)),
            "Emoji_Keycap_Sequence" => Property::Emoji(Some(EmojiKind::Keycap)),
            "RGI_Emoji_Modifier_Sequence" => Property::Emoji(Some(EmojiKind::Modifier)),
            "RGI_Emoji_Flag_Sequence" => Property::Emoji(Some(EmojiKind::Flag)),
            "RGI_Emoji_Tag_Sequence" => Property::Emoji(Some(EmojiKind::Tag)),
            "RGI_Emoji_ZWJ_Sequence" => Property::Emoji(Some(EmojiKind::Joined)),
            "RGI_Emoji" => Property::Emoji(None),
            _ if CodePointSetData::new_for_ecma262(text.as_bytes()).is_some() => {
                Property::Binary(text.into())
            }
            _ => return category(text),
        })
    }

    pub fn has_strings(&self) -> bool {
        matches!(self, Property::Emoji(_))
    }

    /// The members that are single code points.
    pub fn chars(&self) -> CharSet {
        match self {
            Property::UpTo(last) => collect([0..=*last]),
            Property::Binary(name) => collect(
                CodePointSetData::new_for_ecma262(name.as_bytes())
                    .into_iter()
                    .flat_map(|set| set.iter_ranges()),
            ),
            Property::Category(mask) => {
                collect(CodePointMapData::<GeneralCategory>::new().iter_ranges_for_group((*mask).into()))
            }
            Property::Script(script) => {
                collect(CodePointMapData::<Script>::new().iter_ranges_for_value(*script))
            }
            Property::ScriptExtensions(script) => {
                collect(ScriptWithExtensions::new().get_script_extensions_ranges(*script))
            }
            Property::Emoji(None | Some(EmojiKind::Basic)) => {
                let basic = EmojiSetData::new::<BasicEmoji>().static_to_owned();
                collect(basic.to_code_point_inversion_list_string_list().code_points().iter_ranges())
            }
            Property::Emoji(_) => CharSet::default(),
        }
    }

    /// The members that are longer than one code point.
    pub fn strings(&self) -> Vec<Vec<u32>> {
        let Property::Emoji(wanted) = *self else { return Vec::new() };
        include_str!(concat!(env!("OUT_DIR"), "/emoji.txt"))
            .lines()
            .filter(|emoji| emoji_kind(emoji).is_some_and(|kind| wanted.is_none_or(|wanted| wanted == kind)))
            .map(|emoji| emoji.chars().map(u32::from).collect())
            .collect()
    }
}

fn collect(ranges: impl IntoIterator<Item = RangeInclusive<u32>>) -> CharSet {
    CharSet::new(ranges.into_iter().map(RangeInclusive::into_inner).collect())
}

fn category(name: &str) -> Option<Property> {
    PropertyParser::<GeneralCategoryGroup>::new()
        .get_strict(name)
        .map(|group| Property::Category(group.into()))
}

/// ICU4X also names the ISO 15924 scripts that have no characters, which ECMAScript does not.
fn script(name: &str) -> Option<Script> {
    static ENCODED: LazyLock<Vec<Script>> = LazyLock::new(|| {
        let mut scripts: Vec<_> =
            CodePointMapData::<Script>::new().iter_ranges().map(|range| range.value).collect();
        scripts.sort();
        scripts.dedup();
        scripts
    });
    PropertyParser::<Script>::new().get_strict(name).filter(|script| ENCODED.contains(script))
}

/// The kind of a recommended emoji sequence, or `None` for a single code point.
fn emoji_kind(emoji: &str) -> Option<EmojiKind> {
    Some(match emoji.chars().skip(1).last()? {
        _ if emoji.contains('\u{200D}') => EmojiKind::Joined,
        '\u{20E3}' => EmojiKind::Keycap,
        '\u{1F3FB}'..='\u{1F3FF}' => EmojiKind::Modifier,
        '\u{1F1E6}'..='\u{1F1FF}' => EmojiKind::Flag,
        '\u{E007F}' => EmojiKind::Tag,
        _ => EmojiKind::Basic,
    })
}
