#!/usr/bin/env node
// Stands in for Aider 0.86: its flags, files, notices and questions, with Anthropic as the provider.
// It does not retry, and knows one edit format. Set FLEET_TEST_AIDER to run the tests on the real program.
import { spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs, parseEnv } from 'node:util';
import { Conversation } from './conversation.js';

const switches = `version stream no-pretty no-fancy-input no-gui no-analytics no-check-update
  no-show-release-notes no-show-model-warnings no-detect-urls disable-playwright no-watch-files no-copy-paste
  no-gitignore no-auto-commits no-dirty-commits no-auto-lint no-auto-test restore-chat-history no-suggest-shell-commands`;
const settings = `message-file env-file chat-history-file input-history-file analytics-log model reasoning-effort
  chat-mode file read`;
const options = Object.fromEntries([
  ...switches.split(/\s+/).map((name) => [name, { type: 'boolean' }]),
  ...settings
    .split(/\s+/)
    .map((name) => [name, { type: 'string', multiple: ['file', 'read'].includes(name) }]),
]);
const errors = {
  auth: 'litellm.AuthenticationError: AnthropicException - Invalid credentials',
  limit: 'litellm.RateLimitError: AnthropicException - Limit reached',
  overloaded: 'litellm.InternalServerError: AnthropicError - Overloaded',
};

const { values: flags } = parseArgs({ options });
const answers = createInterface(process.stdin)[Symbol.asyncIterator]();
const inChat = new Set(flags.file);
const read = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');
const git = (...args) => spawnSync('git', args, { encoding: 'utf8' }).stdout.trim();
const root = git('rev-parse', '--show-toplevel');
const record = (text) => appendFileSync(flags['chat-history-file'], text);
const log = (event, properties = {}) =>
  appendFileSync(flags['analytics-log'], `${JSON.stringify({ event, properties })}\n`);

if (flags.version) console.log('aider 0.86.2');
else await main();
process.stdin.destroy();

async function main() {
  for (const file of [`${process.env.HOME}/.env`, `${root}/.env`, flags['env-file']]) {
    for (const [name, value] of Object.entries(parseEnv(read(file))))
      process.env[name] = value.replace(/\$\{(\w+)\}/g, (_whole, other) => process.env[other]);
  }
  if (!git('config', 'user.name')) git('config', 'user.name', 'Your Name');
  mkdirSync(`${root}/.aider.tags.cache.v4`, { recursive: true });
  writeFileSync(`${root}/.aider.tags.cache.v4/cache.db`, '');

  const conversation = new Conversation(process.env.ANTHROPIC_BASE_URL, process.env.ANTHROPIC_API_KEY);
  const earlier = read(flags['chat-history-file']).replace(/^(> |# ).*\n/gm, '');
  if (earlier.trim()) conversation.say(earlier);
  for (const path of inChat) conversation.say(read(path));
  notice('Aider v0.86.2');

  let message = read(flags['message-file']);
  record(`\n#### ${message.split('\n').join('  \n#### ')}  \n`);
  if (/^[/!]/.test(message)) return notice(`Invalid command: ${message}`);
  for (let reflections = 0; message; reflections++) {
    if (reflections > 3) return notice('Only 3 reflections allowed, stopping.');
    conversation.say(message);
    message = await exchange(conversation);
  }
}

/** Gives the message with which Aider follows up by itself, if any. */
async function exchange(conversation) {
  log('message_send_starting');
  const { text, failure } = await conversation.next({ model: flags.model }).catch((refusal) => refusal);
  if (failure) return notice(errors[failure]);
  // A stream can pause anywhere, and worst of all after what reads like a question.
  for (const [index, piece] of text.split(/(?<=\[Yes\]: )/).entries()) {
    if (index > 0) await sleep(200);
    process.stdout.write(piece);
  }
  console.log();
  record(`\n${text.trim()}\n\n`);
  notice('Tokens: 100 sent, 10 received.');
  log('message_send', {
    main_model: flags.model ?? 'sonnet',
    prompt_tokens: 100,
    completion_tokens: 10,
    cost: 0.001,
  });

  const words = text.split(/\s+/);
  const mentioned = git('ls-files')
    .split('\n')
    .find((name) => words.includes(name) && !inChat.has(resolve(root, name)));
  if (mentioned && (await confirm('Add file to the chat?', mentioned))) {
    inChat.add(resolve(root, mentioned));
    return `I added these files to the chat: ${mentioned}`;
  }
  if (flags['chat-mode'] === 'ask') return undefined;

  for (const [, name, from, to] of text.matchAll(
    /^(.+)\n```\n<{7} SEARCH\n([^]*?)={7}\n([^]*?)>{7} REPLACE/gm,
  ))
    await edit(name, from, to);
  for (const [, commands] of text.matchAll(/^```bash\n([^]*?)\n```/gm)) await run(commands.split('\n'));
}

async function edit(name, from, to) {
  const path = resolve(root, name);
  const question = existsSync(path)
    ? 'Allow edits to file that has not been added to the chat?'
    : 'Create new file?';
  if (!inChat.has(path) && !(await confirm(question, name))) return notice(`Skipping edits to ${name}`);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, read(path).replace(from, to));
  notice(`Applied edit to ${name}`);
}

async function run(commands) {
  const width = Math.max(...commands.map(({ length }) => length));
  const subject = commands.map((command) => command.padEnd(width)).join('\n');
  if (!(await confirm(commands.length > 1 ? 'Run shell commands?' : 'Run shell command?', subject))) return;
  let hasOutput = false;
  for (const command of commands) {
    console.log();
    notice(`Running ${command}`);
    const { stdout, stderr } = spawnSync(command, { shell: true, cwd: root, encoding: 'utf8' });
    process.stdout.write(stdout + stderr);
    hasOutput ||= Boolean(stdout + stderr);
  }
  if (hasOutput) await confirm('Add command output to the chat?');
}

function notice(text) {
  record(`> ${text.trim()}  \n`);
  console.log(text);
}

async function confirm(question, subject) {
  if (subject) {
    console.log();
    notice(subject);
  }
  const prompt = `${question} (Y)es/(N)o/(D)on't ask again [Yes]: `;
  process.stdout.write(prompt);
  const { value = 'y' } = await answers.next();
  record(`> ${prompt}${value}  \n`);
  return value === 'y';
}
