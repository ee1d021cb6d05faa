import { expose } from "comlink";
import { createGrader, type Grader } from "../api/grader.js";
import { type Thread, toAnswer } from "./protocol.js";

let grader: Grader;

const thread: Thread = {
  hold: (lock) => new Promise((held) => void navigator.locks.request(lock, () => new Promise(() => held()))),
  open: (options, { onProgress, onWarning }) =>
    toAnswer(createGrader({ ...options, onProgress, onWarning }).then((opened) => (grader = opened).info)),
  grade: (input) => toAnswer(grader.grade(input)),
  gradeBatch: (inputs) => toAnswer(grader.gradeBatch(inputs)),
};

expose(thread);
