// The reporter that a replay gives Vitest. It reads the tree of tasks once the run has ended.
import { createRequire } from 'node:module';
import { relative } from 'node:path';

const { describeTransformed, joinName, write } = createRequire(import.meta.url)('./results.cjs');

const EMPTY = /^No test (?:suite )?found in /;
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

function isLeftOut(task) {
  return task.mode === 'skip' || task.mode === 'todo';
}

export default class {
  isComplete = true;
  hasEnded = false;

  onInit(vitest) {
    this.vitest = vitest;
    write({ event: 'begin' });
  }

  // `isCutShort`: Vitest also calls a test skipped if a failure has kept it from running.
  writeTest(test, name, file, isCutShort) {
    const { state, errors } = test.result ?? {};
    let result;
    if (state === 'fail') result = describe(errors?.[0] ?? {}, file);
    else if (state === 'pass') result = { status: test.fails ? 'skipped' : 'passed' };
    else if (!isCutShort && (state === 'skip' || isLeftOut(test))) result = { status: 'skipped' };
    if (result) write({ event: 'result', name, file, ...result });
    else this.isComplete = false;
  }

  // A file or a group has a result of its own, for its import and its hooks.
  writeGroup(group, name, file, isCutShort) {
    const error = group.result?.errors?.find(({ message }) => !EMPTY.test(message));
    const hasEnded = ['pass', 'fail'].includes(group.result?.state);
    const isSkipped = isLeftOut(group) || group.result?.state === 'skip';
    if (error || hasEnded || (isSkipped && !isCutShort)) {
      const result = error ? describe(error, file) : { status: hasEnded ? 'passed' : 'skipped' };
      write({ event: 'result', name, file, setup: true, ...result });
    }
    if (error || !(hasEnded || isSkipped)) this.isComplete = false;
    for (const task of group.tasks) {
      const args = [task, joinName(name, task.name), file, isCutShort || Boolean(error)];
      if (task.tasks) this.writeGroup(...args);
      else this.writeTest(...args);
    }
  }

  end(errors = []) {
    if (this.hasEnded) return;
    this.hasEnded = true;
    const { config, state } = this.vitest;
    const files = state.getFiles();
    const hasBailed = config.bail > 0 && files.some((file) => file.result?.state === 'fail');
    for (const file of files) {
      const project = file.projectName ? `[${file.projectName}]` : undefined;
      const name = joinName(relative(config.root, file.filepath), project);
      this.writeGroup(file, name, file.filepath, hasBailed);
    }
    const isComplete = this.isComplete && !hasBailed;
    const line = { event: 'result', name: '(unhandled errors)', setup: true };
    const file = errors[0]?.VITEST_TEST_PATH;
    if (errors.length > 0) write({ ...line, file, ...describe(errors[0], file) });
    else if (isComplete) write({ ...line, status: 'passed' });
    if (isComplete) write({ event: 'end' });
  }

  // Until Vitest 3.
  onFinished(files, errors) {
    this.end(errors);
  }

  // From Vitest 3 on.
  onTestRunEnd(modules, errors) {
    this.end(errors);
  }
}
