#!/usr/bin/env node
import { CommanderError } from 'commander';
import { FleetError, hasCode, UsageError } from '../core/errors.ts';
import { dropNodeSwitch } from '../core/process/environment.ts';
import { Output } from './output.ts';
import { buildProgram } from './program.ts';

const output = new Output();

function report(error: unknown): void {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
    if (error.exitCode !== 0) output.result({ error: error.message.replace(/^error: /, '') });
  } else if (error instanceof FleetError || (error instanceof Error && 'syscall' in error)) {
    output.fail(error.message);
    process.exitCode = error instanceof UsageError ? 2 : 1;
  } else {
    throw error;
  }
}

dropNodeSwitch();
// As in `fleet logs M1 | head`.
process.stdout.on('error', (error) => process.exit(hasCode(error, 'EPIPE') ? 0 : 1));
buildProgram({ output, programs: import.meta.dirname })
  .parseAsync()
  .catch(report);
