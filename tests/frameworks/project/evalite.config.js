import { defineConfig } from "evalite/config";
import { createInMemoryStorage } from "evalite/in-memory-storage";

// Its default, SQLite, needs an install script.
export default defineConfig({ storage: () => createInMemoryStorage() });
