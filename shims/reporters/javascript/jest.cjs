// The reporter that a replay gives Jest. Errors lose their type and cause on the way from a worker
// to a reporter. So it only tells whether the run was complete, and jest_runner.cjs does the rest.
'use strict';

const { write } = require('./results.cjs');

// The workers inherit these options. Jest's own option testRunner is not used, because the keys of
// its cache depend on it.
require('./jest_runner.cjs');
process.execArgv.push('--require', require.resolve('./jest_runner.cjs'));

module.exports = class {
  wholeFiles = 0;

  onRunStart() {
    write({ event: 'begin' });
  }

  onTestFileResult(test, result) {
    const isEmpty = /must contain at least one test/.test(result.testExecError?.message);
    if (result.isReportedToAfid || isEmpty) this.wholeFiles++;
  }

  onRunComplete(contexts, totals) {
    if (this.wholeFiles === totals.numTotalTestSuites) write({ event: 'end' });
  }
};
