import { call, compaction, prompt, reply, result, uuid } from './history-files.ts';

export const ID = uuid(1);

/** Numbers steps in order. Each is a function of its index, or a list of such. */
export const script = (...steps) => steps.flat().map((step, index) => step(index));

export const user = (text) => (index) => prompt(index, text);

export const agent = (text) => (index) => reply(index, text);

export const compacted = (summary) => (index) => compaction(index, summary);

export const tool = (name, args, output = 'Done.', fields = {}) => [
  (index) => call(index, name, args),
  (index) => result(index, output, fields),
];

export const ran = (CommandLine, Cwd, exitCode = 0, output = '') =>
  tool('run_command', { CommandLine, Cwd }, `The command exited with code ${exitCode}.\nOutput:\n${output}`, {
    exit_code: exitCode,
  });
