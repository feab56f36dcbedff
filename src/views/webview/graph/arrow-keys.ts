const DIRECTIONS: Record<string, [x: number, y: number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** Moves the focus to the nearest mission in an arrow key's direction. Left and right prefer to follow an edge. */
export function moveFocus(event: KeyboardEvent, linked: Set<string>): void {
  const direction = DIRECTIONS[event.key];
  if (!direction || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();

  const [x, y] = direction;
  const from = (event.target as HTMLElement).getBoundingClientRect();
  const candidates = [...document.querySelectorAll<HTMLElement>('.node')].flatMap((node) => {
    const { left, top } = node.getBoundingClientRect();
    const ahead = (left - from.left) * x + (top - from.top) * y;
    const aside = Math.abs((left - from.left) * y + (top - from.top) * x);
    const isOffPath = x === 0 ? aside > 1 : !linked.has(node.dataset.id ?? '');
    return ahead > 1 ? [{ node, isOffPath, distance: ahead + aside }] : [];
  });
  candidates.sort((one, other) => +one.isOffPath - +other.isOffPath || one.distance - other.distance);
  candidates[0]?.node.focus();
}
