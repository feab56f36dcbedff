import { type EdgeLabel, Graph, type GraphLabel, layout, type NodeLabel, type Point } from '@dagrejs/dagre';
import type { GraphNode } from '../../panels/graph-protocol.ts';

export const NODE = { width: 188, height: 46 };

export interface Edge {
  from: string;
  to: string;
  /** As SVG path data. */
  path: string;
}

export interface Layout {
  width: number;
  height: number;
  /** The centre of each mission that has an edge. The others need no layout. */
  places: Map<string, Point>;
  edges: Edge[];
}

type Linked = Pick<GraphNode, 'id' | 'after'>;

/** Places prerequisites to the left of what waits for them. */
export function layOut(nodes: Linked[]): Layout {
  const links = directLinks(nodes);
  const linked = new Set(links.flat());
  if (linked.size === 0) return { width: 0, height: 0, places: new Map(), edges: [] };

  const graph = new Graph<GraphLabel, NodeLabel, EdgeLabel>().setGraph({
    rankdir: 'LR',
    ranksep: 48,
    nodesep: 14,
    edgesep: 14,
  });
  for (const { id } of nodes) if (linked.has(id)) graph.setNode(keyOf(id), { ...NODE });
  for (const [from, to] of links) graph.setEdge(keyOf(from), keyOf(to), {});
  layout(graph);

  const placeOf = (id: string): Point => graph.node(keyOf(id)) as Point;
  const { width = 0, height = 0 } = graph.graph();
  const edges = links.map(([from, to]) => {
    const { points = [] } = graph.edge(keyOf(from), keyOf(to));
    // Between its ends, an edge has a point in each gap and in each column that it crosses, by turns.
    const crossings = points.slice(1, -1).filter((_, index) => index % 2 === 1);
    return { from, to, path: pathOf(placeOf(from), [...crossings, placeOf(to)]) };
  });
  return { width, height, edges, places: new Map([...linked].map((id) => [id, placeOf(id)])) };
}

/** Dagre keeps nodes in plain objects, where a mission called `constructor` would clash. */
function keyOf(id: string): string {
  return `mission ${id}`;
}

/** Leaves out each link that others imply, since long edges are what makes a layout slow and hard to read. */
function directLinks(nodes: Linked[]): [from: string, to: string][] {
  const before = new Map(nodes.map(({ id, after }) => [id, after]));
  return nodes.flatMap(({ id, after }) => {
    const implied = new Set(after.flatMap((it) => before.get(it) ?? []));
    for (const reached of implied) for (const earlier of before.get(reached) ?? []) implied.add(earlier);
    return after
      .filter((it) => before.has(it) && !implied.has(it))
      .map((from): [string, string] => [from, id]);
  });
}

/** Runs level through columns and bends in the gaps, so that it passes behind no mission. */
function pathOf(start: Point, stops: Point[]): string {
  const half = NODE.width / 2;
  const steps = stops.map(({ x, y }, index) => {
    const last = stops[index - 1] ?? start;
    const middle = (last.x + x) / 2;
    return `H${last.x + half} C${middle},${last.y} ${middle},${y} ${x - half - 6},${y} h5`;
  });
  return `M${start.x + half},${start.y} ${steps.join(' ')}`;
}
