// The reporter that a replay gives Vitest. It has the workers load vitest_setup.mjs. Once the run has
// ended, it reads the tree of tasks for all that those have not reported.
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const { readLastEvents, write } = require('./results.cjs');
const { describe, nameTasks, resultOf } = require('./vitest_tasks.cjs');

const EMPTY = /^No test (?:suite )?found in /;
const LOST_WORKER = /Worker exited unexpectedly|Worker \w+ emitted error|^Channel closed/;

function isLeftOut(task) {
  return task.mode === 'skip' || task.mode === 'todo';
}

export default class {
  isComplete = true;
  hasEnded = false;

  onInit(vitest) {
    this.vitest = vitest;
    process.env.AFID_VITEST_ROOT = vitest.config.root;
    for (const { config } of vitest.projects ?? []) {
      if (!config.browser?.enabled) config.setupFiles.push(require.resolve('./vitest_setup.mjs'));
    }
    write({ event: 'begin' });
  }

  // `isCutShort`: Vitest also calls a test skipped if a failure has kept it from running.
  writeTest(test, file, isCutShort) {
    const name = this.names.get(test);
    if (this.written.get(name) === 'result') return;
    const isSkipped = !isCutShort && (test.result?.state === 'skip' || isLeftOut(test));
    const result = resultOf(test, file) ?? (isSkipped && { status: 'skipped' });
    if (result) write({ event: 'result', name, file, ...result });
    else this.isComplete = false;
  }

  // A file or a group has a result of its own, for its import and its hooks.
  writeGroup(group, file, isCutShort) {
    const error = group.result?.errors?.find(({ message }) => !EMPTY.test(message));
    const hasEnded = ['pass', 'fail'].includes(group.result?.state);
    const isSkipped = isLeftOut(group) || group.result?.state === 'skip';
    if (error || hasEnded || (isSkipped && !isCutShort)) {
      const result = error ? describe(error, file) : { status: hasEnded ? 'passed' : 'skipped' };
      write({ event: 'result', name: this.names.get(group), file, setup: true, ...result });
    }
    if (error || !(hasEnded || isSkipped)) this.isComplete = false;
    for (const task of group.tasks) {
      const args = [task, file, isCutShort || Boolean(error)];
      if (task.tasks) this.writeGroup(...args);
      else this.writeTest(...args);
    }
  }

  // The death of a worker belongs to the test that was running in it.
  writeUnhandled(errors) {
    const line = { event: 'result', name: '(unhandled errors)', setup: true };
    const running = [...readLastEvents()].filter(([, event]) => event === 'start');
    const isLostWorker = ({ message }) => LOST_WORKER.test(message);
    if (errors.some(isLostWorker)) this.isComplete = false;
    const isInTest = errors.some(isLostWorker) && running.length === 1;
    const message = 'its worker exited unexpectedly';
    if (isInTest) write({ event: 'result', name: running[0][0], status: 'failed', message });
    const error = errors.find((each) => !(isInTest && isLostWorker(each)));
    const file = error?.VITEST_TEST_PATH;
    if (error) write({ ...line, file, ...describe(error, file) });
    else if (this.isComplete) write({ ...line, status: 'passed' });
  }

  end(errors = []) {
    if (this.hasEnded) return;
    this.hasEnded = true;
    this.written = readLastEvents();
    const { config, state } = this.vitest;
    const files = state.getFiles();
    const hasBailed = config.bail > 0 && files.some((file) => file.result?.state === 'fail');
    for (const file of files) {
      this.names = nameTasks(file, config.root);
      this.writeGroup(file, file.filepath, hasBailed);
    }
    if (hasBailed) this.isComplete = false;
    this.writeUnhandled(errors);
    if (this.isComplete) write({ event: 'end' });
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
