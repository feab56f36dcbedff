// The least that passes for an MCP server, with one tool.
import { createInterface } from 'node:readline';

const inputSchema = { type: 'object', properties: { book: { type: 'string' } } };
const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'library', version: '1' },
  }),
  'tools/list': () => ({ tools: [{ name: 'shelve', description: 'Shelves a book.', inputSchema }] }),
  'tools/call': (call) => ({ content: [{ type: 'text', text: `Shelved ${call.arguments.book}.` }] }),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params } = JSON.parse(line);
  const reply =
    method in methods ? { result: methods[method](params) } : { error: { code: -32601, message: method } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
}
