//! Reading `multipart/form-data`: <https://www.rfc-editor.org/rfc/rfc7578>

use memchr::memmem;
use percent_encoding::percent_decode_str;

pub struct Part<'a> {
    pub name: String,
    pub filename: Option<String>,
    pub media_type: Option<String>,
    pub body: &'a [u8],
}

/// `None` if it is malformed. What is before the first boundary or after the last is ignored.
pub fn split<'a>(bytes: &'a [u8], boundary: &str) -> Option<Vec<Part<'a>>> {
    let delimiter = format!("\r\n--{boundary}");
    let finder = memmem::Finder::new(&delimiter);
    let cut = |bytes: &'a [u8]| finder.find(bytes).map(|at| (&bytes[..at], &bytes[at + delimiter.len()..]));
    let mut rest = bytes.strip_prefix(&delimiter.as_bytes()[2..]).or_else(|| Some(cut(bytes)?.1))?;
    let mut parts = Vec::new();
    while !rest.starts_with(b"--") {
        let (part, after) = cut(rest.strip_prefix(b"\r\n")?)?;
        parts.push(read_part(part)?);
        rest = after;
    }
    Some(parts)
}

fn read_part(bytes: &[u8]) -> Option<Part<'_>> {
    let end = memmem::find(bytes, b"\r\n\r\n")?;
    let (mut name, mut filename, mut media_type) = (None, None, None);
    for line in String::from_utf8_lossy(&bytes[..end]).split("\r\n") {
        let (header, value) = line.split_once(':')?;
        if header.eq_ignore_ascii_case("content-type") {
            media_type = Some(value.trim().into());
        } else if header.eq_ignore_ascii_case("content-disposition") {
            for (parameter, value) in parameters(value.trim().strip_prefix("form-data")?)? {
                match &*parameter.to_ascii_lowercase() {
                    "name" => name = Some(unescape(value)),
                    "filename" => filename = filename.or_else(|| Some(unescape(value))),
                    "filename*" => {
                        filename = Some(
                            percent_decode_str(value.splitn(3, '\'').last()?).decode_utf8_lossy().into(),
                        );
                    }
                    _ => {}
                }
            }
        }
    }
    Some(Part { name: name?, filename, media_type, body: &bytes[end + 4..] })
}

/// Each `; name=value`. In a form, a backslash escapes nothing.
fn parameters(mut text: &str) -> Option<Vec<(&str, &str)>> {
    let mut found = Vec::new();
    while let Some((name, rest)) = text.trim_start_matches([';', ' ', '\t']).split_once('=') {
        let (value, rest) = match rest.strip_prefix('"') {
            Some(quoted) => quoted.split_once('"')?,
            None => rest.split_once(';').unwrap_or((rest, "")),
        };
        found.push((name, value));
        text = rest;
    }
    Some(found)
}

fn unescape(name: &str) -> String {
    name.replace("%0A", "\n").replace("%0D", "\r").replace("%22", "\"")
}
