// Is loaded first by each process of a run of node:test. The runner does not notice if a test
// file's process ends early, as by process.exit(0). So each tells by itself that it ran to its end.
'use strict';

const { write } = require('./results.cjs');

if (!process.execArgv.includes('--test')) {
  // A process that a test forks inherits the options, and must not report.
  delete process.env.AFID_TEST_FOLDER;
  let hasThrown = false;
  write({ event: 'begin' });
  process.on('uncaughtExceptionMonitor', () => {
    hasThrown = true;
  });
  process.once('beforeExit', () => hasThrown || write({ event: 'end' }));
}
