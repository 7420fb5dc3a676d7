// Runs in Vitest's workers before each test file, and writes each result as soon as it is known. A
// worker sends results to the reporter only now and then, so a crash or a hang would lose some.
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);
const { write } = require('./results.cjs');
const { nameTasks, resultOf } = require('./vitest_tasks.cjs');

const root = process.env.AFID_VITEST_ROOT;
const running = new Set();
let names = new Map();

function noteProgress(task) {
  for (const test of running) {
    // Another test may start while a concurrent one is yet to be retried or cleaned up.
    const file = test.file.filepath;
    const result = test.result?.duration !== undefined && resultOf(test, file);
    if (!result && test.result?.state !== 'skip') continue;
    running.delete(test);
    write({ event: 'result', name: names.get(test), file, ...(result || { status: 'skipped' }) });
  }
  if (!task?.file || task.tasks || !['run', 'queued'].includes(task.mode) || task.result) return;
  if (!names.has(task)) names = nameTasks(task.file, root);
  running.add(task);
  write({ event: 'start', name: names.get(task), file: task.file.filepath });
}

// Vitest sets `current` before and after each test. Its own hooks end before the result is final.
const state = globalThis.__vitest_worker__;
if (state && root) {
  let { current } = state;
  Object.defineProperty(state, 'current', {
    configurable: true,
    get: () => current,
    set(task) {
      current = task;
      noteProgress(task);
    },
  });
}
