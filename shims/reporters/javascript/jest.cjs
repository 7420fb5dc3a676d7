// The reporter that a replay gives Jest. Errors lose their type and cause on the way from a worker
// to a reporter. So it only tells whether the run was complete, and jest_runner.cjs does the rest.
'use strict';

const { write } = require('./results.cjs');

const RUNNER = require.resolve('./jest_runner.cjs');

module.exports = class {
  wholeFiles = 0;

  onRunStart() {
    write({ event: 'begin' });
  }

  // An option on the command line would replace the project's runner, and could not wrap it.
  onTestFileStart({ context }) {
    const { config } = context;
    if (config.testRunner !== RUNNER) {
      context.config = { ...config, testRunner: RUNNER, wrappedRunner: config.testRunner };
    }
  }

  onTestFileResult(test, result) {
    const isEmpty = /must contain at least one test/.test(result.testExecError?.message);
    if (result.isReportedToAfid || isEmpty) this.wholeFiles++;
  }

  onRunComplete(contexts, totals) {
    if (this.wholeFiles === totals.numTotalTestSuites) write({ event: 'end' });
  }
};
