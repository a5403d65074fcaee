//! HTTP/1.1 messages from bytes that arrive in pieces. It knows no heap and no socket.
//!
//! The caller pulls: a head, then pieces of its body until the end, then the next head.
//!
//! What must stay true:
//! - A message has one length. Whatever two programs could read differently is refused.
//! - Work is linear in the input, however it is cut up.

use std::ops::Range;

use httparse::{EMPTY_HEADER, Header};

pub const METHODS: &str = "GET POST PUT DELETE HEAD OPTIONS PATCH ACL BIND CHECKOUT CONNECT COPY LINK LOCK \
    M-SEARCH MERGE MKACTIVITY MKCALENDAR MKCOL MOVE NOTIFY PROPFIND PROPPATCH PURGE QUERY REBIND REPORT SEARCH \
    SOURCE SUBSCRIBE TRACE UNBIND UNLINK UNLOCK UNSUBSCRIBE";

const LONGEST_CHUNK_LINE: usize = 16 * 1024;

/// Node's code for a broken message, without `HPE_`, and the reason.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fault(pub &'static str, pub &'static str);

const BAD_METHOD: Fault = Fault("INVALID_METHOD", "Invalid method encountered");
const BAD_URL: Fault = Fault("INVALID_URL", "Invalid characters in url");
const BAD_CODING: Fault = Fault("INVALID_TRANSFER_ENCODING", "Invalid `Transfer-Encoding` header value");
const BAD_CHUNK_SIZE: Fault = Fault("INVALID_CHUNK_SIZE", "Invalid character in chunk size");
const BARE_LINE_FEED: Fault = Fault("CR_EXPECTED", "Missing expected CR");
const LONG_HEAD: Fault = Fault("HEADER_OVERFLOW", "Header overflow");
const LONG_CHUNK_LINE: Fault = Fault("CHUNK_EXTENSIONS_OVERFLOW", "Chunk extensions overflow");
const LENGTH_WITH_CODING: Fault =
    Fault("INVALID_CONTENT_LENGTH", "Content-Length can't be present with Transfer-Encoding");
const CODING_WITH_LENGTH: Fault =
    Fault("INVALID_TRANSFER_ENCODING", "Transfer-Encoding can't be present with Content-Length");

#[derive(Clone, Copy, Default, PartialEq)]
enum Expecting {
    #[default]
    Head,
    Bytes(u64),
    AllThatComes,
    ChunkSize,
    Chunk(u64),
    ChunkEnd,
    Trailers,
}

#[derive(Default)]
pub struct Head<'a> {
    pub method: &'a str,
    pub status: u16,
    /// A request's target, or a response's reason phrase.
    pub text: &'a [u8],
    pub minor_version: u8,
    /// The lines of the headers, each with its CRLF.
    pub fields: &'a [u8],
    pub facts: Facts,
    pub has_body: bool,
}

/// What the headers say about the connection and the body.
#[derive(Default)]
pub struct Facts {
    length: Option<u64>,
    has_coding: bool,
    is_chunked: bool,
    says_close: bool,
    says_keep_alive: bool,
    says_upgrade: bool,
    names_protocol: bool,
    pub has_host: bool,
    pub has_expectation: bool,
    pub keeps_alive: bool,
    pub is_upgrade: bool,
}

pub enum Piece<'a> {
    Bytes(&'a [u8]),
    /// With the lines of the trailers.
    End(&'a [u8]),
}

#[derive(Default)]
pub struct Decoder {
    reads_responses: bool,
    largest_head: usize,
    input: Vec<u8>,
    /// Where the unread input starts.
    start: usize,
    /// How much of the input came last.
    latest: usize,
    /// How much of the unread input has been searched for line ends, and how many it had.
    searched: usize,
    lines: usize,
    /// The length at which an unfinished head is next checked. It doubles.
    next_check: usize,
    expecting: Expecting,
}

impl Decoder {
    pub fn new(reads_responses: bool, largest_head: usize) -> Decoder {
        Decoder { reads_responses, largest_head, ..Decoder::default() }
    }

    /// Room for more input, which the caller fills.
    pub fn extend(&mut self, count: usize) -> &mut [u8] {
        if self.start >= self.unread().len() {
            self.input.drain(..std::mem::take(&mut self.start));
        }
        let end = self.input.len();
        self.latest = count;
        self.input.resize(end + count, 0);
        &mut self.input[end..]
    }

    pub fn latest(&self) -> &[u8] {
        &self.input[self.input.len().saturating_sub(self.latest)..]
    }

    pub fn unread(&self) -> &[u8] {
        &self.input[self.start..]
    }

    /// Frees the room that a large message took, so that an idle connection is small.
    pub fn relax(&mut self) {
        if self.input.capacity() > 2048 && self.unread().is_empty() {
            (self.input, self.start) = (Vec::new(), 0);
        }
    }

    fn consume(&mut self, count: usize) -> Range<usize> {
        (self.start, self.searched, self.lines, self.next_check) = (self.start + count, 0, 0, 0);
        self.start - count..self.start
    }

    /// The length of the unread input up to its next CRLF, included.
    fn next_line(&mut self, most: usize, too_long: Fault) -> Result<Option<usize>, Fault> {
        let unread = &self.input[self.start..];
        let found = memchr::memchr(b'\n', &unread[self.searched..]).map(|at| self.searched + at + 1);
        self.searched = found.unwrap_or(unread.len());
        match found {
            _ if self.searched > most => Err(too_long),
            Some(end) if !unread[..end].ends_with(b"\r\n") => Err(BARE_LINE_FEED),
            _ => Ok(found),
        }
    }

    /// The length of the unread input up to its first empty line, included.
    fn block(&mut self) -> Result<Option<usize>, Fault> {
        while let Some(end) = self.next_line(self.largest_head, LONG_HEAD)? {
            if end == 2 || self.unread()[..end].ends_with(b"\n\r\n") {
                return Ok(Some(end));
            }
            self.lines += 1;
        }
        Ok(None)
    }

    /// `method` is that of the request that a response answers.
    pub fn head(&mut self, method: &[u8]) -> Result<Option<Head<'_>>, Fault> {
        let blank = self.unread().iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).count();
        self.start += blank;
        if self.unread().is_empty() {
            return Ok(None);
        }
        let Some(length) = self.block()? else {
            // A peer that speaks another protocol may never send an empty line.
            if self.searched >= self.next_check {
                self.next_check = self.searched * 2;
                parse_head(self.unread(), self.lines + 1, self.reads_responses)?;
            }
            return Ok(None);
        };
        let (lines, range) = (self.lines, self.consume(length));
        let mut head = parse_head(&self.input[range], lines, self.reads_responses)?;
        let (facts, status) = (&mut head.facts, head.status);
        let is_tunnel = method == b"CONNECT" || head.method == "CONNECT";
        let offers_upgrade = facts.says_upgrade && facts.names_protocol;
        facts.is_upgrade = (is_tunnel && !(100..200).contains(&status))
            || (offers_upgrade && (!self.reads_responses || status == 101));
        self.expecting = match facts.length {
            _ if is_tunnel || method == b"HEAD" || matches!(status, 100..200 | 204 | 304) => Expecting::Head,
            _ if facts.is_chunked => Expecting::ChunkSize,
            None if self.reads_responses => Expecting::AllThatComes,
            None if facts.has_coding => return Err(BAD_CODING),
            None | Some(0) => Expecting::Head,
            Some(length) => Expecting::Bytes(length),
        };
        facts.keeps_alive = self.expecting != Expecting::AllThatComes
            && !facts.says_close
            && (head.minor_version == 1 || facts.says_keep_alive);
        head.has_body = self.expecting != Expecting::Head;
        Ok(Some(head))
    }

    pub fn body(&mut self) -> Result<Option<Piece<'_>>, Fault> {
        loop {
            let available = self.unread().len() as u64;
            let count = match self.expecting {
                Expecting::Head | Expecting::Bytes(0) => {
                    self.expecting = Expecting::Head;
                    return Ok(Some(Piece::End(&[])));
                }
                _ if available == 0 => return Ok(None),
                Expecting::AllThatComes => available,
                Expecting::Bytes(left) => {
                    self.expecting = Expecting::Bytes(left.saturating_sub(available));
                    left.min(available)
                }
                Expecting::Chunk(left) => {
                    self.expecting = if left > available {
                        Expecting::Chunk(left - available)
                    } else {
                        Expecting::ChunkEnd
                    };
                    left.min(available)
                }
                Expecting::ChunkSize => {
                    let Some(end) = self.next_line(LONGEST_CHUNK_LINE, LONG_CHUNK_LINE)? else {
                        return Ok(None);
                    };
                    let size = chunk_size(&self.unread()[..end - 2])?;
                    self.expecting = if size == 0 { Expecting::Trailers } else { Expecting::Chunk(size) };
                    self.consume(end);
                    continue;
                }
                Expecting::ChunkEnd => {
                    match self.unread() {
                        [b'\r', b'\n', ..] => self.consume(2),
                        [b'\r'] => return Ok(None),
                        [b'\n', ..] => return Err(BARE_LINE_FEED),
                        _ => return Err(Fault("STRICT", "Expected LF after chunk data")),
                    };
                    self.expecting = Expecting::ChunkSize;
                    continue;
                }
                Expecting::Trailers => return self.trailers(),
            };
            let range = self.consume(count as usize);
            return Ok(Some(Piece::Bytes(&self.input[range])));
        }
    }

    fn trailers(&mut self) -> Result<Option<Piece<'_>>, Fault> {
        let Some(length) = self.block()? else { return Ok(None) };
        let mut headers = vec![EMPTY_HEADER; self.lines];
        httparse::parse_headers(&self.input[self.start..][..length], &mut headers).map_err(fault_of)?;
        Facts { has_coding: true, is_chunked: true, ..Facts::default() }.learn(&headers, false)?;
        self.expecting = Expecting::Head;
        let range = self.consume(length);
        Ok(Some(Piece::End(&self.input[range.start..range.end - 2])))
    }

    /// Whether the input may end here.
    pub fn may_end(&self) -> bool {
        matches!(self.expecting, Expecting::Head | Expecting::AllThatComes) && self.unread().is_empty()
    }
}

/// If the head is unfinished, this only looks for faults.
fn parse_head(bytes: &[u8], lines: usize, is_response: bool) -> Result<Head<'_>, Fault> {
    let (mut few, mut many) = ([EMPTY_HEADER; 16], Vec::new());
    if lines > few.len() {
        many.resize(lines, EMPTY_HEADER);
    }
    let room = if many.is_empty() { &mut few[..] } else { &mut many[..] };
    let line_end = memchr::memchr(b'\n', bytes).unwrap_or(0);
    let mut head = Head::default();
    if is_response {
        let mut response = httparse::Response::new(room);
        let status = response.parse(bytes).map_err(|error| match error {
            httparse::Error::Version if !bytes.starts_with(b"HTTP/") => {
                Fault("INVALID_CONSTANT", "Expected HTTP/, RTSP/ or ICE/")
            }
            _ => fault_of(error),
        })?;
        if status.is_partial() {
            return Ok(head);
        }
        (head.status, head.minor_version) = (response.code.unwrap_or(0), response.version.unwrap_or(1));
        // httparse leaves out a reason that is not ASCII.
        head.text = bytes.get("HTTP/1.1 200 ".len()..line_end - 1).unwrap_or_default();
        head.facts.learn(response.headers, true)?;
    } else {
        let mut request = httparse::Request::new(room);
        let status = request.parse(bytes);
        if request.method.is_some_and(|method| method != "GET" && !METHODS.split(' ').any(|it| it == method))
        {
            return Err(BAD_METHOD);
        }
        let status = status.map_err(|error| match error {
            httparse::Error::Token if request.method.is_some() => BAD_URL,
            _ => fault_of(error),
        })?;
        if status.is_partial() {
            return Ok(head);
        }
        let target = request.path.unwrap_or_default();
        (head.method, head.minor_version) =
            (request.method.unwrap_or_default(), request.version.unwrap_or(1));
        let has_form = target.starts_with(['/', '*']) || head.method == "CONNECT" || target.contains("://");
        if !has_form || !target.is_ascii() {
            return Err(BAD_URL);
        }
        head.text = target.as_bytes();
        head.facts.learn(request.headers, false)?;
    }
    head.fields = &bytes[line_end + 1..bytes.len() - 2];
    Ok(head)
}

fn fault_of(error: httparse::Error) -> Fault {
    match error {
        httparse::Error::HeaderName => Fault("INVALID_HEADER_TOKEN", "Invalid header token"),
        httparse::Error::HeaderValue => Fault("INVALID_HEADER_TOKEN", "Invalid header value char"),
        httparse::Error::NewLine => Fault("LF_EXPECTED", "Missing expected LF"),
        httparse::Error::Status => Fault("INVALID_STATUS", "Invalid status code"),
        httparse::Error::Token => BAD_METHOD,
        httparse::Error::TooManyHeaders => LONG_HEAD,
        httparse::Error::Version => Fault("INVALID_VERSION", "Invalid HTTP version"),
    }
}

/// The items of a header that is a list.
pub fn items(value: &[u8]) -> impl Iterator<Item = &[u8]> {
    value.split(|&byte| byte == b',').map(<[u8]>::trim_ascii)
}

impl Facts {
    fn learn(&mut self, headers: &[Header], is_response: bool) -> Result<(), Fault> {
        for &Header { name, value } in headers {
            let is = |known: &str| name.eq_ignore_ascii_case(known);
            if is("host") {
                self.has_host = true;
            } else if is("connection") || is("proxy-connection") {
                for item in items(value) {
                    self.says_close |= item.eq_ignore_ascii_case(b"close");
                    self.says_keep_alive |= item.eq_ignore_ascii_case(b"keep-alive");
                    self.says_upgrade |= item.eq_ignore_ascii_case(b"upgrade");
                }
            } else if is("content-length") {
                if self.has_coding {
                    return Err(LENGTH_WITH_CODING);
                }
                if self.length.replace(content_length(value)?).is_some() {
                    return Err(Fault("UNEXPECTED_CONTENT_LENGTH", "Duplicate Content-Length"));
                }
            } else if is("transfer-encoding") {
                if self.length.is_some() {
                    return Err(CODING_WITH_LENGTH);
                }
                for item in items(value) {
                    if self.is_chunked && !is_response {
                        return Err(BAD_CODING);
                    }
                    (self.has_coding, self.is_chunked) = (true, item.eq_ignore_ascii_case(b"chunked"));
                }
            } else {
                self.names_protocol |= is("upgrade") && !value.is_empty();
                self.has_expectation |= is("expect");
            }
        }
        Ok(())
    }
}

/// `None` if it is too large. The digits are valid.
fn number(digits: &[u8], radix: u32) -> Option<u64> {
    u64::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()
}

fn content_length(value: &[u8]) -> Result<u64, Fault> {
    let reason = match number(value, 10) {
        _ if value.is_empty() => "Empty Content-Length",
        _ if !value.iter().all(u8::is_ascii_digit) => "Invalid character in Content-Length",
        None => "Content-Length overflow",
        Some(length) => return Ok(length),
    };
    Err(Fault("INVALID_CONTENT_LENGTH", reason))
}

/// Stricter than httparse's, which takes spaces, and no digits at all.
fn chunk_size(line: &[u8]) -> Result<u64, Fault> {
    let (digits, extensions) = line.split_at(line.iter().take_while(|byte| byte.is_ascii_hexdigit()).count());
    if digits.is_empty() || extensions.first().is_some_and(|&byte| byte != b';') {
        return Err(BAD_CHUNK_SIZE);
    }
    if extensions.iter().any(|&byte| byte.is_ascii_control() && byte != b'\t') {
        return Err(Fault("STRICT", "Invalid character in chunk extensions"));
    }
    number(digits, 16).ok_or(Fault("INVALID_CHUNK_SIZE", "Chunk size overflow"))
}
