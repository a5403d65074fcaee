'use strict';
// `node:stream/web`

const { ReadableByteStreamController, ReadableStreamBYOBRequest } = require('./byte_source.js');
const { ByteLengthQueuingStrategy, CountQueuingStrategy } = require('./queuing.js');
const { ReadableStream, ReadableStreamBYOBReader, ReadableStreamDefaultReader } = require('./readable.js');
const { ReadableStreamDefaultController } = require('./source.js');
const {
  WritableStream,
  WritableStreamDefaultController,
  WritableStreamDefaultWriter,
} = require('./writable.js');

module.exports = {
  ReadableStream,
  ReadableStreamDefaultReader,
  ReadableStreamBYOBReader,
  ReadableStreamBYOBRequest,
  ReadableByteStreamController,
  ReadableStreamDefaultController,
  WritableStream,
  WritableStreamDefaultWriter,
  WritableStreamDefaultController,
  ByteLengthQueuingStrategy,
  CountQueuingStrategy,
  ...require('./transform.js'),
  ...require('./codecs.js'),
};
