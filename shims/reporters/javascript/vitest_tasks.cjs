// What vitest.mjs and vitest_setup.mjs share. A task is a file, a group or a test of Vitest.
'use strict';

const { relative } = require('node:path');
const { describeTransformed, joinName } = require('./results.cjs');

const MATCHER = /^(?:Snapshot |expect\(|expected (?:any )?number of assertions|promise resolved )/;
const REFUSAL = /^(?:Roll(?:up|down)Error|\w+: (?:Transform failed with|Failed to parse source))/;

function describe(error, file) {
  const isOfChai = error.name === 'AssertionError' && error.code !== 'ERR_ASSERTION';
  return describeTransformed(error, {
    file,
    isMatcher: isOfChai || MATCHER.test(error.message),
    isRefused: REFUSAL.test(`${error.name}: ${error.message}`),
  });
}

// Returns a map from the file and each task in it to its name. Equal names are numbered in the order
// of the source, which the IDs keep after shuffling.
function nameTasks(file, root) {
  const names = new Map();
  const counts = new Map();
  const position = ({ id }) => Number(id.slice(id.lastIndexOf('_') + 1));
  const add = (task, name) => {
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    names.set(task, count > 1 ? `${name} (${count})` : name);
    const children = [...(task.tasks ?? [])].sort((a, b) => position(a) - position(b));
    for (const child of children) add(child, joinName(name, child.name));
  };
  const project = file.projectName ? `[${file.projectName}]` : undefined;
  add(file, joinName(relative(root, file.filepath), project));
  return names;
}

// The members of the result of a test that has run to its end. Otherwise undefined.
function resultOf(test, file) {
  const { state, errors } = test.result ?? {};
  if (state === 'fail') return describe(errors?.[0] ?? {}, file);
  return state === 'pass' ? { status: test.fails ? 'skipped' : 'passed' } : undefined;
}

module.exports = { describe, nameTasks, resultOf };
