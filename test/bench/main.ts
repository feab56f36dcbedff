import { cpus, totalmem } from 'node:os';

const usual = [
  'start',
  'graph',
  'agents',
  'landing',
  'footprint',
  'editor',
  'opening',
  'activation',
  'routing',
];
const all = [...usual, 'faults', 'soak'];
const chosen = process.argv.length > 2 ? process.argv.slice(2) : usual;

const memory = Math.round(totalmem() / 2 ** 30);
console.log(
  `${cpus().length} × ${cpus()[0].model}, ${memory} GB, ${process.platform}, Node ${process.version}`,
);
for (const name of chosen) {
  if (!all.includes(name)) throw new Error(`There is no benchmark "${name}". Choose from: ${all.join(', ')}`);
  console.log(`\n## ${name}\n`);
  await (await import(`./${name}.ts`)).run();
}
process.exit();
