// What the reporters for JavaScript share. lib/lang/result_lines.h describes what they write.
'use strict';

// Tests replace such functions with mocks.
const { existsSync, openSync, readFileSync, writeSync } = require('node:fs');
const { inspect, stripVTControlCharacters } = require('node:util');
const { stringify } = JSON;

const MAX_CAUSES = 20;
const FRAME = /^\s+at .*:\d+:\d+\)?$/;
const RUNNER_FRAME = new RegExp(
  '/node_modules/(?:@jest|jest-[\\w-]+|expect|@vitest|vitest|vite|vite-node|tinypool|chai)/|' +
    '[ (]node:|/reporters/javascript/',
);

const folder = process.env.AFID_TEST_FOLDER;
const results = folder && openSync(`${folder}/results.jsonl`, 'a');

// The way through UTF-8 replaces half of a surrogate pair, which the reader would refuse.
function clean(text) {
  return Buffer.from(text).toString().replaceAll('\0', '\u2400');
}

function write(line) {
  const text = stringify(line, (key, value) => (typeof value === 'string' ? clean(value) : value));
  if (folder) writeSync(results, `${text}\n`);
}

// The set of the names of the tests to run, or undefined for all.
function readOnly() {
  const path = `${folder}/only.json`;
  return existsSync(path) ? new Set(JSON.parse(readFileSync(path, 'utf8'))) : undefined;
}

// A map from each name that any process has written so far to its last event.
function readLastEvents() {
  const lines = readFileSync(`${folder}/results.jsonl`, 'utf8').split('\n').slice(0, -1);
  return new Map(lines.map((line) => JSON.parse(line)).map(({ name, event }) => [name, event]));
}

function joinName(...parts) {
  return clean(parts.filter((part) => part !== undefined).join(' > '));
}

// An error may come from another realm or process, so it is known by its members.
function isError(value) {
  return typeof value?.stack === 'string';
}

function messageOf(value) {
  const text = typeof value === 'string' ? value : value?.message;
  return stripVTControlCharacters(typeof text === 'string' ? text : `thrown: ${inspect(value)}`);
}

// The message is taken out first, because it may quote another stack.
function framesOf(error) {
  return stripVTControlCharacters(error.stack)
    .replace(messageOf(error), '')
    .split('\n')
    .filter((line) => FRAME.test(line) && !RUNNER_FRAME.test(line))
    .map((line) => `    ${line.trim()}`);
}

// The error and its causes, laid out as Node prints them.
function format(error, frames, depth = 0) {
  const code = typeof error.code === 'string' && /^\w+$/.test(error.code) ? ` [${error.code}]` : '';
  const message = messageOf(error).replace(/^\s+(?=at |\[?cause)/gm, '');
  const text = [`${error.name || 'Error'}${code}: ${message}`, ...frames].join('\n');
  if (!isError(error.cause) || depth === MAX_CAUSES) return text;
  const cause = format(error.cause, framesOf(error.cause), depth + 1);
  return `${text} {\n  [cause]: ${cause.replaceAll('\n', '\n  ')}\n}`;
}

// The members of a failed test's result. `file` is the test's source. `isMatcher` tells that an
// `expect` has failed: that is placed in the test, also if a helper made the call.
function describe(thrown, { file, isMatcher = false }) {
  const error = isError(thrown) ? thrown : { message: messageOf(thrown), stack: '' };
  const frames = framesOf(error);
  const inTest = frames.findIndex((line) => line.includes(`${file}:`));
  const text = isMatcher
    ? format({ name: error.name, message: messageOf(error) }, frames.slice(Math.max(inTest, 0)))
    : format(error, frames);
  return {
    status: 'failed',
    report: `${text}\n\nNode.js ${process.version}\n`,
    ...(isMatcher && { check: true }),
    ...((isMatcher || error.name === 'AssertionError') && { message: messageOf(error) }),
  };
}

// The same, for a runner that transforms the sources. `isRefused` tells that it could not, which
// lib/lang/languages/javascript_reports.c takes for a compile error.
function describeTransformed(error, { isRefused, ...options }) {
  if (isRefused) {
    const message = messageOf(error);
    return describe({ name: 'SyntaxError', code: 'ERR_TRANSFORM', message, stack: '' }, options);
  }
  // Node quotes a failed `assert` from the original source, but at its transformed position.
  const result = describe(error, options);
  return { ...result, report: result.report.replace(/(?<=falsy value):\n\n.*/, '') };
}

module.exports = {
  describe, describeTransformed, folder, isError, joinName, messageOf, readLastEvents, readOnly,
  write,
};
