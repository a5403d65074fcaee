//! An error is shown as its stack, corrected to name its class and shortened where its cause repeats it.

use pancake_eval::{Completion, Key, Object, Value, key};

use super::Inspector;
use super::name::Name;
use crate::console::is_error;

const FRAME: &str = "\n    at";
/// Fewer frames in common with the cause are not worth folding.
const SHORTEST_FOLD: usize = 4;

impl Inspector<'_> {
    /// Also takes from `keys` what the text already says, and adds the cause.
    pub(super) fn error(&mut self, error: &Object, name: &Name, keys: &mut Vec<Key>) -> Completion<String> {
        let stack = self.stack(error)?;
        let (title, message) = (self.read(error, key!("name"))?, self.read(error, key!("message"))?);
        let (title, message) = (as_text(&title), as_text(&message));
        if !self.options.show_hidden {
            let is_said = |text: &Option<String>| text.as_ref().is_some_and(|text| stack.contains(text));
            keys.retain(|key| {
                key != key!("stack")
                    && !(key == key!("name") && is_said(&title))
                    && !(key == key!("message") && is_said(&message))
            });
        }
        let has_errors = self.read(error, key!("errors"))?.as_object().is_some_and(|list| list.is_array());
        for (key, is_shown) in [(key!("cause"), true), (key!("errors"), has_errors)] {
            if is_shown && !keys.contains(key) && self.vm.has_own_property(error, key)? {
                keys.push(key.clone());
            }
        }
        let stack = with_class(stack, name, title.as_deref().unwrap_or("Error"));
        // The message may itself quote a stack.
        let message_end = message.and_then(|it| Some(stack.find(&it).filter(|&at| at > 0)? + it.len()));
        let message_end = message_end.unwrap_or(0);
        let Some(frames) = stack[message_end..].find(FRAME) else {
            return Ok(self.indent_lines(format!("[{stack}]")));
        };
        let (heading, frames) = stack.split_at(message_end + frames);
        let mut lines: Vec<_> = frames[1..].split('\n').map(String::from).collect();
        self.fold_cause(error, &mut lines)?;
        if self.options.colors {
            lines.iter_mut().for_each(|line| *line = self.highlight(line));
        }
        Ok(self.indent_lines(format!("{heading}\n{}", lines.join("\n"))))
    }

    /// A getter that throws counts as `undefined`.
    fn read(&self, error: &Object, key: &Key) -> Completion<Value> {
        Ok(self.vm.attempt(self.vm.get(error, key))?.unwrap_or_default())
    }

    fn stack(&mut self, error: &Object) -> Completion<String> {
        let stack = self.read(error, key!("stack"))?;
        if let Some(text) = as_text(&stack).filter(|text| !text.is_empty()) {
            return Ok(text);
        }
        let part = |key, default: &str| match self.read(error, key)? {
            value if value.is_undefined() => Ok(default.into()),
            value => self.text(&value),
        };
        let parts = [part(key!("name"), "Error")?, part(key!("message"), "")?];
        let summary = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ");
        if !stack.to_boolean() {
            return Ok(summary);
        }
        self.ancestors.push(error.clone());
        let shown = self.indented(4, &stack);
        self.ancestors.pop();
        Ok(format!("{summary}\n    {}", shown?))
    }

    fn fold_cause(&mut self, error: &Object, lines: &mut Vec<String>) -> Completion<()> {
        let cause = self.read(error, key!("cause"))?;
        let Some(object) = cause.as_object() else { return Ok(()) };
        if !is_error(self.vm, &cause)? {
            return Ok(());
        }
        let stack = as_text(&self.read(object, key!("stack"))?).unwrap_or_default();
        let theirs: Vec<_> = stack.find(FRAME).map_or(Vec::new(), |at| stack[at + 1..].split('\n').collect());
        let shared = (0..lines.len()).find_map(|start| {
            let from = theirs.iter().position(|&line| line == lines[start])?;
            let count = lines[start..].iter().zip(&theirs[from..]).take_while(|(a, b)| a == b).count();
            (count >= SHORTEST_FOLD).then_some(start + 1..start + count - 1)
        });
        if let Some(folded) = shared {
            let note = format!("    ... {} lines matching cause stack trace ...", folded.len());
            lines.splice(folded, [self.paint(note, "undefined")]);
        }
        Ok(())
    }

    /// Dims the working directory and underlines the names of packages.
    fn highlight(&self, frame: &str) -> String {
        let mut parts = frame.split("node_modules/");
        let mut line = parts.next().unwrap_or_default().to_string();
        for part in parts {
            let slashes = usize::from(part.starts_with('@'));
            let end = part.match_indices('/').nth(slashes).map_or(part.len(), |found| found.0);
            line += &format!("node_modules/{}{}", self.paint(&part[..end], "module"), &part[end..]);
        }
        let Ok(folder) = std::env::current_dir() else { return line };
        let folder = format!("{}/", folder.display());
        let Some((before, after)) = line.split_once(&folder) else { return line };
        let before = before.strip_suffix("file://").unwrap_or(before);
        let inside = after.strip_suffix(')').filter(|_| before.ends_with('('));
        let start = before.len() - usize::from(inside.is_some());
        let dimmed = self.paint(&line[start..line.len() - after.len()], "undefined");
        let rest = inside.map_or(after.into(), |inside| inside.to_string() + &self.paint(")", "undefined"));
        [&line[..start], &dimmed, &rest].concat()
    }
}

fn as_text(value: &Value) -> Option<String> {
    value.as_string().map(ToString::to_string)
}

/// A subclass that sets no `name` is still shown by its own.
fn with_class(stack: String, name: &Name, title: &str) -> String {
    let heading = stack.split([':', '\n']).next().unwrap_or_default();
    let is_usual = heading.ends_with("Error") && (heading == title || name.class.is_none());
    if !is_usual {
        return if name.class.is_some() { stack } else { format!("[Error: null prototype]: {stack}") };
    }
    let (prefix, rest) = (name.prefix(heading, None), &stack[heading.len()..]);
    if prefix.contains(heading) {
        format!("{}{rest}", prefix.trim_end())
    } else {
        format!("{prefix}[{heading}]{rest}")
    }
}
