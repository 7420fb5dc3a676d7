// Wraps the function by which Jest runs one test file, and writes a result for each of its tests
// from the events of jest-circus. It runs where the tests do, which may be in a worker.
'use strict';

const { createHash } = require('node:crypto');
const { mkdirSync } = require('node:fs');
const Module = require('node:module');
const { relative } = require('node:path');
const results = require('./results.cjs');

const { write } = results;
const only = results.readOnly();

// Jest's source maps name a frame after the word at its position, such as the property that could
// not be read. So V8's own name for each position is noted when a stack is worded.
const functionNames = new Map();
const FRAME = /^( +at )(?:.*? \()?(\/.*:\d+:\d+)\)?(?=(?: \{)?$)/gm;

function noteFunctionNames(errorType) {
  const format = errorType.prepareStackTrace;
  if (!format || format.notesNames) return;
  errorType.prepareStackTrace = (error, sites) => {
    const stack = format(error, sites);
    const lines = String(stack).split('\n');
    sites.forEach((site, index) => {
      const [frame] = lines.at(index - sites.length)?.matchAll(FRAME) ?? [];
      // A function that is assigned to an export is named after the module's wrapper too.
      const name = /^(?:Object\.<anonymous>\.)?(.*?) \(/.exec(site.toString())?.[1];
      if (frame) functionNames.set(frame[2], name);
    });
    return stack;
  };
  errorType.prepareStackTrace.notesNames = true;
}

function restoreFunctionName(frame, start, position) {
  if (!functionNames.has(position)) return frame;
  const name = functionNames.get(position);
  return start + (name ? `${name} (${position})` : position);
}

// Jest keeps a thrown value together with an error from the place where the test was declared.
function describe(entry, file) {
  const [thrown, declared] = Array.isArray(entry) ? entry : [entry];
  const message = results.messageOf(thrown);
  const error = results.isError(thrown) ? thrown : { message, stack: declared?.stack ?? '' };
  const result = results.describeTransformed(error, {
    file,
    isMatcher: 'matcherResult' in error || /^expect[.(]/.test(message),
    isRefused:
      error.name === 'TSError' ||
      /\/@jest\/transform\/|Jest encountered an unexpected token/.test(error.stack),
  });
  return { ...result, report: result.report.replace(FRAME, restoreFunctionName) };
}

class TestFile {
  names = new Map();
  firstErrors = new Map();
  toRetry = new Map(); // the results of tests that have failed, and may be tried again
  hasFinished = false;

  constructor(path, name, environment) {
    Object.assign(this, { path, name, environment });
  }

  // Equal names are numbered here, before any shuffling.
  nameTests(block, prefix, counts) {
    for (const child of block.children) {
      const name = results.joinName(prefix, child.name);
      if (child.children) {
        this.nameTests(child, name, counts);
        continue;
      }
      const count = (counts.get(name) ?? 0) + 1;
      counts.set(name, count);
      this.names.set(child, count > 1 ? `${name} (${count})` : name);
      if (only && !only.has(this.names.get(child)) && !only.has(this.name)) child.mode = 'skip';
    }
  }

  writeResult(test, result) {
    write({ event: 'result', name: this.names.get(test), ...result });
  }

  writeOwnResult(result) {
    write({ event: 'result', name: this.name, file: this.path, setup: true, ...result });
  }

  endTest(test) {
    this.toRetry.delete(test);
    if (test.errors.length === 0) {
      this.writeResult(test, { status: test.failing ? 'skipped' : 'passed' });
      return;
    }
    const result = describe(this.firstErrors.get(test) ?? test.errors[0], this.path);
    this.firstErrors.delete(test);
    if (this.environment.global[Symbol.for('RETRY_TIMES')] > 0) this.toRetry.set(test, result);
    else this.writeResult(test, result);
  }

  finish({ unhandledErrors: [error] }) {
    this.toRetry.forEach((result, test) => this.writeResult(test, result));
    this.writeOwnResult(error ? describe(error, this.path) : { status: 'passed' });
    this.hasFinished = true;
  }

  handle({ name, test }, state) {
    if (name === 'run_start') {
      this.nameTests(state.rootDescribeBlock, this.name, new Map());
    } else if (name === 'run_finish') {
      this.finish(state);
    } else if (name === 'test_skip' || name === 'test_todo') {
      this.writeResult(test, { status: 'skipped' });
    } else if (name === 'test_done') {
      this.endTest(test);
    } else if (name === 'test_start' && test.invocations === 1) {
      write({ event: 'start', name: this.names.get(test), file: this.path });
    } else if (test?.errors.length > 0) {
      // By the end of the test, Jest has replaced an error of node:assert by a text.
      this.firstErrors.set(test, test.errors[0]);
    }
  }
}

// If a worker dies, Jest runs its file again in another.
function isFirstRun(config, path) {
  const hash = createHash('sha256').update(`${config.id} ${path}`).digest('hex');
  return mkdirSync(`${results.folder}/${hash}`, { recursive: true }) !== undefined;
}

async function runFile(wrapped, globalConfig, config, environment, runtime, path, ...rest) {
  const run = () => wrapped(globalConfig, config, environment, runtime, path, ...rest);
  if (!isFirstRun(config, path)) return run();

  const project = config.displayName && `[${config.displayName.name}]`;
  const name = results.joinName(relative(globalConfig.rootDir, path), project);
  const file = new TestFile(path, name, environment);
  noteFunctionNames(Error);
  noteFunctionNames(environment.global.Error);
  const ownHandler = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (event, state) => {
    file.handle(event, state);
    return ownHandler?.(event, state);
  };
  try {
    return Object.assign(await run(), { isReportedToAfid: file.hasFinished });
  } catch (error) {
    if (!file.hasFinished) file.writeOwnResult(describe(error, path));
    throw error;
  }
}

const load = Module._load;
Module._load = function loadModule(request, ...rest) {
  const loaded = load.call(this, request, ...rest);
  if (!/(?:^|\/)jest-circus\/(?:build\/)?runner(?:\.js)?$/.test(request)) return loaded;
  const wrapper = (...args) => runFile(loaded.default ?? loaded, ...args);
  return Object.assign(wrapper, { default: wrapper });
};
