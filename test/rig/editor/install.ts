import { installEditor } from './launch.ts';

await installEditor();
