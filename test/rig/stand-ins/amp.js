#!/usr/bin/env node
// Stands in for Amp, whose turns run only against its maker's service. It follows Amp's manual on
// stream JSON and permission rules. amp-program.test.ts checks the flags and rules on the real program.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { Conversation } from './conversation.js';

const errors = {
  auth: 'Unauthorized',
  limit: '402 Execute mode (amp -x) and the Amp SDK require paid credits',
  overloaded: 'Model provider overloaded',
};

const { values: flags, positionals } = parseArgs({ strict: false });
const data = join(process.env.XDG_DATA_HOME ?? join(process.env.HOME, '.local/share'), 'amp');
const read = (path) => existsSync(path) && JSON.parse(readFileSync(path, 'utf8'));
const key = process.env.AMP_API_KEY ?? Object.values(read(join(data, 'secrets.json')))[0];
const session_id = positionals[2] ?? `T-${crypto.randomUUID()}`;
const thread = join(data, `${session_id}.json`);
const send = (message) => console.log(JSON.stringify({ ...message, session_id }));
const conversation = new Conversation(process.env.ANTHROPIC_BASE_URL, key, read(thread) || []);
const inbox = [];

if (!key) quit('Not logged in');
else if (positionals[0] === 'usage')
  console.log('Signed in as user@example.test\n**Individual credits:** $5 remaining');
else if (positionals[2] && !existsSync(thread)) quit(`Thread ${session_id} not found`);
else await execute();

async function execute() {
  send({ type: 'system', subtype: 'init', cwd: process.cwd(), tools: [], mcp_servers: [] });
  const input = createInterface(process.stdin).on('line', (line) => inbox.push(JSON.parse(line)));
  const wakeUps = input[Symbol.asyncIterator]();
  let result;
  try {
    while (!(await wakeUps.next()).done) if (inbox.length > 0) result = await work();
    send({ type: 'result', subtype: 'success', is_error: false, result });
  } catch ({ failure }) {
    send({ type: 'result', subtype: 'error_during_execution', is_error: true, error: errors[failure] });
    process.exitCode = 1;
  }
}

async function work() {
  take();
  for (;;) {
    const { content, usage, text, call } = await conversation.next({ model: flags.mode });
    const use = call && inAmpsWords(call);
    const blocks = content.map((block) =>
      block === call ? { ...call, name: use.name, input: use.input } : block,
    );
    const message = {
      role: 'assistant',
      content: blocks,
      usage,
      stop_reason: call ? 'tool_use' : 'end_turn',
    };
    send({ type: 'assistant', message, parent_tool_use_id: null });
    if (!call) {
      mkdirSync(data, { recursive: true });
      writeFileSync(thread, JSON.stringify(conversation.messages));
      return text;
    }
    const refusal = refusalOf(use);
    const output = refusal ?? use.perform?.() ?? 'Done';
    conversation.report(call, output);
    const block = {
      type: 'tool_result',
      tool_use_id: call.id,
      content: output,
      is_error: refusal !== undefined,
    };
    send({ type: 'user', message: { role: 'user', content: [block] }, parent_tool_use_id: null });
    while (inbox[0]?.steer) take();
  }
}

function take() {
  const { message } = inbox.shift();
  conversation.messages.push(message);
  send({ type: 'user', message, parent_tool_use_id: null });
}

/** Other tools keep their name and do nothing. */
function inAmpsWords({ name, input }) {
  if (name === 'Bash') {
    const perform = () => spawnSync(input.command, { shell: true, encoding: 'utf8' }).stdout;
    return { name: 'shell_command', input: { ...input, workdir: process.cwd() }, perform };
  }
  if (name !== 'Write') return { name, input };
  const { file_path: path, content } = input;
  const patchText = `*** Begin Patch\n*** Add File: ${path}\n${content.trimEnd().replace(/^/gm, '+')}\n*** End Patch`;
  function perform() {
    mkdirSync(dirname(resolve(path)), { recursive: true });
    writeFileSync(path, content);
  }
  return { name: 'apply_patch', input: { patchText }, perform };
}

function refusalOf({ name, input }) {
  const { 'amp.permissions': rules = [] } = read(flags['settings-file']);
  const rule = rules.find(({ tool }) => tool === name || tool === '*');
  if (!rule) return undefined;
  if (rule.action === 'reject') return 'Rejected by a rule';
  const env = { ...process.env, AGENT_TOOL_NAME: name };
  const { status, stderr } = spawnSync(rule.to, { input: JSON.stringify(input), env, encoding: 'utf8' });
  return status === 0 ? undefined : stderr;
}

function quit(message) {
  console.error(`Error: ${message}`);
  process.exitCode = 1;
}
