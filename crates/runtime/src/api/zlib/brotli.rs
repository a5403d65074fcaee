//! Brotli.

use brotli::enc::StandardAlloc;
use brotli::enc::encode::{BrotliEncoderOperation, BrotliEncoderParameter, BrotliEncoderStateStruct};
use brotli::{BrotliDecompressStream, BrotliResult, BrotliState};

use super::{Buffers, Engine, Fault};

const FINISH: i32 = 2;

type Compressor = BrotliEncoderStateStruct<StandardAlloc>;
type Decompressor = BrotliState<StandardAlloc, StandardAlloc, StandardAlloc>;

/// The settings are indexed by Node's `BROTLI_PARAM_` constants. The last two only tune, and are left out.
pub fn compressor(settings: &[Option<f64>]) -> Option<Box<dyn Engine>> {
    use BrotliEncoderParameter::*;
    let parameters = [
        BROTLI_PARAM_MODE,
        BROTLI_PARAM_QUALITY,
        BROTLI_PARAM_LGWIN,
        BROTLI_PARAM_LGBLOCK,
        BROTLI_PARAM_DISABLE_LITERAL_CONTEXT_MODELING,
        BROTLI_PARAM_SIZE_HINT,
        BROTLI_PARAM_LARGE_WINDOW,
    ];
    let mut state = Compressor::new(StandardAlloc::default());
    let mut given =
        parameters.into_iter().zip(settings).filter_map(|(name, &value)| Some((name, value? as u32)));
    given.all(|(name, value)| state.set_parameter(name, value)).then(|| Box::new(state) as _)
}

/// The bytes that a compressor with these settings keeps of its input.
pub fn window_size(settings: &[Option<f64>]) -> usize {
    let setting = |index| settings.get(index).copied().flatten().unwrap_or(0.0) as u32;
    1 << setting(2).min(if setting(6) == 0 { 24 } else { 30 })
}

impl Engine for Compressor {
    fn work(&mut self, buffers: &mut Buffers, flush: i32) -> Result<bool, Fault> {
        let operation = match flush {
            1 => BrotliEncoderOperation::BROTLI_OPERATION_FLUSH,
            FINISH => BrotliEncoderOperation::BROTLI_OPERATION_FINISH,
            _ => BrotliEncoderOperation::BROTLI_OPERATION_PROCESS,
        };
        let (mut used, mut room) = (0, buffers.output.len() - buffers.written);
        let is_sound = self.compress_stream(
            operation,
            &mut buffers.input.len(),
            buffers.input,
            &mut used,
            &mut room,
            buffers.output,
            &mut buffers.written,
            &mut None,
            &mut |_, _, _, _| {},
        );
        buffers.input = &buffers.input[used..];
        let failure = || Fault::new("ERR_BROTLI_COMPRESSION_FAILED", -1, "Compression failed");
        is_sound.then(|| self.is_finished()).ok_or_else(failure)
    }
}

pub fn decompressor(settings: &[Option<f64>]) -> Option<Box<dyn Engine>> {
    let allows_large_window = settings.get(1).is_some_and(|value| value.is_some_and(|value| value != 0.0));
    let new = if allows_large_window { Decompressor::new } else { Decompressor::new_strict };
    Some(Box::new(new(StandardAlloc::default(), StandardAlloc::default(), StandardAlloc::default())))
}

impl Engine for Decompressor {
    fn work(&mut self, buffers: &mut Buffers, flush: i32) -> Result<bool, Fault> {
        let (mut used, mut room) = (0, buffers.output.len() - buffers.written);
        let result = BrotliDecompressStream(
            &mut buffers.input.len(),
            &mut used,
            buffers.input,
            &mut room,
            &mut buffers.written,
            buffers.output,
            &mut 0,
            self,
        );
        buffers.input = &buffers.input[used..];
        match result {
            BrotliResult::ResultSuccess => Ok(true),
            BrotliResult::NeedsMoreInput if flush == FINISH && room > 0 => Err(Fault::truncated()),
            BrotliResult::NeedsMoreInput | BrotliResult::NeedsMoreOutput => Ok(false),
            BrotliResult::ResultFailure => {
                let code = format!("{:?}", self.error_code).replace("BROTLI_DECODER", "ERR_");
                Err(Fault::new(&code, self.error_code as i32, "Decompression failed"))
            }
        }
    }
}
