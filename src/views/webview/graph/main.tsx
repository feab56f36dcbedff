import { render, type VNode } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { GraphCalls, GraphModel, GraphNode } from '../../panels/graph-protocol.ts';
import { STATE_LOOKS } from '../../present/mission-look.ts';
import { Icon, IconButton } from '../controls.tsx';
import { callerOf, save, useModel, useSaved } from '../host.ts';
import { moveFocus } from './arrow-keys.ts';
import { type Layout, layOut, NODE } from './layout.ts';

const call = callerOf<GraphCalls>();

const ZOOM = { least: 0.2, most: 1.6, step: 1.25 };
const MARGINS = 56;

function GraphPage(): VNode | null {
  const model = useModel<GraphModel>();
  useEffect(() => model && save('ref', model.ref), [model?.ref.folder]);
  if (!model) return null;
  if (model.nodes.length > 0) return <MissionGraph nodes={model.nodes} />;
  return (
    <div class="empty">
      <p>This fleet has no missions yet.</p>
      <button class="link" onClick={() => void call('plan', {})}>
        Plan some from a goal
      </button>
    </div>
  );
}

function MissionGraph({ nodes }: { nodes: GraphNode[] }): VNode {
  // States change many times a second, and the shape hardly ever.
  const shape = JSON.stringify(nodes.map(({ id, after }) => [id, after]));
  const layout = useMemo(() => layOut(nodes), [shape]);
  const [zoom, setZoom] = useSaved('zoom', 1);
  const [lastFocused, setLastFocused] = useSaved<string | undefined>('focused', undefined);
  const [pointedAt, setPointedAt] = useState<string>();
  const viewport = useRef<HTMLElement>(null);

  const current = (nodes.find(({ id }) => id === lastFocused) ?? nodes[0])?.id;
  const neighbours = (): Set<string> =>
    new Set(layout.edges.flatMap(({ from, to }) => (from === current ? to : to === current ? from : [])));

  // A hidden tab loses its page, so this brings the user back to the mission that they opened.
  useEffect(() => {
    const node = document.querySelector<HTMLElement>('.node[tabindex="0"]');
    const takeFocus = (): void => {
      if (document.hasFocus() && document.activeElement === document.body) node?.focus();
    };
    const { left = 0, top = 0 } = node?.getBoundingClientRect() ?? {};
    viewport.current?.scrollBy(left - innerWidth / 2, top - innerHeight / 2);
    takeFocus();
    addEventListener('focus', takeFocus, { once: true });
  }, []);

  const zoomTo = (wanted: number): void => setZoom(Math.max(ZOOM.least, Math.min(ZOOM.most, wanted)));
  const fit = (): void => {
    const { clientWidth = 0, clientHeight = 0 } = viewport.current ?? {};
    zoomTo(Math.min(1, (clientWidth - MARGINS) / layout.width, (clientHeight - MARGINS) / layout.height));
  };

  const draw = ({ id, after, state, look: { label, ...icon }, status }: GraphNode): VNode => {
    const place = layout.places.get(id);
    const corner = place && { left: `${place.x - NODE.width / 2}px`, top: `${place.y - NODE.height / 2}px` };
    return (
      <button
        key={id}
        class={`node ${state}`}
        style={{ width: `${NODE.width}px`, height: `${NODE.height}px`, ...corner }}
        data-id={id}
        tabIndex={id === current ? 0 : -1}
        title={`${id}\n${status}`}
        aria-label={`${id}: ${label}${after.length > 0 ? `, after ${after.join(', ')}` : ''}`}
        onClick={() => void call('open', { id })}
        onFocus={() => setLastFocused(id)}
        onPointerEnter={() => setPointedAt(id)}
        onPointerLeave={() => setPointedAt(undefined)}
        onKeyDown={(event) => moveFocus(event, neighbours())}
      >
        <Icon {...icon} />
        <b class="clip">{id}</b>
        <span class="hint clip">{status}</span>
      </button>
    );
  };

  return (
    <div class="graph">
      <header class="title">
        <h1>Missions</h1>
        <Tally nodes={nodes} />
        <div class="toolbar" role="group" aria-label="Zoom">
          <IconButton icon="zoom-out" title="Zoom Out" onClick={() => zoomTo(zoom / ZOOM.step)} />
          <IconButton icon="zoom-in" title="Zoom In" onClick={() => zoomTo(zoom * ZOOM.step)} />
          <IconButton icon="screen-full" title="Zoom to Fit" onClick={fit} />
        </div>
      </header>
      <main ref={viewport} aria-label="Missions. The arrow keys move between them.">
        <div class="linked" style={{ zoom, width: `${layout.width}px`, height: `${layout.height}px` }}>
          <Edges layout={layout} lit={pointedAt ?? lastFocused} zoom={zoom} />
          {nodes.filter(({ id }) => layout.places.has(id)).map(draw)}
        </div>
        <div class="unlinked" style={{ zoom }}>
          {nodes.filter(({ id }) => !layout.places.has(id)).map(draw)}
        </div>
      </main>
    </div>
  );
}

function Tally({ nodes }: { nodes: GraphNode[] }): VNode {
  const facts = Object.entries(STATE_LOOKS).map(([state, { label, ...icon }]) => {
    const count = nodes.filter((node) => node.state === state).length;
    return (
      count > 0 && (
        <span key={state} class="fact">
          <Icon {...icon} />
          {label}: {count}
        </span>
      )
    );
  });
  return <div class="facts">{facts}</div>;
}

/** All edges are one path, and those of the mission `lit` a second one over it. */
function Edges({ layout: { edges }, lit, zoom }: { layout: Layout; lit?: string; zoom: number }): VNode {
  const draw = (some: Layout['edges']): string =>
    some.map(({ path }) => `${path} m-4,-4 l4,4 l-4,4`).join(' ');
  return (
    <svg aria-hidden="true" stroke-width={1 / zoom}>
      <path d={useMemo(() => draw(edges), [edges])} />
      <path
        class="lit"
        stroke-width={1.5 / zoom}
        d={draw(edges.filter(({ from, to }) => from === lit || to === lit))}
      />
    </svg>
  );
}

render(<GraphPage />, document.body);
