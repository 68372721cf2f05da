// Node takes as long to load 250 modules as to run a hundred trees, so the command is bundled into a few files.
// The library stays as tsc writes it, and dependencies stay in node_modules.
import { defineConfig } from 'rolldown';

export default defineConfig({
  input: { main: 'src/cli/main.ts', 'thread-main': 'src/campaign/thread-main.ts' },
  platform: 'node',
  external: (id, importer) => importer !== undefined && !/^[./]/.test(id),
  output: {
    dir: 'dist/src/cli',
    chunkFileNames: '[name].chunk.js',
    comments: false,
    codeSplitting: {
      // Each takes in all that it imports. `--version` and `hash` need only the first.
      groups: [
        { name: 'start', test: /cli\/(hash|process)\.ts/, priority: 2 },
        { name: 'campaign', test: /cli\/parser\.ts/, priority: 1 },
      ],
    },
  },
});
