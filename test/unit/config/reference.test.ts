import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { parse } from 'yaml';
import { jsonSchema, MANUAL, withReference } from '../../../scripts/config-reference.js';
import { configOf } from './helpers.ts';
import { fleetSpark, typed } from './samples.ts';

const manual = readFileSync(MANUAL, 'utf8').replaceAll('\r\n', '\n');

describe('the config manual', () => {
  it('is up to date', () => assert.equal(manual, withReference(manual), 'Run "npm run docs:config".'));

  it('has examples that work together', () => {
    const [shared, local] = [...manual.matchAll(/```yaml\n([^]*?)```/g)].map(([, text]) => text);
    assert.equal(configOf(shared, local).ships[0].account, 'work');
  });
});

describe('the JSON Schema', () => {
  const validate = new Ajv({ strict: false }).compile(jsonSchema());
  const fits = (text: string) => validate(parse(text.replaceAll('\u00a0', ' '), { merge: true }));

  it('takes what people type', () => {
    for (const text of [
      fleetSpark,
      'missions: [{id: partial}]',
      ...Object.values(typed).map(([text]) => text),
    ]) {
      assert.ok(fits(text), `${text}\n${JSON.stringify(validate.errors)}`);
    }
  });

  it('refuses typos', () => {
    for (const text of [
      'ships: [{id: a, permissions: ful}]',
      'missions: [{id: a, dependz: b}]',
      'ships: [{slots: 1}]',
    ]) {
      assert.equal(fits(text), false, text);
    }
  });
});
