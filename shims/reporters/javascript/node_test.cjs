// The reporter that a replay gives node:test. It prints nothing.
'use strict';

const { relative, resolve } = require('node:path');
const { fileURLToPath } = require('node:url');
const { describe, isError, joinName, messageOf, write } = require('./results.cjs');

const MAX_ERRORS = 64 << 10; // characters that are kept of each file's stderr

const root = process.cwd();

function pathOf({ file = process.argv[1] }) {
  return file.startsWith('file:') ? fileURLToPath(file) : resolve(root, file);
}

// Under `node --test`, each file is a test as well. It has a result only if it has failed outside
// its tests, or has none.
function isFile(data) {
  return data.nesting === 0 && resolve(root, data.name) === pathOf(data);
}

class Run {
  files = new Map(); // the end of the stderr of each file that has no result yet
  titles = []; // of the test that is being reported, and of those that it is nested in
  isComplete = true;

  writeFile(file, result) {
    write({ event: 'result', name: relative(root, file), file, setup: true, ...result });
    this.files.delete(file);
  }

  endFile(file, error) {
    if (!error) {
      this.writeFile(file, { status: 'skipped' });
      return;
    }
    const report = this.files.get(file) ?? '';
    const hasCrashed = /^Node\.js v/m.test(report);
    const ending = error.signal ?? `status ${error.exitCode}`;
    const message = 'exitCode' in error ? `it ended with ${ending}` : messageOf(error);
    this.writeFile(file, { status: 'failed', report, ...(!hasCrashed && { message }) });
    this.isComplete = false;
  }

  endTest(data) {
    const { type, error } = data.details;
    const file = pathOf(data);
    const name = joinName(relative(root, file), ...this.titles.slice(0, data.nesting), data.name);
    const line = { event: 'result', name, file, setup: type === 'suite' };
    if ((data.skip ?? data.todo ?? data.expectFailure ?? false) !== false) {
      write({ ...line, status: 'skipped' });
    } else if (!error || error.failureType === 'subtestsFailed') {
      write({ ...line, status: 'passed' });
    } else if (error.failureType === 'cancelledByParent') {
      this.isComplete = false;
    } else {
      // What is no error, such as the news of a timeout, is placed where the test is declared.
      const stack = `\n    at ${file}:${data.line}:${data.column}`;
      const cause = isError(error.cause) ? error.cause : { message: messageOf(error), stack };
      write({ ...line, ...describe(cause, { file }) });
    }
  }

  handle({ type, data }) {
    if (type === 'test:dequeue' && isFile(data)) {
      this.files.set(pathOf(data), this.files.get(pathOf(data)) ?? '');
    } else if (type === 'test:stderr') {
      const text = `${this.files.get(pathOf(data)) ?? ''}${data.message.replace(/\n?$/, '\n')}`;
      this.files.set(pathOf(data), text.slice(-MAX_ERRORS));
    } else if (type === 'test:start') {
      this.titles[data.nesting] = data.name;
    } else if (type === 'test:pass' || type === 'test:fail') {
      if (isFile(data)) this.endFile(pathOf(data), data.details.error);
      else this.endTest(data);
    }
  }

  end() {
    for (const file of this.files.keys()) this.writeFile(file, { status: 'passed' });
    if (this.isComplete) write({ event: 'end' });
  }
}

module.exports = async function* report(events) {
  const run = new Run();
  write({ event: 'begin' });
  for await (const event of events) run.handle(event);
  run.end();
};
