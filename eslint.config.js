import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import ts from 'typescript-eslint';

const editor = { regex: '^vscode$', message: 'Only src/views and src/extension.ts know the editor.' };
const surfaces = { regex: '/(views|cli)/', message: 'The engine does not know who shows it.' };
const vendors = { regex: '/adapters/', message: 'The core is handed its adapters and names no vendor.' };
const engine = {
  regex: '/core/(?!adapter/|process/)',
  message: 'An adapter uses only core/adapter and core/process.',
};
const node = { regex: '^node:', message: 'A webview runs in a browser.' };

const forbid = (files, ...patterns) => ({
  files,
  rules: { 'no-restricted-imports': ['error', { patterns }] },
});

export default defineConfig(
  { ignores: ['dist', '.cache', '.vscode-test', '**/node_modules'] },
  js.configs.recommended,
  ts.configs.recommended,
  { rules: { 'no-undef': 'off', eqeqeq: 'error' } },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
      '@typescript-eslint/no-non-null-assertion': 'error',
      'no-restricted-syntax': [
        'error',
        { selector: 'PrivateIdentifier', message: 'Use the private keyword.' },
      ],
    },
  },
  forbid(['src/*.ts', 'src/programs/**', 'src/cli/**', 'src/conformance/**'], editor),
  forbid(['src/extension.ts']),
  forbid(['src/core/**'], editor, surfaces, vendors),
  forbid(['src/adapters/**'], editor, surfaces, engine),
  forbid(['src/views/webview/**'], editor, node),
);
