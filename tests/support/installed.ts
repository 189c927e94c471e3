import { findProgram } from '../../platform/files.ts';

/** Whether a program is in the folders that tests give their own processes as PATH. */
export const installed = (program) => findProgram(program, '/usr/bin:/bin') !== undefined;
