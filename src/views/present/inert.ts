/**
 * Notifications and quick picks turn `[text](command:…)` into a link and `$(name)` into an icon.
 * A zero-width space before the bracket keeps both as the text that they were.
 */
export function inert(text: string): string {
  return text.replace(/(?<=[\]$])\(/g, '\u200b(');
}
