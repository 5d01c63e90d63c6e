import { defineConfig } from 'vitest/config'

const shared = { testTimeout: 120_000, hookTimeout: 180_000 }

export default defineConfig({
  test: {
    // The default leaves a core free, though most of these tests only wait for a program.
    maxWorkers: '100%',
    globalSetup: 'test/support/global-setup.ts',
    projects: [
      {
        test: {
          ...shared,
          name: 'unit',
          include: ['test/**/*.test.ts'],
          exclude: ['test/servers/**', 'test/argocd/**'],
        },
      },
      // These need programs that driftlint does not install itself; .ci/run provides them.
      { test: { ...shared, name: 'servers', include: ['test/servers/**/*.test.ts'] } },
      // These take turns in one Argo CD, which `npm run test:argocd` starts.
      {
        test: {
          name: 'argocd',
          include: ['test/argocd/**/*.test.ts'],
          fileParallelism: false,
          testTimeout: 600_000,
          hookTimeout: 180_000,
        },
      },
    ],
  },
})
