// npm start [-- <folder>]
import './bootstrap.js';

const { register } = await import('tsx/esm/api');
register();
await import('./start.ts');
