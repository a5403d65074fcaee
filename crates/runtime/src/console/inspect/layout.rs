//! Arranges entries between their brackets: on one line, on one line each, or in columns.

use pancake_eval::{Object, Type};

use super::{Compact, Inspector};
use crate::console::style::{strip_controls, width};

/// What surrounds an object's entries.
#[derive(Default)]
pub(super) struct Frame {
    /// What stands for the object itself, such as `[Function: f]`.
    pub base: String,
    /// The opening bracket, after any class name.
    pub open: String,
    /// Whether the brackets are square.
    pub is_list: bool,
}

impl Frame {
    pub fn list(prefix: &str) -> Frame {
        Frame { base: String::new(), open: format!("{prefix}["), is_list: true }
    }

    pub fn record(prefix: &str) -> Frame {
        Frame { base: String::new(), open: format!("{prefix}{{"), is_list: false }
    }

    pub fn close(&self) -> &'static str {
        if self.is_list { "]" } else { "}" }
    }
}

const SEPARATOR: &str = ", ";
/// A list of no more entries than this is never put in columns.
const SHORT_LIST: usize = 6;
const MOST_COLUMNS: f64 = 15.0;
/// How much taller than wide a character is taken to be.
const CHARACTER_ASPECT: f64 = 2.5;
/// The room that is kept on a line for a property's name.
const NAME_ALLOWANCE: usize = 10;

/// Lines are measured in UTF-16 units, though columns are aligned by their width on a terminal.
fn length(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

impl Inspector<'_> {
    pub(super) fn arrange(&self, frame: &Frame, entries: Vec<String>, object: Option<&Object>) -> String {
        let (Frame { base, open, .. }, close) = (frame, frame.close());
        let space = if base.is_empty() { "" } else { " " };
        let mut lines = entries;
        match self.options.compact {
            Compact::Dense if self.fits(&lines, 0, base) => {
                return [open, space, base, " ", &lines.join(SEPARATOR), " ", close].concat();
            }
            Compact::Dense => {
                let line = self.new_line(2);
                let first = if base.is_empty() && open.len() == 1 { " " } else { &line };
                return [open, space, base, first, &lines.join(&format!(",{line}")), " ", close].concat();
            }
            Compact::Levels(levels) => {
                let is_shallow = (self.latest_level as f64 - self.level as f64) < levels;
                let taken = lines.len() + self.indent + length(open) + length(base) + NAME_ALLOWANCE;
                if let Some(rows) = self.rows(frame, &lines, levels, object) {
                    lines = rows;
                } else if is_shallow
                    && self.fits(&lines, taken, base)
                    && !lines.iter().any(|line| line.contains('\n'))
                {
                    return [base, space, open, " ", &lines.join(SEPARATOR), " ", close].concat();
                }
            }
            Compact::Off => {}
        }
        let line = self.new_line(2);
        [base, space, open, &line, &lines.join(&format!(",{line}")), &line[..line.len() - 2], close].concat()
    }

    fn fits(&self, entries: &[String], taken: usize, base: &str) -> bool {
        let visible =
            |entry| if self.options.colors { length(&strip_controls(entry)) } else { length(entry) };
        let mut total = taken + entries.len();
        let overflows = |total: usize| total as f64 > self.options.break_length;
        !overflows(total + entries.len())
            && !base.contains('\n')
            && entries.iter().all(|entry| {
                total += visible(entry);
                !overflows(total)
            })
    }

    /// Short entries of a long list, several to a row, in a block that is roughly square.
    fn rows(
        &self,
        frame: &Frame,
        entries: &[String],
        levels: f64,
        list: Option<&Object>,
    ) -> Option<Vec<String>> {
        if !frame.is_list || entries.len() <= SHORT_LIST {
            return None;
        }
        // The count of what was left out has a row to itself.
        let is_cut = self.options.max_array_length < entries.len() as f64;
        let (cells, rest) = entries.split_at(entries.len() - usize::from(is_cut));
        let widths: Vec<_> = cells.iter().map(|cell| width(cell)).collect();
        let columns = self.column_count(&widths, entries.len(), levels)?;
        let widest = |column| widths.iter().skip(column).step_by(columns).copied().max().unwrap_or(0);
        let column_widths: Vec<_> = (0..columns).map(widest).collect();
        let is_number = |index: usize| {
            let element = list.and_then(|list| list.peek(&(index as u64).into()));
            element.is_some_and(|element| matches!(element.classify(), Type::Number(_) | Type::BigInt(_)))
        };
        let aligns_right = match list.and_then(|list| list.as_typed_array()) {
            Some(array) => entries.len() <= array.length().unwrap_or(0),
            None => (0..entries.len()).all(is_number),
        };
        let row = |(cells, widths): (&[String], &[usize])| {
            let (mut row, mut owed) = (String::new(), 0);
            for (column, (cell, width)) in cells.iter().zip(widths).enumerate() {
                let padding = column_widths[column] - width;
                row += if column == 0 { "" } else { SEPARATOR };
                row.extend(std::iter::repeat_n(' ', if aligns_right { padding } else { owed }));
                row += cell;
                owed = padding;
            }
            row
        };
        Some(cells.chunks(columns).zip(widths.chunks(columns)).map(row).chain(rest.iter().cloned()).collect())
    }

    fn column_count(&self, widths: &[usize], entries: usize, levels: f64) -> Option<usize> {
        let cell = (widths.iter().max()? + SEPARATOR.len()) as f64;
        let total = (widths.iter().sum::<usize>() + widths.len() * SEPARATOR.len()) as f64;
        let room = self.options.break_length - self.indent as f64;
        // One entry that dwarfs the others would leave wide gaps between them.
        let is_even = total / cell > 5.0 || cell <= 8.0;
        let typical = (cell - 3.0 - (cell - total / entries as f64).sqrt()).max(1.0);
        let square = ((CHARACTER_ASPECT * typical * widths.len() as f64).sqrt() / typical).round();
        let columns = square.min((room / cell).floor()).min(levels * 4.0).min(MOST_COLUMNS) as usize;
        (cell * 3.0 < room && is_even && columns > 1).then_some(columns)
    }
}
