import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eventually, hold, replace, say, shell, write } from '../rig/index.ts';
import { configFile, useWorkspace } from './workspace.ts';

const PLAN = [
  { id: 'price', brief: 'Add tax to the total.' },
  { id: 'receipt', brief: 'Print a receipt.', depends: ['price'] },
];

const SUM = '  const sum = items.reduce((sum, item) => sum + item.price, 0);';
const total = (line: string) => `export function total(items) {\n${SUM}\n${line}\n}\n`;
const [UNTAXED, WRONG, TAXED, ROUNDED] = ['sum', 'sum * TODO', 'sum * 1.2', 'Math.round(sum * 1.2)'].map(
  (value) => `  return ${value};`,
);
const COMMENT = 'Round it to whole cents.';

describe('from a goal to merged code in the editor', () => {
  const receiptEnd = hold();

  const workspace = useWorkspace((sandbox, model) => {
    model.script('Plan: Charge tax', [say(`\`\`\`json\n${JSON.stringify({ missions: PLAN })}\n\`\`\``)]);
    model.script('Add tax to the total', [
      replace('src/total.js', UNTAXED, WRONG),
      write('docs/tax.md', '# Tax\n\nTotals include 20% tax.\n'),
      shell('rm untaxed.md'),
    ]);
    model.script('failed with exit code', [replace('src/total.js', WRONG, TAXED), say('Add tax to totals')]);
    model.script(COMMENT, [replace('src/total.js', TAXED, ROUNDED), say('Round totals')]);
    model.script('Print a receipt', [write('receipt.txt', 'Thank you\n'), receiptEnd]);
    const config = {
      ships: [{ id: 'claude', adapter: 'claude-code' }],
      verify: '! grep TODO src/total.js',
      allow: ['rm *'],
    };
    return sandbox.createRepo({
      ...configFile([], config),
      'src/total.js': total(UNTAXED),
      'untaxed.md': 'Prices exclude tax.\n',
    });
  });

  const git = (...args: string[]) => workspace.sandbox.git(workspace.path, ...args);
  const find = (selector: string) => workspace.editor.page.locator(selector);
  const entry = (name: string) => find('.multiDiffEntry:visible').filter({ hasText: name });
  const line = (name: string, text: string) =>
    entry(name).locator('.editor.modified .view-lines:not(.line-delete) > .view-line', { hasText: text });
  const titleButton = (name: string) => find('.editor-actions').getByRole('button', { name, exact: true });
  const nextStep = (name: string) =>
    workspace.editor.panel
      .getByRole('group', { name: 'Next steps' })
      .getByRole('button', { name, exact: true });
  const unfold = (id: string) => workspace.editor.row(id).locator('.monaco-tl-twistie').click();

  it('plans and runs, and the agent fixes a failed verify', async () => {
    const { editor, model } = workspace;
    await editor.command('Fleet: Plan');
    await editor.answer('Plan', 'Charge tax');
    await editor.toast('The plan is ready').getByRole('button', { name: 'Accept' }).click();
    await editor.toast('Added price, receipt').getByRole('button', { name: 'Run' }).click();
    await editor.waitForState('price', 'done');
    assert.ok(model.requests.some(({ phrase }) => phrase === 'failed with exit code'));
    assert.equal(await git('show', 'fleet/price:src/total.js'), total(TAXED).trim());
  });

  it("shows a running mission's own uncommitted change, without its prerequisite's", async () => {
    const { editor } = workspace;
    await receiptEnd.reached;
    await editor.inline('receipt', 'Review');
    await editor.activeTab.getByText('Review: receipt (1 file)').waitFor();
    await line('receipt.txt', 'Thank you').waitFor();
    receiptEnd.release();
    await editor.waitForState('receipt', 'done');
  });

  it('lists the changed files under a mission, and opens the diff of one', async () => {
    const { editor } = workspace;
    await unfold('price');
    await editor.row('total.js').getByText('+1 −1 · src').waitFor();
    await editor.row('tax.md').getByText('+3 · docs').waitFor();
    await editor.row('untaxed.md').getByText('−1').click();
    await editor.activeTab.getByText('untaxed.md (price)').waitFor();
    await find('.monaco-diff-editor:visible').getByText('Prices exclude tax.').first().waitFor();
  });

  it('keeps a line comment through a reload', async () => {
    const { editor } = workspace;
    await editor.open('price');
    await nextStep('Review').click();
    const plus = entry('total.js').locator('.editor.modified .comment-range-glyph.line-hover');
    await eventually(async () => {
      await line('total.js', 'sum * 1.2').hover();
      return plus.isVisible();
    }, 'the gutter to offer a comment');
    await plus.click();
    await find('.review-widget .monaco-editor.focused').waitFor();
    await editor.page.keyboard.insertText('Round it');
    await find('.review-widget').getByRole('button', { name: 'Add Comment' }).click();
    await editor.row('price').getByText('1 unsent').waitFor();
    await find('.review-widget .review-comment').hover();
    await find('.review-widget').getByRole('button', { name: 'Edit Comment' }).click();
    await find('.review-widget .edit-textarea .view-line').click();
    await editor.page.keyboard.press('End');
    await editor.page.keyboard.insertText(' to whole cents.');
    await find('.review-widget').getByRole('button', { name: 'Save' }).click();
    await find('.review-widget .comment-body').getByText(COMMENT).waitFor();

    await editor.reload();
    await find('.review-widget .comment-body').getByText(COMMENT).waitFor();
  });

  it('asks before it merges over a comment, and sends that to the agent', async () => {
    const { editor, model } = workspace;
    await titleButton('Merge').click();
    await editor.dialog.getByRole('button', { name: 'Cancel' }).click();

    await titleButton('Send Comments to Agent').click();
    await line('total.js', 'Math.round').waitFor();
    await find('.review-widget').waitFor({ state: 'detached' });
    const { userText } = model.requests.find(({ phrase }) => phrase === COMMENT)!;
    assert.ok(userText.includes(`src/total.js:3\n> ${TAXED}\n${COMMENT}`), userText);
    await editor.waitForState('price', 'done');
  });

  it("shows only what is new, and merges it with the user's own edit", async () => {
    const { editor, path } = workspace;
    await titleButton('Review Changes Since Last Review').click();
    await editor.activeTab.getByText('Review: price (since last review) (1 file)').waitFor();
    await line('total.js', 'Math.round').click();
    await editor.page.keyboard.press('End');
    await editor.page.keyboard.insertText(' // In cents.');
    await titleButton('Merge').click();
    await editor.row('price').getByText('Merged into main').waitFor();
    assert.equal(readFileSync(join(path, 'src/total.js'), 'utf8'), total(`${ROUNDED} // In cents.`));
    await find('.tab').getByText('Review: price').waitFor({ state: 'detached' });
  });

  it('undoes a discard', async () => {
    const { editor } = workspace;
    await editor.contextMenu('receipt', 'Discard');
    await editor.dialog.getByText('Commits, kept under a ref').waitFor();
    await editor.dialog.getByRole('button', { name: 'Discard' }).click();
    await editor.waitForState('receipt', 'idle');
    await editor.toast('Discarded receipt').getByRole('button', { name: 'Undo' }).click();
    await editor.waitForState('receipt', 'done');
  });

  it('calls for the user when a merge is blocked', async () => {
    const { editor, path } = workspace;
    writeFileSync(join(path, 'receipt.txt'), 'Come again\n');
    await editor.inline('receipt', 'Merge');
    await editor.toast(/receipt needs you.*receipt\.txt/).waitFor();
    await editor.statusItem.getByText('1 waiting for you').waitFor();
    await editor.activityIcon.getByText('1').waitFor();
    await editor.open('receipt');
    await nextStep('Update from main').waitFor();
    await editor.panel.locator('.milestone', { hasText: 'Done' }).last().waitFor();
    assert.equal(await editor.panel.locator('.notice.warning', { hasText: 'receipt.txt' }).count(), 1);
  });

  it('takes a conflict into the merge editor, and squashes the result', async () => {
    const { editor, model, path } = workspace;
    const turns = model.requests.length;
    await git('add', 'receipt.txt');
    await git('commit', '--message', 'Say goodbye');
    await editor.contextMenu('receipt', 'Resolve Conflicts by Hand');
    await editor.row('receipt').getByText('Conflicts in receipt.txt').waitFor();
    const acceptOwn = find('.merge-editor').getByText('Accept receipt', { exact: true });
    await acceptOwn.waitFor();
    await editor.inline('receipt', 'Resume');
    await editor.dialog.getByText('The merge of receipt.txt was not completed').waitFor();
    await editor.dialog.getByRole('button', { name: 'Cancel' }).click();
    await acceptOwn.click();
    await titleButton('Complete Merge and Continue').click();
    await editor.waitForState('receipt', 'done');

    const before = await git('rev-parse', 'HEAD');
    await editor.contextMenu('receipt', 'Squash and Merge');
    await editor.row('receipt').getByText('Merged into main').waitFor();
    assert.equal(await git('log', '-1', '--format=%P'), before);
    assert.equal(readFileSync(join(path, 'receipt.txt'), 'utf8'), 'Thank you\n');
    assert.equal(model.requests.length, turns);
  });

  it('still reviews a mission whose worktree has been freed', async () => {
    const { editor } = workspace;
    await editor.inline('price', 'Review');
    await line('total.js', 'Math.round').waitFor();
  });

  it("names a merged mission's files briefly, and links to none", async () => {
    const panel = await workspace.editor.open('price');
    await panel.getByText('docs/tax.md', { exact: true }).first().waitFor();
    assert.equal(await panel.getByRole('link', { name: 'docs/tax.md' }).count(), 0);
  });
});
