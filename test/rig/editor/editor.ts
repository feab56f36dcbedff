import { basename } from 'node:path';
import type { FrameLocator, Locator, Page } from 'playwright-core';
import { eventually } from '../eventually.ts';

/** How the tree draws each state. */
const ICONS = {
  idle: 'circle-large-outline',
  queued: 'clock',
  running: 'loading',
  manual: 'terminal',
  'needs-input': 'bell-dot',
  stopped: 'stop-circle',
  failed: 'error',
  done: 'pass',
};

const IN_A_VIEW = '[src*="purpose=webviewView"]';
const BRIEFLY = { timeout: 3000 };
/** A point on a row that is clear of its icon and its buttons. */
const ON_LABEL = { position: { x: 60, y: 10 } };

/** The editor as a user works it. Every selector for the workbench's own parts is here. */
export class Editor {
  constructor(
    readonly page: Page,
    readonly quit: () => Promise<void>,
  ) {}

  get sidebar(): Locator {
    return this.page.locator('.part.sidebar');
  }

  get activityIcon(): Locator {
    return this.page.locator('.activitybar').getByRole('tab', { name: /^Fleet/ });
  }

  get statusItem(): Locator {
    return this.page.locator('.statusbar-item[id$="fleet.status"]');
  }

  /** The page in the visible panel. */
  get panel(): FrameLocator {
    return this.webview(`:not(${IN_A_VIEW})`);
  }

  get quota(): FrameLocator {
    return this.webview(IN_A_VIEW);
  }

  get activeTab(): Locator {
    return this.page.locator('.editor-group-container.active .tab.active');
  }

  get terminal(): Locator {
    return this.page.locator('.terminal-wrapper.active .xterm-rows');
  }

  async showFleet(): Promise<void> {
    if ((await this.activityIcon.getAttribute('aria-selected')) !== 'true') await this.activityIcon.click();
    await this.sidebar
      .locator('.customview-tree .monaco-list-row, .welcome-view-content a')
      .first()
      .waitFor();
  }

  /** A row of the tree, by its label. */
  row(label: string): Locator {
    const name = this.page.locator('.label-name').getByText(label, { exact: true });
    return this.sidebar.getByRole('treeitem').filter({ has: name });
  }

  waitForState(id: string, state: keyof typeof ICONS): Promise<void> {
    return this.row(id).locator(`.custom-view-tree-node-item-icon.codicon-${ICONS[state]}`).waitFor();
  }

  /** Presses a button that a row shows on hover. */
  async inline(label: string, action: string): Promise<void> {
    const button = this.row(label).getByRole('button', { name: action, exact: true });
    await eventually(async () => {
      await this.row(label).hover(ON_LABEL);
      return button.isVisible();
    }, `${action} on ${label}`);
    await button.click();
  }

  /** Gives a row's hover. A redraw of the row cancels one that is about to show. */
  hover(label: string): Promise<Locator> {
    const hover = this.page.locator('.monaco-hover:visible');
    return eventually(async () => {
      await this.page.mouse.move(0, 0);
      await this.row(label).hover(ON_LABEL);
      await hover.waitFor(BRIEFLY);
      return hover;
    }, `the hover of ${label}`);
  }

  async contextMenu(label: string, item: string): Promise<void> {
    await this.row(label).click({ button: 'right', ...ON_LABEL });
    // A menu ignores a click that comes at once.
    await this.page.getByRole('menuitem', { name: item, exact: true }).click({ delay: 200 });
  }

  /** Opens a mission's panel. */
  async open(id: string): Promise<FrameLocator> {
    // The hover of the row that was clicked last may lie over this one.
    await this.page.mouse.move(0, 0);
    await this.row(id).click(ON_LABEL);
    await eventually(
      () => this.panel.getByRole('heading', { level: 1, name: id }).isVisible(),
      `${id}'s panel`,
    );
    return this.panel;
  }

  /** Runs a command from the palette, by its whole title. */
  async command(title: string): Promise<void> {
    await this.quickOpen(`>${title}`, title);
  }

  /** Opens a file by its absolute path, which needs no search tool. */
  async openFile(path: string): Promise<void> {
    await this.quickOpen(path, basename(path));
    await this.page.locator('.editor-group-container.active .monaco-editor.focused').waitFor();
  }

  async pick(label: string): Promise<void> {
    await this.quickPickItem(label).click();
  }

  /** Answers the input box that has this title. */
  async answer(title: string, text: string): Promise<void> {
    await this.page.locator('.quick-input-title', { hasText: title }).waitFor();
    await this.quickInput.fill(text);
    await this.quickInput.press('Enter');
  }

  toast(text: string | RegExp): Locator {
    return this.page.locator('.notification-toast', { hasText: text });
  }

  get dialog(): Locator {
    return this.page.locator('.monaco-dialog-box');
  }

  async typeInTerminal(line: string): Promise<void> {
    const input = this.page.locator('.terminal-wrapper.active textarea');
    await input.pressSequentially(line);
    await input.press('Enter');
  }

  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent('load'), this.command('Developer: Reload Window')]);
    await this.showFleet();
  }

  /** The window that `open` opens. Quitting it closes that window alone. */
  async newWindow(open: () => Promise<void>): Promise<Editor> {
    const [page] = await Promise.all([this.page.context().waitForEvent('page'), open()]);
    const other = new Editor(page, () => page.close());
    await other.showFleet();
    return other;
  }

  async trustWorkspace(): Promise<void> {
    await this.page.locator('.statusbar-item', { hasText: 'Restricted Mode' }).click();
    await this.page
      .locator('.workspace-trust-editor')
      .getByRole('button', { name: /^Trust\b/ })
      .first()
      .click();
    await this.command('View: Close All Editors');
  }

  private webview(filter: string): FrameLocator {
    return this.page.frameLocator(`iframe.webview.ready${filter}:visible`).frameLocator('#active-frame');
  }

  private get quickInput(): Locator {
    return this.page.locator('.quick-input-box input');
  }

  private quickPickItem(label: string): Locator {
    return this.page.locator('.quick-input-list .label-name').getByText(label, { exact: true }).first();
  }

  /** Tries again if need be, since a webview that is taking the focus swallows the key or closes the list. */
  private async quickOpen(text: string, label: string): Promise<void> {
    await eventually(async () => {
      await this.page.keyboard.press('F1');
      await this.quickInput.fill(text, BRIEFLY);
      await this.quickPickItem(label).waitFor(BRIEFLY);
      return true;
    }, `${label} in the palette`);
    await this.pick(label);
  }
}
