import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { FleetError } from '../errors.ts';
import { listSome } from '../format.ts';
import { git, tryGit } from '../git/git.ts';
import { branchTip, isAncestor, readHead, whereCheckedOut } from '../git/refs.ts';
import { listChanges, operationUnderWay } from '../git/status.ts';
import { withoutMarkers } from '../process/environment.ts';
import { changedFiles } from './inspect.ts';

/** Naming the files spares git a look at all others, but a command line holds only so many. */
const MOST_PATHSPECS = 100;

/** The branch that work lands on. It is the user's, so every step first makes sure that it is safe. */
export class Target {
  constructor(
    private readonly checkout: string,
    readonly name: string,
  ) {}

  /** Throws if the branch is gone, or in the middle of something. */
  async tip(): Promise<string> {
    const [tip, holder] = await Promise.all([branchTip(this.checkout, this.name), this.holder()]);
    if (!tip) throw new FleetError(`The target branch ${this.name} does not exist.`);
    const operation = holder ? await operationUnderWay(holder) : await this.detachedOperation();
    if (operation)
      throw new FleetError(`A ${operation} of ${this.name} is under way. Finish it, and merge again.`);
    return tip;
  }

  /** The uncommitted changes, where the branch is checked out, that writing these files would destroy. */
  async changesInTheWay(files: readonly string[]): Promise<string[]> {
    const holder = files.length > 0 && (await this.holder());
    if (!holder) return [];
    const pathspecs = files.length <= MOST_PATHSPECS ? files.map((file) => `:(literal)${file}`) : [];
    return overwrittenBy(
      files,
      (await listChanges(holder, { pathspecs })).map(({ path }) => path),
    );
  }

  /** Says 'moved-on' if the branch is no longer at `from`, and otherwise why it did not move, if it did not. */
  async move(from: string, to: string): Promise<'done' | 'moved-on' | { refusal: string }> {
    // Git itself would delete a staged file whose folder becomes a file.
    const threatened = await this.changesInTheWay(await changedFiles(this.checkout, from, to));
    if ((await this.tip()) !== from) return 'moved-on';
    const holder = await this.holder();
    if (holder && (await readHead(holder)).branch !== this.name) return 'moved-on';
    if (threatened.length > 0) return { refusal: inTheWay(threatened) };

    // A strategy among the branch's own options would make a merge that nobody verified. Unlike -c, this takes any name.
    const ownOptions = `--config-env=branch.${this.name}.mergeOptions=FLEET_MERGE_OPTIONS`;
    const env = { ...withoutMarkers(), FLEET_MERGE_OPTIONS: '--ff-only' };
    // Where it is checked out, moving the ref alone would leave the files looking like a revert.
    const command = holder
      ? [
          ownOptions,
          'merge',
          '--ff-only',
          '--no-overwrite-ignore',
          '--no-autostash',
          '--no-squash',
          '--quiet',
          to,
        ]
      : ['update-ref', '-m', 'fleet: merge', `refs/heads/${this.name}`, to, from];
    // No sweep may ever end a git that is at work in the user's checkout.
    const { ok, stderr } = await tryGit(holder ?? this.checkout, command, { env });
    // Git may have been killed after the move, say in a post-merge hook.
    if (ok || (await isAncestor(this.checkout, to, `refs/heads/${this.name}`))) return 'done';
    if ((await branchTip(this.checkout, this.name)) !== from) return 'moved-on';
    const files = [...stderr.matchAll(/^\t(.+)$/gm)].map(([, file = '']) => file);
    return { refusal: files.length > 0 ? inTheWay(files) : `git refused to move ${this.name}: ${stderr}` };
  }

  private async holder(): Promise<string | undefined> {
    const holder = await whereCheckedOut(this.checkout, this.name);
    return holder && existsSync(holder) ? holder : undefined;
  }

  /** A rebase or a bisect detaches HEAD, so git no longer lists the branch as checked out. */
  private async detachedOperation(): Promise<string | undefined> {
    const common = await git(this.checkout, ['rev-parse', '--path-format=absolute', '--git-common-dir']);
    const linked = join(common, 'worktrees');
    const folders = [
      common,
      ...(existsSync(linked) ? readdirSync(linked).map((name) => join(linked, name)) : []),
    ];
    const namesIt = (file: string): boolean =>
      folders
        .map((folder) => join(folder, file))
        .some(
          (path) =>
            existsSync(path) &&
            readFileSync(path, 'utf8')
              .trim()
              .replace(/^refs\/heads\//, '') === this.name,
        );
    if (namesIt('rebase-merge/head-name') || namesIt('rebase-apply/head-name')) return 'rebase';
    return namesIt('BISECT_START') ? 'bisect' : undefined;
  }
}

/** Those of the paths that are among the files, or in a folder whose place one of the files takes. */
export function overwrittenBy(files: readonly string[], paths: readonly string[]): string[] {
  const written = new Set(files);
  const isLost = (path: string): boolean =>
    path !== '.' && (written.has(path) || isLost(posix.dirname(path)));
  return paths.filter(isLost);
}

export function inTheWay(files: readonly string[]): string {
  return `It would overwrite files of yours that are not committed: ${listSome(files)}. Commit or move them, and merge again.`;
}
