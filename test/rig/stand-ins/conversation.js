/** A refusal by the scripted model. */
export class Refusal extends Error {
  constructor(response) {
    super(`HTTP ${response.status}`);
    this.failure = { 401: 'auth', 429: 'limit' }[response.status] ?? 'overloaded';
  }
}

/**
 * How an agent that the rig plays itself talks to the scripted model: in Claude Code's format, so
 * its actions come as calls of Write, Read, Edit, Bash and AskUserQuestion.
 */
export class Conversation {
  constructor(url, credential, messages = []) {
    this.url = url;
    this.credential = credential;
    this.messages = messages;
  }

  say(text) {
    this.messages.push({ role: 'user', content: [{ type: 'text', text }] });
  }

  report(call, content) {
    this.messages.push({ role: 'user', content: [{ type: 'tool_result', tool_use_id: call.id, content }] });
  }

  /** The model's next message. `call` is its tool call, if it makes one. */
  async next({ model = 'stand-in', signal = undefined } = {}) {
    const response = await fetch(`${this.url}/v1/messages`, {
      method: 'POST',
      headers: { 'x-api-key': this.credential },
      body: JSON.stringify({ model, max_tokens: 1000, messages: this.messages }),
      signal,
    });
    if (!response.ok) throw new Refusal(response);
    const { content, usage } = await response.json();
    this.messages.push({ role: 'assistant', content });
    const text = content.map((block) => block.text ?? '').join('');
    return { content, usage, text, call: content.find((block) => block.type === 'tool_use') };
  }
}
