// Node takes as long to load 400 modules as to run 200 trees, so the command is bundled, with its dependencies,
// into a few files. The library stays as tsc writes it.
import { defineConfig } from 'rolldown';
import license from 'rollup-plugin-license';

// yargs needs two packages only to lay out help, and their Unicode patterns take longer to load than all the rest.
// So they go into a file of their own, and yargs gets stand-ins that load it when they are first called.
const FOR_HELP = ['cliui', 'string-width'];

const exportOf = (name) => `export { default as '${name}' } from '${name}';`;
const standInFor = (name) => `
  import { createRequire } from 'node:module';
  export default (...args) => createRequire(import.meta.url)('./help-layout.js')['${name}'](...args);`;

const generated = new Map([
  ['\0help-layout', FOR_HELP.map(exportOf).join('\n')],
  ...FOR_HELP.map((name) => [`\0${name}`, standInFor(name)]),
]);

const lateHelpLayout = {
  name: 'late-help-layout',
  resolveId(id, importer = '') {
    const isReplaced = id === 'help-layout' || (FOR_HELP.includes(id) && importer.includes('/node_modules/yargs/'));
    return isReplaced ? `\0${id}` : null;
  },
  load: (id) => generated.get(id),
};

export default defineConfig({
  input: { main: 'src/cli/main.ts', 'thread-main': 'src/campaign/thread-main.ts', 'help-layout': 'help-layout' },
  platform: 'node',
  // The `main` of jsonc-parser hides its imports from a bundler.
  resolve: { mainFields: ['module', 'main'] },
  plugins: [lateHelpLayout, license({ thirdParty: { output: 'dist/src/cli/THIRD-PARTY-LICENSES.txt' } })],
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
