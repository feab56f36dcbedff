import { once } from 'node:events';
import { writeFile } from 'node:fs/promises';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import type { Answer } from '../../core/adapter/contract.ts';
import { failureOf } from '../../core/adapter/failure.ts';
import { readLines } from '../../core/process/lines.ts';
import type { ToolInput } from '../stream-json/protocol.ts';

/** Passes a tool call on to Fleet. It succeeds only on a yes, and prints any other answer as the reason. */
const relay = `
const call = { tool: process.env.AGENT_TOOL_NAME, input: JSON.parse(require("fs").readFileSync(0, "utf8")) };
const socket = require("net").connect(process.argv[1]);
socket.write(JSON.stringify(call) + "\\n");
require("stream/consumers").text(socket).then((answer) => {
  if (answer === "allow") return;
  console.error(answer);
  process.exitCode = 2;
});`;

type Judge = (tool: string, input: ToolInput, withdrawn: AbortSignal) => Promise<Answer>;

export interface Delegate {
  program: string;
  close: () => void;
}

/** Amp's stream has no approvals. It runs a program for each tool call, and this one asks `judge`. */
export async function startDelegate(privateFolder: string, judge: Judge): Promise<Delegate> {
  const [program, address] = [join(privateFolder, 'delegate'), join(privateFolder, 'socket')];
  // Node exits with 1 when it fails, and Amp takes 1 for "ask the user", which no one could answer.
  const script = `#!/bin/sh\nELECTRON_RUN_AS_NODE=1 ${quote([process.execPath, '-e', relay, address])} || exit 2\n`;
  await writeFile(program, script, { mode: 0o700 });
  const server = createServer((socket) => serve(socket, judge));
  await once(server.listen(address), 'listening');
  return { program, close: () => server.close() };
}

function serve(socket: Socket, judge: Judge): void {
  const withdrawal = new AbortController();
  socket.on('close', () => withdrawal.abort()).on('error', () => {});
  const verdictOn = async (line: string): Promise<string> => {
    const { tool, input } = JSON.parse(line) as { tool: string; input: ToolInput };
    const answer = await judge(tool, input, withdrawal.signal);
    return answer.decision === 'deny' ? `Refused. ${answer.reason ?? ''}` : 'allow';
  };
  readLines(socket, (line) => {
    void verdictOn(line)
      .catch((error: unknown) => `Refused. ${failureOf(error).message}`)
      .then((verdict) => socket.end(verdict));
  });
}
