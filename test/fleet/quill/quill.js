#!/usr/bin/env node
// The agent in docs/writing-an-adapter.md. It sends its prompt to its model, and takes the steps that come back.

import { execSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';

const url = `${process.env.QUILL_MODEL_URL}/${process.argv[3]}`;
let response = await fetch(url, { method: 'POST', body: readFileSync(0) });
for (; response.status === 200; response = await fetch(url)) {
  const step = await response.json();
  if (step.kind === 'say') process.stdout.write(step.text);
  if (step.kind === 'write') writeFileSync(step.path, step.content);
  if (step.kind === 'run') execSync(step.command);
  if (step.kind === 'fail') throw new Error('The account is out of credit.');
}
