// Apart from the other tests, because an install needs the package registry and they run offline.
import { defineConfig } from 'vitest/config';

export default defineConfig({ test: { include: ['test/install/*.test.ts'], testTimeout: 600_000 } });
