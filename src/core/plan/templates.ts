/** A goal that many repositories share. */
export interface Template {
  name: string;
  title: string;
  goal: string;
}

export const templates: readonly Template[] = [
  {
    name: 'test-coverage',
    title: 'Test coverage',
    goal:
      'Add tests where a bug would hurt most and no test would catch it. Give each module a mission. ' +
      'Follow the style of the existing tests, and change no behaviour.',
  },
  {
    name: 'security-audit',
    title: 'Security audit',
    goal:
      'Audit how the code handles untrusted input, authentication, secrets and file paths. Give each ' +
      'weakness that you can point to a mission that fixes it and adds a test.',
  },
  {
    name: 'api-docs',
    title: 'API docs',
    goal:
      'Document the public API, with an example that runs for each entry point. Give each area a ' +
      'mission, and end with one that links them from the README.',
  },
  {
    name: 'dependency-update',
    title: 'Dependency update',
    goal:
      'Update the dependencies: one mission for all minor versions, and one for each major version with ' +
      'the changes that it needs. Missions that change the same lockfile must form a chain.',
  },
  {
    name: 'refactor',
    title: 'Refactor',
    goal:
      'Simplify the code that is hardest to change, in small steps that keep its behaviour. Where no ' +
      'test pins that behaviour, a mission that adds such tests comes first.',
  },
];
