#!/usr/bin/env node
// Plays `cursor-agent acp` as Cursor documents it, since the real one runs only against Cursor's servers.
import { exec } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { Readable, Writable } from 'node:stream';
import { parseArgs } from 'node:util';
import { agent, ndJsonStream, RequestError } from '@agentclientprotocol/sdk';
import { Conversation, Refusal } from './conversation.js';

const { positionals } = parseArgs({ options: { trust: { type: 'boolean' } }, allowPositionals: true });
if (positionals.join(' ') !== 'acp') throw new Error('The stand-in knows only `acp`.');

const { CURSOR_CONFIG_DIR: folder = join(homedir(), '.cursor'), CURSOR_API_KEY: key } = process.env;
const read = (name) =>
  existsSync(join(folder, name)) ? readFileSync(join(folder, name), 'utf8') : undefined;
const credential = key ?? read('token');

const failures = {
  auth: '\n\nPlease sign in to continue',
  limit: '\n\nUpgrade your plan to continue',
  overloaded: '\n\nError: RetriableError: [unavailable] The service is busy',
};
const settings = { mode: 'agent', model: 'default[]' };
let conversation;
let work;

agent({ name: 'cursor-stand-in' })
  .onRequest('initialize', () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true } }))
  .onRequest('session/new', () => ({ sessionId: randomUUID(), ...open([]) }))
  .onRequest('session/load', async ({ params: { sessionId }, client }) => {
    const stored = read(`${sessionId}.json`);
    if (credential && !stored) throw RequestError.invalidParams({ message: 'Session not found' });
    const session = open(JSON.parse(stored ?? '[]'));
    for (const { role, content } of conversation.messages)
      if (role === 'assistant' && content[0].text) await speaker(client, sessionId).say(content[0].text);
    return session;
  })
  .onRequest('session/set_mode', ({ params }) => ((settings.mode = params.modeId), {}))
  .onRequest(
    'session/set_config_option',
    ({ params }) => ((settings[params.configId] = params.value), options()),
  )
  .onNotification('session/cancel', () => work?.abort())
  .onRequest('session/prompt', async ({ params: { sessionId, prompt }, client }) => {
    const out = speaker(client, sessionId);
    work = new AbortController();
    conversation.say(prompt[0].text);
    try {
      for (;;) {
        const { text, call } = await conversation.next({ model: settings.model, signal: work.signal });
        if (text) await out.say(text);
        if (!call) break;
        conversation.report(call, await act(call, out));
      }
    } catch (error) {
      if (work.signal.aborted) return { stopReason: 'cancelled' };
      if (!(error instanceof Refusal)) throw error;
      await out.say(failures[error.failure]);
    }
    writeFileSync(join(folder, `${sessionId}.json`), JSON.stringify(conversation.messages));
    return { stopReason: 'end_turn' };
  })
  .connect(ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin)));

function open(messages) {
  if (!credential) throw RequestError.authRequired();
  conversation = new Conversation(process.env.CURSOR_API_ENDPOINT, credential, messages);
  const availableModes = ['agent', 'plan', 'ask'].map((id) => ({ id, name: id }));
  return { modes: { currentModeId: settings.mode, availableModes }, ...options() };
}

function options() {
  const models = ['default[]', 'composer-2.5[fast=true]'].map((value) => ({ value, name: value }));
  const model = { id: 'model', name: 'Model', category: 'model', type: 'select', options: models };
  return { configOptions: [{ ...model, currentValue: settings.model }] };
}

function speaker(client, sessionId) {
  const update = (update) => client.notify('session/update', { sessionId, update });
  return {
    update,
    say: (text) => update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } }),
    request: async (method, params) => (await client.request(method, { sessionId, ...params })).outcome,
  };
}

/** Edits run unasked and commands are asked about, as with `approvalMode: "allowlist"`. */
async function act({ id: toolCallId, name, input }, out) {
  if (name === 'AskUserQuestion') {
    const questions = input.questions.map(({ question, options, multiSelect }, index) => ({
      id: `q${index}`,
      prompt: question,
      allowMultiple: multiSelect,
      options: options.map(({ label }) => ({ id: `option-${label}`, label })),
    }));
    return JSON.stringify(await out.request('cursor/ask_question', { toolCallId, questions }));
  }
  if (name === 'CreatePlan')
    return JSON.stringify(await out.request('cursor/create_plan', { toolCallId, todos: [], ...input }));
  if (settings.mode === 'ask') return 'Ask mode changes nothing.';

  const finish = (rest) =>
    out.update({ sessionUpdate: 'tool_call_update', toolCallId, status: 'completed', ...rest });
  if (name === 'Write') {
    const path = resolve(input.file_path);
    await out.update({
      sessionUpdate: 'tool_call',
      toolCallId,
      title: 'Edit File',
      kind: 'edit',
      status: 'pending',
    });
    writeFileSync(path, input.content);
    await finish({ content: [{ type: 'diff', path, newText: input.content }] });
    return 'Written.';
  }

  const toolCall = { toolCallId, title: `\`${input.command}\``, kind: 'execute', status: 'pending' };
  await out.update({ sessionUpdate: 'tool_call', ...toolCall, rawInput: input });
  const options = ['allow_once', 'allow_always', 'reject_once'].map((kind) => ({
    kind,
    name: kind,
    optionId: kind.replace('_', '-'),
  }));
  const { optionId } = await out.request('session/request_permission', { toolCall, options });
  const stdout =
    optionId === 'allow-once'
      ? await new Promise((done) =>
          exec(input.command, { signal: work.signal }, (_error, text) => done(text)),
        )
      : 'Rejected.';
  await finish({ rawOutput: { stdout } });
  return stdout;
}
