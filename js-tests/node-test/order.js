// Runs a suite in a child, to leave out the durations and the stack traces.
const { spawnSync } = require('node:child_process');

for (const name of ['hooks', 'failures', 'only', 'mocks']) {
  const { stdout, stderr, status } = spawnSync(process.execPath, [`fixtures/${name}.js`], { encoding: 'utf8' });
  const results = stdout.split('✖ failing tests')[0].replace(/ \([\d.]+ms\)|ℹ duration_ms.*\n/g, '');
  console.log(`${stderr}${results}${name} exits with ${status}`);
}
