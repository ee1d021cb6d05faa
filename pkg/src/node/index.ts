export { loadCorpus } from "./corpus.js";
export { createGraderPool, type PoolOptions } from "./pool.js";
