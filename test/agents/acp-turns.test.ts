import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { loadBuiltIn } from '../../src/adapters/load.ts';
import { call, fail, replace, say, shell, think, write } from '../rig/index.ts';
import { acpAgents, assertFails, assertOk, describeAgentsOf } from './harness.ts';

describeAgentsOf('turns', acpAgents, (agent) => {
  it('shows thinking, diffs and output', async () => {
    const command = `sh -c 'echo 4; sleep 0.3; echo 2'`;
    const steps = [
      think('Pondering.'),
      write('a.txt', 'a\n'),
      replace('notes.txt', 'two', '2'),
      shell(command),
    ];
    const result = await agent.run([...steps, say('Did it.')], {
      permissions: { level: 'edit', allow: [command] },
    });

    assertOk(result);
    assert.equal(agent.prose(), 'Did it.');
    assert.match(agent.prose('thinking'), /Pondering\./);
    const [calls, results] = [agent.eventsOf('tool'), agent.eventsOf('tool-result')];
    assert.deepEqual(
      calls.map(({ name, detail }) => `${name} ${detail?.replace(`${agent.cwd}/`, '')}`),
      ['Edit a.txt', 'Edit notes.txt', `Shell ${command}`],
    );
    assert.equal(results[0].edits?.[0].diff, '@@ -0,0 +1,1 @@\n+a\n');
    assert.match(results[1].edits![0].diff, /\n-two\n\+2\n$/);
    const output = [...agent.eventsOf('tool-output').map(({ text }) => text), results[2].output].join('');
    assert.match(output, /^4\s+2\s*(<shellId.*>)?$/);
  });

  it('counts and shows a resumed turn alone', async () => {
    const first = await agent.run([say('Old words.'), write('a.txt', 'a\n'), write('b.txt', 'b\n')]);
    agent.events.length = 0;
    const second = await agent.resume(first.conversationId, [write('c.txt', 'c\n'), say('New words.')]);

    assert.deepEqual(
      [first, second].map(({ usage }) => [usage?.inputTokens, usage?.outputTokens]),
      [
        [300, 30],
        [200, 20],
      ],
    );
    assert.deepEqual([agent.prose(), agent.eventsOf('tool').length], ['New words.', 1]);
  });

  it('uses the model that the ship names', async () => {
    const model = { gemini: 'gemini-2.5-pro', opencode: 'scripted/mini', copilot: 'gpt-4o' }[agent.vendor];
    assert.equal((await agent.run([], { model })).model, model);
    assert.equal(agent.lastRequest.model, model.replace('scripted/', ''));
  });

  it('names the version that it needs of a CLI that is too old', async () => {
    const old = agent.wrappedIn(
      '[ "$1" = --version ] && echo 0.9.1 && exit\nexec "$REAL" --from-the-future "$@"',
    );
    assertFails(
      await agent.run([], old),
      'unavailable',
      /0\.9\.1 is too old: Fleet needs \d+\.\d+\.\d+ or later.*npm install/,
    );
  });
});

describeAgentsOf('failures', [...acpAgents, 'cursor'], (agent) => {
  for (const kind of ['limit', 'auth', 'overloaded'] as const) {
    it(`tells a failure of the kind ${kind}, and keeps the words before it`, async () => {
      const result = await agent.run([say('Starting.'), write('a.txt', 'a\n'), fail(kind)]);
      assertFails(
        result,
        kind,
        { limit: /quota|plan/, auth: /refused.*Sign in/, overloaded: /overloaded|busy/ }[kind],
      );
      assert.equal(result.text, 'Starting.');
    });
  }

  it('tells a conversation that the agent does not know', async () => {
    assertFails(await agent.resume(randomUUID(), []), 'lost-conversation', /could not be loaded/);
  });
});

describeAgentsOf('the wire', ['cursor'], (agent) => {
  it('loses nothing around lines that are garbled or unknown', async () => {
    const unknown = '{"jsonrpc":"2.0","method":"vendor/news","params":{}}';
    const noisy = agent.wrappedIn(
      `cursor-agent "$@" | while IFS= read -r line; do printf '%s\\n' '{"cut' '{}' '${unknown}' "noise$line"; done`,
    );
    const result = await agent.run([say('Before.'), write('a.txt', 'a\n'), say('After.')], noisy);

    assertOk(result);
    assert.equal(agent.prose(), 'Before.After.');
    assert.match(agent.eventsOf('note')[0].text, /cannot read: \{"cut/);
  });

  it('answers a question with an option, or else with the words of the user', async () => {
    const question = {
      question: 'Which?',
      options: [{ label: 'Red' }, { label: 'Blue' }],
      multiSelect: true,
    };
    for (const [words, heard] of [
      ['Blue', /"selectedOptionIds":\["option-Blue"\]/],
      ['Blue, Red', /"selectedOptionIds":\["option-Red","option-Blue"\]/],
      ['Red, Teal', /"skipped","reason":"Red, Teal"/],
      ['Teal', /"skipped","reason":"Teal"/],
    ] as const) {
      assertOk(
        await agent.run(
          [call('AskUserQuestion', { questions: [question] })],
          agent.answering({ decision: 'answer', answers: [words] }),
        ),
      );
      assert.match(agent.lastRequest.text, heard);
    }
  });

  it('puts a plan to the user', async () => {
    assertOk(
      await agent.run([call('CreatePlan', { plan: 'Rewrite it.' })], agent.answering({ decision: 'allow' })),
    );
    assert.deepEqual(agent.requests, [
      { kind: 'approval', title: 'Carry out a plan', detail: 'Rewrite it.' },
    ]);
    assert.match(agent.lastRequest.text, /"accepted"/);
  });
});

describe('the acp adapter', () => {
  it('says what is wrong with a ship', async () => {
    await assert.rejects(loadBuiltIn('acp', { args: 'acp --stdio' })!, /"args".*list of words/);
    await assert.rejects(loadBuiltIn('acp', { arg: [] })!, /no option "arg"/);
    const adapter = await loadBuiltIn('acp', {})!;
    assertFails(await adapter.run({ prompt: 'Hello.' }), 'unavailable', /needs the ship's "command"/);
  });
});
