'use strict';
// `node:stream/promises`

module.exports = {
  finished: require('./finished.js').whenFinished,
  pipeline: require('./pipeline.js').whenPiped,
};
