/** Configs as people type them, each with a part of what it must mean. */
export const typed: Record<string, [text: string, meaning: object]> = {
  'an empty file': ['', { missions: [], ships: [{ id: 'claude-code', adapter: 'claude-code', slots: 1 }] }],
  'only comments and markers': ['---\n# nothing yet\n...\n', { missions: [] }],
  'empty keys': [
    'ships:\npolicy:\nverify:\nmissions:\n  - id: a\n    brief: b\n    depends:\n',
    { missions: [{ depends: [] }] },
  ],
  'letter case': [
    'ships:\n  - {id: a, adapter: Claude-Code, permissions: Read_Only}\n  - {id: b, adapter: ＣＬＡＵＤＥ}\npolicy: {strategy: Most Quota, prefer: "B, Codex"}',
    {
      ships: [{ adapter: 'claude-code', permissions: 'read-only' }, { adapter: 'claude-code' }],
      policy: { strategy: 'most-quota', prefer: ['b', 'codex'] },
    },
  ],
  'numbers and switches as text': [
    'ships: [{id: a, slots: "2", enabled: Yes}, {id: b, slots: ３, enabled: no}]\npolicy: {quota_ceiling: 80%, use_metered: "off"}',
    {
      ships: [
        { slots: 2, enabled: true },
        { slots: 3, enabled: false },
      ],
      policy: { quota_ceiling: 80, use_metered: false },
      worktree: { spares: 2 },
    },
  ],
  'ids that look like numbers': [
    'missions:\n- {id: 1, brief: a}\n- {id: 1.10, brief: 2}\n- {id: 007, brief: no, depends: [1.10, 1]}',
    {
      missions: [{ id: '1' }, { id: '1.10', brief: '2' }, { id: '007', brief: 'no', depends: ['1.10', '1'] }],
    },
  ],
  'dependencies without brackets': [
    'missions:\n- {id: M1, brief: a}\n- {id: "x, y", brief: a, depends: M1}\n- id: M3\n  brief: a\n  depends: x, y\n- id: M4\n  brief: a\n  depends: m1, M3',
    { missions: [{}, { depends: ['M1'] }, { depends: ['x, y'] }, { depends: ['M1', 'M3'] }] },
  ],
  'other scripts': [
    'missions:\n- {id: 修复 登录, brief: a}\n- {id: cafe\u0301 v1.2, brief: a}\n- id: c\n  brief: a\n  depends: 修复 登录，caf\u00e9 v1.2',
    { missions: [{}, { id: 'caf\u00e9 v1.2' }, { depends: ['修复 登录', 'caf\u00e9 v1.2'] }] },
  ],
  'anchors and merge keys': [
    'x-ship: &s {adapter: codex, slots: 3}\ndefaults: &m {brief: shared}\nships:\n- <<: *s\n  id: a\n- slots: 2\n  <<: [*s]\n  id: b\nmissions: [{<<: *m, id: m}]',
    {
      ships: [{ adapter: 'codex', slots: 3 }, { slots: 2 }],
      worktree: { spares: 4 },
      missions: [{ brief: 'shared' }],
    },
  ],
  'a byte-order mark and CRLF': [
    '\ufeffmissions:\r\n  - id: a\r\n    brief: |\r\n      x\r\n      y\r\n',
    { missions: [{ brief: 'x\ny\n' }] },
  ],
  'pasted no-break spaces': [
    'verify: npm test \nmissions:\n  - id: a # first\n    brief: 10 kB'.replaceAll(' ', '\u00a0'),
    { verify: { command: 'npm test' }, missions: [{ id: 'a', brief: '10\u00a0kB' }] },
  ],
  'a "#" that cuts nothing': [
    'missions:\n- id: a\n  brief: "Fix #1" #done\n- id: b\n  brief: Port to C#  # later',
    { missions: [{ brief: 'Fix #1' }, { brief: 'Port to C#' }] },
  ],
  "an adapter's own options": [
    'ships: [{id: a, adapter: ./My.js, env: {PORT: 080, KEY: "${KEY}"}, options: {n: 2, on: true, verify: x}}]',
    {
      ships: [
        { adapter: './My.js', env: { PORT: '080', KEY: '${KEY}' }, options: { n: 2, on: true, verify: 'x' } },
      ],
    },
  ],
  'short forms': [
    'allow: make *\nworktree: {setup_inputs: "a, b"}\nmissions: [{id: a, brief: b, verify: ""}]',
    { allow: ['make *'], worktree: { setup_inputs: ['a', 'b'] }, missions: [{ verify: { command: '' } }] },
  ],
};

export const fleetSpark = `commander:
  max_concurrent_ships: 8
execution:
  strategy: mapreduce
  stall_threshold_min: 15
merge:
  ci_required: true
  target_branch: trunk
brief:
  mode: static
resources:
  max_missions_per_ship: 2
plugins: []
ships:
  - id: ship-a
    adapter: claude
`;
