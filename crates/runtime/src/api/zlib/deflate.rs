//! DEFLATE, bare or inside the zlib or gzip format.

use zlib_rs::{Deflate, DeflateConfig, DeflateFlush, Inflate, InflateError, InflateFlush, Status};

use super::{Buffers, Engine, Fault};

#[derive(Clone, Copy, PartialEq)]
pub enum Wrapping {
    Raw,
    Zlib,
    Gzip,
    /// zlib or gzip, as the first byte says.
    Either,
}

const FINISH: i32 = 4;
const GZIP_MAGIC: u8 = 0x1f;
/// Added to the window's bits, it asks the library for gzip.
const GZIP_BITS: u8 = 16;

/// The library panics on a setting that is out of range, so none reaches it.
fn setting(settings: &[Option<f64>], index: usize, least: i32, most: i32) -> Option<i32> {
    Some(((*settings.get(index)?)? as i32).clamp(least, most))
}

impl Buffers<'_> {
    fn advance(&mut self, before: (u64, u64), after: (u64, u64)) {
        self.input = &self.input[(after.0 - before.0) as usize..];
        self.written += (after.1 - before.1) as usize;
    }
}

pub fn compressor(
    wrapping: Wrapping,
    settings: &[Option<f64>],
    dictionary: &[u8],
) -> Option<Box<dyn Engine>> {
    let bits = setting(settings, 0, 9, 15)?;
    let mut deflate = Deflate::new_with_config(DeflateConfig {
        window_bits: match wrapping {
            Wrapping::Raw => -bits,
            Wrapping::Gzip => bits + i32::from(GZIP_BITS),
            _ => bits,
        },
        level: setting(settings, 1, -1, 9)?,
        mem_level: setting(settings, 2, 1, 9)?,
        strategy: setting(settings, 3, 0, 4)?.try_into().ok()?,
        ..DeflateConfig::default()
    });
    if !dictionary.is_empty() && wrapping != Wrapping::Gzip {
        deflate.set_dictionary(dictionary).ok()?;
    }
    Some(Box::new(deflate))
}

impl Engine for Deflate {
    fn work(&mut self, buffers: &mut Buffers, flush: i32) -> Result<bool, Fault> {
        let flush = match flush {
            1 => DeflateFlush::PartialFlush,
            2 => DeflateFlush::SyncFlush,
            3 => DeflateFlush::FullFlush,
            FINISH => DeflateFlush::Finish,
            5 => DeflateFlush::Block,
            _ => DeflateFlush::NoFlush,
        };
        let before = (self.total_in(), self.total_out());
        let status = self.compress(buffers.input, &mut buffers.output[buffers.written..], flush);
        buffers.advance(before, (self.total_in(), self.total_out()));
        let status = status.map_err(|error| Fault::new("Z_STREAM_ERROR", -2, error.as_str()))?;
        Ok(status == Status::StreamEnd)
    }

    fn set_level(&mut self, level: i32) {
        // It fails only with input pending, and the caller has flushed.
        let _ = Deflate::set_level(self, level.clamp(-1, 9));
    }
}

struct Decompressor {
    /// Made when a member's first byte comes.
    inflate: Option<Inflate>,
    wrapping: Wrapping,
    bits: u8,
    dictionary: Vec<u8>,
    is_over: bool,
}

pub fn decompressor(
    wrapping: Wrapping,
    settings: &[Option<f64>],
    dictionary: Vec<u8>,
) -> Option<Box<dyn Engine>> {
    let bits = setting(settings, 0, 8, 15)? as u8;
    Some(Box::new(Decompressor { inflate: None, wrapping, bits, dictionary, is_over: false }))
}

impl Engine for Decompressor {
    fn work(&mut self, buffers: &mut Buffers, flush: i32) -> Result<bool, Fault> {
        loop {
            let first = buffers.input.first().copied();
            if self.wrapping == Wrapping::Either && first.is_some() {
                self.wrapping = if first == Some(GZIP_MAGIC) { Wrapping::Gzip } else { Wrapping::Zlib };
            }
            if self.is_over {
                // A gzip file may have more members, or be padded with zeroes.
                if self.wrapping != Wrapping::Gzip || first.is_none_or(|byte| byte == 0) {
                    return Ok(true);
                }
                (self.inflate, self.is_over) = (None, false);
            }
            if first.is_some() || self.inflate.is_some() {
                self.is_over = self.inflate(buffers)?;
            }
            if !self.is_over {
                let is_cut_short = flush == FINISH && buffers.written < buffers.output.len();
                return if is_cut_short { Err(Fault::truncated()) } else { Ok(false) };
            }
        }
    }
}

impl Decompressor {
    /// Whether the member is over.
    fn inflate(&mut self, buffers: &mut Buffers) -> Result<bool, Fault> {
        let inflate = self.inflate.get_or_insert_with(|| {
            let bits = self.bits + if self.wrapping == Wrapping::Gzip { GZIP_BITS } else { 0 };
            let mut inflate = Inflate::new(self.wrapping != Wrapping::Raw, bits);
            if self.wrapping == Wrapping::Raw && !self.dictionary.is_empty() {
                // Raw data has no checksum for it to fail.
                let _ = inflate.set_dictionary(&self.dictionary);
            }
            inflate
        });
        loop {
            let before = (inflate.total_in(), inflate.total_out());
            let status = inflate.decompress(
                buffers.input,
                &mut buffers.output[buffers.written..],
                InflateFlush::NoFlush,
            );
            buffers.advance(before, (inflate.total_in(), inflate.total_out()));
            let lacks = |message| Fault::new("Z_NEED_DICT", 2, message);
            match status {
                Ok(status) => return Ok(status == Status::StreamEnd),
                Err(InflateError::NeedDict { .. }) if self.dictionary.is_empty() => {
                    return Err(lacks("Missing dictionary"));
                }
                Err(InflateError::NeedDict { .. }) => {
                    inflate.set_dictionary(&self.dictionary).map_err(|_| lacks("Bad dictionary"))?;
                }
                Err(error) => {
                    return Err(Fault::new(
                        "Z_DATA_ERROR",
                        -3,
                        inflate.error_message().unwrap_or(error.as_str()),
                    ));
                }
            }
        }
    }
}
